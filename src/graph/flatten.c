/* From the tree of nodes to the flat graph. A bind is only another name for a value. */
#include "graph/keep.h"
#include "graph/order.h"

typedef struct flattening {
    gri_arena *arena;
    gri_flat *flat;
    gri_keep keep;
    gr_error *error;
} flattening;

/* An internal node whose children are being flattened. */
typedef struct scope {
    const gr_node *node;
    const char *prefix; /* of its children's names */
    const char *hint;
    gri_value **inputs;
    gri_value ***child_outputs;
} scope;

static gri_value *value_of(const scope *in, gri_source source)
{
    if (!source.node)
        return NULL;
    return source.node == in->node ? in->inputs[source.port]
                                   : in->child_outputs[source.node->index][source.port];
}

/* The value of a constant, or with NULL of an input of the graph. NULL when out of memory. */
static gri_value *given_value(flattening *state, const gri_constant *constant)
{
    gri_value *value = GRI_NEW(state->arena, gri_value, 1);
    if (!value || !GRI_PUSH(state->arena, &state->flat->given, value))
        return NULL;
    if (constant) {
        value->tensor = constant->tensor;
        value->blob = constant->blob;
    }
    return value;
}

static gr_status add_leaf(flattening *state, const scope *in, const gr_node *node,
                          gri_value **outputs, size_t output_count)
{
    gri_leaf *leaf = GRI_NEW(state->arena, gri_leaf, 1);
    gri_value *values = GRI_NEW(state->arena, gri_value, output_count);
    if (!leaf || !values)
        return GRI_NO_MEMORY(state->error);
    const char *name = gri_node_name(node);
    *leaf = (gri_leaf){
        .node = node,
        .name = *in->prefix ? gri_arena_format(state->arena, "%s%s", in->prefix, name) : name,
        .hint = node->hint ? node->hint : in->hint,
        .inputs = GRI_NEW(state->arena, gri_value *, node->sources.count),
        .input_count = node->sources.count,
        .outputs = outputs,
        .output_count = output_count,
    };
    if (!leaf->name || !leaf->inputs || !GRI_PUSH(state->arena, &state->flat->leaves, leaf))
        return GRI_NO_MEMORY(state->error);
    for (size_t port = 0; port < leaf->input_count; port++)
        leaf->inputs[port] = value_of(in, node->sources.items[port]);
    for (size_t port = 0; port < output_count; port++) {
        outputs[port] = &values[port];
        values[port].producer = leaf;
    }
    return GR_OK;
}

static gr_status expect(flattening *state, const gr_node *node, size_t port, gri_value *value)
{
    gri_expectation *expectation = GRI_NEW(state->arena, gri_expectation, 1);
    if (!value || !expectation)
        return GRI_NO_MEMORY(state->error);
    *expectation = (gri_expectation){node, &node->inputs.items[port], value->expectations};
    value->expectations = expectation;
    return GR_OK;
}

static gr_status report_unconnected(const gr_node *node, const char *side, size_t port,
                                    const char *name, gr_error *error)
{
    gri_error_set(error, GR_INVALID, "%s %zu (%s) is not connected", side, port, name);
    gri_node_prefix_error(node, error);
    return GR_INVALID;
}

static gr_status flatten_children(flattening *state, scope *in, gri_value **outputs);

static gr_status add_internal(flattening *state, const scope *in, const gr_node *node,
                              gri_value **outputs)
{
    scope inner = {
        .node = node,
        .prefix = gri_arena_format(state->arena, "%s%s/", in->prefix, gri_node_name(node)),
        .hint = node->hint ? node->hint : in->hint,
        .inputs = GRI_NEW(state->arena, gri_value *, node->inputs.count),
    };
    if (!inner.prefix || !inner.inputs)
        return GRI_NO_MEMORY(state->error);
    for (size_t port = 0; port < node->inputs.count; port++) {
        const gri_declared_input *input = &node->inputs.items[port];
        gri_value *fed =
            port < node->sources.count ? value_of(in, node->sources.items[port]) : NULL;
        if (!fed && !input->fallback)
            return report_unconnected(node, "input", port, input->name, state->error);
        inner.inputs[port] = fed ? fed : given_value(state, input->fallback);
        GRI_TRY(expect(state, node, port, inner.inputs[port]));
    }
    return flatten_children(state, &inner, outputs);
}

