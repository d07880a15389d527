/* The registry of ops, and the checks that follow from an op's table row. */
#include "nodes/op.h"

#include "base/names.h"
#include "nodes/families.h"
#include "nodes/rules.h"

#include <string.h>
#include <strings.h>

static const gri_op *const families[] = {
    gri_binary_ops,    gri_constant_ops,     gri_convolution_ops,
    gri_einsum_ops,    gri_gather_ops,       gri_grid_sample_ops,
    gri_line_ops,      gri_movement_ops,     gri_normalization_ops,
    gri_pad_ops,       gri_pattern_ops,      gri_pooling_ops,
    gri_product_ops,   gri_quantization_ops, gri_quantized_product_ops,
    gri_recurrent_ops, gri_reduction_ops,    gri_resampling_ops,
    gri_selection_ops, gri_unary_ops,        gri_view_ops,
};

const gri_op *gri_op_at(size_t index)
{
    for (size_t family = 0; family < GRI_COUNT(families); family++)
        for (const gri_op *op = families[family]; op->name; op++)
            if (index-- == 0)
                return op;
    return NULL;
}

const gri_op *gri_op_find(const char *name)
{
    for (size_t family = 0; family < GRI_COUNT(families); family++)
        for (const gri_op *op = families[family]; op->name; op++)
            if (strcmp(op->name, name) == 0)
                return op;
    return NULL;
}

/* Ops of ONNX that we lack, and whose names look like a slip for one that we have. */
static bool is_another_op(const char *name)
{
    static const char *const names[] = {"Acos", "Asin", "Atanh", "Cosh", "GeGLU", "Sinh", "Tan"};
    for (size_t i = 0; i < GRI_COUNT(names); i++)
        if (strcmp(names[i], name) == 0)
            return true;
    return false;
}

static bool swaps_two_letters(const char *typed, const char *name)
{
    for (; *typed && strncasecmp(typed, name, 1) == 0; typed++)
        name++;
    return strlen(typed) >= 2 && strlen(name) >= 2 && strncasecmp(typed, name + 1, 1) == 0 &&
           strncasecmp(typed + 1, name, 1) == 0 && strcasecmp(typed + 2, name + 2) == 0;
}

/* Stricter than for other names, since an unknown op is more often real than misspelt: one wrong
 * letter, a swap, or two wrong letters in a long name. */
static bool is_slip(const char *typed, const char *name)
{
    gri_suggestion suggestion = {.typed = typed};
    gri_suggestion_offer(&suggestion, name);
    size_t most = strlen(typed) < 10 ? 1 : 2;
    return suggestion.nearest && (suggestion.distance <= most || swaps_two_letters(typed, name));
}

gr_status gri_op_require(const char *name, const gri_op **op, gr_error *error)
{
    *op = gri_op_find(name);
    if (*op)
        return GR_OK;
    gri_suggestion suggestion = {.typed = name};
    const gri_op *known;
    for (size_t index = 0; (known = gri_op_at(index)); index++)
        if (is_slip(name, known->name) && !is_another_op(name))
            gri_suggestion_offer(&suggestion, known->name);
    gri_error_set(error, GR_UNSUPPORTED, "unknown op '%s'", name);
    gri_suggestion_append(&suggestion, error);
    gri_error_append(error, "%s docs/ops.md lists the ops, and a C function can supply another",
                     suggestion.nearest ? "" : ";");
    return GR_UNSUPPORTED;
}

static size_t input_rule_count(const gri_op *op)
{
    size_t count = 0;
    while (op->inputs && op->inputs[count].name)
        count++;
    return count;
}

size_t gri_op_input_count(const gri_op *op, size_t connected)
{
    return gri_max(input_rule_count(op), connected);
}

const gri_input_rule *gri_op_input(const gri_op *op, size_t port)
{
    size_t count = input_rule_count(op);
    if (port < count)
        return &op->inputs[port];
    if (count > 0 && op->inputs[count - 1].presence == GRI_VARIADIC)
        return &op->inputs[count - 1];
    return NULL;
}

