/* The `opencl` back end: which nodes it takes, and what writes the job of each. */
#include "backends/opencl/ops.h"
#include "nodes/op.h"

#include <string.h>

typedef struct op_row {
    const char *name;
    gri_cl_writer *write;
    int variant;
    gri_cl_condition *condition; /* beyond the types and sizes; may be NULL */
} op_row;

static const op_row ops[] = {
    {"Conv", gri_cl_write_convolution, .condition = gri_cl_window_fits},
    {"ConvTranspose", gri_cl_write_transposed_convolution, .condition = gri_cl_terms_fit},
    {"Gemm", gri_cl_write_product},
    {"MatMul", gri_cl_write_product},

    {"MaxPool", gri_cl_write_pool, GRI_CL_RAISE, gri_cl_window_fits},
    {"AveragePool", gri_cl_write_pool, GRI_CL_MEAN, gri_cl_window_fits},
    {"GlobalMaxPool", gri_cl_write_global_pool, GRI_CL_RAISE},
    {"GlobalAveragePool", gri_cl_write_global_pool, GRI_CL_MEAN},
    {"ReduceSum", gri_cl_write_reduction, GRI_CL_ADD},
    {"ReduceMean", gri_cl_write_reduction, GRI_CL_MEAN},
    {"ReduceMax", gri_cl_write_reduction, GRI_CL_MAX},
    {"ReduceMin", gri_cl_write_reduction, GRI_CL_MIN},
    {"Softmax", gri_cl_write_softmax, false},
    {"LogSoftmax", gri_cl_write_softmax, true},

    {"BatchNormalization", gri_cl_write_batch_norm},
    {"LayerNormalization", gri_cl_write_layer_norm, true},
    {"RMSNormalization", gri_cl_write_layer_norm, false},
    {"GroupNormalization", gri_cl_write_group_norm},
    {"InstanceNormalization", gri_cl_write_group_norm},

    {"Add", gri_cl_write_binary, GRI_CL_ADD},
    {"Sum", gri_cl_write_binary, GRI_CL_ADD},
    {"Mean", gri_cl_write_binary, GRI_CL_MEAN},
    {"Sub", gri_cl_write_binary, GRI_CL_SUB},
    {"Mul", gri_cl_write_binary, GRI_CL_MUL},
    {"Div", gri_cl_write_binary, GRI_CL_DIV},
    {"Max", gri_cl_write_binary, GRI_CL_MAX},
    {"Min", gri_cl_write_binary, GRI_CL_MIN},
    {"Pow", gri_cl_write_binary, GRI_CL_POW},
    {"PRelu", gri_cl_write_binary, GRI_CL_PRELU},

    {"Clip", gri_cl_write_clip},
    {"Abs", gri_cl_write_unary, GRI_CL_ABS},
    {"Neg", gri_cl_write_unary, GRI_CL_NEG},
    {"Sign", gri_cl_write_unary, GRI_CL_SIGN},
    {"Ceil", gri_cl_write_unary, GRI_CL_CEIL},
    {"Floor", gri_cl_write_unary, GRI_CL_FLOOR},
    {"Round", gri_cl_write_unary, GRI_CL_ROUND},
    {"Reciprocal", gri_cl_write_unary, GRI_CL_RECIPROCAL},
    {"Sin", gri_cl_write_unary, GRI_CL_SIN},
    {"Cos", gri_cl_write_unary, GRI_CL_COS},
    {"Erf", gri_cl_write_unary, GRI_CL_ERF},
    {"Log", gri_cl_write_unary, GRI_CL_LOG},
    {"Exp", gri_cl_write_unary, GRI_CL_EXP},
    {"Sqrt", gri_cl_write_unary, GRI_CL_SQRT},
    {"Softsign", gri_cl_write_unary, GRI_CL_SOFTSIGN},
    {"Celu", gri_cl_write_unary, GRI_CL_CELU},
    {"RoundToHalf", gri_cl_write_unary, GRI_CL_ROUND_TO_HALF},

    {"Concat", gri_cl_write_concat},
    {"Split", gri_cl_write_split},
    {"Transpose", gri_cl_write_transpose},
    {"Slice", gri_cl_write_walk},
    {"DepthToSpace", gri_cl_write_walk},
    {"SpaceToDepth", gri_cl_write_walk},
    {"Expand", gri_cl_write_expand},
    {"ShuffleChannels", gri_cl_write_shuffle},
    {"Gather", gri_cl_write_gather, .condition = gri_cl_picks_one},
};

