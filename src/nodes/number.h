/* One element of any type, so that a reference implementation is written once. Floats widen to
 * double, and integers to 64 bits, where they stay exact and wrap around. */
#ifndef GRI_NODES_NUMBER_H
#define GRI_NODES_NUMBER_H

#include "base/half.h"
#include "base/tensor.h"

#include <math.h>
#include <string.h>

typedef enum gri_domain {
    GRI_REAL,
    GRI_SIGNED,
    GRI_UNSIGNED, /* bool too */
} gri_domain;

typedef struct gri_number {
    gri_domain domain;
    union {
        double real;
        int64_t integer;
        uint64_t bits; /* an unsigned value; also how a signed one wraps around */
    };
} gri_number;

static inline gri_number gri_real(double value)
{
    return (gri_number){GRI_REAL, .real = value};
}

static inline gri_number gri_signed(int64_t value)
{
    return (gri_number){GRI_SIGNED, .integer = value};
}

static inline gri_number gri_unsigned(uint64_t value)
{
    return (gri_number){GRI_UNSIGNED, .bits = value};
}

static inline gri_number gri_truth(bool value)
{
    return gri_unsigned(value);
}

static inline bool gri_is_nan(gri_number number)
{
    return number.domain == GRI_REAL && isnan(number.real);
}

static inline double gri_to_double(gri_number number)
{
    if (number.domain == GRI_REAL)
        return number.real;
    return number.domain == GRI_SIGNED ? (double)number.integer : (double)number.bits;
}

/* ---- Elements, by their row-major index. The data need not be aligned. */

/* An element as it lies in memory. */
typedef union gri_element {
    int8_t int8;
    int16_t int16;
    int32_t int32;
    int64_t int64;
    uint8_t uint8;
    uint16_t uint16;
    uint32_t uint32;
    uint64_t uint64;
    float float32;
    double float64;
} gri_element;

static inline gri_element gri_element_at(const gr_tensor *tensor, size_t index)
{
    gri_element value = {.uint64 = 0};
    size_t size = gr_type_size(tensor->type);
    memcpy(&value, (const char *)tensor->data + index * size, size);
    return value;
}

static inline void gri_put_element(const gr_tensor *tensor, size_t index, gri_element value)
{
    size_t size = gr_type_size(tensor->type);
    memcpy((char *)tensor->data + index * size, &value, size);
}

gri_number gri_load_any(const gr_tensor *tensor, size_t index);

static inline gri_number gri_load(const gr_tensor *tensor, size_t index)
{
    if (tensor->type != GR_FLOAT32)
        return gri_load_any(tensor, index);
    float value;
    memcpy(&value, (const char *)tensor->data + index * sizeof value, sizeof value);
    return gri_real(value);
}

static inline double gri_load_double(const gr_tensor *tensor, size_t index)
{
    return gri_to_double(gri_load(tensor, index));
}

/* Converts to the tensor's type. An integer that is too wide wraps around. A real that becomes an
 * integer is truncated and stops at the type's bounds, and NaN becomes 0. Only zero is false. */
void gri_store(const gr_tensor *tensor, size_t index, gri_number number);

/* The number as a tensor of `type` would hold it. */
gri_number gri_convert(gri_number number, gr_type type);

/* A type's bounds, which are infinite for floats. */
gri_number gri_lowest(gr_type type);
gri_number gri_highest(gr_type type);

/* ---- Arithmetic, on two numbers of one domain. */

typedef gri_number gri_operation(gri_number a, gri_number b);

static inline gri_number gri_add(gri_number a, gri_number b)
{
    if (a.domain == GRI_REAL)
        return gri_real(a.real + b.real);
    return (gri_number){a.domain, .bits = a.bits + b.bits};
}

static inline gri_number gri_subtract(gri_number a, gri_number b)
{
    if (a.domain == GRI_REAL)
        return gri_real(a.real - b.real);
    return (gri_number){a.domain, .bits = a.bits - b.bits};
}

static inline gri_number gri_multiply(gri_number a, gri_number b)
{
    if (a.domain == GRI_REAL)
        return gri_real(a.real * b.real);
    return (gri_number){a.domain, .bits = a.bits * b.bits};
}

static inline bool gri_less(gri_number a, gri_number b)
{
    if (a.domain == GRI_REAL)
        return a.real < b.real;
    return a.domain == GRI_SIGNED ? a.integer < b.integer : a.bits < b.bits;
}

static inline gri_number gri_zero(gri_domain domain)
{
    return (gri_number){domain, .bits = 0};
}

static inline bool gri_equal(gri_number a, gri_number b)
{
    return a.domain == GRI_REAL ? a.real == b.real : a.bits == b.bits;
}

static inline bool gri_is_negative(gri_number number)
{
    return gri_less(number, gri_zero(number.domain));
}

gri_number gri_negate(gri_number number);
gri_number gri_absolute(gri_number number);

/* Integers divide towards zero, and give 0 when `b` is 0. */
gri_number gri_divide(gri_number a, gri_number b);

/* NaN if either is. */
gri_number gri_maximum(gri_number a, gri_number b);
gri_number gri_minimum(gri_number a, gri_number b);

#endif
