/* Elementwise ops of two or more operands, which broadcast. */
#include "nodes/families.h"
#include "nodes/number.h"
#include "nodes/rules.h"
#include "nodes/walk.h"

typedef struct binary {
    gri_operation *operation;
} binary;

static gr_status infer_broadcast(gri_call *call)
{
    gr_tensor output = *call->inputs[0];
    for (size_t port = 1; port < call->input_count; port++)
        if (!gri_broadcast(&output, call->inputs[port]))
            return GRI_BAD_INPUT(call, port, "must broadcast with %s",
                                 gri_shape_text(&output).text);
    gri_set_output(call, 0, &output);
    return GR_OK;
}

static void combine(const gr_tensor *output, gri_operation *operation, const gr_tensor *a,
                    const gr_tensor *b)
{
    gri_walk left = gri_walk_broadcast(a, output);
    gri_walk right = gri_walk_broadcast(b, output);
    for (size_t i = 0; i < left.count; i++)
        gri_store(output, i,
                  operation(gri_load(a, gri_walk_next(&left)), gri_load(b, gri_walk_next(&right))));
}

/* Operands after the second are combined with the result so far. */
static gr_status compute_binary(const gri_call *call)
{
    const binary *detail = call->op->detail;
    const gr_tensor *output = call->outputs[0];
    if (call->input_count == 1)
        gri_copy_run(output, 0, call->inputs[0], 0, gr_tensor_count(output));
    for (size_t port = 1; port < call->input_count; port++)
        combine(output, detail->operation, port == 1 ? call->inputs[0] : output,
                call->inputs[port]);
    return GR_OK;
}

static gr_status compute_division(const gri_call *call)
{
    const gr_tensor *divisor = call->inputs[1];
    size_t integers = GRI_TYPE(divisor->type) & GRI_FLOAT_TYPES ? 0 : gr_tensor_count(divisor);
    for (size_t i = 0; i < integers; i++)
        if (gri_load(divisor, i).bits == 0)
            return GRI_FAIL(call->error, GR_INVALID,
                            "integer division by zero: element %zu of input 1 (B) is 0", i);
    return compute_binary(call);
}

static const gri_input_rule two_numbers[] = {
    {"A", GRI_NUMBER_TYPES}, {"B", GRI_LIKE_FIRST}, {NULL}};
static const gri_input_rule many_numbers[] = {{"data", GRI_NUMBER_TYPES, GRI_VARIADIC}, {NULL}};

#define BINARY(reference, function)                                                                \
    .infer = infer_broadcast, .compute = (reference), .detail = (&(const binary){function})

const gri_op gri_binary_ops[] = {
    {"Add", two_numbers, BINARY(compute_binary, gri_add)},
    {"Sub", two_numbers, BINARY(compute_binary, gri_subtract)},
    {"Mul", two_numbers, BINARY(compute_binary, gri_multiply)},
    {"Div", two_numbers, BINARY(compute_division, gri_divide)},
    {"Max", many_numbers, BINARY(compute_binary, gri_maximum)},
    {"Min", many_numbers, BINARY(compute_binary, gri_minimum)},
    {NULL},
};
