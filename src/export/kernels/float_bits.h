/* Between a float and its bits. */
#ifndef GRI_EXPORT_KERNELS_FLOAT_BITS_H
#define GRI_EXPORT_KERNELS_FLOAT_BITS_H

#include "export/kernels/kernel.h"

union float_bits {
    float real;
    uint32_t bits;
};

KERNEL float float_from(uint32_t bits)
{
    union float_bits both;
    both.bits = bits;
    return both.real;
}

KERNEL uint32_t bits_of(float real)
{
    union float_bits both;
    both.real = real;
    return both.bits;
}

/* By its bits, since clang vectorises `real != real` wrongly for Helium. */
KERNEL int is_nan_f32(float real)
{
    return bits_of(real) << 1 > 0xFF000000;
}

KERNEL float endless(void)
{
    return float_from(0x7F800000);
}

#endif
