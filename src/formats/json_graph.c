#include "formats/json_graph.h"

#include "formats/json_tensor.h"
#include "formats/wiring.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    FORMAT_VERSION = 1
};

typedef struct json_reader {
    const char *path;
    const gri_inclusion *inclusion;
    gri_arena arena; /* lasts as long as the reading */
    gr_error *error;
} json_reader;

/* An input, a constant or a node. */
typedef struct named_item {
    gri_source source;
    gri_names outputs; /* of an internal node, to its gri_declared_outputs */
} named_item;

/* One graph of the file: the top one, or a child. */
typedef struct graph_scope {
    json_reader *reader;
    gr_node *parent;
    gri_names items;
    gri_names output_names;
} graph_scope;

static gr_status read_graph(json_reader *reader, const cJSON *object, gr_node *parent);

/* ---- Names */

static gr_status define(graph_scope *scope, const char *name, gri_source source)
{
    json_reader *reader = scope->reader;
    if (gri_names_find(&scope->items, name))
        return GRI_FAIL(reader->error, GR_INVALID,
                        "another input, constant or node has the same name");
    named_item *item = GRI_NEW(&reader->arena, named_item, 1);
    if (!item || !gri_names_put(&scope->items, &reader->arena, name, item))
        return GRI_NO_MEMORY(reader->error);
    item->source = source;
    const gr_node *node = source.node;
    for (int port = 0; node != scope->parent && port < gr_node_output_count(node); port++) {
        gri_declared_output *output = &node->outputs.items[port];
        if (!gri_names_put(&item->outputs, &reader->arena, output->name, output))
            return GRI_NO_MEMORY(reader->error);
    }
    return GR_OK;
}

/* A number comes first, so that every port can be reached whatever the names are. */
static bool find_port(const graph_scope *scope, const named_item *item, const char *port,
                      gri_source *source)
{
    const gr_node *node = item->source.node;
    size_t digits = strspn(port, "0123456789");
    size_t number = digits > 0 && digits < 10 && !port[digits] ? strtoul(port, NULL, 10) : SIZE_MAX;
    *source = item->source;
    if (node == scope->parent)
        return number == 0;
    if (number < (node->kind == GRI_OP_NODE ? GRI_MAX_PORTS : node->outputs.count)) {
        source->port = (int)number;
        return true;
    }
    const gri_declared_output *output = gri_names_find(&item->outputs, port);
    if (output)
        source->port = (int)(output - node->outputs.items);
    return output != NULL;
}

/* Finds "name" or "name:port". Either part may hold colons of its own, though not both. */
static gr_status resolve(graph_scope *scope, const char *reference, gri_source *source)
{
    gr_error *error = scope->reader->error;
    const named_item *item = gri_names_find(&scope->items, reference);
    if (item) {
        *source = item->source;
        return GR_OK;
    }
    char *name = gri_arena_string(&scope->reader->arena, reference);
    if (!name)
        return GRI_NO_MEMORY(error);
    char *colons[] = {strrchr(name, ':'), strchr(name, ':')};
    for (size_t i = 0; i < GRI_COUNT(colons) && colons[i]; i++) {
        *colons[i] = '\0';
        item = gri_names_find(&scope->items, name);
        if (!item)
            continue;
        const char *port = reference + (colons[i] - name) + 1;
        if (find_port(scope, item, port, source))
            return GR_OK;
        gri_error_set(error, GR_INVALID, "'%.200s' has no output '%.200s'", name, port);
        gri_suggest_name(&item->outputs, port, error);
        return GR_INVALID;
    }
    gri_error_set(error, GR_INVALID, "no input, constant or node of this graph is named '%.200s'",
                  reference);
    gri_suggest_name(&scope->items, name, error);
    return GR_INVALID;
}

/* ---- Inputs, constants and outputs */

static const char *const named_tensor_keys[] = {"name", "type", "shape", "value", "file", NULL};

static gr_status read_constant_tensor(json_reader *reader, const cJSON *object,
                                      gri_constant *constant)
{
    gri_json_tensor tensor;
    GRI_TRY(gri_json_read_tensor(object, reader->path, &reader->arena, &tensor, reader->error));
    if (!tensor.contents.blob)
        return GRI_FAIL(reader->error, GR_INVALID, "it needs a 'value' or a 'file'");
    *constant = tensor.contents;
    return GR_OK;
}

