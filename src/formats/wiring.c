#include "formats/wiring.h"

#include "graph/registry.h"
#include "nodes/op.h"

gr_node *gri_create_op_or_stand_in(gr_node *parent, const char *name, const char *op)
{
    const gr_registry *registry = parent->graph->registry;
    const gri_function *function = registry ? gri_names_find(&registry->functions, op) : NULL;
    if (function && !gri_op_find(op))
        return gr_create_function_node(parent, name, &function->given);
    return gr_create_node(parent, name, op);
}

void gri_connect(gri_source source, gr_node *node, int port)
{
    if (node && source.node == node->parent)
        gr_bind_input(node, source.port, port);
    else
        gr_create_edge((gr_node *)source.node, node, source.flags, source.port, port);
}

gri_source gri_as_sibling(gri_source source, gr_node *parent, const char *name)
{
    if (source.node != parent)
        return source;
    gr_node *identity = gr_create_node(parent, name, "Identity");
    gri_connect(source, identity, 0);
    return (gri_source){identity};
}

void gri_connect_output(gri_source source, gr_node *parent, const char *name)
{
    source = gri_as_sibling(source, parent, name);
    gr_bind_output((gr_node *)source.node, source.port, gr_add_output(parent, name));
}

bool gri_suggest_name(const gri_names *names, const char *typed, gr_error *error)
{
    gri_suggestion suggestion = {.typed = typed};
    for (size_t i = 0; i < names->capacity; i++)
        if (names->entries[i].name)
            gri_suggestion_offer(&suggestion, names->entries[i].name);
    gri_suggestion_append(&suggestion, error);
    return suggestion.nearest != NULL;
}

gr_status gri_node_outcome(const gr_node *node, gr_status status, gr_error *error)
{
    GRI_TRY(gri_graph_status(node->graph, error));
    if (status != GR_OK && node->parent)
        gri_node_prefix_error(node, error);
    return status;
}
