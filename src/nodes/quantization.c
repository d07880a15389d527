/* Ops that go between floats and quantised integers. */
#include "nodes/families.h"
#include "nodes/parameters.h"
#include "nodes/rounding.h"
#include "nodes/rules.h"
#include "nodes/walk.h"

/* The inputs, and also the outputs of DynamicQuantizeLinear. */
enum {
    DATA,
    SCALE,
    ZERO_POINT,
};

#define QUANTIZED_TYPES                                                                            \
    (GRI_TYPE(GR_INT8) | GRI_TYPE(GR_UINT8) | GRI_TYPE(GR_INT16) | GRI_TYPE(GR_UINT16))
#define SCALE_TYPES (GRI_TYPE(GR_FLOAT16) | GRI_TYPE(GR_FLOAT32))

static bool is_single(const gr_tensor *tensor)
{
    return gr_tensor_count(tensor) == 1;
}

static gr_status check_scale_shape(const gri_call *call)
{
    const gri_quantization *quantization = call->parameters;
    gr_tensor blocks = *call->inputs[DATA];
    int64_t extent = blocks.shape[quantization->axis];
    int64_t size = quantization->block_size;
    if (size == 0)
        return gri_require_vector(call, SCALE, extent);
    blocks.shape[quantization->axis] = extent / size + (extent % size != 0);
    if (!gri_same_shape(call->inputs[SCALE], &blocks))
        return GRI_BAD_INPUT(call, SCALE,
                             "its shape must be %s, for blocks of %" PRId64 " on axis %d",
                             gri_shape_text(&blocks).text, size, quantization->axis);
    return GR_OK;
}

/* Per tensor, per axis or blocked. */
static gr_status infer_granularity(const gri_call *call)
{
    gri_quantization *quantization = call->parameters;
    const gr_tensor *scale = call->inputs[SCALE];
    const gr_tensor *zero_point = call->inputs[ZERO_POINT];
    quantization->block_size = gri_int_attribute(call, "block_size", 0);
    if (quantization->block_size < 0)
        return GRI_BAD_ATTRIBUTE(call, "block_size", "is %" PRId64 ", but may not be negative",
                                 quantization->block_size);
    if (is_single(scale))
        return gri_require_scalar(call, ZERO_POINT);
    if (zero_point && !gri_same_shape(zero_point, scale))
        return GRI_BAD_INPUT(call, ZERO_POINT, "%s; their shapes must match",
                             gri_input_text(call, SCALE).text);
    GRI_TRY(gri_axis_attribute(call, 1, &quantization->axis));
    return check_scale_shape(call);
}

/* The scale and zero point of one element. */
typedef struct grid {
    double scale;
    int64_t zero_point;
} grid;

static size_t grid_index(const gri_call *call, size_t element)
{
    const gri_quantization *quantization = call->parameters;
    const gr_tensor *data = call->inputs[DATA];
    if (is_single(call->inputs[SCALE]))
        return 0;
    size_t stride = (size_t)gri_stride(data, quantization->axis);
    size_t extent = (size_t)data->shape[quantization->axis];
    size_t position = element / stride % extent;
    if (quantization->block_size == 0)
        return position;
    size_t blocks = (size_t)call->inputs[SCALE]->shape[quantization->axis];
    size_t block = (size_t)((int64_t)position / quantization->block_size);
    return (element / stride / extent * blocks + block) * stride + element % stride;
}

static grid grid_of(const gri_call *call, size_t element)
{
    const gr_tensor *zero_point = call->inputs[ZERO_POINT];
    size_t index = grid_index(call, element);
    return (grid){gri_load_double(call->inputs[SCALE], index),
                  zero_point ? gri_load(zero_point, index).integer : 0};
}

/* ---- QuantizeLinear */

static gr_status infer_quantize(gri_call *call)
{
    gri_quantization *quantization = call->parameters;
    const gr_tensor *zero_point = call->inputs[ZERO_POINT];
    gr_type scale_type = call->inputs[SCALE]->type;
    gr_tensor output = *call->inputs[DATA];
    bool saturate; /* bears only on 8-bit floats */
    GRI_TRY(gri_flag_attribute(call, "saturate", true, &saturate));
    GRI_TRY(gri_type_attribute(call, "precision", GRI_FLOAT_TYPES,
                               scale_type == GR_INT32 ? GR_FLOAT64 : scale_type,
                               &quantization->precision));
    GRI_TRY(gri_type_attribute(call, "output_dtype", QUANTIZED_TYPES,
                               zero_point ? zero_point->type : GR_UINT8, &output.type));
    if (zero_point && zero_point->type != output.type)
        return GRI_BAD_INPUT(call, ZERO_POINT, "attribute 'output_dtype' names %s",
                             gr_type_name(output.type));
    GRI_TRY(infer_granularity(call));
    gri_set_output(call, 0, &output);
    return GR_OK;
}

/* The quotient as `precision` gives it: rounding it to double first changes nothing. */
static double divide_in(gr_type precision, double value, double scale)
{
    gri_number quotient = gri_divide(gri_convert(gri_real(value), precision),
                                     gri_convert(gri_real(scale), precision));
    return gri_convert(quotient, precision).real;
}

