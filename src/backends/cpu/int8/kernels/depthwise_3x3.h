/* Depthwise convolution with a 3x3 window that moves along rows by 1 or 2. Each column of the input
 * is interleaved once, and added to every output whose window has it.
 *
 * A last block of channels that fills at most half a vector is "folded": the other half has the
 * same channels of the next row. So a vector must be two blocks of 16 bytes or more. */
#ifndef GRI_BACKENDS_CPU_INT8_KERNELS_DEPTHWISE_3X3_H
#define GRI_BACKENDS_CPU_INT8_KERNELS_DEPTHWISE_3X3_H

#include "backends/cpu/int8/kernels/depthwise.h"
#include "backends/cpu/int8/kernels/gemm.h"
#include "backends/cpu/int8/kernels/risks.h"

/* The first `count` bytes of each half, from 1 to BYTES / 2. */
INLINE bytes load_halves(const uint8_t *low, const uint8_t *high, size_t count);

/* Groups 0 to 2 are the window's columns. Pairs of shorts have no room for its bottom row, so that
 * is paired along the row, in two more groups. */
enum {
    SIDE = 3,
    BOTTOM_LEFT = 3,
    BOTTOM_REST = 4,
    MOST_GROUPS = 5,
};

INLINE bool is_3x3(const gri_int8_filters *filters)
{
    return filters->height.kernel == SIDE && filters->width.kernel == SIDE &&
           filters->width.dilation == 1 && filters->width.stride <= 2;
}

/* As many as for any window of 9 taps, so the packed size is the same. */
INLINE size_t groups_3x3(dot_kind kind)
{
    return kind == DOT_BYTES ? SIDE : MOST_GROUPS;
}

INLINE bool is_folded(const gri_int8_filters *filters, size_t first_channel)
{
    return filters->channels - first_channel <= BYTES / 2;
}

/* With DOT_LIGHT, only the first two parts of a quad are in use, and have a short for each channel.
 * A sum starts at the middle of the unsigned shorts, so that it widens with zeros. */
enum {
    LIGHT_PARTS = 2,
    LIGHT_START = 0x8000,
};

INLINE void put_3x3(uint8_t *block, size_t lane, size_t slot, int16_t weight, dot_kind kind)
{
    const size_t half = BLOCK / 2;
    size_t pair = lane % BLOCK / half * BYTES + lane / BLOCK * BLOCK + lane % half * 2;
    if (kind == DOT_LIGHT)
        block[slot / 2 * sizeof(quad) + pair + slot % 2] = (uint8_t)weight;
    else
        depthwise_put(block, lane, slot, weight, kind);
}

INLINE void pack_3x3(const gri_int8_filters *filters, const int16_t *weights, uint8_t *packed,
                     dot_kind kind)
{
    static const uint8_t byte_slots[SIDE * SIDE] = {0, 4, 8, 1, 5, 9, 2, 6, 10};
    static const uint8_t short_slots[SIDE * SIDE] = {0, 2, 4, 1, 3, 5, 7, 8, 9};
    const uint8_t *slots = kind == DOT_BYTES ? byte_slots : short_slots;
    memset(packed, 0, depthwise_packed_bytes(filters, kind == DOT_LIGHT ? DOT_SHORTS : kind));
    for (size_t channel = 0; channel < filters->channels; channel++) {
        uint8_t *block = packed + channel / BYTES * groups_3x3(kind) * sizeof(quad);
        size_t lane = channel % BYTES;
        ROLLED
        for (size_t tap = 0; tap < GRI_COUNT(byte_slots); tap++, weights++) {
            put_3x3(block, lane, slots[tap], *weights, kind);
            if (is_folded(filters, channel - lane))
                put_3x3(block, lane + BYTES / 2, slots[tap], *weights, kind);
        }
    }
}

/* What stays the same across a block of channels. */
typedef struct filter_block {
    const uint8_t *weights;
    const depthwise_terms *terms;
    const uint8_t *padding; /* a vector of the zero point, as it is stored */
    size_t channel;
} filter_block;

/* These are constants in the common forms of the kernel. */
typedef struct filter_form {
    dot_kind kind;
    size_t stride;
    size_t halves; /* 2 if folded, or else 1 */
    size_t count;  /* of channels */
    gr_rounding rounding;
    bool keeps_sums;
} filter_form;

/* Reads the columns of three input rows, for each half. A row of the padding has a step of 0. */
typedef struct column_reader {
    const uint8_t *next[2][SIDE];
    size_t steps[2][SIDE];
    size_t column; /* one in the padding wraps to a large number */
} column_reader;

/* The outputs that the columns so far have begun. */
typedef struct open_sums {
    quad older;
    quad newer;
    bytes last_bottom;
} open_sums;

