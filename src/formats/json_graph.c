#include "formats/json_graph.h"

#include "formats/json_reader.h"
#include "formats/json_tensor.h"
#include "formats/wiring.h"
#include "graph/registry.h"

#include <string.h>

enum {
    FORMAT_VERSION = 1
};

static gr_status read_graph(gri_json_reader *reader, const cJSON *object, gr_node *parent);

/* ---- Inputs, constants and outputs */

static const char *const named_tensor_keys[] = {"name", "type",        "shape", "value",
                                                "file", "description", NULL};

static gr_status read_constant(gri_json_scope *scope, const cJSON *object, const char *name)
{
    gri_json_reader *reader = scope->reader;
    gri_constant constant;
    GRI_TRY(gri_json_read_constant(object, &reader->origin, &constant, reader->error));
    gr_node *node = gri_create_shared_constant(scope->parent, name, &constant);
    GRI_TRY(gri_graph_status(scope->parent->graph, reader->error));
    return gri_json_define(scope, name, (gri_source){node});
}

static gr_status read_input(gri_json_scope *scope, const cJSON *object, const char *name)
{
    gri_json_reader *reader = scope->reader;
    gri_json_tensor tensor;
    GRI_TRY(gri_json_read_tensor(object, &reader->origin, &tensor, reader->error));
    const gr_tensor *declared = &tensor.declared;
    int port = gr_add_input(scope->parent, name, declared->type, declared->shape, declared->rank);
    for (int axis = 0; axis < declared->rank; axis++)
        if (tensor.symbols[axis])
            gr_name_extent(scope->parent, port, axis, tensor.symbols[axis]);
    if (tensor.contents.blob)
        gri_set_shared_default(scope->parent, port, &tensor.contents);
    return gri_json_define(scope, name, (gri_source){scope->parent, port});
}

static gr_status read_output(gri_json_scope *scope, const cJSON *object, const char *name)
{
    gri_json_reader *reader = scope->reader;
    if (gri_names_find(&scope->output_names, name))
        return GRI_FAIL(reader->error, GR_INVALID, "another output has the same name");
    if (!gri_names_put(&scope->output_names, &reader->arena, name, scope->parent))
        return GRI_NO_MEMORY(reader->error);
    const char *from;
    gri_source source;
    GRI_TRY(gri_json_string(object, "from", &from, reader->error));
    GRI_TRY(gri_json_resolve(scope, from, &source));
    gri_connect_output(source, scope->parent, name);
    return GR_OK;
}

/* ---- Nodes. All of a graph's are made before any is connected, so they may come in any order. */

static gr_status create_function_node(gr_node *parent, const char *name, const char *function,
                                      gr_error *error)
{
    const gr_registry *registry = parent->graph->registry;
    const gri_names *functions = registry ? &registry->functions : &(gri_names){0};
    const gri_function *found = gri_names_find(functions, function);
    if (found) {
        gr_create_function_node(parent, name, &found->given);
        return GR_OK;
    }
    gri_error_set(error, GR_INVALID, "unknown function '%.200s'", function);
    if (!gri_suggest_name(functions, function, error))
        gri_error_append(error, "; functions come from --plugin, or in C from a registry");
    return GR_INVALID;
}

static gr_status check_branches(const cJSON *object, bool is_if, gr_error *error)
{
    int count = (gri_json_get(object, "then") != NULL) + (gri_json_get(object, "else") != NULL);
    if (is_if && count < 2)
        return GRI_FAIL(error, GR_INVALID, "an If needs both 'then' and 'else'");
    if (!is_if && count > 0)
        return GRI_FAIL(error, GR_INVALID, "only the op If has 'then' and 'else'");
    return GR_OK;
}

static gr_status create_node(gri_json_scope *scope, const cJSON *object, const char *name)
{
    gr_error *error = scope->reader->error;
    const cJSON *graph = gri_json_get(object, "graph");
    const char *op;
    const char *function;
    const char *model;
    bool is_map;
    GRI_TRY(gri_json_optional_string(object, "op", &op, error));
    GRI_TRY(gri_json_optional_string(object, "function", &function, error));
    GRI_TRY(gri_json_optional_string(object, "model", &model, error));
    GRI_TRY(gri_json_flag(object, "map", &is_map, error));
    if ((op != NULL) + (function != NULL) + (graph != NULL) + (model != NULL) != 1)
        return GRI_FAIL(error, GR_INVALID,
                        "it needs exactly one of 'op', 'function', 'graph' and 'model'");
    if (is_map && !graph && !model)
        return GRI_FAIL(error, GR_INVALID, "only a 'graph' or a 'model' can be a map");
    bool is_if = op && strcmp(op, "If") == 0;
    GRI_TRY(check_branches(object, is_if, error));
    if (function)
        return create_function_node(scope->parent, name, function, error);
    if (is_if)
        gr_create_if_node(scope->parent, name);
    else if (op)
        gri_create_op_or_stand_in(scope->parent, name, op);
    else if (is_map)
        gr_make_map(gr_create_internal_node(scope->parent, name));
    else
        gr_create_internal_node(scope->parent, name);
    return GR_OK;
}

