#include "backends/cpu/product_tiles.h"

#include <math.h>

enum {
    /* With fewer rows in a patch, bringing the weights to the first cache takes too great a share.
     */
    LEAST_ROWS = 24,
    /* Multiplying so many takes as long as fetching their weights from beyond the core's caches. */
    ROWS_TO_HIDE_A_FETCH = 40,
    /* With these, no time is lost to weights that pass through the second cache for each patch. */
    ROWS_FOR_LARGE_WEIGHTS = 190,
};

gri_product_tiles gri_cut_product(const gri_target *target, gri_grid grid,
                                  const gri_product_load *load)
{
    size_t rows = grid.images.extent * grid.rows.extent * grid.columns.extent;
    double weights = load->weight_bytes;
    double inputs = (double)rows * load->input_bytes;
    double outputs = (double)rows * load->output_bytes;
    double cache = (double)target->l2_bytes;
    bool weights_stay = gri_weights_stay_cached(target, weights);
    size_t tiles = gri_tiles_for(target, (double)rows * load->cycles, weights + inputs + outputs);

    /* Threads share out the rows, which then stay on the cores that made them. But if they would
     * each fetch all of larger weights for only a few rows, they share out those. */
    size_t share = rows / target->threads;
    bool panels_outermost = weights > inputs && weights > outputs / 2 &&
                            share < (weights_stay ? LEAST_ROWS : ROWS_TO_HIDE_A_FETCH);
    size_t patches = gri_min(tiles / load->panels, rows / LEAST_ROWS);
    if (!panels_outermost) {
        patches =
            gri_min(tiles, rows / (weights > cache / 8 ? ROWS_FOR_LARGE_WEIGHTS : LEAST_ROWS));
        if (tiles > 1 && share >= LEAST_ROWS / 2)
            patches = gri_round_up(gri_max(patches, 1), target->threads);
    }

    /* A patch's inputs, and the table of their addresses, stay in the cache for the next panel.
     * Where they stream past weights that stay, there is room to fetch the next patch's too. */
    double room = inputs > cache && weights_stay ? cache / 10 : cache / 2;
    double tables = (double)rows * load->table_bytes;
    size_t to_fit = (size_t)fmin(ceil((inputs + tables) / room), (double)rows / LEAST_ROWS);
    gri_grid_cut(&grid, gri_max(patches, to_fit));
    size_t ranges = gri_divide_up(tiles, gri_grid_count(&grid));
    return (gri_product_tiles){grid, gri_split_make(load->panels, 1, ranges), panels_outermost};
}

size_t gri_product_tile_count(const gri_product_tiles *tiles)
{
    return gri_grid_count(&tiles->grid) * tiles->panel_ranges.parts;
}

gri_patch gri_product_patch(const gri_product_tiles *tiles, size_t index)
{
    return gri_grid_patch(&tiles->grid, tiles->panels_outermost
                                            ? index % gri_grid_count(&tiles->grid)
                                            : index / tiles->panel_ranges.parts);
}

gri_range gri_product_panels(const gri_product_tiles *tiles, size_t index)
{
    return gri_split_part(&tiles->panel_ranges, tiles->panels_outermost
                                                    ? index / gri_grid_count(&tiles->grid)
                                                    : index % tiles->panel_ranges.parts);
}

gri_grid gri_pixel_grid(const gri_window *window, int64_t batch)
{
    return (gri_grid){
        .images = {(size_t)(batch * window->axes[GRI_DEPTH].output), 1},
        .rows = {(size_t)window->axes[GRI_HEIGHT].output, 1},
        .columns = {(size_t)window->axes[GRI_WIDTH].output, 1},
    };
}

size_t gri_fresh_pixels(const gri_window *window)
{
    size_t pixels = (size_t)window->axes[GRI_DEPTH].kernel;
    for (int i = GRI_HEIGHT; i <= GRI_WIDTH; i++) {
        const gri_window_axis *axis = &window->axes[i];
        pixels *= (size_t)(axis->stride < axis->kernel ? axis->stride : axis->kernel);
    }
    return pixels;
}

gri_grid gri_matrix_grid(const gri_product *shape, const gr_tensor *a, const gr_tensor *b,
                         gri_sweep *batch)
{
    *batch = gri_sweep_make();
    size_t a_matrices = 1;
    size_t b_matrices = 1;
    for (int count = 3; count <= a->rank || count <= b->rank; count++) {
        size_t a_extent = gri_extent_from_end(a, count);
        size_t b_extent = gri_extent_from_end(b, count);
        gri_sweep_add(batch, gri_max(a_extent, b_extent), a_extent > 1 ? a_matrices : 0,
                      b_extent > 1 ? b_matrices : 0);
        a_matrices *= a_extent;
        b_matrices *= b_extent;
    }
    if (b_matrices > 1)
        return (gri_grid){{gri_sweep_count(batch, 0), 1}, {shape->rows, 1}, {1, 1}};
    /* A batch that shares its weights is one tall matrix. */
    *batch = gri_sweep_make();
    return (gri_grid){{1, 1}, {a_matrices * shape->rows, 1}, {1, 1}};
}
