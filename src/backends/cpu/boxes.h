/* What Winograd's convolutions share, on floats and on 8-bit integers: the windows that they apply
 * to, and the square boxes that cover an output, counted row by row through the batch. */
#ifndef GRI_BACKENDS_CPU_BOXES_H
#define GRI_BACKENDS_CPU_BOXES_H

#include "backends/lowering.h"
#include "nodes/window.h"

/* Of one image. */
typedef struct gri_box_cover {
    size_t down;
    size_t across;
} gri_box_cover;

/* The first output pixel of a box. */
typedef struct gri_corner {
    size_t image;
    size_t row;
    size_t column;
} gri_corner;

static inline bool gri_winograd_applies(const gri_target *target, const gri_window *window,
                                        const gr_tensor *output)
{
    bool applies = target->allows_winograd && window->groups == 1 && output->rank == 4;
    for (size_t i = GRI_HEIGHT; i <= GRI_WIDTH; i++)
        applies &= window->axes[i].kernel == 3 && window->axes[i].stride == 1 &&
                   window->axes[i].dilation == 1;
    return applies;
}

static inline gri_box_cover gri_cover_with_boxes(const gri_window *window, size_t side)
{
    return (gri_box_cover){gri_divide_up((size_t)window->axes[GRI_HEIGHT].output, side),
                           gri_divide_up((size_t)window->axes[GRI_WIDTH].output, side)};
}

static inline size_t gri_count_boxes(gri_box_cover cover, const gr_tensor *output)
{
    return (size_t)output->shape[0] * cover.down * cover.across;
}

static inline gri_corner gri_corner_of(gri_box_cover cover, size_t side, size_t box)
{
    size_t line = box / cover.across;
    return (gri_corner){line / cover.down, line % cover.down * side, box % cover.across * side};
}

#endif