/* ---- Child graphs. The messages from here already name the inner node or the file at fault. */

static gr_status read_model(gri_json_reader *reader, const char *name, gr_node *node)
{
    const char *path;
    gr_status status = gri_origin_locate(&reader->origin, name, &path, reader->error);
    if (status != GR_OK)
        return gri_node_outcome(node, status, reader->error);
    return gri_read_graph_file(path, reader->inclusion, node, reader->error);
}

static gr_status read_child_graph(gri_json_reader *reader, const cJSON *object, gr_node *node)
{
    const cJSON *graph = gri_json_get(object, "graph");
    if (graph)
        return read_graph(reader, graph, node);
    return read_model(reader, cJSON_GetStringValue(gri_json_get(object, "model")), node);
}

static gr_status read_branch(gri_json_reader *reader, const cJSON *item, gr_node *branch)
{
    const char *path = cJSON_GetStringValue(item);
    return path && *path ? read_model(reader, path, branch) : read_graph(reader, item, branch);
}

/* An If has the outputs that both branches have, and the names on which they agree. */
static gr_status read_branches(gri_json_reader *reader, const cJSON *object, gr_node *node)
{
    gr_node *then = gr_branch(node, true);
    gr_node *otherwise = gr_branch(node, false);
    GRI_TRY(read_branch(reader, gri_json_get(object, "then"), then));
    GRI_TRY(read_branch(reader, gri_json_get(object, "else"), otherwise));
    for (size_t port = 0; port < gri_min(then->outputs.count, otherwise->outputs.count); port++) {
        const char *name = then->outputs.items[port].name;
        bool agree = strcmp(name, otherwise->outputs.items[port].name) == 0;
        gr_name_output(node, (int)port, agree ? name : NULL);
    }
    return GR_OK;
}

/* ---- What nodes of every kind have */

static gr_status read_hint(const cJSON *object, gr_node *node, gr_error *error)
{
    const char *hint;
    GRI_TRY(gri_json_optional_string(object, "hint", &hint, error));
    if (hint)
        gr_set_hint(node, hint);
    return GR_OK;
}

static gr_status finish_node(gri_json_scope *scope, const cJSON *object, gr_node *node)
{
    GRI_TRY(read_hint(object, node, scope->reader->error));
    GRI_TRY(gri_json_read_attributes(scope->reader, object, node));
    GRI_TRY(gri_json_read_instances(object, node, scope->reader->error));
    return gri_json_define(scope, node->name, (gri_source){node});
}

/* ---- Graphs */

/* A description is a note for people, since JSON has no comments. Any string will do. */
static gr_status check_members(const cJSON *object, const char *const *keys, gr_error *error)
{
    GRI_TRY(gri_json_check_keys(object, keys, error));
    const cJSON *description = gri_json_get(object, "description");
    if (description && !cJSON_IsString(description))
        return GRI_FAIL(error, GR_INVALID, "'description' must be a string, not %s",
                        gri_json_describe(description).text);
    return GR_OK;
}

/* One of a graph's lists of named objects. */
typedef struct graph_section {
    const char *key;
    const char *noun;
    const char *const *keys;
    gr_status (*read)(gri_json_scope *scope, const cJSON *object, const char *name);
} graph_section;

static const graph_section inputs_section = {"inputs", "input", named_tensor_keys, read_input};
static const graph_section constants_section = {"constants", "constant", named_tensor_keys,
                                                read_constant};
static const graph_section nodes_section = {
    "nodes", "node",
    (const char *const[]){"name", "op", "function", "graph", "model", "then", "else", "map",
                          "instances", "hint", "inputs", "after", "attributes", "description",
                          NULL},
    create_node};
static const graph_section outputs_section = {
    "outputs", "output", (const char *const[]){"name", "from", "description", NULL}, read_output};

