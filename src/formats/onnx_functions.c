/* A model's own functions. Each call becomes an internal node with a copy of the body. */
#include "formats/onnx_import.h"

struct gri_onnx_function {
    const GriOnnx__Function *message;
    const char *name;
    gri_names defaults; /* to GriOnnx__Attributes */
    size_t bytes;       /* of the message, encoded: a measure of the work of one call */
    size_t least_nodes; /* that a call makes; 0 until it is known */
    bool is_open;       /* a call of it is being read */
};

struct gri_onnx_call {
    const gri_onnx_function *function;
    gri_names attributes; /* to GriOnnx__Attributes */
    gri_names omitted;
};

/* ---- The table */

/* "domain.Op" or "domain.Op:overload". NULL when out of memory. */
static const char *full_name(gri_onnx_import *import, const char *domain, const char *op,
                             const char *overload)
{
    const char *name = gri_onnx_op_name(import, domain, op);
    return name && *overload ? gri_arena_format(&import->arena, "%s:%s", name, overload) : name;
}

static gr_status list_attributes(gri_onnx_import *import, GriOnnx__Attribute *const *attributes,
                                 size_t count, gri_names *table)
{
    for (size_t i = 0; i < count; i++) {
        if (!attributes[i])
            continue;
        const char *name = attributes[i]->name;
        if (gri_names_find(table, name))
            return GRI_FAIL(import->error, GR_INVALID, "attribute '%.100s' is given twice", name);
        if (!gri_names_put(table, &import->arena, name, attributes[i]))
            return GRI_NO_MEMORY(import->error);
    }
    return GR_OK;
}

gr_status gri_onnx_list_functions(gri_onnx_import *import, const GriOnnx__Model *model)
{
    for (size_t i = 0; i < model->n_functions; i++) {
        const GriOnnx__Function *message = model->functions[i];
        const char *name = full_name(import, message->domain, message->name, message->overload);
        if (name && gri_names_find(&import->functions, name))
            return GRI_FAIL(import->error, GR_INVALID, "function '%.200s' is defined twice", name);
        gri_onnx_function *function = GRI_NEW(&import->arena, gri_onnx_function, 1);
        if (!name || !function ||
            !gri_names_put(&import->functions, &import->arena, name, function))
            return GRI_NO_MEMORY(import->error);
        *function = (gri_onnx_function){
            message, name, .bytes = protobuf_c_message_get_packed_size(&message->base)};
        gr_status status =
            list_attributes(import, message->defaults, message->n_defaults, &function->defaults);
        GRI_TRY(GRI_IN_CONTEXT(status, import->error, "function '%.200s'", name));
    }
    return GR_OK;
}

gr_status gri_onnx_find_function(gri_onnx_import *import, const GriOnnx__Node *message,
                                 gri_onnx_function **function)
{
    *function = NULL;
    if (import->functions.count == 0)
        return GR_OK;
    const char *name = full_name(import, message->domain, message->op, message->overload);
    if (!name)
        return GRI_NO_MEMORY(import->error);
    *function = gri_names_find(&import->functions, name);
    return GR_OK;
}

/* ---- Within a body */

bool gri_onnx_is_omitted(const gri_onnx_call *call, const char *name)
{
    return call && gri_names_find(&call->omitted, name);
}

gr_status gri_onnx_resolve_reference(gri_onnx_scope *scope, GriOnnx__Attribute **attribute)
{
    gri_onnx_import *import = scope->import;
    const GriOnnx__Attribute *written = *attribute;
    if (!*written->reference)
        return GR_OK;
    if (!scope->call)
        return GRI_FAIL(import->error, GR_INVALID,
                        "attribute '%.100s' refers to '%.100s', but the node is in no function",
                        written->name, written->reference);
    const GriOnnx__Attribute *given = gri_names_find(&scope->call->attributes, written->reference);
    if (!given)
        given = gri_names_find(&scope->call->function->defaults, written->reference);
    *attribute = NULL;
    if (!given)
        return GR_OK;
    GRI_TRY(gri_origin_work(&import->origin, protobuf_c_message_get_packed_size(&given->base),
                            import->error));
    *attribute = gri_arena_copy(&import->arena, given, 1, sizeof *given);
    if (!*attribute)
        return GRI_NO_MEMORY(import->error);
    (*attribute)->name = written->name;
    return GR_OK;
}

/* ---- Calls */

/* Thirty functions that each call the next twice make a billion nodes. This sees that at once. What
 * is inside an If, or more than `levels` calls down, is left for the limit itself to stop. */
