/* The kernels of Winograd's F(4x4, 3x3) in integers; int8/winograd.c has the argument that it is
 * exact. They interpolate at 0, 1, -1, 2, -2 and infinity. */
#ifndef GRI_BACKENDS_CPU_INT8_KERNELS_WINOGRAD_H
#define GRI_BACKENDS_CPU_INT8_KERNELS_WINOGRAD_H

#include "backends/cpu/int8/kernels/gemm.h"
#include "backends/cpu/int8/kernels/risks.h"
#include "backends/cpu/int8/winograd_kernels.h"

/* Up to BYTES / 2 bytes as shorts, with the middle two of each four exchanged. That makes the pairs
 * that the even and the odd bytes of a lane of weights make. */
INLINE shorts load_even_and_odd(const uint8_t *source, size_t count);

enum {
    INPUTS = GRI_INT8_WINOGRAD_INPUTS,
    OUTPUTS = GRI_INT8_WINOGRAD_OUTPUTS,
    TAPS = 3,
    SHORTS = BYTES / 2,
    POINT_ROWS = 6,
};

/* No result is more than 10 times the largest input. */
INLINE void transform_inputs(const shorts x[INPUTS], shorts y[INPUTS])
{
    shorts even = x[4] - x[2] * 4;
    shorts odd = x[3] - x[1] * 4;
    shorts even_at_2 = x[4] - x[2];
    shorts odd_at_2 = x[3] - x[1];
    y[0] = (x[0] - x[2]) * 4 + even_at_2;
    y[1] = even + odd;
    y[2] = even - odd;
    y[3] = even_at_2 + odd_at_2 * 2;
    y[4] = even_at_2 - odd_at_2 * 2;
    y[5] = x[5] - x[3] - odd_at_2 * 4;
}

/* Taking 128 from every input changes only the value at 1, where the coefficients add up to -6. */
INLINE void transform_columns(const gri_int8_winograd_input_call *call, size_t channel,
                              size_t count, shorts columns[INPUTS][INPUTS])
{
    ROLLED
    for (size_t column = 0; column < INPUTS; column++) {
        shorts x[INPUTS];
        UNROLLED
        for (size_t row = 0; row < INPUTS; row++)
            x[row] = load_even_and_odd(call->pixels[row * INPUTS + column] + channel, count) ^
                     (int16_t)call->flip;
        transform_inputs(x, columns[column]);
        columns[column][1] += 6 * 128;
    }
}

static void winograd_inputs(const gri_int8_winograd_input_call *given)
{
    const gri_int8_winograd_input_call *call = PRIVATE_COPY(gri_int8_winograd_input_call, given);
    for (size_t channel = call->channels.first; channel < call->channels.end; channel += SHORTS) {
        shorts columns[INPUTS][INPUTS];
        if (LIKELY(call->channels.end - channel >= SHORTS))
            transform_columns(call, channel, SHORTS, columns);
        else
            transform_columns(call, channel, call->channels.end - channel, columns);
        int16_t *output = call->output + (channel - call->channels.first);
        ROLLED
        for (size_t row = 0; row < INPUTS; row++) {
            shorts x[INPUTS];
            shorts y[INPUTS];
            UNROLLED
            for (size_t column = 0; column < INPUTS; column++)
                x[column] = columns[column][row];
            transform_inputs(x, y);
            UNROLLED
            for (size_t column = 0; column < INPUTS; column++, output += call->point_pitch)
                store_bytes(output, (bytes)y[column], BYTES);
        }
    }
}

/* A column of the filter is a polynomial, whose value is wanted at one point. */
typedef struct weight_row {
    size_t terms; /* 1, or TAPS */
    bool is_negative;
    bytes powers[2][TAPS]; /* of the point's magnitude, in the even bytes or in the odd ones */
} weight_row;

INLINE shorts evaluate_column(const weight_row *at, const int8_t *weights, size_t pitch,
                              size_t half)
{
    shorts first = multiply_pairs(at->powers[half][0], load_bytes(weights, BYTES));
    if (at->terms == 1)
        return first;
    shorts odd = multiply_pairs(at->powers[half][1], load_bytes(weights + pitch, BYTES));
    shorts even =
        first + multiply_pairs(at->powers[half][2], load_bytes(weights + 2 * pitch, BYTES));
    return at->is_negative ? even - odd : even + odd;
}

