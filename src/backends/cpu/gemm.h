/* The driver of the matrix product's kernel: tiles, blocks for the caches, and prefetching. Its
 * callers say where each row of the left operand lies. */
#ifndef GRI_BACKENDS_CPU_GEMM_H
#define GRI_BACKENDS_CPU_GEMM_H

#include "backends/cpu/panels.h"
#include "backends/cpu/pieces.h"
#include "backends/cpu/product_tiles.h"

typedef struct gri_gemm {
    const gri_cpu_kernels *kernels;
    gri_panels panels;
    bool grouped; /* the matrices lie side by side, and every row meets each of them */
    gri_activation activation;

    /* Set by gri_gemm_plan. */
    const gri_narrow_gemm *narrow; /* or NULL */
    size_t segments;
    const size_t *lengths;
    const uint32_t *picks;               /* as in gri_gemm_call, or NULL */
    size_t group_pitch;                  /* in a segment */
    const struct gri_gemm_block *blocks; /* whose weights stay in the cache while the rows pass */
    size_t block_count;
    bool keeps_weights; /* in the second cache, from tile to tile */
    gri_product_tiles tiles;
} gri_gemm;

/* The left operand. A row is in segments: one for each tap and, within that, for each piece. */
typedef struct gri_gemm_input {
    gri_grid grid;
    size_t taps;
    gri_piece_list pieces; /* with fewer than two, the segments are of one length */
    size_t row_floats;     /* how much each row brings that its neighbours do not */

    /* The rising places in the depth that have weights, or NULL for all. They become the panels'
     * depth. There must be only one piece. */
    const uint32_t *kept;
    size_t kept_count;
} gri_gemm_input;

/* Some consecutive rows of the output, and where their inputs are. */
typedef struct gri_gemm_rows {
    const float *const *table; /* [segments][count] */
    size_t first;
    size_t count;
    size_t matrix; /* unless grouped */
    gri_range panels;
    size_t origin;           /* the row at which the output's data starts */
    const float *next_input; /* what the next tile will probably read, or NULL */
    size_t next_floats;
} gri_gemm_rows;

/* Cuts the depth into blocks, and the grid and the panels into tiles. It may make the panels
 * narrow, so the weights are packed afterwards. */
gr_status gri_gemm_plan(gri_lowering *lowering, gri_gemm *gemm, const gri_gemm_input *input);

/* The step's operands are those of epilogue.h. */
void gri_gemm_multiply(const gri_gemm *gemm, const gri_tile *tile, const gri_gemm_rows *rows);

/* ---- For the steps that cut their own tiles and blocks. */

/* Multiplies a few rows by all of one matrix, in one block. The call gives the table, its pitch,
 * which is the count of rows, the output and the bias. */
void gri_multiply_rows(const gri_cpu_kernels *kernels, const gri_panels *panels,
                       const float *weights, size_t matrix, const gri_gemm_call *rows);

/* The most depth whose weights stay in the first cache, with room for the rows to pass. */
size_t gri_block_depth(const gri_panels *panels, const gri_target *target);

/* How two kernels cover some rows: first one so many times, and then the other. */
typedef struct gri_row_cover {
    gri_gemm_kernel *kernels[2];
    size_t repeats[2];
    size_t first_height;
} gri_row_cover;

static inline size_t gri_cover_repeats(const gri_row_cover *cover)
{
    return cover->repeats[0] + cover->repeats[1];
}

gri_row_cover gri_cover_rows(const gri_cpu_kernels *kernels, size_t rows, size_t vectors);

/* Makes the call, which it uses up, for all those rows. `depth` is the sum of its lengths. */
void gri_multiply_block(const gri_row_cover *cover, size_t depth, gri_gemm_call *call);

#endif
