/* The lowerings of the ops that are not convolutions, products or views. The table in backend.c has
 * checked the type of the first input, and that it is not empty. `variant` comes from the op's row.
 */
#ifndef GRI_EXPORT_OPS_H
#define GRI_EXPORT_OPS_H

#include "export/layouts.h"
#include "nodes/integer.h"

typedef gr_status gri_export_lowering(gri_lowering *lowering, gri_leaf *leaf, int variant);

/* A generic kernel, in the file that has its name. */
#define GRI_KERNEL(name) GRI_KERNEL_IN(name, name)
#define GRI_KERNEL_IN(name, file) ((gri_kernel){name, "export/kernels/" file ".h"})

static inline bool gri_has_floats(const gri_value *value)
{
    return value->tensor.type == GR_FLOAT32;
}

static inline bool gri_has_channels_last(const gri_value *value)
{
    return value->layout & GRI_AXIS_1_LAST;
}

/* Leaves the elements in their order, and makes int8 of uint8. */
static inline gr_status gri_store_signed(gri_lowering *lowering, gri_value **value)
{
    return gri_store_as(lowering, value,
                        gri_kernel_layout(&(*value)->tensor, gri_has_channels_last(*value)));
}

/* Sets the shape's `struct result result`, to match the storage of an output of that type. */
static inline void gri_describe_result(gri_layer *layer, gr_type type, int32_t zero_point,
                                       gri_requantization result)
{
    int32_t offset = gri_storage_offset(type);
    gri_layer_ints(layer, "result",
                   GR_INTS(zero_point - offset, result.low - offset, result.high - offset));
}

/* Sets a field of the shape that is a table of scales, as in kernels/rescale.h, of up to 3. */
void gri_describe_scales(gri_layer *layer, const char *field, const gri_multiplier *multipliers,
                         int count, gr_rounding rounding);

/* The variants of gri_export_binary, after those of gri_integer_function. */
enum {
    GRI_EXPORT_DIVIDE = GRI_INTEGER_MINIMUM + 1,
    GRI_EXPORT_LEAK,
};

gri_export_lowering gri_export_binary;
gri_export_lowering gri_export_integer_binary;

gri_export_lowering gri_export_pool; /* the variant is whether it averages */
gri_export_lowering gri_export_integer_softmax;

#endif