INLINE void store_weight_points(int16_t *output, size_t pitch, const shorts x[TAPS])
{
    shorts even = x[0] + x[2];
    shorts even_at_2 = x[0] + x[2] * 4;
    const shorts y[INPUTS] = {
        x[0], even + x[1], even - x[1], even_at_2 + x[1] * 2, even_at_2 - x[1] * 2, x[2],
    };
    UNROLLED
    for (size_t point = 0; point < INPUTS; point++)
        store_bytes(output + point * pitch, (bytes)y[point], BYTES);
}

INLINE void transform_weights(const gri_int8_winograd_weight_call *call, const int8_t *weights,
                              size_t terms, bool is_negative)
{
    const int16_t point = call->row > 2 ? 2 : 1;
    const int16_t powers[TAPS] = {1, point, (int16_t)(point * point)};
    weight_row at = {terms, is_negative};
    UNROLLED
    for (size_t tap = 0; tap < TAPS; tap++) {
        at.powers[0][tap] = (bytes)((shorts){0} + powers[tap]);
        at.powers[1][tap] = (bytes)((shorts){0} + (int16_t)(powers[tap] << 8));
    }
    const int32_t total = terms == 1 ? 1 : 1 + (is_negative ? -point : point) + powers[2];
    for (size_t column = 0; column < call->width; column += LANES) {
        bits offset = (bits)load_integers(call->zero_points + column) * (uint32_t)total & 0xffff;
        offset |= offset << 16;
        for (size_t channel = 0; channel < call->channels; channel += DOT_BYTES) {
            const int8_t *top = weights + channel * call->width + column * DOT_BYTES;
            UNROLLED
            for (size_t half = 0; half < 2; half++) {
                shorts x[TAPS];
                UNROLLED
                for (size_t tap = 0; tap < TAPS; tap++)
                    x[tap] = evaluate_column(&at, top + tap * call->tap_pitch,
                                             TAPS * call->tap_pitch, half) -
                             (shorts)offset;
                store_weight_points(call->output + (channel + 2 * half) * call->width + 2 * column,
                                    call->point_pitch, x);
            }
        }
    }
}

static void winograd_weights(const gri_int8_winograd_weight_call *given)
{
    const gri_int8_winograd_weight_call *call = PRIVATE_COPY(gri_int8_winograd_weight_call, given);
    const int8_t *last_row = call->weights + (size_t)(TAPS - 1) * TAPS * call->tap_pitch;
    if (call->row == 0 || call->row == INPUTS - 1)
        transform_weights(call, call->row == 0 ? call->weights : last_row, 1, false);
    else if (call->row % 2 == 1)
        transform_weights(call, call->weights, TAPS, false);
    else
        transform_weights(call, call->weights, TAPS, true);
}

INLINE void multiply_point_tile(const gri_int8_winograd_product_call *call, size_t row, size_t rows,
                                size_t vectors)
{
    int32_t *stored = call->sums + row * vectors * LANES;
    const uint8_t *inputs[GEMM_MOST_ROWS];
    gemm_sums sums;
    UNROLLED
    for (size_t r = 0; r < rows; r++)
        inputs[r] = (const uint8_t *)(call->inputs + (row + r) * call->input_pitch);
    UNROLLED
    for (size_t i = 0; i < rows * vectors; i++)
        sums[i / vectors][i % vectors] =
            call->adds ? load_integers(stored + i * LANES) : (integers){0};
    const uint8_t *weights = (const uint8_t *)call->weights;
    size_t offset = 0;
    do {
        gemm_step(sums, inputs, offset, weights, rows, vectors, DOT_SHORTS);
        weights += vectors * BYTES;
        offset += sizeof(int32_t);
    } while (offset != call->channels * sizeof(int16_t));
    UNROLLED
    for (size_t i = 0; i < rows * vectors; i++)
        store_bytes(stored + i * LANES, (bytes)sums[i / vectors][i % vectors], BYTES);
}