static gr_status add_child(flattening *state, const scope *in, const gr_node *node)
{
    size_t count = gri_max(node->outputs.count, node->kind == GRI_OP_NODE);
    gri_value **outputs = GRI_NEW(state->arena, gri_value *, count);
    if (!outputs)
        return GRI_NO_MEMORY(state->error);
    in->child_outputs[node->index] = outputs;
    if (node->kind == GRI_OP_NODE)
        GRI_TRY(add_leaf(state, in, node, outputs, count));
    else if (node->kind == GRI_INTERNAL_NODE)
        GRI_TRY(add_internal(state, in, node, outputs));
    else if (!(outputs[0] = given_value(state, node->constant)))
        return GRI_NO_MEMORY(state->error);
    for (size_t port = 0; port < count; port++)
        GRI_TRY(gri_keep_offer(&state->keep, in->prefix, node, port, outputs[port]));
    return GR_OK;
}

static gr_status flatten_children(flattening *state, scope *in, gri_value **outputs)
{
    const gr_node *node = in->node;
    const gr_node **order;
    GRI_TRY(gri_order_children(node, state->arena, &order, state->error));
    in->child_outputs = GRI_NEW(state->arena, gri_value **, node->children.count);
    if (!in->child_outputs)
        return GRI_NO_MEMORY(state->error);
    for (size_t i = 0; i < node->children.count; i++)
        GRI_TRY(add_child(state, in, order[i]));
    for (size_t port = 0; port < node->outputs.count; port++) {
        const gri_declared_output *output = &node->outputs.items[port];
        outputs[port] = value_of(in, output->source);
        if (!outputs[port])
            return report_unconnected(node, "output", port, output->name, state->error);
    }
    return GR_OK;
}

static gr_status add_graph_inputs(flattening *state, const scope *root)
{
    gri_names names = {0};
    for (size_t port = 0; port < root->node->inputs.count; port++) {
        const char *name = root->node->inputs.items[port].name;
        if (gri_names_find(&names, name))
            return GRI_FAIL(state->error, GR_INVALID, "the graph has two inputs named '%s'", name);
        gri_flat_port input = {name, given_value(state, NULL)};
        root->inputs[port] = input.value;
        GRI_TRY(expect(state, root->node, port, input.value));
        if (!gri_names_put(&names, state->arena, name, input.value) ||
            !GRI_PUSH(state->arena, &state->flat->inputs, input))
            return GRI_NO_MEMORY(state->error);
    }
    return GR_OK;
}

gr_status gri_flatten(const gr_graph *graph, const gri_flatten_options *options, gri_arena *arena,
                      gri_flat *flat, gr_error *error)
{
    GRI_TRY(gri_graph_status(graph, error));
    *flat = (gri_flat){0};
    flattening state = {arena, flat, {.arena = arena, .error = error}, error};
    const gr_node *node = &graph->root;
    scope root = {.node = node,
                  .prefix = "",
                  .hint = options->root_hint ? options->root_hint : node->hint,
                  .inputs = GRI_NEW(arena, gri_value *, node->inputs.count)};
    gri_value **outputs = GRI_NEW(arena, gri_value *, node->outputs.count);
    if (!root.inputs || !outputs)
        return GRI_NO_MEMORY(error);
    GRI_TRY(gri_keep_start(&state.keep, options));
    GRI_TRY(add_graph_inputs(&state, &root));
    GRI_TRY(flatten_children(&state, &root, outputs));
    for (size_t port = 0; port < node->outputs.count; port++) {
        gri_flat_port output = {node->outputs.items[port].name, outputs[port]};
        if (!GRI_PUSH(arena, &flat->outputs, output))
            return GRI_NO_MEMORY(error);
    }
    return gri_keep_finish(&state.keep, flat);
}

void gri_close_gaps(gri_flat *flat)
{
    size_t kept = 0;
    for (size_t i = 0; i < flat->leaves.count; i++) {
        gri_leaf *leaf = flat->leaves.items[i];
        if (leaf) {
            leaf->position = kept;
            flat->leaves.items[kept++] = leaf;
        }
    }
    flat->leaves.count = kept;
}
