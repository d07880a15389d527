/* Tensors: dense, row-major arrays. These calls are safe from any thread. */
#ifndef GRAPHRUN_TENSOR_H
#define GRAPHRUN_TENSOR_H

#include <graphrun/common.h>

/* A list of integers as two arguments, the array and its length. */
#ifdef __cplusplus
#include <initializer_list>
#define GR_INTS(...)                                                                               \
    std::initializer_list<int64_t>{__VA_ARGS__}.begin(),                                           \
        static_cast<int>(std::initializer_list<int64_t>{__VA_ARGS__}.size())
#else
#define GR_INTS(...)                                                                               \
    (const int64_t[]){__VA_ARGS__}, (int)(sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t))
#endif

#if defined(__GNUC__) && __GNUC__ >= 11
#define GRI_UNREAD(argument) access(none, argument)
#else
#define GRI_UNREAD(argument)
#endif

/* Element types, numbered as in ONNX. */
typedef enum gr_type {
    GR_NO_TYPE = 0, /* an absent tensor, or a port that takes any type */
    GR_FLOAT32 = 1,
    GR_UINT8 = 2,
    GR_INT8 = 3,
    GR_UINT16 = 4,
    GR_INT16 = 5,
    GR_INT32 = 6,
    GR_INT64 = 7,
    GR_BOOL = 9, /* one byte, 0 or 1 */
    GR_FLOAT16 = 10,
    GR_FLOAT64 = 11,
    GR_UINT32 = 12,
    GR_UINT64 = 13,
    /* Not ONNX's, and only for C functions: the tensor has rank 0 and no bytes, and its `data` is
     * an opaque pointer. */
    GR_POINTER = 256,
} gr_type;

/* How a quantised model rounds a sum to 8 bits. Either gives the same bytes on any processor. */
typedef enum gr_rounding {
    GR_ROUND_ONNX = 0,  /* by a float32 multiplier, with ties to even */
    GR_ROUND_FIXED = 1, /* in integers alone, as TensorFlow Lite Micro and CMSIS-NN do */
} gr_rounding;

enum {
    GR_MAX_RANK = 8,
    GR_ANY = -1, /* in a port's declaration: any extent, or any rank */
};

/* A description of memory, passed by value or by pointer; it does not own `data`. The data needs
 * no padding and no alignment. Rank 0 is a scalar. */
typedef struct gr_tensor {
    void *data;
    gr_type type;
    int rank;
    int64_t shape[GR_MAX_RANK];
} gr_tensor;

/* Describes the caller's memory, which it does not read: gcc is told so, or it would warn of a
 * buffer that is filled later. A bad rank or shape is reported where the tensor is used. */
GR_API gr_tensor gr_tensor_wrap(const void *data, gr_type type, const int64_t *shape, int rank)
    __attribute__((GRI_UNREAD(1)));
#undef GRI_UNREAD

/* Allocates a tensor together with its data, which is zeroed. */
GR_API gr_status gr_tensor_create(gr_type type, const int64_t *shape, int rank, gr_tensor **tensor,
                                  gr_error *error);

/* Frees a tensor from gr_tensor_create, gr_tensor_load or gr_tensor_load_bytes. */
GR_API void gr_tensor_destroy(gr_tensor *tensor);

/* The number of elements, and their size, of a tensor whose shape is valid; 0 for NULL. */
GR_API size_t gr_tensor_count(const gr_tensor *tensor);
GR_API size_t gr_tensor_bytes(const gr_tensor *tensor);

/* A static name such as "float32", and the bytes in an element. For what is no type: "none" and 0.
 */
GR_API const char *gr_type_name(gr_type type);
GR_API size_t gr_type_size(gr_type type);

#endif
