/* Showing leaves to a device as operations, and making a step of each kernel that it prepares. */
#include "backends/device.h"

#include "nodes/integer.h"
#include "nodes/parameters.h"

#include <string.h>

/* On each side. A kernel has a bit for each input. */
enum {
    MAX_PORTS = 64
};

typedef struct offer {
    gr_operation operation;
    gri_value *values[MAX_PORTS]; /* the inputs, with the epilogue's */
    const gr_tensor *inputs[MAX_PORTS];
    const gr_tensor *outputs[MAX_PORTS];
    gr_window_axis window[GRI_WINDOW_AXES];
    gr_function function;
} offer;

static bool have_elements(gri_value *const *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (values[i] && gr_tensor_bytes(&values[i]->tensor) == 0)
            return false;
    return true;
}

/* A view costs nothing wherever its bytes are. A user's back end knows only what a node says. */
static bool can_be_offered(const gri_device *device, const gri_leaf *leaf)
{
    if (leaf->is_rewritten && !device->is_own)
        return false;
    bool computes = leaf->kind == GRI_OP_LEAF ? !leaf->op->is_view : leaf->may_leave_host;
    return computes && leaf->input_count + GRI_EPILOGUE_INPUTS <= MAX_PORTS &&
           leaf->output_count < MAX_PORTS && have_elements(leaf->inputs, leaf->input_count) &&
           have_elements(leaf->outputs, leaf->output_count);
}

static void describe_window(const gri_leaf *leaf, offer *made)
{
    const char *op = leaf->op->name;
    if (strcmp(op, "Conv") != 0 && strcmp(op, "MaxPool") != 0 && strcmp(op, "AveragePool") != 0)
        return;
    const gri_window *window = leaf->parameters;
    for (int i = 0; i < GRI_WINDOW_AXES; i++) {
        gri_window_axis axis = window->axes[i];
        made->window[i] = (gr_window_axis){axis.kernel, axis.stride, axis.dilation, axis.pad_before,
                                           axis.pad_after};
    }
    made->operation.window = made->window + GRI_WINDOW_AXES - (leaf->outputs[0]->tensor.rank - 2);
}

static void describe_requantization(const gri_leaf *leaf, gr_operation *operation)
{
    gri_requantization result;
    if (strcmp(leaf->op->name, "QLinearConv") == 0)
        result = ((const gri_integer_convolution *)leaf->parameters)->result;
    else if (strcmp(leaf->op->name, "QLinearMatMul") == 0)
        result = ((const gri_integer_product *)leaf->parameters)->result;
    else
        return;
    operation->rounding = result.rounding;
    operation->lowest = result.low;
    operation->highest = result.high;
}

static void describe(const gri_leaf *leaf, offer *made)
{
    size_t count = 0;
    for (; count < leaf->input_count; count++)
        made->values[count] = leaf->inputs[count];
    if (leaf->epilogue) {
        made->values[count + GRI_SCALE_INPUT] = leaf->epilogue->scale;
        made->values[count + GRI_BIAS_INPUT] = leaf->epilogue->bias;
        made->values[count + GRI_RESIDUAL_INPUT] = leaf->epilogue->residual;
        made->values[count + GRI_SLOPES_INPUT] = leaf->epilogue->slopes;
        count += GRI_EPILOGUE_INPUTS;
    }
    for (size_t i = 0; i < count; i++)
        made->inputs[i] = made->values[i] ? &made->values[i]->tensor : NULL;
    for (size_t i = 0; i < leaf->output_count; i++)
        made->outputs[i] = &leaf->outputs[i]->tensor;
    made->operation = (gr_operation){.name = leaf->op ? leaf->op->name : leaf->node->op,
                                     .instances = {1, 1, 1},
                                     .inputs = made->inputs,
                                     .input_count = (int)count,
                                     .outputs = made->outputs,
                                     .output_count = (int)leaf->output_count,
                                     .node = leaf};
    if (leaf->op) {
        describe_window(leaf, made);
        describe_requantization(leaf, &made->operation);
        return;
    }
    made->function = leaf->node->function->given;
    made->function.user = leaf->node->user;
    made->operation.function = &made->function;
    if (leaf->level)
        memcpy(made->operation.instances, leaf->level->fixed_extents,
               sizeof made->operation.instances);
}

