/* Making graphs and nodes, and remembering the first mistake. */
#include "graph/graph.h"

#include "base/sized.h"
#include "graph/registry.h"

#include <string.h>

gr_graph *gr_graph_create(void)
{
    return gr_graph_create_with(NULL);
}

gr_graph *gr_graph_create_with(const gr_graph_options *options)
{
    gr_graph_options known;
    gr_error mistake = {0};
    gri_sized_read(&known, sizeof known, options, &mistake);
    gri_limits limits;
    gri_limits_from(&known, &limits, &mistake);
    gri_arena arena = gri_arena_make(known.allocator);
    gr_graph *graph = GRI_NEW(&arena, gr_graph, 1);
    if (!graph)
        return NULL;
    graph->arena = arena;
    graph->root = (gr_node){.graph = graph, .kind = GRI_INTERNAL_NODE};
    graph->mistake = mistake;
    graph->references = 1;
    graph->limits = limits;
    graph->budget.limit = limits.memory_bytes;
    graph->registry = gri_registry_retain(known.registry);
    return graph;
}

void gr_graph_destroy(gr_graph *graph)
{
    if (!graph || atomic_fetch_sub(&graph->references, 1) != 1)
        return;
    gr_registry_destroy(graph->registry);
    gri_arena_free(&graph->arena);
}

gr_node *gr_root(gr_graph *graph)
{
    return graph ? &graph->root : NULL;
}

gr_status gri_graph_status(const gr_graph *graph, gr_error *error)
{
    if (!graph)
        return GRI_FAIL(
            error, GR_NO_MEMORY,
            "the graph is NULL, because loading it failed, or creating it ran out of memory");
    if (error && graph->mistake.status != GR_OK)
        *error = graph->mistake;
    return graph->mistake.status;
}

const char *gri_node_name(const gr_node *node)
{
    if (node->name)
        return node->name;
    if (node->outputs.count > 0 && node->outputs.items[0].name)
        return node->outputs.items[0].name;
    if (node->op)
        return node->op;
    if (node->kind == GRI_INTERNAL_NODE)
        return node->is_map ? "map" : "graph";
    if (node->kind == GRI_IF_NODE)
        return "if";
    return node->kind == GRI_CONSTANT_NODE ? "constant" : "node";
}

size_t gri_node_input_count(const gr_node *node)
{
    return node->function ? node->function->input_count : node->inputs.count;
}

static void append_path(const gr_node *node, gr_error *text)
{
    if (node->depth > 1)
        append_path(node->parent, text);
    gri_error_append(text, "%s%.200s", node->depth > 1 ? "/" : "", gri_node_name(node));
}

void gri_node_prefix_error(const gr_node *node, gr_error *error)
{
    if (!node->parent) {
        gri_error_prefix(error, "the graph");
        return;
    }
    gr_error path = {0};
    append_path(node, &path);
    if (node->op)
        gri_error_prefix(error, "node '%.400s' (%.100s)", path.message, node->op);
    else
        gri_error_prefix(error, "node '%.400s'", path.message);
}

void gri_node_prefix_once(const gr_node *node, gr_error *error)
{
    if (!error)
        return;
    gr_error start = {.message = "node '"};
    append_path(node, &start);
    size_t length = strlen(start.message);
    bool is_named = strncmp(error->message, start.message, length) == 0 &&
                    (error->message[length] == '\'' || error->message[length] == '/');
    if (!is_named)
        gri_node_prefix_error(node, error);
}

void *gri_mistake(const gr_node *node, gr_status status, const char *format, ...)
{
    if (!gri_node_usable(node))
        return NULL;
    va_list arguments;
    va_start(arguments, format);
    gri_error_set_list(&node->graph->mistake, status, format, arguments);
    va_end(arguments);
    gri_node_prefix_error(node, &node->graph->mistake);
    return NULL;
}

const char *gri_node_string(const gr_node *node, const char *text)
{
    if (!text)
        return NULL;
    const char *copy = gri_arena_string(&node->graph->arena, text);
    gri_got_memory(node, copy);
    return copy;
}

static bool can_afford(const gr_node *node, const gr_tensor *constant)
{
    gr_error error;
    if (gri_tensor_check(constant, &error) == GR_OK &&
        gri_spend(&node->graph->budget, gr_tensor_bytes(constant), "a constant", &error) == GR_OK)
        return true;
    gri_mistake(node, error.status, "%s", error.message);
    return false;
}

const gri_constant *gri_node_share_constant(const gr_node *node, const gri_constant *constant)
{
    if (!can_afford(node, &constant->tensor))
        return NULL;
    gri_arena *arena = &node->graph->arena;
    const gri_constant *shared = gri_arena_copy(arena, constant, 1, sizeof *constant);
    bool held = shared && gri_arena_hold(arena, gri_blob_retain(constant->blob));
    return gri_got_memory(node, held) ? shared : NULL;
}

