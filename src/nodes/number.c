#include "nodes/number.h"

#include "nodes/op.h"

gri_number gri_load_any(const gr_tensor *tensor, size_t index)
{
    gri_element value = gri_element_at(tensor, index);
    switch (tensor->type) {
    case GR_FLOAT16:
        return gri_real(gri_half_to_float(value.uint16));
    case GR_FLOAT32:
        return gri_real(value.float32);
    case GR_FLOAT64:
        return gri_real(value.float64);
    case GR_INT8:
        return gri_signed(value.int8);
    case GR_INT16:
        return gri_signed(value.int16);
    case GR_INT32:
        return gri_signed(value.int32);
    case GR_INT64:
        return gri_signed(value.int64);
    case GR_BOOL:
        return gri_unsigned(value.uint8 != 0);
    case GR_UINT8:
        return gri_unsigned(value.uint8);
    case GR_UINT16:
        return gri_unsigned(value.uint16);
    case GR_UINT32:
        return gri_unsigned(value.uint32);
    default:
        return gri_unsigned(value.uint64);
    }
}

gri_number gri_highest(gr_type type)
{
    if (GRI_TYPE(type) & GRI_FLOAT_TYPES)
        return gri_real(INFINITY);
    if (type == GR_BOOL)
        return gri_unsigned(1);
    uint64_t ones = UINT64_MAX >> (64 - 8 * gr_type_size(type));
    return GRI_TYPE(type) & GRI_SIGNED_TYPES ? gri_signed((int64_t)(ones / 2)) : gri_unsigned(ones);
}

gri_number gri_lowest(gr_type type)
{
    gri_number highest = gri_highest(type);
    if (highest.domain == GRI_REAL)
        return gri_real(-INFINITY);
    return highest.domain == GRI_SIGNED ? gri_signed(-highest.integer - 1) : gri_unsigned(0);
}

static uint64_t integer_bits(gri_number number, gr_type type)
{
    if (number.domain != GRI_REAL)
        return number.bits;
    if (isnan(number.real))
        return 0;
    gri_number lowest = gri_lowest(type);
    gri_number highest = gri_highest(type);
    if (number.real <= gri_to_double(lowest))
        return lowest.bits;
    if (number.real >= gri_to_double(highest))
        return highest.bits;
    return number.real < 0 ? (uint64_t)(int64_t)number.real : (uint64_t)number.real;
}

/* A 64-bit integer would be rounded twice on its way through double. */
static float to_float(gri_number number)
{
    if (number.domain == GRI_REAL)
        return (float)number.real;
    return number.domain == GRI_SIGNED ? (float)number.integer : (float)number.bits;
}

static gri_element encode(gri_number number, gr_type type)
{
    switch (type) {
    case GR_FLOAT16:
        return (gri_element){.uint16 = gri_half_from_double(gri_to_double(number))};
    case GR_FLOAT32:
        return (gri_element){.float32 = to_float(number)};
    case GR_FLOAT64:
        return (gri_element){.float64 = gri_to_double(number)};
    case GR_BOOL:
        return (gri_element){.uint8 = gri_to_double(number) != 0};
    case GR_INT8:
    case GR_UINT8:
        return (gri_element){.uint8 = (uint8_t)integer_bits(number, type)};
    case GR_INT16:
    case GR_UINT16:
        return (gri_element){.uint16 = (uint16_t)integer_bits(number, type)};
    case GR_INT32:
    case GR_UINT32:
        return (gri_element){.uint32 = (uint32_t)integer_bits(number, type)};
    default:
        return (gri_element){.uint64 = integer_bits(number, type)};
    }
}

void gri_store(const gr_tensor *tensor, size_t index, gri_number number)
{
    gri_put_element(tensor, index, encode(number, tensor->type));
}

gri_number gri_convert(gri_number number, gr_type type)
{
    gri_element value = encode(number, type);
    return gri_load_any(&(gr_tensor){.data = &value, .type = type}, 0);
}

gri_number gri_negate(gri_number number)
{
    if (number.domain == GRI_REAL)
        return gri_real(-number.real);
    return gri_subtract(gri_zero(number.domain), number);
}

gri_number gri_absolute(gri_number number)
{
    if (number.domain == GRI_REAL)
        return gri_real(fabs(number.real));
    return gri_is_negative(number) ? gri_negate(number) : number;
}

gri_number gri_divide(gri_number a, gri_number b)
{
    if (a.domain == GRI_REAL)
        return gri_real(a.real / b.real);
    if (b.bits == 0)
        return gri_zero(a.domain);
    if (a.domain == GRI_UNSIGNED)
        return gri_unsigned(a.bits / b.bits);
    /* Dividing the lowest value by -1 would trap. */
    if (b.integer == -1)
        return gri_negate(a);
    return gri_signed(a.integer / b.integer);
}

gri_number gri_maximum(gri_number a, gri_number b)
{
    return gri_less(a, b) || gri_is_nan(b) ? b : a;
}

gri_number gri_minimum(gri_number a, gri_number b)
{
    return gri_less(b, a) || gri_is_nan(b) ? b : a;
}