static const op_row *row_of(const gri_leaf *leaf)
{
    static const op_row any_activation = {.write = gri_cl_write_unary};
    for (size_t i = 0; i < GRI_COUNT(ops); i++)
        if (strcmp(ops[i].name, leaf->op->name) == 0)
            return &ops[i];
    gri_call call = {leaf->op, .inputs = (const gr_tensor *[]){&leaf->outputs[0]->tensor},
                     .input_count = 1, .parameters = leaf->parameters};
    return leaf->op->as_activation && leaf->op->as_activation(&call, &(gri_activation){0})
               ? &any_activation
               : NULL;
}

bool gri_cl_can_hold(const gri_cl_device *device, size_t floats)
{
    return floats <= gri_min(GRI_CL_MOST_ELEMENTS, device->most_buffer_bytes / sizeof(float));
}

static bool suits(const gri_cl_device *device, const gr_tensor *tensor)
{
    return tensor->type == GR_FLOAT32 && gri_cl_can_hold(device, gr_tensor_count(tensor));
}

static bool claims(void *device, const gr_operation *operation)
{
    if (operation->function)
        return gri_cl_claims_function(device, operation);
    const gri_leaf *leaf = gri_leaf_of(operation);
    const op_row *row = row_of(leaf);
    if (!row || (operation->output_count > 1 && row->write != gri_cl_write_split))
        return false;
    for (int port = 0; port < operation->output_count; port++)
        if (!suits(device, operation->outputs[port]))
            return false;
    for (int port = 0; port < gri_cl_input_count(operation); port++) {
        bool is_data = gri_op_input(leaf->op, (size_t)port)->use == GRI_DATA &&
                       (port == 0 || row->write != gri_cl_write_gather);
        if (is_data && operation->inputs[port] && !suits(device, operation->inputs[port]))
            return false;
    }
    return !row->condition || row->condition(device, operation);
}

/* Whether Gemm's C is absent, or a term for each column. */
static bool adds_plain_bias(const gri_leaf *leaf)
{
    const gri_product *shape = leaf->parameters;
    const gr_tensor *c = leaf->input_count > 2 && leaf->inputs[2] ? &leaf->inputs[2]->tensor : NULL;
    return !c || (shape->beta == 1 && c->rank > 0 && gr_tensor_count(c) == shape->columns &&
                  (size_t)c->shape[c->rank - 1] == shape->columns);
}

static int epilogue_axis(const gri_leaf *leaf)
{
    gri_cl_writer *write = row_of(leaf)->write;
    if (write == gri_cl_write_convolution || write == gri_cl_write_transposed_convolution)
        return 1;
    /* Times a vector, a product has no axis for its columns. */
    if (write == gri_cl_write_product && leaf->inputs[1]->tensor.rank > 1 && adds_plain_bias(leaf))
        return leaf->outputs[0]->tensor.rank - 1;
    return write == gri_cl_write_product || write == gri_cl_write_binary ||
                   write == gri_cl_write_batch_norm || write == gri_cl_write_layer_norm ||
                   write == gri_cl_write_group_norm
               ? GRI_ONLY_AN_ACTIVATION
               : GRI_NO_EPILOGUE;
}

static gr_status prepare(void *device, const gr_operation *operation, gr_kernel *kernel,
                         gr_error *error)
{
    gri_cl_draft draft = {device, operation, .kernel = kernel, .error = error};
    if (operation->function)
        return gri_cl_make_job(&draft, gri_cl_write_function);
    GRI_TRY(gri_cl_build_kernels(device, error));
    const op_row *row = row_of(gri_leaf_of(operation));
    draft.variant = row->variant;
    return gri_cl_make_job(&draft, row->write);
}

const gri_own_backend gri_opencl_backend = {
    .backend =
        {
            .version = GR_BACKEND_VERSION,
            .name = "opencl",
            .open = gri_cl_open,
            .close = gri_cl_close,
            .claims = claims,
            .prepare = prepare,
            .discard = gri_cl_discard,
            .create_queue = gri_cl_create_queue,
            .destroy_queue = gri_cl_destroy_queue,
            .start = gri_cl_start,
            .notify = gri_cl_notify,
            .allocate = gri_cl_allocate,
            .release = gri_cl_release,
            .upload = gri_cl_upload,
            .download = gri_cl_download,
        },
    .epilogue_axis = epilogue_axis,
};