const gri_constant *gri_node_copy_tensor(const gr_node *node, const gr_tensor *tensor)
{
    if (!tensor)
        return gri_mistake(node, GR_INVALID, "the tensor is NULL");
    gri_arena *arena = &node->graph->arena;
    gr_error error;
    gri_constant *copy = GRI_NEW(arena, gri_constant, 1);
    if (!gri_got_memory(node, copy) || !can_afford(node, tensor))
        return NULL;
    if (gri_constant_copy(arena, tensor, copy, &error) != GR_OK)
        return gri_mistake(node, error.status, "%s", error.message);
    return copy;
}

static gr_node *add_child(gr_node *parent, const char *name, gri_node_kind kind)
{
    gr_graph *graph = parent->graph;
    if (parent->depth == graph->limits.nesting)
        return gri_mistake(&graph->root, GR_OVER_LIMIT,
                           "nodes are nested over %d deep, which is the limit",
                           graph->limits.nesting);
    if (graph->node_count++ == graph->limits.nodes)
        return gri_mistake(&graph->root, GR_OVER_LIMIT, "it has over %zu nodes, which is the limit",
                           graph->limits.nodes);
    gri_arena *arena = &parent->graph->arena;
    gr_node *node = GRI_NEW(arena, gr_node, 1);
    if (!gri_got_memory(parent, node && GRI_PUSH(arena, &parent->children, node)))
        return NULL;
    node->graph = parent->graph;
    node->parent = parent;
    node->kind = kind;
    node->depth = parent->depth + 1;
    node->index = parent->children.count - 1;
    node->name = gri_node_string(parent, name && *name ? name : NULL);
    return node;
}

static gr_node *create_child(gr_node *parent, const char *name, gri_node_kind kind)
{
    if (!gri_node_usable(parent))
        return NULL;
    if (parent->kind != GRI_INTERNAL_NODE)
        return gri_mistake(parent, GR_INVALID,
                           "it is no internal node, so it cannot hold node '%s'", name ? name : "");
    return add_child(parent, name, kind);
}

gr_node *gr_create_if_node(gr_node *parent, const char *name)
{
    gr_node *node = create_child(parent, name, GRI_IF_NODE);
    bool has_branches = node && add_child(node, "else", GRI_INTERNAL_NODE) &&
                        add_child(node, "then", GRI_INTERNAL_NODE);
    return has_branches ? node : NULL;
}

gr_node *gr_branch(gr_node *if_node, bool condition)
{
    if (!gri_node_usable(if_node))
        return NULL;
    if (if_node->kind != GRI_IF_NODE)
        return gri_mistake(if_node, GR_INVALID, "it is no If node, so it has no branches");
    return if_node->children.items[condition];
}

gr_node *gr_create_node(gr_node *parent, const char *name, const char *op)
{
    gr_node *node = create_child(parent, name, GRI_OP_NODE);
    if (!node)
        return NULL;
    if (!op)
        return gri_mistake(node, GR_INVALID, "its op is NULL");
    node->op = gri_node_string(node, op);
    return node;
}

gr_node *gr_create_function_node(gr_node *parent, const char *name, const gr_function *function)
{
    gr_node *node = create_child(parent, name, GRI_FUNCTION_NODE);
    if (!node)
        return NULL;
    gr_graph *graph = node->graph;
    gr_error error;
    if (gri_function_copy(function, &graph->arena, &graph->functions, &node->function, &error) !=
        GR_OK)
        return gri_mistake(node, error.status, "%s", error.message);
    node->op = node->function->given.name;
    node->user = function->user;
    gri_take_function_instances(node);
    return gri_got_memory(node,
                          GRI_EXTEND(&graph->arena, &node->outputs, node->function->output_count))
               ? node
               : NULL;
}

gr_node *gr_create_internal_node(gr_node *parent, const char *name)
{
    return create_child(parent, name, GRI_INTERNAL_NODE);
}

static gr_node *create_constant_node(gr_node *parent, const char *name)
{
    gr_node *node = create_child(parent, name, GRI_CONSTANT_NODE);
    if (!node || !gri_got_memory(node, GRI_EXTEND(&node->graph->arena, &node->outputs, 1)))
        return NULL;
    return node;
}

gr_node *gr_create_constant_node(gr_node *parent, const char *name, const gr_tensor *value)
{
    gr_node *node = create_constant_node(parent, name);
    if (node)
        node->constant = gri_node_copy_tensor(node, value);
    return node;
}

gr_node *gri_create_shared_constant(gr_node *parent, const char *name, const gri_constant *value)
{
    gr_node *node = create_constant_node(parent, name);
    if (node)
        node->constant = gri_node_share_constant(node, value);
    return node;
}

void gr_set_hint(gr_node *node, const char *hint)
{
    if (gri_node_usable(node))
        node->hint = gri_node_string(node, hint);
}
