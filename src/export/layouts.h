/* How a bundle stores a value. Ports are row-major in their own type. Inside, images have their
 * channels last, and uint8 is kept as int8, so that kernels come in one signedness. */
#ifndef GRI_EXPORT_LAYOUTS_H
#define GRI_EXPORT_LAYOUTS_H

#include "export/layer.h"

/* The bits of gri_value.layout. */
enum {
    GRI_AXIS_1_LAST = 1, /* the rank is 3 or more */
    GRI_LESS_128 = 2,    /* the type is uint8, and each element is stored as an int8 128 lower */
    /* A matrix whose rows are images with their channels last, which is made only for a product
     * that will order its weights to match. */
    GRI_FLAT_IMAGES = 4,
};

/* What is taken off a value of that type, such as a zero point or a bound, to match its storage. */
static inline int32_t gri_storage_offset(gr_type type)
{
    return type == GR_UINT8 ? 128 : 0;
}

/* The layout in which kernels take that tensor. */
static inline int gri_kernel_layout(const gr_tensor *tensor, bool channels_last)
{
    return (channels_last && tensor->rank >= 3 ? GRI_AXIS_1_LAST : 0) |
           (tensor->type == GR_UINT8 ? GRI_LESS_128 : 0);
}

/* The tensor's axis that is stored at that position, from the outermost. */
int gri_axis_stored_at(const gr_tensor *tensor, int layout, int position);

/* In elements, by the tensor's own axis. */
void gri_strides_in(const gr_tensor *tensor, int layout, int64_t strides[GR_MAX_RANK]);

/* The same for one axis of a tensor of that rank, to which the value broadcasts. */
int64_t gri_broadcast_stride(const gri_value *value, int rank, int axis);

/* Replaces a value, unless it is NULL, by the same elements in that layout: a view where the bytes
 * are the same, a constant for a constant, or else the output of a layer, which is made once. */
gr_status gri_store_as(gri_lowering *lowering, gri_value **value, int layout);

/* Where the elements of a result lie in a source. The axes are the result's, as they are stored. */
typedef struct gri_gathering {
    int rank;
    int64_t extents[GR_MAX_RANK];
    int64_t strides[GR_MAX_RANK];
    int64_t offset;
} gri_gathering;

/* Makes `to`, whose layout is set, from `from`: as a view, a constant or a layer of that kind. */
gr_status gri_gather(gri_lowering *lowering, const char *kind, gri_value *from, gri_gathering route,
                     gri_value *to);

gr_status gri_export_view(gri_lowering *lowering, gri_leaf *leaf);
gr_status gri_export_transpose(gri_lowering *lowering, gri_leaf *leaf);

#endif
