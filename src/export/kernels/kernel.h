/* A kernel is inlined into each layer that uses it, with the shape of that layer as a constant, and
 * so is specialised at any level of optimisation but none. A layer stays a symbol of its own. */
#ifndef GRI_EXPORT_KERNELS_KERNEL_H
#define GRI_EXPORT_KERNELS_KERNEL_H

#include <stdint.h>

#define KERNEL static inline __attribute__((always_inline, unused))

#ifdef __clang__
#define LAYER static __attribute__((noinline, used))
#else
#define LAYER static __attribute__((noinline, noclone, used))
#endif

#endif
