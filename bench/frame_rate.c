/* A classifier's stream on one core, while a spinning thread comes to compete for that core and
 * then leaves: the deadlines that it meets with and without the controller, and what that costs in
 * accuracy. A frame is a batch of Fashion-MNIST's test images. The period, which is the deadline,
 * is set so that the exact plan takes 1.25 periods under the load.
 *
 *     frame_rate MODEL CONFIGURATIONS [MAX_LOSS [DATA_FOLDER]]
 */
#include <graphrun/graphrun.h>

#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum {
    SIDE = 28,
    CLASSES = 10,
    IMAGES = 10000,
    BATCH = 50,
    BATCHES = IMAGES / BATCH,
    TIMED_RUNS = BATCHES + 1,
    MOST_VARIANTS = 1024,
    PHASES = 3,
    LOADED = 1,
};

static const char *const phase_names[PHASES] = {"idle", "loaded", "idle again"};
/* The last outlasts the controller's longest wait for a configuration that should fit. */
static const int phase_frames[PHASES] = {BATCHES / 2, 2 * BATCHES, 6 * BATCHES};
static const double overload = 1.25;

typedef struct tally {
    int met;
    int scored;
    int correct;       /* images, in the frames that were not dropped */
    int exact_correct; /* what the exact plan gets right of the same ones */
    int switches;
    int frames[MOST_VARIANTS];
} tally;

typedef struct trial {
    gr_stream *stream;
    int popped;
    int last_variant;
    int last_approximate_frame;
    tally phases[PHASES];
} trial;

static gr_error error;
static gr_plan *plan;
static float images[BATCHES][BATCH * SIDE * SIDE];
static uint8_t labels[BATCHES][BATCH];
static int exact_correct[BATCHES];

static void insist(bool holds, const char *complaint)
{
    if (holds)
        return;
    fprintf(stderr, "frame_rate: %s\n", complaint);
    exit(1);
}

static void check(gr_status status)
{
    insist(status == GR_OK, error.message);
}

/* ---- The data. An IDX file starts with a word for its type, and one for each axis. */

static void read_idx(const char *folder, const char *name, int rank, void *data, size_t bytes)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    gzFile file = gzopen(path, "rb");
    insist(file && gzseek(file, 4L * (1 + rank), SEEK_SET) > 0 &&
               gzread(file, data, (unsigned)bytes) == (int)bytes,
           "cannot read the test set: install dataset-fashion-mnist, or name its folder");
    gzclose(file);
}

static void read_test_set(const char *folder)
{
    static uint8_t pixels[BATCHES][BATCH * SIDE * SIDE];
    read_idx(folder, "t10k-images-idx3-ubyte.gz", 3, pixels, sizeof pixels);
    read_idx(folder, "t10k-labels-idx1-ubyte.gz", 1, labels, sizeof labels);
    for (int batch = 0; batch < BATCHES; batch++)
        for (int i = 0; i < BATCH * SIDE * SIDE; i++)
            images[batch][i] = (float)pixels[batch][i] / 255;
}

static gr_tensor input_for(int frame)
{
    return gr_tensor_wrap(images[frame % BATCHES], GR_FLOAT32, GR_INTS(BATCH, 1, SIDE, SIDE));
}

static int count_correct(gr_run *run, int frame)
{
    gr_tensor output;
    check(gr_request_tensor(run, 0, GR_HOST, &output, &error));
    insist(output.type == GR_FLOAT32 && gr_tensor_count(&output) == (size_t)BATCH * CLASSES,
           "the model must give 10 scores for each image");
    const float *scores = output.data;
    int correct = 0;
    for (int image = 0; image < BATCH; image++, scores += CLASSES) {
        int best = 0;
        for (int i = 1; i < CLASSES; i++)
            best = scores[i] > scores[best] ? i : best;
        correct += best == labels[frame % BATCHES][image];
    }
    return correct;
}

/* ---- The load. */

static atomic_bool is_loaded;
static pthread_t competitor;

static void *compete(void *unused)
{
    while (is_loaded)
        continue;
    return unused;
}

static void set_load(bool wanted)
{
    if (atomic_exchange(&is_loaded, wanted) == wanted)
        return;
    if (wanted)
        insist(pthread_create(&competitor, NULL, compete, NULL) == 0, "cannot start a thread");
    else
        pthread_join(competitor, NULL);
}

/* Threads that start later inherit it. */
static void keep_to_one_core(void)
{
    cpu_set_t cores;
    CPU_ZERO(&cores);
    CPU_SET((size_t)sched_getcpu(), &cores);
    insist(sched_setaffinity(0, sizeof cores, &cores) == 0, "cannot keep to one core");
}

/* The mean of runs back to back, which take in every batch. */
static double time_exact_plan(bool under_load)
{
    gr_run *run;
    check(gr_run_create(plan, &run, &error));
    set_load(under_load);
    uint64_t start = 0;
    for (int frame = 0; frame < TIMED_RUNS; frame++) {
        gr_tensor input = input_for(frame);
        check(gr_launch(run, &input, 1, NULL, &error));
        check(gr_wait(run, &error));
        exact_correct[frame % BATCHES] = count_correct(run, frame);
        if (frame == 0)
            start = gr_now();
    }
    double mean = (double)(gr_now() - start) / (TIMED_RUNS - 1);
    set_load(false);
    gr_run_destroy(run);
    return mean;
}

/* ---- A trial. */

