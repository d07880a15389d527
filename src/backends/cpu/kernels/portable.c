/* The kernels for any processor: four lanes, in whatever instructions the compiler has for them. */
#define LANES 4
#include "backends/cpu/kernels/vector.h"

INLINE vector splat(float value)
{
    return (vector){value, value, value, value};
}

INLINE vector load_some(const float *source, size_t count)
{
    if (count == LANES)
        return load(source);
    return (vector){source[0], count > 1 ? source[1] : 0, count > 2 ? source[2] : 0, 0};
}

INLINE void store_some(float *target, vector value, size_t count)
{
    if (count == LANES) {
        store(target, value);
        return;
    }
    target[0] = value[0];
    if (count > 1)
        target[1] = value[1];
    if (count > 2)
        target[2] = value[2];
}

INLINE vector multiply_add(vector a, vector b, vector c)
{
    return a * b + c;
}

INLINE vector at_least(vector x, vector low)
{
    return choose(x < low, low, x);
}

INLINE vector at_most(vector x, vector high)
{
    return choose(x > high, high, x);
}

INLINE vector square_root(vector x)
{
    return (vector){sqrtf(x[0]), sqrtf(x[1]), sqrtf(x[2]), sqrtf(x[3])};
}

INLINE vector zip_low(vector a, vector b)
{
    return (vector){a[0], b[0], a[1], b[1]};
}

INLINE vector zip_high(vector a, vector b)
{
    return (vector){a[2], b[2], a[3], b[3]};
}

/* Of 16 registers, the largest tile has 12 sums, 2 weights, an input and a product. */
#define GEMM_TILES(X) UP_TO_8_ROWS(X, 1) UP_TO_6_ROWS(X, 2)

/* Nearly all such processors have a better set, so only the busiest kernels are worth unrolling. */
#if defined(__x86_64__) || defined(__aarch64__)
#define HAS_WIDE_RUNS false
#include "backends/cpu/kernels/depthwise.h"
#include "backends/cpu/kernels/gemm.h"
#undef INLINE
#undef UNROLLED
#define INLINE static inline
#define UNROLLED
#endif
#include "backends/cpu/kernels/bodies.h"

const gri_cpu_kernels gri_portable_kernels = {
    KERNEL_BODIES,
    .multiplies_per_cycle = 4,
    .gemm_vectors = 2,
    .gemm_rows = {8, 6},
};
