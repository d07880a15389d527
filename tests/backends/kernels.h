/* The rig on which every kernel is tried. A trial draws its sizes and operands, works out the
 * result with plain loops, and runs the kernel. With --time, the same trial has fixed sizes. */
#ifndef TESTS_BACKENDS_KERNELS_H
#define TESTS_BACKENDS_KERNELS_H

#include "backends/cpu/kernels.h"
#include "support/testing.h"

typedef struct rig {
    const char *instruction_set;
    const gri_cpu_kernels *kernels;
    uint64_t seed;
    bool timing;
    struct {
        char *start;
        size_t bytes;
        size_t unused; /* before the floats */
    } mappings[16];
    size_t mapping_count;
} rig;

/* A size from low to high, or `timed` when timing. */
size_t draw(rig *on, int low, int high, size_t timed);

/* Random floats that end at an unmapped page. They last until the trial ends, when the memory
 * before them is checked too. */
float *guarded(rig *on, size_t count);
float *guarded_copy(rig *on, const float *values, size_t count);

/* The floats from the start of a block's first row to the end of its last. */
size_t block_floats(size_t rows, size_t length, size_t pitch);

/* A random bias, addend and clamp, each of which may be absent. The addend may be the output. */
gri_finish draw_finish(rig *on, size_t channels, const float *output, size_t output_floats);
float finished(const gri_finish *finish, double sum, size_t channel, size_t place);

/* Values of every magnitude, and now and then one from the edges of the type or of exp. */
float *wide_values(rig *on, size_t count);

/* A block whose input comes from `values`, which is `guarded` or `wide_values`. Its output may be
 * its input. */
gri_map_call draw_map(rig *on, float *(*values)(rig *on, size_t count));
size_t map_floats(const gri_map_call *call);

/* Runs `call` once. When timing, prints how many billions of `work` it does in a second. */
#define RUN(on, call, work, ...)                                                                   \
    do {                                                                                           \
        stopwatch watch = {0};                                                                     \
        do                                                                                         \
            (call);                                                                                \
        while (runs_again((on), &watch));                                                          \
        print_speed((on), &watch, (double)(work), __VA_ARGS__);                                    \
    } while (0)

typedef struct stopwatch {
    size_t calls;
    uint64_t lap_start;
    uint64_t best_lap;
} stopwatch;

bool runs_again(const rig *on, stopwatch *watch);
void print_speed(const rig *on, const stopwatch *watch, double work, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

/* Timing runs a kernel on its own results, so nothing is expected of them. */
#define expect_floats(on, actual, expected, count, tolerance)                                      \
    ((on)->timing ? (void)0 : assert_floats_near(actual, expected, count, tolerance))

/* `variant` counts from 0 to the number in the table of kernels.c. */
typedef void kernel_trial(rig *on, size_t variant);

kernel_trial try_gemm;
kernel_trial try_pack;
kernel_trial try_transpose;
kernel_trial try_depthwise;
kernel_trial try_pool;
kernel_trial try_activation;
kernel_trial try_unary;
kernel_trial try_binary;
kernel_trial try_select;
kernel_trial try_softmax;
kernel_trial try_reduce;
kernel_trial try_normalise;
kernel_trial try_response;
kernel_trial try_mix;
kernel_trial try_cell;

#endif
