/* What kernel bodies ask of the compiler, whatever their element type. */
#ifndef GRI_BACKENDS_CPU_KERNELS_COMPILER_H
#define GRI_BACKENDS_CPU_KERNELS_COMPILER_H

/* A body whose constant arguments shape its code: with its loops unrolled, its arrays of vectors
 * live in registers. That would take minutes to compile unoptimised, or instrumented. */
#if !defined(__OPTIMIZE__) || defined(__SANITIZE_ADDRESS__) || defined(GRI_ROLLED_KERNELS)
#define INLINE static inline
#define UNROLLED
#elif defined(__clang__)
#define INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("clang loop unroll(full)")
#else
#define INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 32")
#endif

/* A kernel works from a copy of its call. A vector store may alias anything that has an address, so
 * the compiler would read the original's fields again after each one. */
#define PRIVATE_COPY(type, given) (&(const type[]){*(given)}[0])

/* One copy serves all callers: GCC would make more, for their constant arguments. */
#if defined(__clang__)
#define OUT_OF_LINE static __attribute__((noinline))
#else
#define OUT_OF_LINE static __attribute__((noinline, noclone))
#endif
#define ROLLED _Pragma("GCC unroll 1")
#define LIKELY(condition) __builtin_expect((condition), 1)

#endif
