/* Pooling. Images have their channels last. */
#ifndef GRI_EXPORT_KERNELS_POOL_SHAPE_H
#define GRI_EXPORT_KERNELS_POOL_SHAPE_H

#include "export/kernels/axis.h"

struct pool_shape {
    int32_t batch;
    struct axis rows;
    struct axis columns;
    int32_t channels;
    /* For an average: where the padding ends, if it counts in the divisor; or else 0. */
    int32_t padded_rows;
    int32_t padded_columns;
};

/* The part of a window that is on the image, and the index of its first element if it has any. */
struct pool_window {
    int32_t rows;
    int32_t columns;
    int32_t start;
    int32_t divisor;
};

KERNEL void find_window(const struct pool_shape *shape, int32_t image, int32_t y, int32_t x,
                        struct pool_window *window)
{
    int32_t row = first_tap(&shape->rows, y);
    int32_t column = first_tap(&shape->columns, x);
    int32_t line = image * shape->rows.inputs + input_at(&shape->rows, y, row);
    window->rows = end_tap(&shape->rows, y) - row;
    window->columns = end_tap(&shape->columns, x) - column;
    window->start =
        (line * shape->columns.inputs + input_at(&shape->columns, x, column)) * shape->channels;
    window->divisor = window->rows * window->columns;
    if (shape->padded_rows > 0)
        window->divisor = taps_before(&shape->rows, y, shape->padded_rows) *
                          taps_before(&shape->columns, x, shape->padded_columns);
    window->divisor = window->divisor > 0 ? window->divisor : 1;
}

/* Runs the statement that follows for each pixel of the output, and fills in its window first. */
#define FOR_EACH_WINDOW(shape, window)                                                             \
    for (int32_t image = 0; image < (shape)->batch; image++)                                       \
        for (int32_t y = 0; y < (shape)->rows.outputs; y++)                                        \
            for (int32_t x = 0;                                                                    \
                 x < (shape)->columns.outputs && (find_window(shape, image, y, x, &(window)), 1);  \
                 x++)

/* Likewise for each pixel of a window, with the `place` of its first channel. */
#define FOR_EACH_TAP(shape, window)                                                                \
    for (int32_t row = 0; row < (window).rows; row++)                                              \
        for (int32_t left = (window).columns,                                                      \
                     place = (window).start + row * (shape)->rows.dilation *                       \
                                                  (shape)->columns.inputs * (shape)->channels;     \
             left > 0; left--, place += (shape)->columns.dilation * (shape)->channels)

#endif