/* The device comes last, so that only a leaf that may use it opens it. */
bool gri_device_claims(const gri_backend *backend, const gri_leaf *leaf)
{
    gri_device *device = backend->device;
    if (!can_be_offered(device, leaf) || gri_device_obstacle(device))
        return false;
    offer made;
    describe(leaf, &made);
    return device->calls->claims(device->opened.device, &made.operation);
}

static gr_status prepare(gri_lowering *lowering, gri_device *device, const offer *made,
                         gr_kernel *kernel)
{
    gr_error reported = {0};
    gr_status status =
        device->calls->prepare(device->opened.device, &made->operation, kernel, &reported);
    if (status != GR_OK)
        return gri_device_failure(device, status, &reported, lowering->error);
    gri_arena *arena = lowering->plan_arena;
    gri_device_object object = {kernel->state, device, device->calls->discard};
    return gri_arena_hold(arena, gri_device_object_adopt(&arena->allocator, object))
               ? GR_OK
               : GRI_NO_MEMORY(lowering->error);
}

gr_status gri_lower_on_device(gri_lowering *lowering, gri_leaf *leaf)
{
    gri_device *device = leaf->backend->device;
    offer made;
    describe(leaf, &made);
    gr_kernel kernel = {0};
    GRI_TRY(prepare(lowering, device, &made, &kernel));

    gri_value *outputs[MAX_PORTS];
    gri_step step = {.kernel = kernel.name ? kernel.name : "kernel",
                     .inputs = made.values,
                     .input_count = (size_t)made.operation.input_count,
                     .outputs = outputs};
    for (size_t i = 0; i < step.input_count; i++) {
        bool is_in_out = !leaf->op && gri_is_in_out(&leaf->node->function->inputs[i]);
        if (kernel.ignored_inputs >> i & 1 && !is_in_out)
            made.values[i] = NULL;
        GRI_TRY(gri_move_value(lowering, &made.values[i], device));
    }
    for (; step.output_count < leaf->output_count; step.output_count++)
        outputs[step.output_count] = leaf->outputs[step.output_count];
    if (kernel.workspace_bytes > 0) {
        int64_t bytes = (int64_t)gri_min(kernel.workspace_bytes, PTRDIFF_MAX);
        gr_tensor workspace = gr_tensor_wrap(NULL, GR_UINT8, &bytes, 1);
        GRI_TRY(gri_new_value(lowering, &workspace, &outputs[step.output_count++]));
    }
    return gri_emit_device_step(lowering, step,
                                (gri_device_step){device, GRI_COMPUTE, kernel.state});
}

static const gri_attribute *attribute_of(const gr_operation *operation, const char *name)
{
    static const gri_attribute none = {0};
    const gri_attribute *found =
        name ? gri_attribute_find(&gri_leaf_of(operation)->node->attributes, name) : NULL;
    return found ? found : &none;
}

const int64_t *gr_operation_ints(const gr_operation *operation, const char *name, int *count)
{
    const gri_attribute *attribute = attribute_of(operation, name);
    if (count)
        *count = attribute->ints ? (int)attribute->count : 0;
    return attribute->ints;
}

const float *gr_operation_floats(const gr_operation *operation, const char *name, int *count)
{
    const gri_attribute *attribute = attribute_of(operation, name);
    if (count)
        *count = attribute->floats ? (int)attribute->count : 0;
    return attribute->floats;
}

const char *const *gr_operation_strings(const gr_operation *operation, const char *name, int *count)
{
    const gri_attribute *attribute = attribute_of(operation, name);
    if (count)
        *count = attribute->strings ? (int)attribute->count : 0;
    return attribute->strings;
}

int64_t gr_operation_int(const gr_operation *operation, const char *name, int64_t fallback)
{
    const gri_attribute *attribute = attribute_of(operation, name);
    return attribute->ints && attribute->count > 0 ? attribute->ints[0] : fallback;
}

float gr_operation_float(const gr_operation *operation, const char *name, float fallback)
{
    const gri_attribute *attribute = attribute_of(operation, name);
    return attribute->floats && attribute->count > 0 ? attribute->floats[0] : fallback;
}

const char *gr_operation_string(const gr_operation *operation, const char *name,
                                const char *fallback)
{
    const gri_attribute *attribute = attribute_of(operation, name);
    return attribute->strings && attribute->count > 0 ? attribute->strings[0] : fallback;
}

const gr_tensor *gr_operation_tensor(const gr_operation *operation, const char *name)
{
    return attribute_of(operation, name)->tensor;
}
