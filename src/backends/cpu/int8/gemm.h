/* The driver of the 8-bit matrix product's kernel. Its callers stage the rows of the left operand:
 * they copy them to scratch in the kernel's format, where it may read past their ends. */
#ifndef GRI_BACKENDS_CPU_INT8_GEMM_H
#define GRI_BACKENDS_CPU_INT8_GEMM_H

#include "backends/cpu/int8/panels.h"
#include "backends/cpu/product_tiles.h"

typedef struct gri_int8_gemm {
    gri_int8_panels packed;
    bool grouped; /* the matrices lie side by side, and every row meets each of them */
    gri_product_tiles tiles;
    size_t most_rows; /* of one image in a patch */
} gri_int8_gemm;

/* The parts of a tile's scratch. */
typedef struct gri_int8_scratch {
    const uint8_t **rows; /* where each row starts */
    size_t *offsets;      /* from there to each of its segments */
    int32_t *row_sums;
    gri_int8_risk *risks;
    uint8_t *staged;
} gri_int8_scratch;

/* Some consecutive rows of the output, which the scratch describes. */
typedef struct gri_int8_rows {
    size_t first;
    size_t count;
    size_t matrix; /* unless grouped */
} gri_int8_rows;

/* The target's kernels, or those that it has for light weights or large inputs. The last two
 * arguments are those of gri_int8_panels. */
const gri_int8_kernels *gri_int8_kernels_for(const gri_target *target,
                                             const gri_int8_product *product, size_t taps,
                                             size_t segments);

/* Cuts the tiles. `row_bytes` is how much input each row brings that its neighbours do not. */
void gri_int8_gemm_plan(gri_int8_gemm *gemm, const gri_target *target, gri_grid grid,
                        size_t row_bytes);

/* Emits the steps that prepare the product's operands, and then `step`, whose scratch_bytes count
 * only the staged rows. */
gr_status gri_emit_int8_gemm(gri_lowering *lowering, const gri_int8_gemm *gemm,
                             const gri_int8_product *product, gri_step step);

gri_int8_scratch gri_int8_scratch_of(const gri_int8_gemm *gemm, const gri_tile *tile);

/* What staging does to a stored byte. */
static inline uint8_t gri_staging_flip(const gri_int8_kernels *kernels, uint8_t flip)
{
    return kernels->format.signed_inputs ? flip ^ 0x80 : flip;
}

/* Whether the kernel can read pieces of `length` stored bytes where they lie. */
bool gri_needs_no_staging(const gri_int8_kernels *kernels, gr_type type, size_t length);

/* Multiplies the rows by the tile's panels. */
void gri_int8_multiply(const gri_int8_gemm *gemm, const gri_tile *tile, gri_int8_rows rows);

#endif
