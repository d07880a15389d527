/* The floating-point mode of built-in code. Results must not depend on what the host has set, and
 * the host must find its mode and its exception flags as it left them. */
#ifndef GRI_BASE_FLOAT_MODE_H
#define GRI_BASE_FLOAT_MODE_H

#include <stdbool.h>

/* gri_float_mode_enter rounds to nearest and masks all traps. Flushing denormals to zero, where
 * the processor can, spares kernels a slow path that costs a hundred cycles an operation. */
#if defined(__x86_64__)
#include <xmmintrin.h>

typedef unsigned gri_float_mode;

static inline gri_float_mode gri_float_mode_enter(bool flush_denormals)
{
    const unsigned denormals_are_zero = 0x40;
    gri_float_mode saved = _mm_getcsr();
    _mm_setcsr(_MM_MASK_MASK | (flush_denormals ? _MM_FLUSH_ZERO_ON | denormals_are_zero : 0));
    return saved;
}

static inline void gri_float_mode_leave(gri_float_mode saved)
{
    _mm_setcsr(saved);
}
#else
#include <fenv.h>

typedef fenv_t gri_float_mode;

static inline gri_float_mode gri_float_mode_enter(bool flush_denormals)
{
    (void)flush_denormals;
    gri_float_mode saved;
    fegetenv(&saved);
    fesetenv(FE_DFL_ENV);
    return saved;
}

static inline void gri_float_mode_leave(gri_float_mode saved)
{
    fesetenv(&saved);
}
#endif

#endif
