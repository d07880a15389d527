/* A stream under the hint `cpu_gpu`, on the host and a simulated accelerator that sleeps in place
 * of computing: its rate against the sum of theirs, and how it moves when the device changes.
 *
 *     two_devices [THREADS [SECONDS [ROUNDS]]]
 */
#include "support/test_device.h"

#include <graphrun/graphrun.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    SIDE = 56,
    CHANNELS = 64,
    LAYERS = 6,
    IMAGES = 5,
    MOST_ROUNDS = 31,
    KERNEL_NS = 1000000,
};

typedef struct rig {
    test_device *device;
    gr_runtime *runtime;
    gr_plan *plan;
    gr_stream *stream;
    uint64_t pushed;
    uint64_t popped;
    float images[IMAGES][3 * SIDE * SIDE];
    float expected[IMAGES][CHANNELS];
} rig;

typedef struct tally {
    double per_second;
    double on_device; /* as a share of the frames */
} tally;

static gr_error error;

static void insist(bool holds, const char *complaint)
{
    if (holds)
        return;
    fprintf(stderr, "two_devices: %s\n", complaint);
    exit(1);
}

static void check(gr_status status)
{
    insist(status == GR_OK, error.message);
}

static void fill(float *values, size_t count, float scale)
{
    static uint32_t seed = 1;
    for (size_t i = 0; i < count; i++) {
        seed = seed * 1664525 + 1013904223;
        values[i] = scale * ((float)(seed >> 8) / (1 << 23) - 1);
    }
}

static gr_graph *make_network(void)
{
    static float weights[CHANNELS * CHANNELS * 9];
    gr_graph *graph = gr_graph_create();
    gr_node *root = gr_root(graph);
    gr_node *last = gr_create_node(root, NULL, "Identity");
    gr_bind_input(last, gr_add_input(root, "image", GR_FLOAT32, GR_INTS(1, 3, SIDE, SIDE)), 0);
    for (int64_t layer = 0, channels = 3; layer < LAYERS; layer++, channels = CHANNELS) {
        fill(weights, sizeof weights / sizeof *weights, sqrtf(6.0F / (9 * (float)channels)));
        gr_tensor filter = gr_tensor_wrap(weights, GR_FLOAT32, GR_INTS(CHANNELS, channels, 3, 3));
        gr_node *conv = gr_create_node(root, NULL, "Conv");
        gr_set_ints(conv, "pads", GR_INTS(1, 1, 1, 1));
        gr_create_edge(last, conv, GR_ALL_TO_ALL, 0, 0);
        gr_create_edge(gr_create_constant_node(root, NULL, &filter), conv, GR_ALL_TO_ALL, 0, 1);
        last = gr_create_node(root, NULL, layer + 1 < LAYERS ? "Relu" : "GlobalAveragePool");
        gr_create_edge(conv, last, GR_ALL_TO_ALL, 0, 0);
    }
    gr_bind_output(last, 0, gr_add_output(root, "features"));
    return graph;
}

static gr_tensor image_of(const rig *self, uint64_t frame)
{
    return gr_tensor_wrap(self->images[frame % IMAGES], GR_FLOAT32, GR_INTS(1, 3, SIDE, SIDE));
}

static const float *features_of(gr_run *run)
{
    gr_tensor output;
    check(gr_request_tensor(run, 0, GR_HOST, &output, &error));
    return output.data;
}

/* Takes the expected results from the host, and lets the device memorise its own. */
static void rehearse(rig *self)
{
    gr_run *run;
    check(gr_run_create(self->plan, &run, &error));
    for (uint64_t i = 0; i < 2 * (uint64_t)IMAGES; i++) {
        if (i < IMAGES)
            fill(self->images[i], sizeof *self->images / sizeof(float), 1);
        gr_tensor image = image_of(self, i);
        gr_launch_options options = {sizeof options, .variant = i < IMAGES ? "cpu" : "test"};
        check(gr_launch(run, &image, 1, &options, &error));
        check(gr_wait(run, &error));
        if (i < IMAGES)
            memcpy(self->expected[i], features_of(run), sizeof *self->expected);
    }
    gr_run_destroy(run);
}

static void set_up(rig *self, int threads)
{
    self->device =
        test_device_create(&(test_device_settings){.kernel_ns = KERNEL_NS, .memoises = true});
    insist(self->device, "out of memory");
    gr_registry *registry;
    check(gr_registry_create(&registry, &error));
    check(gr_registry_add_backend(registry, test_device_backend(self->device), &error));
    gr_runtime_options options = {sizeof options, .registry = registry};
    check(gr_runtime_create(threads, &options, &self->runtime, &error));
    gr_registry_destroy(registry);
    /* A real GPU would be a third device. */
    gr_runtime_withdraw(self->runtime, "opencl", true, NULL);
    gr_compile_options movable = {sizeof movable, .hint = "cpu_gpu"};
    check(gr_compile_and_destroy(self->runtime, make_network(), &movable, &self->plan, &error));
    rehearse(self);
    check(gr_stream_create(self->plan, NULL, &self->stream, &error));
}

