#include "base/tensor.h"

#include <inttypes.h>
#include <stdalign.h>
#include <stdio.h>
#include <string.h>

/* Far above any memory, and far enough below SIZE_MAX that padding a size cannot wrap it. */
#define MAX_TENSOR_BYTES ((uint64_t)(SIZE_MAX > UINT32_MAX ? UINT64_C(1) << 46 : 1U << 30))

static const struct {
    const char *name;
    size_t size;
} types[] = {
    [GR_FLOAT32] = {"float32", 4}, [GR_UINT8] = {"uint8", 1},   [GR_INT8] = {"int8", 1},
    [GR_UINT16] = {"uint16", 2},   [GR_INT16] = {"int16", 2},   [GR_INT32] = {"int32", 4},
    [GR_INT64] = {"int64", 8},     [GR_BOOL] = {"bool", 1},     [GR_FLOAT16] = {"float16", 2},
    [GR_FLOAT64] = {"float64", 8}, [GR_UINT32] = {"uint32", 4}, [GR_UINT64] = {"uint64", 8},
};

size_t gr_type_size(gr_type type)
{
    return (size_t)type < GRI_COUNT(types) ? types[type].size : 0;
}

const char *gr_type_name(gr_type type)
{
    if (type == GR_POINTER)
        return "pointer";
    return gr_type_size(type) ? types[type].name : "none";
}

gr_type gri_type_from_name(const char *name)
{
    for (size_t type = 0; type < GRI_COUNT(types); type++)
        if (types[type].name && strcmp(types[type].name, name) == 0)
            return (gr_type)type;
    return strcmp(name, "pointer") == 0 ? GR_POINTER : GR_NO_TYPE;
}

gr_tensor gr_tensor_wrap(const void *data, gr_type type, const int64_t *shape, int rank)
{
    gr_tensor tensor = {.data = (void *)data, .type = type, .rank = rank};
    for (int axis = 0; axis < rank && axis < GR_MAX_RANK; axis++)
        tensor.shape[axis] = shape ? shape[axis] : GR_ANY;
    return tensor;
}

gr_status gr_tensor_create(gr_type type, const int64_t *shape, int rank, gr_tensor **tensor,
                           gr_error *error)
{
    *tensor = NULL;
    gr_tensor wanted = gr_tensor_wrap(NULL, type, shape, rank);
    GRI_TRY(gri_tensor_check(&wanted, error));
    struct owned_tensor {
        gr_tensor tensor;
        alignas(GRI_ALIGNMENT) char data[];
    } *owned = gri_allocate_zeroed(NULL, sizeof *owned + gr_tensor_bytes(&wanted));
    if (!owned)
        return GRI_FAIL(error, GR_NO_MEMORY, "out of memory for %s", gri_tensor_text(&wanted).text);
    owned->tensor = wanted;
    owned->tensor.data = owned->data;
    *tensor = &owned->tensor;
    return GR_OK;
}

void gr_tensor_destroy(gr_tensor *tensor)
{
    gri_release(NULL, tensor);
}

size_t gri_extent_product(const gr_tensor *tensor, int first, int end)
{
    size_t product = 1;
    for (int axis = first; axis < end; axis++)
        product *= (size_t)tensor->shape[axis];
    return product;
}

size_t gr_tensor_count(const gr_tensor *tensor)
{
    return tensor ? gri_extent_product(tensor, 0, tensor->rank) : 0;
}

size_t gr_tensor_bytes(const gr_tensor *tensor)
{
    return tensor ? gr_tensor_count(tensor) * gr_type_size(tensor->type) : 0;
}

gr_status gri_tensor_check(const gr_tensor *tensor, gr_error *error)
{
    uint64_t bytes = gr_type_size(tensor->type);
    if (tensor->type == GR_POINTER)
        return GRI_FAIL(error, GR_INVALID, "it is an opaque pointer, which only C functions take");
    if (bytes == 0)
        return GRI_FAIL(error, GR_INVALID, "%d is not an element type", (int)tensor->type);
    if (tensor->rank < 0)
        return GRI_FAIL(error, GR_INVALID, "the rank, %d, is negative", tensor->rank);
    if (tensor->rank > GR_MAX_RANK)
        return GRI_FAIL(error, GR_OVER_LIMIT, "rank %d is above the limit of %d", tensor->rank,
                        GR_MAX_RANK);
    for (int axis = 0; axis < tensor->rank; axis++) {
        int64_t extent = tensor->shape[axis];
        if (extent < 0)
            return GRI_FAIL(error, GR_INVALID, "axis %d has the negative extent %" PRId64, axis,
                            extent);
        if (extent > 0 &&
            (__builtin_mul_overflow(bytes, (uint64_t)extent, &bytes) || bytes > MAX_TENSOR_BYTES))
            return GRI_FAIL(error, GR_OVER_LIMIT, "%s is too large to address",
                            gri_tensor_text(tensor).text);
    }
    return GR_OK;
}

