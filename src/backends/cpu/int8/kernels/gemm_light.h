/* The matrix product for the weights of nodes/light_weights.h. A run's weights stay in registers
 * while the rows pass, and its products are added in 16 bits before they join sums in memory. */
#ifndef GRI_BACKENDS_CPU_INT8_KERNELS_GEMM_LIGHT_H
#define GRI_BACKENDS_CPU_INT8_KERNELS_GEMM_LIGHT_H

#include "backends/cpu/int8/kernels/gemm.h"
#include "backends/cpu/int8/kernels/risks.h"
#include "nodes/light_weights.h"

enum {
    /* The rows of a block. With more, those of a wide image would crowd the first cache's sets. */
    LIGHT_ROWS = 32,
};

/* The rows of one block, and how far their sums have come. */
typedef struct light_block {
    const uint8_t *const *rows;
    size_t row_count;
    integers *sums; /* [rows][vectors] */
    const uint8_t *weights;
    size_t segment;
    size_t place; /* in that */
} light_block;

/* In assembly, the additions keep their order, and so need few registers. */
INLINE shorts add_shorts(shorts a, shorts b);

/* The products of each lane's two shorts, added. */
INLINE integers dot_of_shorts(shorts a, shorts b);

INLINE void light_run(const gri_int8_gemm_call *call, light_block *block, size_t groups,
                      size_t vectors, bool is_first)
{
    size_t offsets[GRI_LIGHT_RUN];
    bytes weights[GRI_LIGHT_RUN][GEMM_NARROW_VECTORS];
    UNROLLED
    for (size_t g = 0; g < groups; g++) {
        offsets[g] = call->offsets[block->segment] + block->place;
        if ((block->place += GRI_LIGHT_GROUP) == call->length) {
            block->place = 0;
            block->segment++;
        }
        UNROLLED
        for (size_t v = 0; v < vectors; v++, block->weights += BYTES)
            weights[g][v] = load_bytes(block->weights, BYTES);
    }
    const int32_t *start = call->terms.start;
    integers *sums = block->sums;
    for (size_t row = 0; row < block->row_count; row++, sums += vectors) {
        const uint8_t *input = block->rows[row];
        shorts strands[GEMM_NARROW_VECTORS];
        UNROLLED
        for (size_t g = 0; g < groups; g++) {
            int32_t group;
            memcpy(&group, input + offsets[g], sizeof group);
            UNROLLED
            for (size_t v = 0; v < vectors; v++) {
                shorts products = multiply_pairs((bytes)splat_integer(group), weights[g][v]);
                strands[v] = g == 0 ? products : add_shorts(strands[v], products);
            }
        }
        UNROLLED
        for (size_t v = 0; v < vectors; v++) {
            integers both = dot_of_shorts(strands[v], (shorts){0} + 1);
            sums[v] = (integers)((bits)(is_first ? load_integers(start + v * LANES) : sums[v]) +
                                 (bits)both);
        }
    }
}

INLINE void light_any_run(const gri_int8_gemm_call *call, light_block *block, size_t groups,
                          size_t vectors, bool is_first)
{
    if (groups >= GRI_LIGHT_RUN)
        light_run(call, block, GRI_LIGHT_RUN, vectors, is_first);
    else if (groups == 3)
        light_run(call, block, 3, vectors, is_first);
    else if (groups == 2)
        light_run(call, block, 2, vectors, is_first);
    else
        light_run(call, block, 1, vectors, is_first);
}

INLINE void light_finish(const gri_int8_gemm_call *call, const light_block *block, size_t first_row,
                         size_t vectors)
{
    const size_t together = PARTS / vectors;
    const output_range range = output_range_of(&call->result);
    size_t row = 0;
    if (call->result.rounding != GR_ROUND_FIXED && !call->result.keeps_sums && !call->row_sums) {
        for (; row + together <= block->row_count; row += together) {
            gemm_sums sums;
            UNROLLED
            for (size_t i = 0; i < PARTS; i++)
                sums[i / vectors][i % vectors] = block->sums[row * vectors + i];
            gemm_finish(call, &range, first_row + row, sums, together, vectors);
        }
    }
    if (row < block->row_count)
        gemm_finish_any(call, first_row + row, block->sums + row * vectors, block->row_count - row);
}

INLINE void light_panel(const gri_int8_gemm_call *call, size_t vectors)
{
    const size_t groups = call->segments * (call->length / GRI_LIGHT_GROUP);
    integers sums[LIGHT_ROWS * GEMM_NARROW_VECTORS];
    for (size_t first = 0; first < call->row_count; first += LIGHT_ROWS) {
        light_block block = {call->rows + first, gri_min(call->row_count - first, LIGHT_ROWS), sums,
                             call->weights};
        light_any_run(call, &block, groups, vectors, true);
        for (size_t done = GRI_LIGHT_RUN; done < groups; done += GRI_LIGHT_RUN)
            light_any_run(call, &block, groups - done, vectors, false);
        light_finish(call, &block, first, vectors);
    }
}

static void gemm_light(const gri_int8_gemm_call *given)
{
    const gri_int8_gemm_call *call = PRIVATE_COPY(gri_int8_gemm_call, given);
    if (call->columns <= LANES)
        light_panel(call, 1);
    else
        light_panel(call, GEMM_NARROW_VECTORS);
}

#endif
