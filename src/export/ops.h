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

/* Whether the inputs from that port on are constant, or absent. */
static inline bool gri_has_constants_from(const gri_leaf *leaf, size_t port)
{
    while (port < leaf->input_count && (!leaf->inputs[port] || gri_is_constant(leaf->inputs[port])))
        port++;
    return port >= leaf->input_count;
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

/* `function` is one of those variants. */
gr_status gri_emit_binary_layer(gri_lowering *lowering, int function, gri_value *a, gri_value *b,
                                gri_value *output);

/* Sets the shape's `struct broadcast pairs`. Gives a bit for each of a and b whose elements come in
 * the output's order. */
unsigned gri_describe_pairs(gri_layer *layer, const gri_value *a, const gri_value *b,
                            const gri_value *output);

/* The variants of gri_export_unary. */
enum {
    GRI_EXPORT_NEG,
    GRI_EXPORT_ABS,
    GRI_EXPORT_SQRT,
    GRI_EXPORT_EXP,
    GRI_EXPORT_LOG,
    GRI_EXPORT_RECIPROCAL,
    GRI_EXPORT_ERF,
};

gri_export_lowering gri_export_unary;
gri_export_lowering gri_export_activation;
gri_export_lowering gri_export_power;
gri_export_lowering gri_export_table; /* any elementwise op of one byte and constants */

gri_export_lowering gri_export_quantization;
gri_export_lowering gri_export_cast;
gri_export_lowering gri_export_batch_norm;

gri_export_lowering gri_export_pool;       /* the variant is whether it averages */
gri_export_lowering gri_export_softmax;    /* whether it takes the logarithm */
gri_export_lowering gri_export_layer_norm; /* whether it takes off the mean */
gri_export_lowering
    gri_export_reduction; /* that of gri_export_binary, with a division for a mean */
gri_export_lowering gri_export_integer_softmax;

gri_export_lowering gri_export_concat;
gri_export_lowering gri_export_split;
gri_export_lowering gri_export_slice;
gri_export_lowering gri_export_expand;
gri_export_lowering gri_export_shuffle;
gri_export_lowering gri_export_walk;

gri_export_lowering gri_export_pad;
gri_export_lowering gri_export_resize;
gri_export_lowering gri_export_tile;
gri_export_lowering gri_export_gather;

#endif