static void quantize_element(const gri_call *call, size_t index, grid own, gr_type precision)
{
    double steps = divide_in(precision, gri_load_double(call->inputs[DATA], index), own.scale);
    gri_store(call->outputs[0], index, gri_quantize(steps, own.zero_point));
}

static gr_status compute_quantize(const gri_call *call)
{
    const gri_quantization *quantization = call->parameters;
    size_t count = gr_tensor_count(call->outputs[0]);
    for (size_t i = 0; i < count; i++)
        quantize_element(call, i, grid_of(call, i), quantization->precision);
    return GR_OK;
}

/* ---- DequantizeLinear */

static gr_status infer_dequantize(gri_call *call)
{
    gr_tensor output = *call->inputs[DATA];
    GRI_TRY(gri_type_attribute(call, "output_dtype", SCALE_TYPES, call->inputs[SCALE]->type,
                               &output.type));
    GRI_TRY(infer_granularity(call));
    gri_set_output(call, 0, &output);
    return GR_OK;
}

/* The product is in float32 for a float16 output too, which could not hold every 16-bit factor. */
static gr_status compute_dequantize(const gri_call *call)
{
    size_t count = gr_tensor_count(call->outputs[0]);
    for (size_t i = 0; i < count; i++) {
        grid own = grid_of(call, i);
        int64_t steps = gri_load(call->inputs[DATA], i).integer - own.zero_point;
        gri_store(call->outputs[0], i, gri_real((float)steps * (float)own.scale));
    }
    return GR_OK;
}

/* ---- DynamicQuantizeLinear */

static gr_status infer_dynamic(gri_call *call)
{
    gri_set_output(call, DATA, call->inputs[DATA]);
    call->outputs[DATA]->type = GR_UINT8;
    gri_set_output(call, SCALE, &(gr_tensor){.type = GR_FLOAT32});
    gri_set_output(call, ZERO_POINT, &(gr_tensor){.type = GR_UINT8});
    return GR_OK;
}

/* The grid of uint8 that spans the data and 0. With nothing but zeros, any scale would do. */
static grid fit_grid(const gr_tensor *data)
{
    float lowest = 0;
    float highest = 0;
    size_t count = gr_tensor_count(data);
    for (size_t i = 0; i < count; i++) {
        float x = (float)gri_load_double(data, i);
        lowest = fminf(lowest, x);
        highest = fmaxf(highest, x);
    }
    float scale = lowest == highest ? 1 : (highest - lowest) / UINT8_MAX;
    return (grid){scale, gri_convert(gri_quantize(-lowest / scale, 0), GR_UINT8).integer};
}

static gr_status compute_dynamic(const gri_call *call)
{
    grid fitted = fit_grid(call->inputs[DATA]);
    size_t count = gr_tensor_count(call->inputs[DATA]);
    for (size_t i = 0; i < count; i++)
        quantize_element(call, i, fitted, GR_FLOAT32);
    if (call->output_count > SCALE)
        gri_store(call->outputs[SCALE], 0, gri_real(fitted.scale));
    if (call->output_count > ZERO_POINT)
        gri_store(call->outputs[ZERO_POINT], 0, gri_signed(fitted.zero_point));
    return GR_OK;
}

const gri_op gri_quantization_ops[] = {
    {
        "QuantizeLinear",
        GRI_INPUTS({"x", SCALE_TYPES | GRI_TYPE(GR_INT32)},
                   {"y_scale", SCALE_TYPES | GRI_TYPE(GR_INT32)},
                   {"y_zero_point", QUANTIZED_TYPES, GRI_OPTIONAL}),
        GRI_ATTRIBUTES({"axis", GRI_INT, GRI_OPTIONAL}, {"block_size", GRI_INT, GRI_OPTIONAL},
                       {"output_dtype", GRI_INT, GRI_OPTIONAL},
                       {"precision", GRI_INT, GRI_OPTIONAL}, {"saturate", GRI_INT, GRI_OPTIONAL}),
        .parameter_bytes = sizeof(gri_quantization),
        .infer = infer_quantize,
        .compute = compute_quantize,
    },
    {
        "DequantizeLinear",
        GRI_INPUTS({"x", QUANTIZED_TYPES | GRI_TYPE(GR_INT32)}, {"x_scale", SCALE_TYPES},
                   {"x_zero_point", GRI_LIKE_FIRST, GRI_OPTIONAL}),
        GRI_ATTRIBUTES({"axis", GRI_INT, GRI_OPTIONAL}, {"block_size", GRI_INT, GRI_OPTIONAL},
                       {"output_dtype", GRI_INT, GRI_OPTIONAL}),
        .parameter_bytes = sizeof(gri_quantization),
        .infer = infer_dequantize,
        .compute = compute_dequantize,
    },
    {
        "DynamicQuantizeLinear",
        GRI_INPUTS({"x", GRI_TYPE(GR_FLOAT32)}),
        .extra_outputs = 2,
        .infer = infer_dynamic,
        .compute = compute_dynamic,
    },
    {NULL},
};