/* PHASES past the last frame. */
static int phase_of(int frame)
{
    int phase = 0;
    while (phase < PHASES && frame >= phase_frames[phase])
        frame -= phase_frames[phase++];
    return phase;
}

static void score(trial *state, const gr_result *result)
{
    int frame = state->popped++;
    if (result->status == GR_DROPPED)
        return;
    insist(result->status == GR_OK, result->message);
    int variant = 0;
    while (strcmp(gr_plan_variant(plan, variant), gr_run_variant(result->run)) != 0)
        variant++;
    tally *phase = &state->phases[phase_of(frame)];
    phase->met += !result->missed_deadline;
    phase->scored += BATCH;
    phase->correct += count_correct(result->run, frame);
    phase->exact_correct += exact_correct[frame % BATCHES];
    phase->switches += variant != state->last_variant;
    phase->frames[variant]++;
    state->last_variant = variant;
    if (variant != 0)
        state->last_approximate_frame = frame;
}

/* Scores the results that come before `until`. */
static void collect(trial *state, uint64_t until)
{
    gr_result result = {sizeof result};
    for (uint64_t now; (now = gr_now()) < until;) {
        gr_status status = gr_pop(state->stream, &result, until - now, &error);
        if (status == GR_TIMED_OUT || status == GR_CLOSED)
            return;
        check(status);
        score(state, &result);
        gr_release_result(state->stream, &result);
    }
}

static void run_trial(trial *state, uint64_t period, double max_loss)
{
    gr_stream_options options = {sizeof options, .in_flight = 1, .drop_oldest = true,
                                 .drop_late = true, .max_loss = max_loss};
    check(gr_stream_create(plan, &options, &state->stream, &error));
    uint64_t due = gr_now();
    for (int frame = 0; phase_of(frame) < PHASES; frame++) {
        set_load(phase_of(frame) == LOADED);
        gr_tensor input = input_for(frame);
        due += period;
        check(gr_push(state->stream, &(gr_frame){sizeof(gr_frame), &input, 1, .deadline = due},
                      GR_FOREVER, &error));
        collect(state, due);
    }
    gr_stream_close(state->stream);
    collect(state, GR_FOREVER);
    gr_stream_destroy(state->stream);
}

static double points_lost(const tally *phase)
{
    return 100.0 * (phase->exact_correct - phase->correct) / fmax(1, phase->scored);
}

static void print_trial(const trial *state, const char *name)
{
    for (int i = 0; i < PHASES; i++) {
        const tally *phase = &state->phases[i];
        printf("| %s | %s | %.1f%% | %d | %.2f%% | %.2f |", name, phase_names[i],
               100.0 * phase->met / phase_frames[i], phase->switches,
               100.0 * phase->correct / fmax(1, phase->scored), points_lost(phase));
        for (int variant = 0; gr_plan_variant(plan, variant); variant++)
            if (phase->frames[variant] > 0)
                printf(" %s %d,", gr_plan_variant(plan, variant), phase->frames[variant]);
        printf(" dropped %d |\n", phase_frames[i] - phase->scored / BATCH);
    }
}

static void compile(const char *model, const char *configurations_path)
{
    gr_runtime *runtime;
    gr_graph *graph;
    gr_configurations *configurations;
    check(gr_runtime_create(1, NULL, &runtime, &error));
    check(gr_graph_load(model, NULL, &graph, &error));
    check(gr_configurations_load(configurations_path, &configurations, &error));
    gr_tensor input = input_for(0);
    gr_compile_options options = {sizeof options, .inputs = &input, .input_count = 1,
                                  .configurations = configurations};
    check(gr_compile_and_destroy(runtime, graph, &options, &plan, &error));
    gr_configurations_destroy(configurations);
    gr_runtime_destroy(runtime);
}

int main(int argc, char **argv)
{
    double max_loss = argc > 3 ? strtod(argv[3], NULL) : 1;
    insist(argc >= 3 && argc <= 5 && max_loss > 0,
           "usage: frame_rate MODEL CONFIGURATIONS [MAX_LOSS [DATA_FOLDER]]");
    read_test_set(argc > 4 ? argv[4] : "/usr/share/datasets/fashion-mnist");
    keep_to_one_core();
    compile(argv[1], argv[2]);

    double idle = time_exact_plan(false);
    double loaded = time_exact_plan(true);
    double period = loaded / overload;
    printf("The exact plan takes %.1f ms idle and %.1f ms loaded, so the period is %.1f ms.\n\n",
           idle / 1e6, loaded / 1e6, period / 1e6);
    puts("| Controller | Phase | Deadlines met | Switches | Accuracy | Points lost | Frames |\n"
         "|---|---|---|---|---|---|---|");
    static trial without;
    static trial with;
    run_trial(&without, (uint64_t)period, 0);
    print_trial(&without, "off");
    run_trial(&with, (uint64_t)period, max_loss);
    print_trial(&with, "on");
    gr_plan_destroy(plan);

    double met = 100.0 * with.phases[LOADED].met / phase_frames[LOADED];
    double lost = points_lost(&with.phases[LOADED]);
    printf("\nUnder load: %.1f%% of deadlines met (target 95), %.2f points lost (limit %g).\n", met,
           lost, max_loss);
    int delay = with.last_approximate_frame + 1 - phase_frames[0] - phase_frames[LOADED];
    if (with.last_variant == 0)
        printf("It was exact for good %d frames after the load ended.\n", delay > 0 ? delay : 0);
    else
        puts("It did not return to the exact plan.");
    return met >= 95 && lost <= max_loss && with.last_variant == 0 ? 0 : 1;
}
