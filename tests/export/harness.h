/* Exports seeded graphs, compiles and runs the bundles, and compares them with the reference.
 *
 * Each family of kernels has a file tests/export/cases_NAME.c of its own, listed in meson.build,
 * which is a program of such tests:
 *
 *     static source relu(sketch *draft, const char **kernel)
 *     {
 *         *kernel = is_target("helium") ? "relu_f32_helium" : NULL;
 *         gr_tensor shape = pick_shape(draft, 4, 9);
 *         return APPLY(draft, "Relu", dense_input(draft, &shape));
 *     }
 *     EXPORTS_IN_FLOATS(relu, 4)
 *
 *     int main(void)
 *     {
 *         const struct CMUnitTest tests[] = {cmocka_unit_test(relu_exports_in_floats)};
 *         return RUN_EXPORT_TESTS(tests);
 *     }
 *
 * `meson test` runs it for `generic` on the host, and scripts/test-export for any target. For CI,
 * give a new file some rows in that script's table.
 *
 *     scripts/test-export --file NAME --only 'relu*' --keep /tmp/bundles helium:m55-clang
 *
 * A graph's number, from 0, is the draft's first seed. Each graph costs a run of the compiler, so
 * keep them few and small; a sketcher may bind more outputs of its own. If it names a kernel, some
 * layer's first call must be to that. The draft's `steps`, unless 0, is the number of layers.
 *
 * Integers must be equal, and floats within 1e-4 (relative above 1). A bundle may not write its
 * inputs, or outside its outputs and arena, or depend on what they held. Under Linux, it also
 * faults if it reads past the end of any of them. */
#ifndef TESTS_EXPORT_HARNESS_H
#define TESTS_EXPORT_HARNESS_H

#include "backends/quantized.h"

bool is_target(const char *name);

/* Random int8 weights, with a scale and a zero point for each index of the first axis. */
source dequantized_filters(sketch *draft, const gr_tensor *shape, float *scales, int8_t *zeros);

void check_exports(sketcher *draw, int count, const char *name);

/* Each graph in both rounding modes. The draft's type is int8 and uint8 in turn. */
void check_int8_exports(sketcher *draw, int count, const char *name);

#define EXPORTS_IN_FLOATS(kind, count)                                                             \
    TEST(kind##_exports_in_floats)                                                                 \
    {                                                                                              \
        check_exports(kind, count, #kind "_f32");                                                  \
    }

#define EXPORTS_IN_8_BITS(kind, count)                                                             \
    TEST(kind##_exports_in_8_bits)                                                                 \
    {                                                                                              \
        check_int8_exports(kind, count, #kind "_s8");                                              \
    }

#define RUN_EXPORT_TESTS(tests) (choose_export_tests(), cmocka_run_group_tests(tests, NULL, NULL))
void choose_export_tests(void);

#endif