INLINE void aim_reader(const gri_int8_window_call *call, const filter_block *block,
                       column_reader *reader, size_t half, size_t output_row)
{
    const gri_int8_filters *shape = &call->shape;
    int64_t column = gri_tap_position(&shape->width, call->columns.first, 0);
    size_t first = column > 0 && column < shape->width.input ? (size_t)column : 0;
    const uint8_t *top = call->input + first * shape->channels + block->channel;
    size_t row_pitch = (size_t)shape->width.input * shape->channels;
    reader->column = (size_t)column;
    UNROLLED
    for (size_t r = 0; r < SIDE; r++) {
        size_t row = (size_t)gri_tap_position(&shape->height, output_row, r);
        bool is_inside = row < (size_t)shape->height.input;
        reader->next[half][r] = is_inside ? top + row * row_pitch : block->padding;
        reader->steps[half][r] = is_inside ? shape->channels : 0;
    }
}

INLINE void read_column(const gri_int8_window_call *call, column_reader *reader, bytes column[SIDE],
                        filter_form form)
{
    if (!LIKELY(reader->column++ < (size_t)call->shape.width.input)) {
        column[0] = column[1] = column[2] = splat_byte(call->operand.zero_point);
        return;
    }
    UNROLLED
    for (size_t r = 0; r < SIDE; r++) {
        column[r] = form.halves == 1
                        ? load_bytes(reader->next[0][r], form.count)
                        : load_halves(reader->next[0][r], reader->next[1][r], form.count);
        column[r] ^= (uint8_t)(form.kind == DOT_LIGHT ? 0 : call->operand.flip);
        reader->next[0][r] += reader->steps[0][r];
        reader->next[1][r] += reader->steps[1][r];
    }
}

INLINE quad interleave_pair(bytes a, bytes b, dot_kind kind)
{
    return kind == DOT_LIGHT ? (quad){{(integers)zip_bytes(a, b, 0), (integers)zip_bytes(a, b, 1)}}
                             : interleave_shorts(a, b);
}

INLINE quad add_group(quad sums, quad inputs, const uint8_t *weights, size_t group, dot_kind kind)
{
    typedef uint16_t wrapping __attribute__((vector_size(BYTES)));
    if (kind != DOT_LIGHT)
        return depthwise_add(sums, inputs, weights, group, kind);
    UNROLLED
    for (size_t p = 0; p < LIGHT_PARTS; p++) {
        bytes weight = load_bytes(weights + (group * PARTS + p) * BYTES, BYTES);
        sums.part[p] = (integers)((wrapping)sums.part[p] +
                                  (wrapping)multiply_pairs((bytes)inputs.part[p], weight));
    }
    return sums;
}

INLINE quad first_sums(const filter_block *block, dot_kind kind)
{
    integers start = (integers)((bits){0} + LIGHT_START * 0x10001U);
    return kind == DOT_LIGHT ? (quad){{start, start}} : block->terms->start;
}

/* LIGHT_START has been taken off the terms' start. */
INLINE quad whole_sums(const filter_block *block, quad sums, dot_kind kind)
{
    quad whole = sums;
    UNROLLED
    for (size_t p = 0; kind == DOT_LIGHT && p < PARTS; p++)
        whole.part[p] = (integers)((bits)zip_shorts((shorts)sums.part[p / 2], (shorts){0}, p % 2) +
                                   (bits)block->terms->start.part[p]);
    return whole;
}

INLINE quad interleave_column(const bytes column[SIDE], dot_kind kind)
{
    return kind == DOT_BYTES ? interleave_bytes(column[0], column[1], column[2], column[2])
                             : interleave_pair(column[0], column[1], kind);
}

/* Adds a column that ends one window and begins another, and returns the sums of the first. */
INLINE quad add_column(const filter_block *block, open_sums *open, const bytes column[SIDE],
                       filter_form form)
{
    const uint8_t *weights = block->weights;
    quad inputs = interleave_column(column, form.kind);
    quad ended = add_group(open->older, inputs, weights, 2, form.kind);
    quad begun = add_group(first_sums(block, form.kind), inputs, weights, 0, form.kind);
    if (form.stride == 1)
        open->older = add_group(open->newer, inputs, weights, 1, form.kind);
    if (form.kind != DOT_BYTES) {
        quad bottom = interleave_pair(open->last_bottom, column[2], form.kind);
        ended = add_group(ended, bottom, weights, BOTTOM_REST, form.kind);
        begun = add_group(begun, bottom, weights, BOTTOM_LEFT, form.kind);
        open->last_bottom = column[2];
    }
    open->newer = begun;
    return ended;
}

