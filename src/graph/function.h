/* Our copy of a gr_function: checked, with its ports sorted by side, all in one blob. */
#ifndef GRI_GRAPH_FUNCTION_H
#define GRI_GRAPH_FUNCTION_H

#include <graphrun/function.h>

#include "base/names.h"
#include "graph/attributes.h"

typedef struct gri_function_port {
    const char *name;
    unsigned flags;
    gr_tensor declared;
    size_t counterpart; /* of an in-out port, its number on the other side */
} gri_function_port;

typedef struct gri_function {
    gr_function given; /* its arrays and names are ours */
    gri_blob *blob;
    const gri_function_port *inputs;
    size_t input_count;
    const gri_function_port *outputs;
    size_t output_count;
    const gri_attribute_rule *attribute_rules; /* they end at a NULL name */
} gri_function;

/* Checks and copies `function`. `known` maps names to earlier copies, which `arena` holds; one that
 * differs only in `user` is used again, so that a million nodes share it and find it in cache. Each
 * node therefore keeps its own `user`. */
gr_status gri_function_copy(const gr_function *function, gri_arena *arena, gri_names *known,
                            const gri_function **copy, gr_error *error);

/* The number of the input with that name, or -1. */
int gri_function_find_input(const gr_function *function, const char *name);

/* Gives a new function node the instances that its function declares. */
void gri_take_function_instances(gr_node *node);

static inline bool gri_is_in_out(const gri_function_port *port)
{
    return (port->flags & GR_IN_OUT) == GR_IN_OUT;
}

#endif
