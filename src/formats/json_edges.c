/* The names in a graph.json, and the edges and binds that refer to them. */
#include "formats/json_reader.h"
#include "formats/json_tensor.h"
#include "formats/wiring.h"

#include <stdlib.h>
#include <string.h>

/* An input, a constant or a node. */
typedef struct named_item {
    gri_source source;
    gri_names outputs; /* of a function or an internal node, to its gri_declared_outputs */
} named_item;

/* ---- Names */

gr_status gri_json_define(gri_json_scope *scope, const char *name, gri_source source)
{
    gri_json_reader *reader = scope->reader;
    if (gri_names_find(&scope->items, name))
        return GRI_FAIL(reader->error, GR_INVALID,
                        "another input, constant or node has the same name");
    named_item *item = GRI_NEW(&reader->arena, named_item, 1);
    if (!item || !gri_names_put(&scope->items, &reader->arena, name, item))
        return GRI_NO_MEMORY(reader->error);
    item->source = source;
    const gr_node *node = source.node;
    for (size_t port = 0; node != scope->parent && port < node->outputs.count; port++) {
        gri_declared_output *output = &node->outputs.items[port];
        const char *port_name = node->function ? node->function->outputs[port].name : output->name;
        if (port_name && !gri_names_put(&item->outputs, &reader->arena, port_name, output))
            return GRI_NO_MEMORY(reader->error);
    }
    return GR_OK;
}

/* A number comes first, so that every port can be reached whatever the names are. */
static bool find_port(const gri_json_scope *scope, const named_item *item, const char *port,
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

gr_status gri_json_resolve(gri_json_scope *scope, const char *reference, gri_source *source)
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

/* ---- Edges */

/* An item of "inputs" or "after". */
typedef struct json_edge {
    const char *from;
    unsigned flags;
    bool is_whole;
    const cJSON *delay; /* the initial value, or NULL */
} json_edge;

static gr_status read_edge(const cJSON *item, const char *const *keys, json_edge *edge,
                           gr_error *error)
{
    *edge = (json_edge){.from = cJSON_GetStringValue(item), .delay = gri_json_get(item, "delay")};
    if (edge->from)
        return GR_OK;
    if (!cJSON_IsObject(item))
        return GRI_FAIL(error, GR_INVALID, "it must be a name, or an object with 'from', not %s",
                        gri_json_describe(item).text);
    const char *kind;
    GRI_TRY(gri_json_check_keys(item, keys, error));
    GRI_TRY(gri_json_string(item, "from", &edge->from, error));
    GRI_TRY(gri_json_flag(item, "whole", &edge->is_whole, error));
    GRI_TRY(gri_json_optional_string(item, "edge", &kind, error));
    if (kind && strcmp(kind, "one-to-one") == 0)
        edge->flags = GR_ONE_TO_ONE;
    else if (kind && strcmp(kind, "all-to-all") != 0)
        return GRI_FAIL(error, GR_INVALID,
                        "'edge' must be \"all-to-all\" or \"one-to-one\", not \"%.100s\"", kind);
    return GR_OK;
}

static gr_status connect_delay(gri_json_scope *scope, json_edge edge, gri_source source,
                               gr_node *node, int port)
{
    gri_json_reader *reader = scope->reader;
    if (!cJSON_IsObject(edge.delay))
        return GRI_FAIL(reader->error, GR_INVALID,
                        "it must be a tensor, such as {\"value\": 0}, for the first frame; not %s",
                        gri_json_describe(edge.delay).text);
    gri_constant initial;
    GRI_TRY(gri_json_check_keys(edge.delay, gri_json_tensor_keys, reader->error));
    GRI_TRY(gri_json_read_constant(edge.delay, &reader->origin, &initial, reader->error));
    source = gri_as_sibling(source, scope->parent, edge.from);
    gr_create_delay((gr_node *)source.node, node, &initial.tensor, source.port, port);
    return GR_OK;
}

static gr_status connect_input(gri_json_scope *scope, const cJSON *item, gr_node *node, int port)
{
    static const char *const keys[] = {"from", "edge", "delay", "whole", NULL};
    gr_error *error = scope->reader->error;
    if (cJSON_IsNull(item))
        return GR_OK;
    json_edge edge;
    gri_source source;
    GRI_TRY(read_edge(item, keys, &edge, error));
    GRI_TRY(gri_json_resolve(scope, edge.from, &source));
    if (edge.flags == GR_ONE_TO_ONE && edge.delay)
        return GRI_FAIL(error, GR_INVALID, "a delay edge cannot be one-to-one");
    if (edge.flags == GR_ONE_TO_ONE && source.node == scope->parent)
        return GRI_FAIL(error, GR_INVALID,
                        "'%.200s' is an input of the graph, so it cannot be one-to-one", edge.from);
    if (edge.is_whole)
        gr_set_whole(node, port);
    if (edge.delay) {
        gr_status status = connect_delay(scope, edge, source, node, port);
        return GRI_IN_CONTEXT(status, error, "'delay'");
    }
    source.flags = edge.flags;
    gri_connect(source, node, port);
    return GR_OK;
}

static gr_status connect_after(gri_json_scope *scope, const cJSON *item, gr_node *node)
{
    static const char *const keys[] = {"from", "edge", NULL};
    gr_error *error = scope->reader->error;
    json_edge edge;
    gri_source source;
    GRI_TRY(read_edge(item, keys, &edge, error));
    GRI_TRY(gri_json_resolve(scope, edge.from, &source));
    if (source.node == scope->parent || !gri_names_find(&scope->items, edge.from))
        return GRI_FAIL(error, GR_INVALID, "'%.200s' is a port, but it must be a node", edge.from);
    gr_create_edge((gr_node *)source.node, node, edge.flags, GR_NO_PORT, GR_NO_PORT);
    return GR_OK;
}

gr_status gri_json_read_edges(gri_json_scope *scope, const cJSON *object, gr_node *node)
{
    gr_error *error = scope->reader->error;
    const cJSON *inputs;
    const cJSON *after;
    GRI_TRY(gri_json_optional_list(object, "inputs", &inputs, error));
    GRI_TRY(gri_json_optional_list(object, "after", &after, error));
    int port = 0;
    for (const cJSON *item = inputs ? inputs->child : NULL; item; item = item->next, port++) {
        gr_status status = connect_input(scope, item, node, port);
        GRI_TRY(GRI_IN_CONTEXT(status, error, "input %d", port));
    }
    int index = 0;
    for (const cJSON *item = after ? after->child : NULL; item; item = item->next, index++) {
        gr_status status = connect_after(scope, item, node);
        GRI_TRY(GRI_IN_CONTEXT(status, error, "after[%d]", index));
    }
    return GR_OK;
}