INLINE void multiply_point(const gri_int8_winograd_product_call *call, size_t vectors)
{
    size_t row = 0;
    for (; gemm_takes_tall(call->rows - row, POINT_ROWS); row += POINT_ROWS)
        multiply_point_tile(call, row, POINT_ROWS, vectors);
    for (; call->rows - row >= GEMM_SHORT_ROWS; row += GEMM_SHORT_ROWS)
        multiply_point_tile(call, row, GEMM_SHORT_ROWS, vectors);
    for (; row < call->rows; row++)
        multiply_point_tile(call, row, 1, vectors);
}

/* A panel has one vector or two. */
static void winograd_product(const gri_int8_winograd_product_call *given)
{
    const gri_int8_winograd_product_call *call =
        PRIVATE_COPY(gri_int8_winograd_product_call, given);
    if (call->width == LANES)
        multiply_point(call, 1);
    else
        multiply_point(call, 2);
}

/* The factors that would make the transformed weights fractions are applied here, times 24. */
INLINE void transform_sums(const bits x[INPUTS], bits y[OUTPUTS])
{
    bits even = (x[1] + x[2]) * 4;
    bits odd = (x[1] - x[2]) * 4;
    bits even_at_2 = x[3] + x[4];
    bits odd_at_2 = x[3] - x[4];
    y[0] = x[0] * 6 + even_at_2 - even;
    y[1] = odd_at_2 * 2 - odd;
    y[2] = even_at_2 * 4 - even;
    y[3] = (x[5] * 3 + odd_at_2) * 8 - odd;
}

/* 24 * 24 is 9 * 64, and 9 has an inverse modulo 2^32. */
INLINE bits divide_by_576(bits multiple)
{
    return (bits)((integers)(multiple * 0x38e38e39U) >> 6);
}

/* The sums are those of a row of the box, and a vector of columns. */
INLINE void finish_box_row(const gri_int8_winograd_output_call *call, const output_range *range,
                           size_t row, size_t column, quad sums)
{
    size_t place = row * call->row_pitch + column;
    size_t count = gri_min(call->channels - column, LANES);
    if (call->result.keeps_sums) {
        const quad kept = sums;
        for (size_t p = 0; p < call->columns; p++)
            store_bytes((int32_t *)call->output + place + p * call->pixel_pitch,
                        (bytes)kept.part[p], count * sizeof(int32_t));
        return;
    }
    const multipliers by = {(vector)load_integers(call->terms.reals + column),
                            load_integers(call->terms.mantissas + column),
                            load_integers(call->terms.exponents + column)};
    UNROLLED
    for (size_t p = 0; p < PARTS; p++)
        sums.part[p] = rescale(sums.part[p], &by, call->result.rounding);
    bytes result = after_narrowing(to_output(sums, range));
    UNROLLED
    for (size_t p = 0; p < PARTS; p++) {
        if (LIKELY(p < call->columns))
            store_piece((uint8_t *)call->output + place + p * call->pixel_pitch, result, p * LANES,
                        LANES, count);
    }
}

static void winograd_outputs(const gri_int8_winograd_output_call *given)
{
    _Static_assert((int)OUTPUTS == (int)PARTS, "a row of a box is narrowed as one quad");
    const gri_int8_winograd_output_call *call = PRIVATE_COPY(gri_int8_winograd_output_call, given);
    const output_range range = output_range_of(&call->result);
    for (size_t column = 0; column < call->channels; column += LANES) {
        bits halfway[INPUTS][OUTPUTS];
        bits x[INPUTS];
        ROLLED
        for (size_t i = 0; i < INPUTS; i++) {
            UNROLLED
            for (size_t j = 0; j < INPUTS; j++)
                x[j] =
                    (bits)load_integers(call->sums + (j * INPUTS + i) * call->point_pitch + column);
            transform_sums(x, halfway[i]);
        }
        const bits start = (bits)load_integers(call->terms.start + column);
        ROLLED
        for (size_t row = 0; row < call->rows; row++) {
            bits y[OUTPUTS];
            quad sums;
            UNROLLED
            for (size_t i = 0; i < INPUTS; i++)
                x[i] = halfway[i][row];
            transform_sums(x, y);
            UNROLLED
            for (size_t p = 0; p < PARTS; p++)
                sums.part[p] = (integers)(divide_by_576(y[p]) + start);
            finish_box_row(call, &range, row, column, sums);
        }
    }
}

#endif
