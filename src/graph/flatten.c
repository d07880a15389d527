/* From the tree of nodes to the flat graph. A bind is only another name for a value. */
#include "graph/keep.h"
#include "graph/order.h"

typedef struct flattening {
    gri_arena *arena;
    gri_flat *flat;
    gri_keep keep;
    gr_error *error;
} flattening;

/* A value on its way to a port. `shared_levels` is as in gri_wait, for the edge that it came by. */
typedef struct wire {
    gri_value *value;
    int shared_levels;
} wire;

/* What a child has become. */
typedef struct flat_child {
    gri_value **outputs;
    gri_level *level; /* its own, if it is replicated */
    gri_leaf *leaf;
} flat_child;

typedef struct open_delay {
    gri_leaf *recall;
    gri_source source;
} open_delay;

/* An internal node whose children are being flattened. */
typedef struct scope {
    const gr_node *node;
    const char *prefix; /* of its children's names */
    const char *hint;
    gri_level *level;
    wire *inputs;
    flat_child *children;
    GRI_LIST(open_delay) delays;
} scope;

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

/* A leaf at the end of the order, with its outputs made and its inputs not yet connected. NULL when
 * out of memory. */
static gri_leaf *new_leaf(flattening *state, const scope *in, gri_leaf like)
{
    gri_arena *arena = state->arena;
    gri_leaf *leaf = gri_arena_copy(arena, &like, 1, sizeof like);
    gri_value *values = GRI_NEW(arena, gri_value, like.output_count);
    if (!leaf || !values)
        return NULL;
    const char *name = gri_node_name(leaf->node);
    leaf->name = *in->prefix ? gri_arena_format(arena, "%s%s", in->prefix, name) : name;
    leaf->hint = leaf->node->hint ? leaf->node->hint : in->hint;
    leaf->inputs = GRI_NEW(arena, gri_value *, leaf->input_count);
    leaf->outputs = GRI_NEW(arena, gri_value *, leaf->output_count);
    if (!leaf->name || !leaf->inputs || !leaf->outputs ||
        !GRI_PUSH(arena, &state->flat->leaves, leaf))
        return NULL;
    for (size_t port = 0; port < leaf->output_count; port++) {
        leaf->outputs[port] = &values[port];
        values[port].producer = leaf;
    }
    return leaf;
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

/* The level of a sibling that feeds `edge` one to one, or NULL. */
static gri_level *paired_level(const scope *in, gri_source edge)
{
    return edge.flags == GR_ONE_TO_ONE ? in->children[edge.node->index].level : NULL;
}

static int shared_levels(const scope *in, gri_source edge, const gr_node *to)
{
    return (in->level ? in->level->count : 0) + (to->instances && paired_level(in, edge));
}

/* Leaves the wire empty if nothing feeds the port. */
static gr_status follow(flattening *state, scope *in, const gr_node *node, size_t port, wire *fed)
{
    gri_source source = port < node->sources.count ? node->sources.items[port] : (gri_source){0};
    if (source.initial) {
        gri_leaf like = {GRI_RECALL_LEAF, node, .output_count = 1, .initial = source.initial};
        open_delay delay = {new_leaf(state, in, like), source};
        if (!delay.recall || !GRI_PUSH(state->arena, &in->delays, delay))
            return GRI_NO_MEMORY(state->error);
        fed->value = delay.recall->outputs[0];
    } else if (source.node == in->node) {
        *fed = in->inputs[source.port];
    } else if (source.node) {
        *fed = (wire){in->children[source.node->index].outputs[source.port],
                      shared_levels(in, source, node)};
    }
    if (node->kind != GRI_INTERNAL_NODE)
        return GR_OK;
    const gri_declared_input *input = &node->inputs.items[port];
    if (!fed->value && !input->fallback)
        return report_unconnected(node, "input", port, input->name, state->error);
    if (!fed->value && !(fed->value = given_value(state, input->fallback)))
        return GRI_NO_MEMORY(state->error);
    /* A map's ports describe slices, which are checked when its child graph is compiled. */
    return node->is_map ? GR_OK : expect(state, node, port, fed->value);
}

/* Adds the leaf that works out a node's extents and compares them across one-to-one edges, and
 * gives a replicated node its level. */
static gr_status replicate(flattening *state, scope *in, const gr_node *node, const wire *inputs)
{
    bool is_paired = false;
    for (size_t i = 0; i < gri_edge_count(node); i++)
        is_paired = is_paired || paired_level(in, gri_edge_at(node, i));
    if (!node->instances && !is_paired)
        return GR_OK;
    gri_leaf like = {GRI_EXTENTS_LEAF, node, .input_count = GRI_AXES + gri_edge_count(node),
                     .output_count = 1};
    gri_leaf *leaf = new_leaf(state, in, like);
    gri_level *level = GRI_NEW(state->arena, gri_level, 1);
    if (!leaf || !level)
        return GRI_NO_MEMORY(state->error);
    for (size_t i = 0; i < gri_edge_count(node); i++) {
        gri_level *other = paired_level(in, gri_edge_at(node, i));
        if (other) {
            other->is_paired = true;
            leaf->inputs[GRI_AXES + i] = other->extents;
        }
    }
    if (!node->instances)
        return GR_OK;
    for (int axis = 0; axis < GRI_AXES; axis++) {
        int port = node->instances->axes[axis].input;
        if (port >= 0 && !(leaf->inputs[axis] = inputs[port].value))
            return report_unconnected(node, "input", (size_t)port, "an extent", state->error);
    }
    *level = (gri_level){node, in->level, in->level ? in->level->count + 1 : 1, leaf->outputs[0],
                         .is_paired = is_paired};
    in->children[node->index].level = level;
    return GR_OK;
}

static gri_leaf_kind leaf_kind_of(const gr_node *node)
{
    if (node->op)
        return node->function ? GRI_FUNCTION_LEAF : GRI_OP_LEAF;
    return node->is_map ? GRI_MAP_LEAF : GRI_IF_LEAF;
}

static gr_status add_leaf(flattening *state, scope *in, const gr_node *node, const wire *inputs,
                          size_t input_count)
{
    flat_child *child = &in->children[node->index];
    gri_leaf like = {
        .kind = leaf_kind_of(node),
        .node = node,
        .input_count = input_count,
        .output_count = gri_max(node->outputs.count, node->kind == GRI_OP_NODE),
        .level = child->level ? child->level : in->level,
        .waits = GRI_NEW(state->arena, gri_wait, node->after.count),
        .wait_count = node->after.count,
    };
    if (like.level && !node->function) {
        gri_error_set(state->error, GR_INVALID,
                      "only C functions can be under a replicated node; to "
                      "run ops or a model for each item, use a map node");
        gri_node_prefix_error(node, state->error);
        return GR_INVALID;
    }
    gri_leaf *leaf = child->leaf = new_leaf(state, in, like);
    if (!leaf || !leaf->waits ||
        (leaf->level && !(leaf->shared_levels = GRI_NEW(state->arena, int, input_count))))
        return GRI_NO_MEMORY(state->error);
    child->outputs = leaf->outputs;
    for (size_t port = 0; port < input_count; port++) {
        leaf->inputs[port] = inputs[port].value;
        if (leaf->level)
            leaf->shared_levels[port] = inputs[port].shared_levels;
    }
    for (size_t i = 0; i < node->after.count; i++) {
        gri_source edge = node->after.items[i];
        leaf->waits[i] =
            (gri_wait){in->children[edge.node->index].leaf, shared_levels(in, edge, node)};
    }
    return GR_OK;
}

static gr_status flatten_children(flattening *state, scope *in, gri_value **outputs);

static gr_status add_internal(flattening *state, const scope *in, const gr_node *node, wire *inputs)
{
    flat_child *child = &in->children[node->index];
    scope inner = {
        .node = node,
        .prefix = gri_arena_format(state->arena, "%s%s/", in->prefix, gri_node_name(node)),
        .hint = node->hint ? node->hint : in->hint,
        .level = child->level ? child->level : in->level,
        .inputs = inputs,
    };
    child->outputs = GRI_NEW(state->arena, gri_value *, node->outputs.count);
    if (!inner.prefix || !child->outputs)
        return GRI_NO_MEMORY(state->error);
    return flatten_children(state, &inner, child->outputs);
}

static gr_status add_child(flattening *state, scope *in, const gr_node *node)
{
    flat_child *child = &in->children[node->index];
    size_t input_count = gri_max(node->sources.count, gri_node_input_count(node));
    wire *inputs = GRI_NEW(state->arena, wire, input_count);
    if (!inputs)
        return GRI_NO_MEMORY(state->error);
    for (size_t port = 0; port < input_count; port++)
        GRI_TRY(follow(state, in, node, port, &inputs[port]));
    GRI_TRY(replicate(state, in, node, inputs));
    if (node->kind == GRI_CONSTANT_NODE) {
        child->outputs = GRI_NEW(state->arena, gri_value *, 1);
        if (!child->outputs || !(child->outputs[0] = given_value(state, node->constant)))
            return GRI_NO_MEMORY(state->error);
    } else if (node->kind == GRI_INTERNAL_NODE && !node->is_map) {
        GRI_TRY(add_internal(state, in, node, inputs));
    } else {
        GRI_TRY(add_leaf(state, in, node, inputs, input_count));
    }
    size_t output_count = child->leaf ? child->leaf->output_count : node->outputs.count;
    for (size_t port = 0; port < output_count; port++)
        GRI_TRY(gri_keep_offer(&state->keep, in->prefix, node, port, child->outputs[port]));
    return GR_OK;
}

static gr_status close_delay(flattening *state, const scope *in, open_delay delay)
{
    gri_leaf like = {
        GRI_RETAIN_LEAF,
        delay.recall->node,
        .input_count = 1,
        .waits = gri_arena_copy(state->arena, &(gri_wait){delay.recall}, 1, sizeof(gri_wait)),
        .wait_count = 1,
        .initial = delay.source.initial};
    gri_leaf *retain = new_leaf(state, in, like);
    if (!retain || !retain->waits)
        return GRI_NO_MEMORY(state->error);
    retain->inputs[0] = in->children[delay.source.node->index].outputs[delay.source.port];
    return GR_OK;
}

static gr_status flatten_children(flattening *state, scope *in, gri_value **outputs)
{
    const gr_node *node = in->node;
    const gr_node **order;
    GRI_TRY(gri_order_children(node, state->arena, &order, state->error));
    in->children = GRI_NEW(state->arena, flat_child, node->children.count);
    if (!in->children)
        return GRI_NO_MEMORY(state->error);
    for (size_t i = 0; i < node->children.count; i++)
        GRI_TRY(add_child(state, in, order[i]));
    for (size_t i = 0; i < in->delays.count; i++)
        GRI_TRY(close_delay(state, in, in->delays.items[i]));
    for (size_t port = 0; port < node->outputs.count; port++) {
        const gri_declared_output *output = &node->outputs.items[port];
        if (!output->source.node)
            return report_unconnected(node, "output", port, output->name, state->error);
        outputs[port] = in->children[output->source.node->index].outputs[output->source.port];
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
        root->inputs[port].value = input.value;
        GRI_TRY(expect(state, root->node, port, input.value));
        if (!gri_names_put(&names, state->arena, name, input.value) ||
            !GRI_PUSH(state->arena, &state->flat->inputs, input))
            return GRI_NO_MEMORY(state->error);
    }
    return GR_OK;
}

gr_status gri_flatten(const gr_node *node, const gri_flatten_options *options, gri_arena *arena,
                      gri_flat *flat, gr_error *error)
{
    *flat = (gri_flat){0};
    flattening state = {arena, flat, {.arena = arena, .error = error}, error};
    scope root = {.node = node,
                  .prefix = options->prefix ? options->prefix : "",
                  .hint = options->root_hint ? options->root_hint : node->hint,
                  .inputs = GRI_NEW(arena, wire, node->inputs.count)};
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
