/* Cutting a matrix product into tiles, whatever its element type. */
#ifndef GRI_BACKENDS_CPU_PRODUCT_TILES_H
#define GRI_BACKENDS_CPU_PRODUCT_TILES_H

#include "backends/cpu/sweep.h"
#include "backends/cpu/tiling.h"

/* A tile is a patch of rows (pixels, for a convolution) times a range of panels. */
typedef struct gri_product_tiles {
    gri_grid grid;
    gri_split panel_ranges;
    bool panels_outermost; /* neighbouring tiles share their weights, and not their rows */
} gri_product_tiles;

/* What a product's rows meet, and what each of them costs. */
typedef struct gri_product_load {
    size_t panels;
    double weight_bytes;
    double cycles;       /* of a row's multiplications */
    double input_bytes;  /* that a row brings and its neighbours do not */
    double table_bytes;  /* that say where a row is */
    double output_bytes; /* of a row */
} gri_product_load;

/* Whether weights stay in a core's second cache while inputs and outputs pass through it. */
static inline bool gri_weights_stay_cached(const gri_target *target, double bytes)
{
    return bytes <= (double)target->l2_bytes / 2;
}

/* `grid` has its extents and units. */
gri_product_tiles gri_cut_product(const gri_target *target, gri_grid grid,
                                  const gri_product_load *load);

size_t gri_product_tile_count(const gri_product_tiles *tiles);
gri_patch gri_product_patch(const gri_product_tiles *tiles, size_t index);
gri_range gri_product_panels(const gri_product_tiles *tiles, size_t index);

/* The output pixels of a convolution. Each plane of the output is an image. */
gri_grid gri_pixel_grid(const gri_window *window, int64_t batch);

/* The input pixels that each output of a convolution brings and its neighbours do not. */
size_t gri_fresh_pixels(const gri_window *window);

/* The rows of MatMul or Gemm. `batch` is set to the matrices of the operands that each image of the
 * grid multiplies. */
gri_grid gri_matrix_grid(const gri_product *shape, const gr_tensor *a, const gr_tensor *b,
                         gri_sweep *batch);

/* The extent that many axes from the end, with ones in front for broadcasting. */
static inline size_t gri_extent_from_end(const gr_tensor *tensor, int count)
{
    return count <= tensor->rank ? (size_t)tensor->shape[tensor->rank - count] : 1;
}

#endif
