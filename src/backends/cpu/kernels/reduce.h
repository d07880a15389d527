/* Sums and extremes along each row of a block, or down each column. */
#ifndef GRI_BACKENDS_CPU_KERNELS_REDUCE_H
#define GRI_BACKENDS_CPU_KERNELS_REDUCE_H

#include "backends/cpu/kernels/functions.h"

enum {
    /* Partial results that are folded side by side, to hide the latency of each step. */
    FOLD_STRANDS = 4,
    /* The vectors that are added plainly, before their sum joins the careful one. */
    FOLD_BATCH = 64,
};

INLINE integers first_lanes(size_t count)
{
    integers numbers;
    UNROLLED
    for (int lane = 0; lane < LANES; lane++)
        numbers[lane] = lane;
    return numbers < (int32_t)count;
}

/* Kahan's summation: over a long axis a plain float sum is off in the third digit. */
typedef struct careful_sum {
    vector total;
    vector excess;
} careful_sum;

INLINE void add_carefully(careful_sum *sum, vector term)
{
    vector corrected = term - sum->excess;
    vector total = sum->total + corrected;
    sum->excess = (total - sum->total) - corrected;
    sum->total = total;
}

INLINE bool fold_adds(gri_fold fold)
{
    return fold != GRI_LARGEST && fold != GRI_SMALLEST;
}

INLINE vector fold_start(gri_fold fold)
{
    return splat(fold_adds(fold) ? 0 : fold == GRI_LARGEST ? -INFINITY : INFINITY);
}

INLINE vector fold_term(vector x, vector centre, gri_fold fold)
{
    if (fold == GRI_SUM_OF_SQUARES)
        return (x - centre) * (x - centre);
    return fold == GRI_SUM_OF_MAGNITUDES ? absolute(x) : x;
}

INLINE vector fold_two(vector a, vector b, gri_fold fold)
{
    if (fold_adds(fold))
        return a + b;
    return fold == GRI_LARGEST ? maximum(a, b) : minimum(a, b);
}

/* Folds a vector in halves until every lane holds the result. */
INLINE vector fold_lanes(vector x, gri_fold fold)
{
    UNROLLED
    for (int round = 0; round < __builtin_ctz(LANES); round++)
        x = fold_two(zip_low(x, x), zip_high(x, x), fold);
    return x;
}

/* Vectors of `lanes` floats, `pitch` apart. */
typedef struct vector_line {
    const float *first;
    size_t count;
    size_t pitch;
    size_t lanes;
} vector_line;

INLINE vector fold_batch(vector_line line, size_t i, size_t end, vector centre, gri_fold fold)
{
    vector strands[FOLD_STRANDS];
    UNROLLED
    for (size_t s = 0; s < FOLD_STRANDS; s++)
        strands[s] = fold_start(fold);
    for (; i < end; i += FOLD_STRANDS) {
        UNROLLED
        for (size_t s = 0; s < FOLD_STRANDS; s++) {
            if (i + s < end) {
                vector x = load_some(line.first + (i + s) * line.pitch, line.lanes);
                strands[s] = fold_two(strands[s], fold_term(x, centre, fold), fold);
            }
        }
    }
    return fold_two(fold_two(strands[0], strands[1], fold), fold_two(strands[2], strands[3], fold),
                    fold);
}

INLINE vector fold_line(vector_line line, vector centre, gri_fold fold)
{
    if (!fold_adds(fold) || line.count <= FOLD_BATCH)
        return fold_batch(line, 0, line.count, centre, fold);
    careful_sum sum = {splat(0), splat(0)};
    for (size_t i = 0; i < line.count; i += FOLD_BATCH) {
        add_carefully(&sum, fold_batch(line, i, gri_min(i + FOLD_BATCH, line.count), centre, fold));
        /* An infinite sum must stay so, and not become NaN. */
        sum.excess = choose(absolute(sum.excess) < INFINITY, sum.excess, splat(0));
    }
    return sum.total;
}

/* Every lane holds the result. */
INLINE vector fold_row(const float *row, size_t length, vector centre, gri_fold fold)
{
    vector result = fold_line((vector_line){row, length / LANES, LANES, LANES}, centre, fold);
    size_t rest = length % LANES;
    if (rest > 0) {
        vector term = fold_term(load_some(row + length - rest, rest), centre, fold);
        result = fold_two(result, choose(first_lanes(rest), term, fold_start(fold)), fold);
    }
    return fold_lanes(result, fold);
}

INLINE void reduce_by(const gri_reduce_call *given, bool along_rows, gri_fold fold)
{
    const gri_reduce_call *call = PRIVATE_COPY(gri_reduce_call, given);
    const gri_map_call *block = &call->block;
    for (size_t row = 0; along_rows && row < block->rows; row++) {
        vector centre = splat(call->centres ? call->centres[row] : 0);
        float result = fold_row(block->input + row * block->pitch, block->length, centre, fold)[0];
        block->output[row] = fold_adds(fold) ? result / call->divisor : result;
    }
    for (size_t column = 0; !along_rows && column < block->length; column += LANES) {
        size_t lanes = lanes_at(column, block->length);
        vector centre = call->centres ? load_some(call->centres + column, lanes) : splat(0);
        vector_line line = {block->input + column, block->rows, block->pitch, lanes};
        vector result = fold_line(line, centre, fold);
        store_some(block->output + column, fold_adds(fold) ? result / call->divisor : result,
                   lanes);
    }
}

INLINE void reduce(const gri_reduce_call *call, bool along_rows)
{
    switch (call->fold) {
        SPECIALISE(GRI_SUM, reduce_by, call, along_rows);
        SPECIALISE(GRI_SUM_OF_MAGNITUDES, reduce_by, call, along_rows);
        SPECIALISE(GRI_SUM_OF_SQUARES, reduce_by, call, along_rows);
        SPECIALISE(GRI_LARGEST, reduce_by, call, along_rows);
        SPECIALISE(GRI_SMALLEST, reduce_by, call, along_rows);
    }
}

static void reduce_rows(const gri_reduce_call *call)
{
    reduce(call, true);
}

static void reduce_columns(const gri_reduce_call *call)
{
    reduce(call, false);
}

#endif
