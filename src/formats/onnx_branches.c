/* ONNX's If. A branch there reads the values around it by name; here they come through ports. */
#include "formats/onnx_import.h"

#include <string.h>

/* The branches number their inputs alike, so both get the port. If the outer scope is a branch too
 * and lacks the value, it captures it in turn when its own links are connected. */
gr_status gri_onnx_capture(gri_onnx_scope *branch, const char *name, gri_source *source)
{
    gri_onnx_import *import = branch->import;
    gr_node *node = branch->parent->parent;
    int *port = gri_names_find(branch->captured, name);
    if (!port) {
        /* The branch's message will be gone before the outer scope is done. */
        const char *kept = gri_arena_string(&import->arena, name);
        port = GRI_NEW(&import->arena, int, 1);
        if (!kept || !port || !gri_names_put(branch->captured, &import->arena, kept, port))
            return GRI_NO_MEMORY(import->error);
        gr_add_input(gr_branch(node, false), name, GR_NO_TYPE, NULL, GR_ANY);
        *port = gr_add_input(gr_branch(node, true), name, GR_NO_TYPE, NULL, GR_ANY);
        gri_onnx_feed(branch->outer, (gri_onnx_value){kept}, node, *port + 1);
        GRI_TRY(gri_origin_work(&import->origin, 0, import->error));
    }
    *source = (gri_source){branch->parent, *port};
    return GR_OK;
}

static const char *attribute_name(bool condition)
{
    return condition ? "then_branch" : "else_branch";
}

static gr_status check_form(const gri_onnx_draft *draft)
{
    gr_error *error = draft->import->error;
    const GriOnnx__Node *message = draft->message;
    if (message->n_inputs != 1)
        return GRI_FAIL(error, GR_INVALID, "an If has one input, not %zu", message->n_inputs);
    for (size_t i = 0; i < message->n_attributes; i++) {
        const char *name = message->attributes[i]->name;
        if (i >= 2 ||
            (strcmp(name, attribute_name(true)) != 0 && strcmp(name, attribute_name(false)) != 0))
            return GRI_FAIL(error, GR_INVALID,
                            "an If has its two branches, and no further attribute '%.100s'", name);
        if (*message->attributes[i]->reference)
            return GRI_FAIL(error, GR_UNSUPPORTED,
                            "'%s' is a graph that is passed to a function, which is not supported",
                            name);
    }
    return GR_OK;
}

/* The encoded branch holds all those within it. Unless a function may be called again it is freed
 * here, so that nesting does not multiply the memory. */
static gr_status decode_branch(gri_onnx_draft *draft, bool condition, GriOnnx__Graph **graph)
{
    gri_onnx_import *import = draft->import;
    const char *name = attribute_name(condition);
    GriOnnx__Attribute *attribute = gri_onnx_take(draft, name);
    if (!attribute || !attribute->has_graph)
        return GRI_FAIL(import->error, GR_INVALID, "it needs a graph as its attribute '%s'", name);
    ProtobufCMessage *message;
    GRI_TRY(gri_onnx_unpack((gri_bytes){attribute->graph.data, attribute->graph.len},
                            &import->origin, &gri_onnx__graph__descriptor, &message,
                            import->error));
    if (!draft->scope->call) {
        gri_release(&import->arena.allocator, attribute->graph.data);
        import->origin.working_bytes -= attribute->graph.len;
        attribute->graph = (ProtobufCBinaryData){0};
    }
    *graph = (GriOnnx__Graph *)message;
    if (!*graph)
        return GRI_FAIL(import->error, GR_INVALID, "its attribute '%s' is damaged", name);
    if ((*graph)->n_outputs != draft->message->n_outputs)
        return GRI_FAIL(import->error, GR_INVALID, "it has %zu outputs, but its '%s' has %zu",
                        draft->message->n_outputs, name, (*graph)->n_outputs);
    return GR_OK;
}

static gr_status add_branch(gri_onnx_draft *draft, bool condition, gri_names *captured)
{
    gri_onnx_import *import = draft->import;
    gri_onnx_scope branch = {.import = import,
                             .parent = gr_branch(draft->node, condition),
                             .opset = draft->scope->opset,
                             .call = draft->scope->call,
                             .outer = draft->scope,
                             .captured = captured};
    GriOnnx__Graph *graph = NULL;
    gr_status status = decode_branch(draft, condition, &graph);
    if (status == GR_OK)
        status = gri_onnx_add_graph(&branch, graph);
    else
        gri_node_prefix_error(draft->node, import->error);
    gri_onnx_free((ProtobufCMessage *)graph, &import->arena.allocator);
    return status;
}

gr_status gri_onnx_add_if(gri_onnx_draft *draft)
{
    gr_error *error = draft->import->error;
    gr_node *parent = draft->scope->parent;
    draft->node = gr_create_if_node(parent, draft->name);
    GRI_TRY(gri_graph_status(parent->graph, error));
    GRI_TRY(gri_node_outcome(draft->node, check_form(draft), error));
    gri_names captured = {0};
    GRI_TRY(add_branch(draft, true, &captured));
    GRI_TRY(add_branch(draft, false, &captured));
    return gri_node_outcome(draft->node, gri_onnx_connect_leaf(draft), error);
}