gr_status gri_port_value_check(const gr_tensor *tensor, gr_error *error)
{
    if (tensor->type != GR_POINTER)
        return gri_tensor_check(tensor, error);
    return tensor->rank == 0
               ? GR_OK
               : GRI_FAIL(error, GR_INVALID, "a pointer has rank 0, not %d", tensor->rank);
}

gr_status gri_declaration_check(gr_tensor declared, gr_error *error)
{
    if (declared.type == GR_NO_TYPE)
        declared.type = GR_UINT8;
    if (declared.rank == GR_ANY)
        declared.rank = 0;
    for (int axis = 0; axis < GR_MAX_RANK; axis++)
        if (declared.shape[axis] == GR_ANY)
            declared.shape[axis] = 1;
    return gri_port_value_check(&declared, error);
}

bool gri_is_open(const gr_tensor *declared)
{
    bool open = declared->type == GR_NO_TYPE || declared->rank == GR_ANY;
    for (int axis = 0; axis < declared->rank; axis++)
        open = open || declared->shape[axis] == GR_ANY;
    return open;
}

gr_status gri_tensor_check_data(const gr_tensor *tensor, gr_error *error)
{
    GRI_TRY(gri_tensor_check(tensor, error));
    if (!tensor->data && gr_tensor_count(tensor) > 0)
        return GRI_FAIL(error, GR_INVALID, "the tensor's data is NULL");
    return GR_OK;
}

gr_status gri_constant_copy(gri_arena *arena, const gr_tensor *tensor, gri_constant *constant,
                            gr_error *error)
{
    GRI_TRY(gri_tensor_check_data(tensor, error));
    size_t bytes = gr_tensor_bytes(tensor);
    gri_blob *blob = gri_arena_hold(arena, gri_blob_create(&arena->allocator, bytes));
    if (!blob)
        return GRI_NO_MEMORY(error);
    if (bytes > 0)
        memcpy(blob->data, tensor->data, bytes);
    *constant =
        (gri_constant){gr_tensor_wrap(blob->data, tensor->type, tensor->shape, tensor->rank), blob};
    return GR_OK;
}

bool gri_same_shape(const gr_tensor *a, const gr_tensor *b)
{
    return a->rank == b->rank && a->rank >= 0 &&
           memcmp(a->shape, b->shape, (size_t)a->rank * sizeof(int64_t)) == 0;
}

bool gri_tensor_fits(const gr_tensor *tensor, const gr_tensor *declared)
{
    if (declared->type != GR_NO_TYPE && declared->type != tensor->type)
        return false;
    if (declared->rank != GR_ANY && declared->rank != tensor->rank)
        return false;
    for (int axis = 0; axis < declared->rank; axis++)
        if (declared->shape[axis] != GR_ANY && declared->shape[axis] != tensor->shape[axis])
            return false;
    return true;
}

gr_tensor gri_fill_open(gr_tensor declared, const gr_tensor *like)
{
    if (declared.type == GR_NO_TYPE)
        declared.type = like->type;
    if (declared.rank == GR_ANY)
        return gr_tensor_wrap(NULL, declared.type, like->shape, like->rank);
    for (int axis = 0; axis < declared.rank && declared.rank == like->rank; axis++)
        if (declared.shape[axis] == GR_ANY)
            declared.shape[axis] = like->shape[axis];
    return declared;
}

bool gri_may_fit(const gr_tensor *tensor, const gr_tensor *declared)
{
    gr_tensor best_case = gri_fill_open(*tensor, declared);
    return gri_tensor_fits(&best_case, declared);
}

gri_text gri_shape_text(const gr_tensor *tensor)
{
    if (tensor->rank < 0)
        return (gri_text){"[...]"};
    /* Eight extents of 20 characters fit, with room left for a type's name. */
    gri_text shape = {"["};
    char *end = shape.text + 1;
    for (int axis = 0; axis < tensor->rank && axis < GR_MAX_RANK; axis++) {
        const char *separator = axis > 0 ? ", " : "";
        if (tensor->shape[axis] == GR_ANY)
            end += sprintf(end, "%s?", separator);
        else
            end += sprintf(end, "%s%" PRId64, separator, tensor->shape[axis]);
    }
    *end = ']';
    return shape;
}

gri_text gri_tensor_text(const gr_tensor *tensor)
{
    gri_text text;
    snprintf(text.text, sizeof text.text, "%.10s %.180s",
             tensor->type == GR_NO_TYPE ? "any type" : gr_type_name(tensor->type),
             gri_shape_text(tensor).text);
    return text;
}