static gr_status read_entry(gri_json_scope *scope, const graph_section *section,
                            const cJSON *object)
{
    const char *name;
    GRI_TRY(check_members(object, section->keys, scope->reader->error));
    GRI_TRY(gri_json_string(object, "name", &name, scope->reader->error));
    return section->read(scope, object, name);
}

static gr_status read_entries(gri_json_scope *scope, const graph_section *section,
                              const cJSON *graph)
{
    gr_error *error = scope->reader->error;
    const cJSON *list;
    GRI_TRY(gri_json_optional_list(graph, section->key, &list, error));
    size_t index = 0;
    for (const cJSON *object = list ? list->child : NULL; object; object = object->next, index++) {
        gr_status status = read_entry(scope, section, object);
        const char *name = cJSON_GetStringValue(gri_json_get(object, "name"));
        if (name && *name)
            GRI_TRY(GRI_IN_CONTEXT(status, error, "%s '%.200s'", section->noun, name));
        else
            GRI_TRY(GRI_IN_CONTEXT(status, error, "%s[%zu]", section->key, index));
    }
    return GR_OK;
}

static gr_status read_section(gri_json_scope *scope, const graph_section *section,
                              const cJSON *graph)
{
    return gri_node_outcome(scope->parent, read_entries(scope, section, graph),
                            scope->reader->error);
}

/* The version is looked at first, since a later one may have keys that we do not know. */
static gr_status read_preamble(const cJSON *object, gr_node *parent, gr_error *error)
{
    static const char *const keys[] = {"graphrun", "hint",    "inputs",      "constants",
                                       "nodes",    "outputs", "description", NULL};
    const cJSON *version = gri_json_get(object, "graphrun");
    if (version && (!gri_json_is_integer(version) || version->valuedouble < 1))
        return GRI_FAIL(error, GR_INVALID, "'graphrun' must be the format's version, %d, not %s",
                        FORMAT_VERSION, gri_json_describe(version).text);
    if (version && version->valuedouble > FORMAT_VERSION)
        return GRI_FAIL(error, GR_UNSUPPORTED, "it is in format %s, but we read only format %d",
                        gri_json_describe(version).text, FORMAT_VERSION);
    GRI_TRY(check_members(object, keys, error));
    return read_hint(object, parent, error);
}

static gr_status read_graph(gri_json_reader *reader, const cJSON *object, gr_node *parent)
{
    gr_error *error = reader->error;
    gri_json_scope scope = {reader, parent};
    GRI_TRY(gri_node_outcome(parent, read_preamble(object, parent, error), error));
    GRI_TRY(read_section(&scope, &inputs_section, object));
    GRI_TRY(read_section(&scope, &constants_section, object));
    size_t first_node = parent->children.count;
    GRI_TRY(read_section(&scope, &nodes_section, object));

    const cJSON *list = gri_json_get(object, nodes_section.key);
    const cJSON *first_item = list ? list->child : NULL;
    size_t index = first_node;
    for (const cJSON *item = first_item; item; item = item->next) {
        gr_node *node = parent->children.items[index++];
        if (node->kind == GRI_INTERNAL_NODE)
            GRI_TRY(read_child_graph(reader, item, node));
        if (node->kind == GRI_IF_NODE)
            GRI_TRY(read_branches(reader, item, node));
        GRI_TRY(gri_node_outcome(node, finish_node(&scope, item, node), error));
    }
    index = first_node;
    for (const cJSON *item = first_item; item; item = item->next) {
        gr_node *node = parent->children.items[index++];
        GRI_TRY(gri_node_outcome(node, gri_json_read_edges(&scope, item, node), error));
    }
    return read_section(&scope, &outputs_section, object);
}

gr_status gri_json_read_graph(gri_file *file, const gri_inclusion *inclusion, gr_node *node,
                              gr_error *error)
{
    gri_json_reader reader = {
        .inclusion = inclusion, .arena = gri_arena_make(file->allocator), .error = error};
    reader.origin = gri_origin_make(file, &reader.arena, node->graph);
    cJSON *document;
    GRI_TRY(gri_json_parse(file, &reader.origin, &document, error));
    gri_file_release(file);
    gr_status status = gri_json_get(document, "graphrun")
                           ? read_graph(&reader, document, node)
                           : GRI_FAIL(error, GR_INVALID,
                                      "it is JSON, but lacks the \"graphrun\": %d of a graph file",
                                      FORMAT_VERSION);
    gri_arena_free(&reader.arena);
    cJSON_Delete(document);
    return status;
}
