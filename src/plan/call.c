#include "plan/call.h"

gr_status gri_failure_of(gr_call *call, gr_status returned)
{
    if (call->error->status == GR_OK)
        gri_error_set(call->error, GR_FAILED, "it returned status %d, and gave no reason",
                      (int)returned);
    return call->error->status;
}

gr_status gri_check_function_inputs(const gr_call *call)
{
    const gri_function *function = call->step->function;
    for (size_t port = 0; port < function->input_count; port++) {
        const gri_function_port *rule = &function->inputs[port];
        const gr_tensor *input = call->inputs[port];
        if (!input && !(rule->flags & GR_OPTIONAL))
            return GRI_FAIL(call->error, GR_INVALID, "input %zu (%s) is not connected", port,
                            rule->name);
        if (input && !gri_may_fit(input, &rule->declared))
            return GRI_FAIL(call->error, GR_INVALID,
                            "input %zu (%s) is declared as %s, but gets %s", port, rule->name,
                            gri_tensor_text(&rule->declared).text, gri_tensor_text(input).text);
    }
    return GR_OK;
}

gr_status gri_check_dynamic_outputs(const gri_function *function, uint64_t instances,
                                    gr_error *error)
{
    if (instances <= 1 || function->given.shape_rule)
        return GR_OK;
    for (size_t port = 0; port < function->output_count; port++) {
        const gri_function_port *rule = &function->outputs[port];
        if (rule->flags & GR_DYNAMIC && gri_is_open(&rule->declared))
            return GRI_FAIL(error, GR_INVALID,
                            "output %zu (%s) is dynamic and the node has several instances, so "
                            "the function needs a shape rule to set it",
                            port, rule->name);
    }
    return GR_OK;
}

static gr_tensor shape_before_rule(const gr_call *call, const gri_function_port *port)
{
    if (gri_is_in_out(port))
        return *call->inputs[port->counterpart];
    gr_tensor shape = port->declared;
    if (!(port->flags & GR_DYNAMIC)) {
        bool has_first = call->step->function->input_count > 0 && call->inputs[0];
        return has_first ? gri_fill_open(shape, call->inputs[0]) : shape;
    }
    for (int axis = 0; axis < shape.rank; axis++)
        if (shape.shape[axis] == GR_ANY)
            shape.shape[axis] = 0;
    return shape;
}

static gr_status check_output(const gr_tensor *output, gr_error *error)
{
    if (gri_is_open(output))
        return GRI_FAIL(
            error, GR_INVALID,
            "it is still %s: declare all of it, or set it in a shape rule; only a node with one "
            "instance can instead make it GR_DYNAMIC and set it while running",
            gri_tensor_text(output).text);
    return gri_port_value_check(output, error);
}

gr_status gri_shape_outputs(gr_call *call)
{
    const gri_function *function = call->step->function;
    GRI_TRY(gri_check_function_inputs(call));
    for (size_t port = 0; port < function->output_count; port++) {
        if (!call->run || gri_is_dynamic_output(call->step, port)) {
            gr_tensor shape = shape_before_rule(call, &function->outputs[port]);
            gri_reshape(call->outputs[port], &shape);
        }
    }
    if (function->given.shape_rule)
        GRI_TRY(gri_outcome_of(call, function->given.shape_rule(call)));
    for (size_t port = 0; port < function->output_count; port++) {
        gr_status status = check_output(call->outputs[port], call->error);
        GRI_TRY(GRI_IN_CONTEXT(status, call->error, "output %zu (%s)", port,
                               function->outputs[port].name));
    }
    return GR_OK;
}