static gr_status read_constant(graph_scope *scope, const cJSON *object, const char *name)
{
    gri_constant constant;
    GRI_TRY(read_constant_tensor(scope->reader, object, &constant));
    gr_node *node = gri_create_shared_constant(scope->parent, name, &constant);
    return define(scope, name, (gri_source){node});
}

static gr_status read_input(graph_scope *scope, const cJSON *object, const char *name)
{
    json_reader *reader = scope->reader;
    gri_json_tensor tensor;
    GRI_TRY(gri_json_read_tensor(object, reader->path, &reader->arena, &tensor, reader->error));
    const gr_tensor *declared = &tensor.declared;
    int port = gr_add_input(scope->parent, name, declared->type, declared->shape, declared->rank);
    for (int axis = 0; axis < declared->rank; axis++)
        if (tensor.symbols[axis])
            gr_name_extent(scope->parent, port, axis, tensor.symbols[axis]);
    if (tensor.contents.blob)
        gri_set_shared_default(scope->parent, port, &tensor.contents);
    return define(scope, name, (gri_source){scope->parent, port});
}

static gr_status read_output(graph_scope *scope, const cJSON *object, const char *name)
{
    json_reader *reader = scope->reader;
    if (gri_names_find(&scope->output_names, name))
        return GRI_FAIL(reader->error, GR_INVALID, "another output has the same name");
    if (!gri_names_put(&scope->output_names, &reader->arena, name, scope->parent))
        return GRI_NO_MEMORY(reader->error);
    const char *from;
    gri_source source;
    GRI_TRY(gri_json_string(object, "from", &from, reader->error));
    GRI_TRY(resolve(scope, from, &source));
    gri_connect_output(source, scope->parent, name);
    return GR_OK;
}

/* ---- Attributes */

static gr_status set_tensor(json_reader *reader, gr_node *node, const cJSON *object)
{
    static const char *const keys[] = {"type", "shape", "value", "file", NULL};
    gri_constant constant;
    GRI_TRY(gri_json_check_keys(object, keys, reader->error));
    GRI_TRY(read_constant_tensor(reader, object, &constant));
    gr_set_tensor(node, object->string, &constant.tensor);
    return GR_OK;
}

static gr_status set_strings(json_reader *reader, gr_node *node, const cJSON *list)
{
    const char **strings = GRI_NEW(&reader->arena, const char *, (size_t)cJSON_GetArraySize(list));
    if (!strings)
        return GRI_NO_MEMORY(reader->error);
    int count = 0;
    for (const cJSON *item = list->child; item; item = item->next) {
        if (!cJSON_IsString(item))
            return GRI_FAIL(reader->error, GR_INVALID, "a list of strings cannot hold %s",
                            gri_json_describe(item).text);
        strings[count++] = item->valuestring;
    }
    gr_set_strings(node, list->string, strings, count);
    return GR_OK;
}

/* JSON cannot tell 1.0 from 1, so whole numbers are set as integers, which serve as floats too. */
static gr_status set_numbers(json_reader *reader, gr_node *node, const cJSON *member)
{
    bool is_list = cJSON_IsArray(member);
    int count = is_list ? cJSON_GetArraySize(member) : 1;
    int64_t *ints = GRI_NEW(&reader->arena, int64_t, (size_t)count);
    float *floats = GRI_NEW(&reader->arena, float, (size_t)count);
    if (!ints || !floats)
        return GRI_NO_MEMORY(reader->error);
    bool whole = true;
    const cJSON *item = is_list ? member->child : member;
    for (int i = 0; i < count; i++, item = item->next) {
        floats[i] = (float)item->valuedouble;
        if (!cJSON_IsNumber(item) || !isfinite(floats[i]))
            return GRI_FAIL(reader->error, GR_INVALID, "%s is not a number that a float can hold",
                            gri_json_describe(item).text);
        whole = whole && gri_json_is_integer(item);
        ints[i] = whole ? (int64_t)item->valuedouble : 0;
    }
    if (is_list && whole)
        gr_set_ints(node, member->string, ints, count);
    else if (is_list)
        gr_set_floats(node, member->string, floats, count);
    else if (whole)
        gr_set_int(node, member->string, ints[0]);
    else
        gr_set_float(node, member->string, floats[0]);
    return GR_OK;
}