static gr_status count_nodes(gri_onnx_import *import, gri_onnx_function *function, int levels)
{
    if (function->least_nodes > 0 || levels == 0)
        return GR_OK;
    function->least_nodes = 1;
    size_t count = 1;
    for (size_t i = 0; i < function->message->n_nodes; i++) {
        gri_onnx_function *callee;
        GRI_TRY(gri_onnx_find_function(import, function->message->nodes[i], &callee));
        if (callee)
            GRI_TRY(count_nodes(import, callee, levels - 1));
        count = gri_saturating_add(count, callee ? callee->least_nodes : 1);
    }
    function->least_nodes = count;
    return GR_OK;
}

static gr_status check_call(const gri_onnx_draft *draft, gri_onnx_function *function)
{
    gri_onnx_import *import = draft->import;
    const GriOnnx__Node *call = draft->message;
    const GriOnnx__Function *body = function->message;
    const gri_limits *limits = &draft->node->graph->limits;
    if (function->is_open)
        return GRI_FAIL(import->error, GR_INVALID, "it is recursive, which ONNX does not allow");
    if (call->n_inputs > body->n_inputs || call->n_outputs > body->n_outputs)
        return GRI_FAIL(import->error, GR_INVALID,
                        "it has %zu inputs and %zu outputs, but is called with %zu and %zu",
                        body->n_inputs, body->n_outputs, call->n_inputs, call->n_outputs);
    GRI_TRY(count_nodes(import, function, limits->nesting));
    if (function->least_nodes > limits->nodes)
        return GRI_FAIL(import->error, GR_OVER_LIMIT, "it makes over %zu nodes, which is the limit",
                        limits->nodes);
    return gri_origin_work(&import->origin, function->bytes, import->error);
}

/* The node has ports only for the inputs that the call gives. */
static gr_status start_call(gri_onnx_draft *draft, gri_onnx_call *call, gri_onnx_scope *body)
{
    gri_onnx_import *import = draft->import;
    const GriOnnx__Function *function = call->function->message;
    GRI_TRY(gri_onnx_read_opset(function->opsets, function->n_opsets, &body->opset, import->error));
    GRI_TRY(list_attributes(import, draft->attributes, draft->message->n_attributes,
                            &call->attributes));
    for (size_t i = 0; i < function->n_inputs; i++) {
        char *name = function->inputs[i];
        if (i < draft->inputs.count && gri_onnx_is_given(draft->inputs.items[i])) {
            int port = gr_add_input(draft->node, name, GR_NO_TYPE, NULL, GR_ANY);
            gri_onnx_feed(draft->scope, draft->inputs.items[i], draft->node, port);
            GRI_TRY(gri_onnx_define(body, name, (gri_source){draft->node, port}));
        } else if (!gri_names_put(&call->omitted, &import->arena, name, name)) {
            return GRI_NO_MEMORY(import->error);
        }
    }
    return GR_OK;
}

/* The ports take the caller's names, so that its values can be asked for. */
static gr_status add_results(gri_onnx_draft *draft, gri_onnx_scope *body)
{
    for (size_t i = 0; i < draft->message->n_outputs; i++) {
        const char *name = draft->message->outputs[i];
        if (!*name)
            continue;
        gri_source result = {draft->node, (int)draft->node->outputs.count};
        GRI_TRY(gri_onnx_add_output(body, body->call->function->message->outputs[i], name));
        GRI_TRY(gri_node_outcome(draft->node, gri_onnx_define(draft->scope, name, result),
                                 draft->import->error));
    }
    return GR_OK;
}

gr_status gri_onnx_add_call(gri_onnx_draft *draft, gri_onnx_function *function)
{
    gri_onnx_import *import = draft->import;
    gr_node *parent = draft->scope->parent;
    draft->node = gr_create_internal_node(parent, draft->name);
    GRI_TRY(gri_graph_status(parent->graph, import->error));

    gri_onnx_call call = {function};
    gri_onnx_scope body = {import, draft->node, import->opset, &call};
    gr_status status = check_call(draft, function);
    if (status == GR_OK)
        status = start_call(draft, &call, &body);
    status = GRI_IN_CONTEXT(status, import->error, "function '%.200s'", function->name);
    GRI_TRY(gri_node_outcome(draft->node, status, import->error));

    function->is_open = true;
    status = gri_onnx_add_nodes(&body, function->message->nodes, function->message->n_nodes);
    function->is_open = false;
    return status == GR_OK ? add_results(draft, &body) : status;
}