/* Gives whether the device made it. */
static bool pop_and_check(rig *self)
{
    gr_result result = {sizeof result};
    check(gr_pop(self->stream, &result, GR_FOREVER, &error));
    insist(result.status == GR_OK, result.message);
    const float *expected = self->expected[self->popped++ % IMAGES];
    const float *actual = features_of(result.run);
    for (int i = 0; i < CHANNELS; i++)
        insist(fabsf(actual[i] - expected[i]) < 1e-3F, "a result is wrong, or out of order");
    bool is_devices = strcmp(gr_run_variant(result.run), "test") == 0;
    gr_release_result(self->stream, &result);
    return is_devices;
}

/* Keeps the stream full, and leaves it so. */
static tally stream_for(rig *self, const char *variant, double seconds)
{
    uint64_t start = gr_now();
    double frames = 0;
    double on_device = 0;
    double elapsed = 0;
    for (; elapsed < seconds; frames++) {
        gr_tensor image = image_of(self, self->pushed);
        gr_frame frame = {sizeof frame, &image, 1, .variant = variant};
        while (gr_push(self->stream, &frame, 0, &error) == GR_OK)
            image = image_of(self, ++self->pushed);
        on_device += pop_and_check(self);
        elapsed = (double)(gr_now() - start) / 1e9;
    }
    return (tally){frames / elapsed, on_device / frames};
}

/* Once the frames that were pushed on other terms have left. */
static tally measure(rig *self, const char *variant, double seconds)
{
    while (self->popped < self->pushed)
        pop_and_check(self);
    stream_for(self, variant, seconds / 4);
    return stream_for(self, variant, seconds);
}

static int compare(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double sort_for_median(double *values, int count)
{
    qsort(values, (size_t)count, sizeof *values, compare);
    return values[count / 2];
}

static void print_sum(rig *self, double seconds, int rounds)
{
    double host[MOST_ROUNDS];
    double device[MOST_ROUNDS];
    double both[MOST_ROUNDS];
    double shares[MOST_ROUNDS];
    for (int i = 0; i < rounds; i++) {
        device[i] = measure(self, "test", seconds / 2).per_second;
        host[i] = measure(self, "cpu", seconds / 2).per_second;
        both[i] = measure(self, NULL, seconds).per_second;
        shares[i] = 100 * both[i] / (host[i] + device[i]);
    }
    printf(" %.0f | %.0f | %.0f | %.0f%%", sort_for_median(host, rounds),
           sort_for_median(device, rounds), sort_for_median(both, rounds),
           sort_for_median(shares, rounds));
    printf(" (%.0f to %.0f) |\n", shares[0], shares[rounds - 1]);
}

static void print_phase(rig *self, const char *name, double seconds)
{
    printf("| %s |", name);
    for (int half = 0; half < 2; half++) {
        tally seen = stream_for(self, NULL, seconds);
        printf(" %.0f | %.0f%% |", seen.per_second, 100 * seen.on_device);
    }
    putchar('\n');
}

/* With `even`, the device is as fast as the host. */
static void print_phases(rig *self, double even, double seconds)
{
    printf("\n| The simulated device | First %g s: frames/s | on it | Next %g s: frames/s | on it "
           "|\n|---|---:|---:|---:|---:|\n",
           seconds, seconds);
    test_device_slow_down(self->device, even / 2);
    measure(self, NULL, seconds);
    print_phase(self, "is twice as fast as the host", seconds);
    test_device_slow_down(self->device, even * 10);
    print_phase(self, "gets busy, and takes 20 times as long", seconds);
    test_device_slow_down(self->device, even / 2);
    print_phase(self, "is free again", seconds);
    check(gr_runtime_withdraw(self->runtime, "test", true, &error));
    print_phase(self, "is withdrawn", seconds);
    check(gr_runtime_withdraw(self->runtime, "test", false, &error));
    print_phase(self, "is given back", seconds);
}

int main(int count, char **words)
{
    double threads = count > 1 ? strtod(words[1], NULL) : 1;
    double seconds = count > 2 ? strtod(words[2], NULL) : 1;
    double rounds = count > 3 ? strtod(words[3], NULL) : 5;
    insist(threads >= 1 && threads <= GR_MAX_THREADS && seconds > 0 && rounds >= 1 &&
               rounds <= MOST_ROUNDS,
           "the arguments are THREADS from 1, SECONDS above 0, and ROUNDS from 1 to 31");
    static rig self;
    set_up(&self, (int)threads);
    double even = measure(&self, "test", seconds).per_second;
    even /= measure(&self, "cpu", seconds).per_second;

    puts("| Simulated device's speed | Host alone, frames/s | Device alone | Both | Of the sum "
         "(range) |\n|---:|---:|---:|---:|---:|");
    static const double speeds[] = {0.125, 0.25, 0.5, 1, 2, 4, 8};
    for (size_t i = 0; i < sizeof speeds / sizeof *speeds; i++) {
        test_device_slow_down(self.device, even / speeds[i]);
        printf("| %gx |", speeds[i]);
        print_sum(&self, seconds, (int)rounds);
    }
    print_phases(&self, even, seconds);

    gr_stream_destroy(self.stream);
    gr_plan_destroy(self.plan);
    gr_runtime_destroy(self.runtime);
    test_device_destroy(self.device);
    return 0;
}