static gr_status set_attribute(json_reader *reader, gr_node *node, const cJSON *member)
{
    if (gri_attribute_find(&node->attributes, member->string))
        return GRI_FAIL(reader->error, GR_INVALID, "it is given twice");
    if (cJSON_IsObject(member))
        return set_tensor(reader, node, member);
    if (cJSON_IsArray(member) && cJSON_IsString(member->child))
        return set_strings(reader, node, member);
    if (cJSON_IsString(member))
        gr_set_string(node, member->string, member->valuestring);
    else if (cJSON_IsBool(member))
        gr_set_int(node, member->string, cJSON_IsTrue(member));
    else
        return set_numbers(reader, node, member);
    return GR_OK;
}

static gr_status read_attributes(json_reader *reader, gr_node *node, const cJSON *object)
{
    if (object && !cJSON_IsObject(object))
        return GRI_FAIL(reader->error, GR_INVALID, "'attributes' must be an object, not %s",
                        gri_json_describe(object).text);
    for (const cJSON *member = object ? object->child : NULL; member; member = member->next) {
        gr_status status = set_attribute(reader, node, member);
        GRI_TRY(GRI_IN_CONTEXT(status, reader->error, "attribute '%.100s'", member->string));
    }
    return GR_OK;
}

/* ---- Nodes. All of a graph's are made before any is connected, so they may come in any order. */

static gr_status create_node(graph_scope *scope, const cJSON *object, const char *name)
{
    gr_error *error = scope->reader->error;
    const char *op;
    const char *model;
    GRI_TRY(gri_json_optional_string(object, "op", &op, error));
    GRI_TRY(gri_json_optional_string(object, "model", &model, error));
    if ((op != NULL) + (model != NULL) + (gri_json_get(object, "graph") != NULL) != 1)
        return GRI_FAIL(error, GR_INVALID, "it needs exactly one of 'op', 'graph' and 'model'");
    if (op)
        gr_create_node(scope->parent, name, op);
    else
        gr_create_internal_node(scope->parent, name);
    return GR_OK;
}

/* The messages from here already name the inner node or the file that is at fault. */
static gr_status read_child_graph(json_reader *reader, const cJSON *object, gr_node *node)
{
    const cJSON *graph = gri_json_get(object, "graph");
    if (graph)
        return read_graph(reader, graph, node);
    const char *model = cJSON_GetStringValue(gri_json_get(object, "model"));
    const char *path = gri_path_beside(&reader->arena, reader->path, model);
    if (!path)
        return GRI_NO_MEMORY(reader->error);
    return gri_read_graph_file(path, reader->inclusion, node, reader->error);
}

static gr_status read_hint(const cJSON *object, gr_node *node, gr_error *error)
{
    const char *hint;
    GRI_TRY(gri_json_optional_string(object, "hint", &hint, error));
    if (hint)
        gr_set_hint(node, hint);
    return GR_OK;
}

static gr_status finish_node(graph_scope *scope, const cJSON *object, gr_node *node)
{
    GRI_TRY(read_hint(object, node, scope->reader->error));
    GRI_TRY(read_attributes(scope->reader, node, gri_json_get(object, "attributes")));
    return define(scope, node->name, (gri_source){node});
}

static gr_status read_long_form(graph_scope *scope, const cJSON *object, gri_source *source)
{
    static const char *const keys[] = {"from", "edge", NULL};
    gr_error *error = scope->reader->error;
    const char *from;
    const char *edge;
    GRI_TRY(gri_json_check_keys(object, keys, error));
    GRI_TRY(gri_json_string(object, "from", &from, error));
    GRI_TRY(gri_json_optional_string(object, "edge", &edge, error));
    GRI_TRY(resolve(scope, from, source));
    if (!edge || strcmp(edge, "all-to-all") == 0)
        return GR_OK;
    if (strcmp(edge, "one-to-one") != 0)
        return GRI_FAIL(error, GR_INVALID,
                        "'edge' must be \"all-to-all\" or \"one-to-one\", not \"%.100s\"", edge);
    if (source->node == scope->parent)
        return GRI_FAIL(error, GR_INVALID,
                        "'%.200s' is an input of the graph, so it cannot be one-to-one", from);
    source->flags = GR_ONE_TO_ONE;
    return GR_OK;
}

static gr_status connect_input(graph_scope *scope, const cJSON *item, gr_node *node, int port)
{
    gri_source source;
    if (cJSON_IsNull(item))
        return GR_OK;
    if (cJSON_IsString(item))
        GRI_TRY(resolve(scope, item->valuestring, &source));
    else if (cJSON_IsObject(item))
        GRI_TRY(read_long_form(scope, item, &source));
    else
        return GRI_FAIL(scope->reader->error, GR_INVALID,
                        "it must be a name, null or an object with 'from', not %s",
                        gri_json_describe(item).text);
    gri_connect(source, node, port);
    return GR_OK;
}

