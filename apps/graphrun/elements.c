#include "elements.h"

#include "nodes/number.h"

#include <inttypes.h>
#include <math.h>

/* Both parts are exact, so what their sum loses to rounding can be recovered. */
static exact_value sum_of_halves(double high_half, uint32_t low_half)
{
    double high = high_half * 0x1p32;
    double nearest = high + low_half;
    return (exact_value){nearest, low_half - (nearest - high)};
}

exact_value element_at(const gr_tensor *tensor, size_t index)
{
    if (tensor->type == GR_BOOL) /* a byte other than 0 or 1 is shown as it is */
        return (exact_value){gri_element_at(tensor, index).uint8};
    gri_number number = gri_load(tensor, index);
    if (number.domain == GRI_REAL)
        return (exact_value){number.real};
    return sum_of_halves(number.domain == GRI_SIGNED ? (double)(number.integer >> 32)
                                                     : (double)(number.bits >> 32),
                         (uint32_t)number.bits);
}

double difference_of(exact_value a, exact_value b)
{
    return (a.nearest == b.nearest ? 0 : a.nearest - b.nearest) + (a.remainder - b.remainder);
}

/* An integer that is out of range wraps, and so reads back as another. */
static gri_element nearest_element(gr_type type, exact_value value)
{
    double real = value.nearest;
    if (type == GR_FLOAT16)
        return (gri_element){.uint16 = gri_half_from_double(real)};
    if (type == GR_FLOAT32)
        return (gri_element){.float32 = (float)real};
    if (type == GR_FLOAT64)
        return (gri_element){.float64 = real};
    uint64_t bits = (uint64_t)(int64_t)value.remainder;
    if (real >= -0x1p63 && real < 0x1p64)
        bits += real < 0 ? (uint64_t)(int64_t)real : (uint64_t)real;
    switch (gr_type_size(type)) {
    case sizeof(uint8_t):
        return (gri_element){.uint8 = type == GR_BOOL ? bits != 0 : (uint8_t)bits};
    case sizeof(uint16_t):
        return (gri_element){.uint16 = (uint16_t)bits};
    case sizeof(uint32_t):
        return (gri_element){.uint32 = (uint32_t)bits};
    default:
        return (gri_element){.uint64 = bits};
    }
}

bool set_element(const gr_tensor *tensor, size_t index, exact_value value, gr_type from)
{
    gri_put_element(tensor, index, nearest_element(tensor->type, value));
    exact_value stored = element_at(tensor, index);
    if (is_float(from) && is_float(tensor->type))
        return isfinite(stored.nearest) || !isfinite(value.nearest);
    return difference_of(stored, value) == 0;
}

gri_text position_text(const gr_tensor *tensor, size_t index)
{
    gr_tensor position = *tensor;
    for (int axis = tensor->rank - 1; axis >= 0; axis--) {
        position.shape[axis] = (int64_t)(index % (size_t)tensor->shape[axis]);
        index /= (size_t)tensor->shape[axis];
    }
    return gri_shape_text(&position);
}

short_text element_text(const gr_tensor *tensor, size_t index, int digits)
{
    short_text result;
    if (tensor->type == GR_INT64)
        snprintf(result.text, sizeof result.text, "%" PRId64, gri_element_at(tensor, index).int64);
    else if (tensor->type == GR_UINT64)
        snprintf(result.text, sizeof result.text, "%" PRIu64, gri_element_at(tensor, index).uint64);
    else
        snprintf(result.text, sizeof result.text, "%.*g", is_float(tensor->type) ? digits : 20,
                 element_at(tensor, index).nearest);
    return result;
}

static gri_element random_element(gr_type type, uint32_t bits)
{
    float real = (float)(bits >> 8) * 0x1p-23F - 1;
    uint8_t bit = bits >> 31;
    switch (type) {
    case GR_FLOAT16:
        return (gri_element){.uint16 = gri_half_from_double(real)};
    case GR_FLOAT32:
        return (gri_element){.float32 = real};
    case GR_FLOAT64:
        return (gri_element){.float64 = real};
    case GR_INT8:
    case GR_UINT8:
        return (gri_element){.uint8 = bits >> 24};
    case GR_INT16:
    case GR_UINT16:
        return (gri_element){.uint16 = bit};
    case GR_INT32:
    case GR_UINT32:
        return (gri_element){.uint32 = bit};
    case GR_BOOL:
        return (gri_element){.uint8 = bit};
    default:
        return (gri_element){.uint64 = bit};
    }
}

void fill_randomly(const gr_tensor *tensor, unsigned seed)
{
    /* POSIX fixes this generator, so the values are the same on every machine. */
    unsigned short state[3] = {0x330e, (unsigned short)seed, (unsigned short)(seed >> 16)};
    size_t count = gr_tensor_count(tensor);
    for (size_t i = 0; i < count; i++)
        gri_put_element(tensor, i, random_element(tensor->type, (uint32_t)jrand48(state)));
}
