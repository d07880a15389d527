/* Going through the pixels of a convolution's output, and finding what their windows cover. */
#ifndef GRI_BACKENDS_ARM_BUNDLE_WALK_H
#define GRI_BACKENDS_ARM_BUNDLE_WALK_H

#include "export/kernels/axis.h"

/* Arrays stay in registers only if every loop over them is unrolled. Given a count, clang would do
 * that before inlining, and leave a loop for the remainder. */
#ifdef __clang__
#define UNROLL_ALL _Pragma("clang loop unroll(full)")
#else
#define UNROLL_ALL _Pragma("GCC unroll 16")
#endif
#define UNROLL_4 _Pragma("GCC unroll 4")
#define UNROLL_16 _Pragma("GCC unroll 16")

struct walk {
    const struct axis *rows;
    const struct axis *columns;
    int32_t image; /* its first pixel in the input */
    int32_t y;
    int32_t x;
};

/* A pointer that is kept in scratch memory. */
typedef const void *__attribute__((may_alias)) tap_pointer;

KERNEL void start_walk(struct walk *walk, const struct axis *rows, const struct axis *columns)
{
    walk->rows = rows;
    walk->columns = columns;
    walk->image = 0;
    walk->y = 0;
    walk->x = 0;
}

KERNEL void copy_walk(struct walk *to, const struct walk *from)
{
    start_walk(to, from->rows, from->columns);
    to->image = from->image;
    to->y = from->y;
    to->x = from->x;
}

KERNEL int is_pointwise_axis(const struct axis *axis)
{
    return axis->taps == 1 && axis->stride == 1 && axis->padding == 0 &&
           axis->inputs == axis->outputs;
}

KERNEL void walk_on(struct walk *walk)
{
    if (is_pointwise_axis(walk->rows) && is_pointwise_axis(walk->columns)) {
        walk->image++;
        return;
    }
    if (++walk->x < walk->columns->outputs)
        return;
    walk->x = 0;
    if (++walk->y < walk->rows->outputs)
        return;
    walk->y = 0;
    walk->image += walk->rows->inputs * walk->columns->inputs;
}

KERNEL int is_on_axis(const struct axis *axis, int32_t output, int32_t tap)
{
    if (axis->padding == 0 && input_at(axis, axis->outputs - 1, axis->taps - 1) < axis->inputs)
        return 1;
    return (uint32_t)input_at(axis, output, tap) < (uint32_t)axis->inputs;
}

KERNEL int is_on_input(const struct walk *walk, int32_t row, int32_t column)
{
    return is_on_axis(walk->rows, walk->y, row) && is_on_axis(walk->columns, walk->x, column);
}

KERNEL int is_wholly_on_input(const struct walk *walk)
{
    return is_on_input(walk, 0, 0) &&
           is_on_input(walk, walk->rows->taps - 1, walk->columns->taps - 1);
}

KERNEL int32_t pixel_under(const struct walk *walk, int32_t row, int32_t column)
{
    return walk->image + input_at(walk->rows, walk->y, row) * walk->columns->inputs +
           input_at(walk->columns, walk->x, column);
}

/* Stores, `step` apart, where each tap of the window falls: on a pixel, or else on `padding`. */
KERNEL void point_at_taps(const struct walk *walk, const void *input, int32_t pixel_bytes,
                          const void *padding, tap_pointer *taps, int32_t step)
{
    const struct axis *rows = walk->rows;
    const struct axis *columns = walk->columns;
    if (is_wholly_on_input(walk)) {
        const char *corner = (const char *)input + pixel_under(walk, 0, 0) * pixel_bytes;
        UNROLL_4
        for (int32_t row = 0; row < rows->taps; row++) {
            const char *line = corner + row * rows->dilation * columns->inputs * pixel_bytes;
            UNROLL_4
            for (int32_t column = 0; column < columns->taps; column++, taps += step)
                *taps = line + column * columns->dilation * pixel_bytes;
        }
        return;
    }
    for (int32_t row = 0; row < rows->taps; row++) {
        UNROLL_4
        for (int32_t column = 0; column < columns->taps; column++, taps += step)
            *taps = is_on_input(walk, row, column)
                        ? (const char *)input + pixel_under(walk, row, column) * pixel_bytes
                        : padding;
    }
}

/* Blocks of `width` cover `channels`, which are no fewer. The last may overlap the one before. */
KERNEL int32_t block_start(int32_t channel, int32_t width, int32_t channels)
{
    return (channels & (width - 1)) != 0 && channel > channels - width ? channels - width : channel;
}

#endif
