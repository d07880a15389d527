#include "base/half.h"

#include <math.h>

enum {
    SIGN = 0x8000,
    INFINITE = 0x7c00,
    QUIET_NAN = 0x7e00,
    FRACTION_BITS = 10,
    LOWEST_STEP = -24, /* the exponent of the smallest subnormal */
};

float gri_half_to_float(uint16_t half)
{
    int exponent = (half & INFINITE) >> FRACTION_BITS;
    int fraction = half & ((1 << FRACTION_BITS) - 1);
    float magnitude;
    if ((half & INFINITE) == INFINITE)
        magnitude = fraction ? NAN : INFINITY;
    else if (exponent == 0)
        magnitude = ldexpf((float)fraction, LOWEST_STEP);
    else
        magnitude = ldexpf((float)(fraction + (1 << FRACTION_BITS)), LOWEST_STEP + exponent - 1);
    return half & SIGN ? -magnitude : magnitude;
}

uint16_t gri_half_from_double(double value)
{
    int sign = signbit(value) ? SIGN : 0;
    double magnitude = fabs(value);
    if (isnan(value))
        return (uint16_t)(sign | QUIET_NAN);
    if (magnitude >= 65520.0)
        return (uint16_t)(sign | INFINITE);
    int step = magnitude < 0x1p-14 ? LOWEST_STEP : ilogb(magnitude) - FRACTION_BITS;
    double exact = ldexp(magnitude, -step);
    int steps = (int)exact;
    steps += exact - steps > 0.5 || (exact - steps == 0.5 && steps % 2 == 1);
    /* The leading 1 of `steps` adds to the exponent, and so does a carry from rounding. */
    return (uint16_t)(sign | (((step - LOWEST_STEP) << FRACTION_BITS) + steps));
}
