/* soak SECONDS [BUSY_PERCENT]: mixed streams on one runtime, with cancellations, expiries, drops,
 * failing nodes, a simulated device that fails and is withdrawn, and plans that come and go.
 *
 * Traffic comes in rounds. Memory is read between them, when no frame is in flight, and the least
 * that a period has seen stands for it: a leak raises that, and a passing peak does not. */
#include "soak.h"

#include "formats/configurations_file.h"
#include "support/ledger.h"

#include <inttypes.h>
#include <malloc.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <uv.h>

static const lane_settings settings[] = {
    {"urgent", GATED_CONVOLUTION, .options = {.priority = 2, .drop_late = true}},
    {"camera", MAPPED_SQUARES, .options = {.depth = 1, .drop_oldest = true}},
    {"eager camera", MAPPED_SQUARES,
     .options = {.depth = 1, .drop_oldest = true, .dropped_first = true}},
    {"batch", MAPPED_SQUARES, .options = {.in_flight = 4, .priority = -1}, .cancels = true},
    {"hurried", GATED_CONVOLUTION, .options = {.priority = 1, .expiry_lag = 60000}},
    {"device", GATED_CONVOLUTION, "test", .cancels = true},
    {"balanced", CONVOLUTION, "cpu_gpu", .cancels = true},
    {"controlled", CONVOLUTION, .options = {.max_loss = 1}},
    {"rebuilt map", MAPPED_SQUARES, .is_rebuilt = true},
    {"rebuilt device", GATED_CONVOLUTION, "test", .is_rebuilt = true},
};

enum {
    LANES = sizeof settings / sizeof *settings,
    PERIODS = 10,
    SETTLED = PERIODS / 2 - 1, /* by this period, every buffer has reached its size */
    ROUNDS_IN_PERIOD = 2,      /* at least */
};

typedef enum gauge {
    LIBRARY,
    HEAP,
    RESIDENT,
    GAUGES
} gauge;

static const char *const gauge_names[GAUGES] = {"library", "heap", "resident"};

/* Growth that passes. Which of its runs a stream uses, and what malloc caches, vary by chance. */
static const size_t slack[GAUGES] = {64 << 10, 256 << 10, 2 << 20};

static ledger books;
static world shared;
static lane lanes[LANES];