static gr_status connect_node(graph_scope *scope, const cJSON *object, gr_node *node)
{
    const cJSON *inputs;
    GRI_TRY(gri_json_optional_list(object, "inputs", &inputs, scope->reader->error));
    int port = 0;
    for (const cJSON *item = inputs ? inputs->child : NULL; item; item = item->next, port++) {
        gr_status status = connect_input(scope, item, node, port);
        GRI_TRY(GRI_IN_CONTEXT(status, scope->reader->error, "input %d", port));
    }
    return GR_OK;
}

/* ---- Graphs */

/* One of a graph's lists of named objects. */
typedef struct graph_section {
    const char *key;
    const char *noun;
    const char *const *keys;
    gr_status (*read)(graph_scope *scope, const cJSON *object, const char *name);
} graph_section;

static const graph_section inputs_section = {"inputs", "input", named_tensor_keys, read_input};
static const graph_section constants_section = {"constants", "constant", named_tensor_keys,
                                                read_constant};
static const graph_section nodes_section = {
    "nodes", "node",
    (const char *const[]){"name", "op", "graph", "model", "hint", "inputs", "attributes", NULL},
    create_node};
static const graph_section outputs_section = {
    "outputs", "output", (const char *const[]){"name", "from", NULL}, read_output};

static gr_status read_entry(graph_scope *scope, const graph_section *section, const cJSON *object)
{
    const char *name;
    GRI_TRY(gri_json_check_keys(object, section->keys, scope->reader->error));
    GRI_TRY(gri_json_string(object, "name", &name, scope->reader->error));
    return section->read(scope, object, name);
}

static gr_status read_entries(graph_scope *scope, const graph_section *section, const cJSON *graph)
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

static gr_status read_section(graph_scope *scope, const graph_section *section, const cJSON *graph)
{
    return gri_node_outcome(scope->parent, read_entries(scope, section, graph),
                            scope->reader->error);
}

/* The version is looked at first, since a later one may have keys that we do not know. */
static gr_status read_preamble(const cJSON *object, gr_node *parent, gr_error *error)
{
    static const char *const keys[] = {"graphrun", "hint",    "inputs", "constants",
                                       "nodes",    "outputs", NULL};
    const cJSON *version = gri_json_get(object, "graphrun");
    if (version && (!gri_json_is_integer(version) || version->valuedouble < 1))
        return GRI_FAIL(error, GR_INVALID, "'graphrun' must be the format's version, %d, not %s",
                        FORMAT_VERSION, gri_json_describe(version).text);
    if (version && version->valuedouble > FORMAT_VERSION)
        return GRI_FAIL(error, GR_UNSUPPORTED, "it is in format %s, but we read only format %d",
                        gri_json_describe(version).text, FORMAT_VERSION);
    GRI_TRY(gri_json_check_keys(object, keys, error));
    return read_hint(object, parent, error);
}

static gr_status read_graph(json_reader *reader, const cJSON *object, gr_node *parent)
{
    gr_error *error = reader->error;
    graph_scope scope = {reader, parent};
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
        GRI_TRY(gri_node_outcome(node, finish_node(&scope, item, node), error));
    }
    index = first_node;
    for (const cJSON *item = first_item; item; item = item->next) {
        gr_node *node = parent->children.items[index++];
        GRI_TRY(gri_node_outcome(node, connect_node(&scope, item, node), error));
    }
    return read_section(&scope, &outputs_section, object);
}

gr_status gri_json_read_graph(gri_file *file, const gri_inclusion *inclusion, gr_node *node,
                              gr_error *error)
{
    cJSON *document;
    GRI_TRY(gri_json_parse(file, &document, error));
    gri_file_release(file);
    json_reader reader = {file->path, inclusion, gri_arena_make(file->allocator), error};
    gr_status status = gri_json_get(document, "graphrun")
                           ? read_graph(&reader, document, node)
                           : GRI_FAIL(error, GR_INVALID,
                                      "it is JSON, but lacks the \"graphrun\": %d of a graph file",
                                      FORMAT_VERSION);
    gri_arena_free(&reader.arena);
    cJSON_Delete(document);
    return status;
}