static gr_status refuse_type(const gri_call *call, size_t port, unsigned types)
{
    gr_status status = GRI_BAD_INPUT(call, port, "%s takes ", call->op->name);
    const char *separator = "";
    for (gr_type type = GR_NO_TYPE; types != 0; type++) {
        if (!(types & GRI_TYPE(type)))
            continue;
        types &= ~GRI_TYPE(type);
        gri_error_append(call->error, "%s%s", separator, gr_type_name(type));
        separator = __builtin_popcount(types) == 1 ? " or " : ", ";
    }
    return status;
}

static gr_status check_input(const gri_call *call, size_t port)
{
    const gri_input_rule *rule = gri_op_input(call->op, port);
    const gr_tensor *input = call->inputs[port];
    if (!input)
        return GR_OK;
    gr_status status = gri_tensor_check(input, call->error);
    if (status != GR_OK)
        return GRI_IN_CONTEXT(status, call->error, "input %zu (%s)", port, rule->name);

    bool like_first = rule->types == GRI_LIKE_FIRST || (rule->presence == GRI_VARIADIC && port > 0);
    if (like_first)
        GRI_TRY(gri_require_same_type(call, port, 0));
    else if (!(rule->types & GRI_TYPE(input->type)))
        return refuse_type(call, port, rule->types);
    if (rule->use == GRI_DECIDES_SHAPE && !input->data && gr_tensor_count(input) > 0)
        return GRI_FAIL(call->error, GR_UNSUPPORTED,
                        "the value of input %zu (%s) must be known when the graph is compiled",
                        port, rule->name);
    return GR_OK;
}

gr_status gri_op_check_wiring(const gri_call *call)
{
    const gri_op *op = call->op;
    if (call->input_count > 0 && !gri_op_input(op, call->input_count - 1))
        return GRI_FAIL(call->error, GR_INVALID, "there is no input %zu: %s has %zu",
                        call->input_count - 1, op->name, input_rule_count(op));
    if (call->output_count > 1 + op->extra_outputs)
        return GRI_FAIL(call->error, GR_INVALID, "there is no output %zu: %s has %zu",
                        call->output_count - 1, op->name, 1 + op->extra_outputs);
    size_t ports = gri_op_input_count(op, call->input_count);
    for (size_t port = 0; port < ports; port++) {
        const gri_input_rule *rule = gri_op_input(op, port);
        if (rule->presence != GRI_OPTIONAL && (port >= call->input_count || !call->inputs[port]))
            return GRI_FAIL(call->error, GR_INVALID, "input %zu (%s) is not connected", port,
                            rule->name);
    }
    return gri_attributes_check(call->attributes, op->attributes, op->name, call->error);
}

static bool has_work(const gri_call *call)
{
    for (size_t port = 0; port < call->output_count; port++)
        if (gr_tensor_count(call->outputs[port]) > 0)
            return true;
    return false;
}

gr_status gri_op_infer(gri_call *call)
{
    GRI_TRY(gri_op_check_wiring(call));
    for (size_t port = 0; port < call->input_count; port++)
        GRI_TRY(check_input(call, port));
    GRI_TRY(call->op->infer(call));
    for (size_t port = 0; port < call->output_count; port++) {
        gr_status status = gri_tensor_check(call->outputs[port], call->error);
        if (status != GR_OK)
            return GRI_IN_CONTEXT(status, call->error, "output %zu", port);
    }
    if (!has_work(call))
        call->scratch_bytes = 0;
    return GR_OK;
}

gr_status gri_op_compute(const gri_call *call)
{
    return has_work(call) ? call->op->compute(call) : GR_OK;
}

double gri_op_flops(const gri_call *call)
{
    return call->op->flops ? call->op->flops(call) : (double)gr_tensor_count(call->outputs[0]);
}
