/* Dot products of one run of bytes with each filter of a group, in blocks of eight filters.
 *
 * Every table has a block's even filters and then its odd ones. The weights of those four take
 * turns, 16 bytes each or what is left of the filter, and end with 15 spare bytes. The other tables
 * have each group padded to whole blocks. The biases allow for the input's zero point. */
#ifndef GRI_BACKENDS_ARM_HELIUM_FILTERS_S8_H
#define GRI_BACKENDS_ARM_HELIUM_FILTERS_S8_H

#include "backends/arm/helium/conv_s8_shape.h"

/* A place in each table. */
struct filters {
    const int8_t *weights;
    const int32_t *negated_zeros; /* of the weights; null if all are 0 */
    const int32_t *biases;
    const scale_t *scales;
};

/* The last 64 bytes at most stay in registers for all the filters. Those before are `streamed`. */
struct operand {
    const int8_t *bytes;
    int32_t streamed;
    int32_t held;
    int32_t total; /* of the bytes, if the weights have zero points */
    int8x16_t first, second, third, fourth;
};

struct four_sums {
    int32_t first, second, third, fourth;
};

KERNEL int32_t dot_16(int32_t sum, int8x16_t bytes, int32_t length, struct filters *filters)
{
    int8x16_t weights = vldrbq_s8(filters->weights);
    filters->weights += length < 16 ? length : 16;
    OPAQUE(filters->weights);
    return vmladavaq_s8(sum, bytes, weights);
}

/* The lanes of `bytes` from `length` on are 0, so the weights there may be the next filter's. */
KERNEL void add_products(struct four_sums *sums, int32_t count, int8x16_t bytes, int32_t length,
                         struct filters *filters)
{
    if (length <= 0 || count == 0)
        return;
    sums->first = dot_16(sums->first, bytes, length, filters);
    if (count > 1)
        sums->second = dot_16(sums->second, bytes, length, filters);
    if (count > 2)
        sums->third = dot_16(sums->third, bytes, length, filters);
    if (count > 3)
        sums->fourth = dot_16(sums->fourth, bytes, length, filters);
}

/* Gives the rescaled sums of `count` filters, which may be none. */
KERNEL int32x4_t apply_four_filters(const struct helium_conv_shape *shape,
                                    const struct operand *operand, struct filters *filters,
                                    int32_t count)
{
    struct four_sums sums;
    sums.first = sums.second = sums.third = sums.fourth = 0;
    const int8_t *bytes = operand->bytes;
    REPEAT(operand->streamed >> 5)
    {
        add_products(&sums, count, vldrbq_s8(bytes), 16, filters);
        add_products(&sums, count, vldrbq_s8(bytes + 16), 16, filters);
        bytes += 32;
    }
    add_products(&sums, count, operand->first, operand->held, filters);
    add_products(&sums, count, operand->second, operand->held - 16, filters);
    add_products(&sums, count, operand->third, operand->held - 32, filters);
    add_products(&sums, count, operand->fourth, operand->held - 48, filters);

    int32x4_t lanes = {sums.first, sums.second, sums.third, sums.fourth};
    lanes = vaddq_s32(lanes, vldrwq_s32(filters->biases));
    if (shape->has_weight_zeros) {
        lanes = vmlaq_n_s32(lanes, vldrwq_s32(filters->negated_zeros), operand->total);
        filters->negated_zeros += 4;
    }
    lanes = rescale_lanes(&shape->conv.result, &shape->scales, lanes, filters->scales);
    filters->biases += 4;
    filters->scales += 4;
    return lanes;
}

KERNEL void apply_block(const struct helium_conv_shape *shape, const struct operand *operand,
                        struct filters *filters, int32_t count, int8_t *output)
{
    int32x4_t even = apply_four_filters(shape, operand, filters, (count + 1) >> 1);
    int32x4_t odd = apply_four_filters(shape, operand, filters, count >> 1);
    store_8_bytes(output, saturate_8(&shape->conv.result, even, odd), count);
}

KERNEL int8x16_t held_vector(const struct operand *operand, int32_t start)
{
    if (start >= operand->held)
        return vdupq_n_s8(0);
    return load_16_bytes(&operand->bytes[operand->streamed + start], operand->held - start);
}

KERNEL int32_t total_of(const int8_t *bytes, int32_t length)
{
    int32_t total = 0;
    for (; length > 0; length -= 16, bytes += 16) {
        mve_pred16_t active = vctp8q((uint32_t)length);
        total = vaddvaq_p_s8(total, vldrbq_z_s8(bytes, active), active);
    }
    return total;
}

/* Leaves `filters` at the next group. */
KERNEL void apply_filters(const struct helium_conv_shape *shape, const int8_t *bytes,
                          struct filters *filters, int8_t *output)
{
    const struct conv_s8_shape *conv = &shape->conv;
    int32_t length = conv->rows.taps * conv->columns.taps * conv->group_inputs;
    struct operand operand;
    operand.bytes = bytes;
    operand.streamed = length > 64 ? (length - 33) & ~31 : 0;
    operand.held = length - operand.streamed;
    operand.total = shape->has_weight_zeros ? total_of(bytes, length) : 0;
    operand.first = held_vector(&operand, 0);
    operand.second = held_vector(&operand, 16);
    operand.third = held_vector(&operand, 32);
    operand.fourth = held_vector(&operand, 48);
    REPEAT(conv->group_outputs >> 3)
    {
        apply_block(shape, &operand, filters, 8, output);
        output += 8;
    }
    if (conv->group_outputs & 7)
        apply_block(shape, &operand, filters, conv->group_outputs & 7, output);
}

#endif