void give_up(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("soak: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    _Exit(1);
}

void insist(gr_status status, const gr_error *error)
{
    if (status != GR_OK)
        give_up("%s", error->message);
}

/* An exact and a faster one for CONVOLUTION, which give the same results. */
static gr_configurations *make_configurations(void)
{
    static const char text[] = "+++++\nexact 1 1 90 0\n-----\n"
                               "+++++\nhalf 2 1 89.5 0.5\n1 cpu conv fp16 1\n-----\n";
    gri_file file;
    gr_configurations *configurations;
    gr_error error;
    insist(gri_file_borrow(text, strlen(text), NULL, &file, &error), &error);
    insist(gri_file_own(&file, &error), &error);
    insist(gri_configurations_decode(&file, &configurations, &error), &error);
    gri_file_release(&file);
    return configurations;
}

static void open_world(void)
{
    shared.allocator = ledger_allocator(&books);
    shared.configurations = make_configurations();
    shared.device = test_device_create(&(test_device_settings){.is_gpu = true});
    if (!shared.device)
        give_up("out of memory");
    for (int value = 0; value < VALUES; value++)
        for (int i = 0; i < ELEMENTS; i++)
            shared.frames[value][i] = (float)value;
    gr_registry *registry;
    gr_error error;
    insist(gr_registry_create(&registry, &error), &error);
    insist(gr_registry_add_backend(registry, test_device_backend(shared.device), &error), &error);
    gr_runtime_options options = {sizeof options, .allocator = &shared.allocator,
                                  .registry = registry};
    insist(gr_runtime_create(3, &options, &shared.runtime, &error), &error);
    gr_registry_destroy(registry);
    gr_runtime_withdraw(shared.runtime, "opencl", true, NULL);
    for (unsigned i = 0; i < LANES; i++)
        lanes[i] = (lane){settings[i], &shared, .seed = i + 1};
}

static void close_world(void)
{
    for (int i = 0; i < LANES; i++)
        close_lane(&lanes[i]);
    gr_runtime_destroy(shared.runtime);
    gr_configurations_destroy(shared.configurations);
    test_device_counts left = test_device_count(shared.device);
    if (left.misuse)
        give_up("the device was misused: %s", left.misuse);
    if (books.outstanding || left.live_buffers || left.live_kernels || left.live_queues)
        give_up("%zu blocks are left, and %zu of the device's buffers, kernels and queues",
                (size_t)books.outstanding,
                left.live_buffers + left.live_kernels + left.live_queues);
    test_device_destroy(shared.device);
}

static void play_round(unsigned round)
{
    static const test_device_call calls[] = {TEST_START, TEST_UPLOAD, TEST_DOWNLOAD};
    test_device_fail(shared.device, calls[round % 3], 1 + round % 50, round % 2);
    uv_thread_t threads[LANES];
    for (int i = 0; i < LANES; i++)
        if (uv_thread_create(&threads[i], run_round, &lanes[i]) != 0)
            give_up("a thread cannot start");
    if (round % 8 == 7) {
        gr_error error;
        insist(gr_runtime_withdraw(shared.runtime, "test", true, &error), &error);
        uv_sleep(1);
        insist(gr_runtime_withdraw(shared.runtime, "test", false, &error), &error);
    }
    for (int i = 0; i < LANES; i++)
        uv_thread_join(&threads[i]);
}

static void lower_readings(size_t least[GAUGES])
{
    struct mallinfo2 heap = mallinfo2();
    size_t now[GAUGES] = {books.held_bytes, heap.uordblks + heap.hblkhd};
    if (uv_resident_set_memory(&now[RESIDENT]) != 0)
        give_up("the resident size cannot be read");
    for (int i = 0; i < GAUGES; i++)
        least[i] = now[i] < least[i] ? now[i] : least[i];
}

static void play_period(uint64_t end, double busy_percent, size_t least[GAUGES])
{
    static unsigned round;
    for (int i = 0; i < GAUGES; i++)
        least[i] = SIZE_MAX;
    for (int played = 0; played < ROUNDS_IN_PERIOD || gr_now() < end; played++) {
        uint64_t start = gr_now();
        play_round(round++);
        lower_readings(least);
        uv_sleep((unsigned)((double)(gr_now() - start) / 1e6 * (100 / busy_percent - 1)));
    }
}

static void print_lanes(void)
{
    printf("\n%-14s %9s %9s %8s %8s %9s %8s %8s %9s %8s %6s\n", "stream", "pushed", "done", "node",
           "device", "cancelled", "expired", "dropped", "abandoned", "switches", "plans");
    for (int i = 0; i < LANES; i++) {
        const tally *counts = &lanes[i].counts;
        printf("%-14s %9" PRIu64 " %9" PRIu64 " %8" PRIu64 " %8" PRIu64 " %9" PRIu64 " %8" PRIu64
               " %8" PRIu64 " %9" PRIu64 " %8" PRIu64 " %6" PRIu64 "\n",
               settings[i].name, counts->pushed, counts->done, counts->node_failures,
               counts->device_failures, counts->cancelled, counts->expired, counts->dropped,
               counts->abandoned, counts->switches, counts->plans);
    }
}

/* A soak in which one of these never happened has not tested it. */
static void check_variety(void)
{
    tally all = {0};
    for (int i = 0; i < LANES; i++) {
        const tally *counts = &lanes[i].counts;
        all.node_failures += counts->node_failures;
        all.device_failures += counts->device_failures;
        all.cancelled += counts->cancelled;
        all.expired += counts->expired;
        all.dropped += counts->dropped;
        all.switches += settings[i].options.max_loss > 0 ? counts->switches : 0;
    }
    if (!all.node_failures || !all.device_failures || !all.cancelled || !all.expired ||
        !all.dropped || !all.switches)
        give_up("a kind of event never happened");
}

int main(int argc, char **argv)
{
    double seconds = argc > 1 ? strtod(argv[1], NULL) : 0;
    double busy_percent = argc > 2 ? strtod(argv[2], NULL) : 100;
    if (argc > 3 || !(seconds > 0 && seconds < 1e9 && busy_percent >= 1 && busy_percent <= 100))
        give_up("usage: soak SECONDS [BUSY_PERCENT]");
    setlinebuf(stdout);
    open_world();
    size_t bytes[PERIODS][GAUGES];
    uint64_t start = gr_now();
    printf("%8s %12s %12s %12s  (bytes)\n", "seconds", gauge_names[LIBRARY], gauge_names[HEAP],
           gauge_names[RESIDENT]);
    for (int i = 0; i < PERIODS; i++) {
        play_period(start + (uint64_t)(seconds * 1e9 * (i + 1) / PERIODS), busy_percent, bytes[i]);
        printf("%8.1f %12zu %12zu %12zu\n", (double)(gr_now() - start) / 1e9, bytes[i][LIBRARY],
               bytes[i][HEAP], bytes[i][RESIDENT]);
    }
    close_world();
    print_lanes();
    check_variety();
    for (int i = 0; i < (JUDGES_PROCESS_MEMORY ? GAUGES : HEAP); i++)
        if (bytes[PERIODS - 1][i] > bytes[SETTLED][i] + slack[i])
            give_up("%s memory grew from %zu to %zu bytes", gauge_names[i], bytes[SETTLED][i],
                    bytes[PERIODS - 1][i]);
    return 0;
}