INLINE void store_pixel(const gri_int8_window_call *call, const filter_block *block, quad sums,
                        const size_t places[2], filter_form form)
{
    if (form.keeps_sums) {
        for (size_t half = 0; half < form.halves; half++)
            depthwise_keep_sums((int32_t *)call->output + places[half], sums,
                                (gri_range){half * BYTES / 2, half * BYTES / 2 + form.count});
        return;
    }
    const output_range range = output_range_of(&call->result);
    bytes value = depthwise_output(sums, block->terms, &range, form.rounding);
    uint8_t *output = call->output;
    if (form.halves == 1) {
        store_bytes(output + places[0], value, form.count);
    } else {
        store_piece(output + places[0], value, 0, BYTES / 2, form.count);
        store_piece(output + places[1], value, BYTES / 2, BYTES / 2, form.count);
    }
}

INLINE void filter_row(const gri_int8_window_call *call, const filter_block *block, size_t row,
                       filter_form form)
{
    const gri_int8_filters *shape = &call->shape;
    column_reader reader;
    size_t places[2];
    UNROLLED
    for (size_t half = 0; half < 2; half++) {
        size_t own_row = gri_min(row + half, call->rows.end - 1);
        size_t pixel = own_row * (size_t)shape->width.output + call->columns.first;
        aim_reader(call, block, &reader, half, own_row);
        places[half] = pixel * shape->channels + block->channel;
    }
    open_sums open = {0};
    ptrdiff_t count = (ptrdiff_t)gri_range_count(call->columns);
    for (ptrdiff_t i = (ptrdiff_t)form.stride - SIDE; i < count; i++) {
        bytes column[SIDE];
        if (form.stride == 2 && LIKELY(i >= 0)) {
            read_column(call, &reader, column, form);
            open.older = add_group(open.newer, interleave_column(column, form.kind), block->weights,
                                   1, form.kind);
            open.last_bottom = column[2];
        }
        read_column(call, &reader, column, form);
        quad sums = add_column(block, &open, column, form);
        if (LIKELY(i >= 0)) {
            store_pixel(call, block, whole_sums(block, sums, form.kind), places, form);
            places[0] += shape->channels;
            places[1] += shape->channels;
        }
    }
}

INLINE void filter_rows(const gri_int8_window_call *call, const filter_block *block,
                        filter_form form)
{
    for (size_t row = call->rows.first; row < call->rows.end; row += form.halves)
        filter_row(call, block, row, form);
}

OUT_OF_LINE void filter_in_any_form(const gri_int8_window_call *call, filter_block block,
                                    filter_form form)
{
    filter_rows(PRIVATE_COPY(gri_int8_window_call, call), &block, form);
}

/* Folded blocks are a large share of a network only where the vectors are the widest, or
 * the network is small enough to want light weights. */
INLINE bool is_common_form(const gri_int8_result *result, dot_kind kind, size_t halves,
                           size_t count)
{
    return result->rounding != GR_ROUND_FIXED && !result->keeps_sums && count * halves == BYTES &&
           (halves == 1 || kind == DOT_LIGHT || (kind == DOT_BYTES && LANES >= 16));
}

INLINE void depthwise_3x3(const gri_int8_window_call *given, dot_kind kind)
{
    const gri_int8_window_call *call = PRIVATE_COPY(gri_int8_window_call, given);
    const gri_int8_result *result = &call->result;
    const bytes padding = splat_byte(call->operand.zero_point ^ call->operand.flip);
    const size_t stride = (size_t)call->shape.width.stride;
    for (size_t channel = call->channels.first; channel < call->channels.end; channel += BYTES) {
        size_t halves = is_folded(&call->shape, channel) ? 2 : 1;
        size_t count = bytes_at(channel, call->channels.end);
        depthwise_terms terms;
        depthwise_load_terms(&terms, given, channel, BYTES / halves);
        for (size_t p = 0; kind == DOT_LIGHT && p < PARTS; p++)
            terms.start.part[p] = (integers)((bits)terms.start.part[p] - LIGHT_START);
        const uint8_t *weights = call->weights;
        const filter_block block = {weights + channel / BYTES * groups_3x3(kind) * sizeof(quad),
                                    &terms, (const uint8_t *)&padding, channel};
        if (!is_common_form(result, kind, halves, count))
            filter_in_any_form(
                given, block,
                (filter_form){kind, stride, halves, count, result->rounding, result->keeps_sums});
        else if (stride == 1 && halves == 1)
            filter_rows(call, &block, (filter_form){kind, 1, 1, BYTES, GR_ROUND_ONNX});
        else if (stride == 1)
            filter_rows(call, &block, (filter_form){kind, 1, 2, BYTES / 2, GR_ROUND_ONNX});
        else if (halves == 1)
            filter_rows(call, &block, (filter_form){kind, 2, 1, BYTES, GR_ROUND_ONNX});
        else
            filter_rows(call, &block, (filter_form){kind, 2, 2, BYTES / 2, GR_ROUND_ONNX});
    }
}

#endif
