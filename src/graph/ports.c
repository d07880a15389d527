/* Declaring ports, and connecting them. An op's ports are checked later, by its own rules. */
#include "base/sized.h"
#include "graph/graph.h"

#include <string.h>

static bool can_declare(const gr_node *node, const char *name, size_t ports_so_far)
{
    if (node->kind != GRI_INTERNAL_NODE)
        gri_mistake(node, GR_INVALID, "only an internal node declares ports");
    else if (!name || !*name)
        gri_mistake(node, GR_INVALID, "port %zu has no name", ports_so_far);
    else if (ports_so_far == GRI_MAX_PORTS)
        gri_mistake(node, GR_OVER_LIMIT, "it has over %d ports", GRI_MAX_PORTS);
    return gri_node_usable(node);
}

int gr_add_input(gr_node *node, const char *name, gr_type type, const int64_t *shape, int rank)
{
    if (!gri_node_usable(node) || !can_declare(node, name, node->inputs.count))
        return -1;
    gri_declared_input input = {.name = gri_node_string(node, name),
                                .tensor = gr_tensor_wrap(NULL, type, shape, rank)};
    gr_error error;
    if (gri_declaration_check(input.tensor, &error) != GR_OK)
        gri_mistake(node, error.status, "input '%s': %s", name, error.message);
    else if (input.name)
        gri_got_memory(node, GRI_PUSH(&node->graph->arena, &node->inputs, input));
    return gri_node_usable(node) ? (int)node->inputs.count - 1 : -1;
}

int gr_add_output(gr_node *node, const char *name)
{
    if (!gri_node_usable(node) || !can_declare(node, name, node->outputs.count))
        return -1;
    gri_declared_output output = {.name = gri_node_string(node, name)};
    if (!gri_got_memory(node, output.name && GRI_PUSH(&node->graph->arena, &node->outputs, output)))
        return -1;
    return (int)node->outputs.count - 1;
}

/* Only functions and internal nodes declare ports. */
static int declared_count(const gr_node *node, gri_side side)
{
    if (!node || (!node->function && node->kind != GRI_INTERNAL_NODE))
        return 0;
    return (int)(side == GRI_INPUT_SIDE ? gri_node_input_count(node) : node->outputs.count);
}

static gr_port declared_port(const gr_node *node, gri_side side, int index)
{
    if (node->function) {
        const gri_function_port *ports =
            side == GRI_INPUT_SIDE ? node->function->inputs : node->function->outputs;
        return (gr_port){.name = ports[index].name, .tensor = ports[index].declared};
    }
    if (side == GRI_OUTPUT_SIDE)
        return (gr_port){.name = node->outputs.items[index].name, .tensor.rank = GR_ANY};
    const gri_declared_input *input = &node->inputs.items[index];
    return (gr_port){.name = input->name,
                     .tensor = input->fallback ? input->fallback->tensor : input->tensor};
}

static void explain_failed_search(const gr_node *node, gri_side side, gr_error *text)
{
    gri_error_append(text, ", so probably a name was not found; ");
    int count = declared_count(node, side);
    if (count == 0)
        gri_error_append(text, "it declares none by name");
    for (int i = 0; i < count; i++)
        gri_error_append(text, "%s '%.100s'", i == 0 ? "it has" : ",",
                         declared_port(node, side, i).name);
}

bool gri_has_port(const gr_node *node, gri_side side, int port, size_t count)
{
    if (port >= 0 && (size_t)port < count)
        return true;
    gr_error text;
    gri_error_set(&text, GR_INVALID, "it has no %s %d", side == GRI_INPUT_SIDE ? "input" : "output",
                  port);
    if (port == -1)
        explain_failed_search(node, side, &text);
    if (port == GR_NO_PORT)
        gri_error_append(&text, "; GR_NO_PORT serves only as both ports of gr_create_edge");
    gri_mistake(node, GR_INVALID, "%s", text.message);
    return false;
}

static bool can_use_port(const gr_node *node, gri_side side, int port)
{
    size_t declared = side == GRI_INPUT_SIDE ? gri_node_input_count(node) : node->outputs.count;
    return gri_has_port(node, side, port, gri_has_open_ports(node) ? GRI_MAX_PORTS : declared);
}

static gri_declared_input *declared_input(gr_node *node, int port)
{
    if (!gri_node_usable(node))
        return NULL;
    if (node->kind != GRI_INTERNAL_NODE)
        return gri_mistake(node, GR_INVALID,
                           "only an internal node's inputs have defaults and named extents");
    return gri_has_port(node, GRI_INPUT_SIDE, port, node->inputs.count) ? &node->inputs.items[port]
                                                                        : NULL;
}

void gr_name_extent(gr_node *node, int input, int axis, const char *symbol)
{
    gri_declared_input *declared = declared_input(node, input);
    if (!declared)
        return;
    if (axis < 0 || axis >= declared->tensor.rank || declared->tensor.shape[axis] != GR_ANY)
        gri_mistake(node, GR_INVALID, "input '%s' is %s, where axis %d is no open extent",
                    declared->name, gri_shape_text(&declared->tensor).text, axis);
    else
        declared->symbols[axis] = gri_node_string(node, symbol);
}

static void set_default(gr_node *node, gri_declared_input *input, const gri_constant *value)
{
    if (value && !gri_tensor_fits(&value->tensor, &input->tensor))
        gri_mistake(node, GR_INVALID, "input '%s' is %s, but its default is %s", input->name,
                    gri_tensor_text(&input->tensor).text, gri_tensor_text(&value->tensor).text);
    input->fallback = value;
}

void gr_set_default(gr_node *node, int input, const gr_tensor *value)
{
    gri_declared_input *declared = declared_input(node, input);
    if (declared)
        set_default(node, declared, gri_node_copy_tensor(node, value));
}

void gri_set_shared_default(gr_node *node, int input, const gri_constant *value)
{
    gri_declared_input *declared = declared_input(node, input);
    if (declared)
        set_default(node, declared, gri_node_share_constant(node, value));
}

/* An op has an output once something uses it. */
static bool use_output(gr_node *node, int port)
{
    return can_use_port(node, GRI_OUTPUT_SIDE, port) &&
           gri_got_memory(node, GRI_EXTEND(&node->graph->arena, &node->outputs, (size_t)port + 1));
}

void gr_name_output(gr_node *leaf, int port, const char *name)
{
    if (!gri_node_usable(leaf))
        return;
    if (leaf->kind == GRI_INTERNAL_NODE)
        gri_mistake(leaf, GR_INVALID, "an internal node's outputs are named as they are added");
    else if (use_output(leaf, port))
        leaf->outputs.items[port].name = gri_node_string(leaf, name);
}

/* What a source is called in a message about a port of `reader`. */
static const char *source_name(const gr_node *reader, gri_source source)
{
    return source.node == reader->parent ? source.node->inputs.items[source.port].name
                                         : gri_node_name(source.node);
}

static void feed(gr_node *node, int port, gri_source source)
{
    if (!can_use_port(node, GRI_INPUT_SIDE, port) ||
        !gri_got_memory(node, GRI_EXTEND(&node->graph->arena, &node->sources, (size_t)port + 1)))
        return;
    gri_source *fed = &node->sources.items[port];
    if (fed->node)
        gri_mistake(node, GR_INVALID, "input %d is fed twice, by '%s' and by '%s'", port,
                    source_name(node, *fed), source_name(node, source));
    else
        *fed = source;
}

static bool can_connect(const gr_node *node)
{
    if (node && !node->parent)
        gri_mistake(node, GR_INVALID, "the root has no parent to bind to");
    else if (node && node->parent->kind == GRI_IF_NODE)
        gri_mistake(node, GR_INVALID,
                    "a branch has the ports of its If node, and is not connected");
    return gri_node_usable(node);
}

static bool can_join(const gr_node *from, const gr_node *to, int from_port, int to_port)
{
    if (!from || !to)
        gri_mistake(from ? from : to, GR_INVALID, "an edge's other end is NULL");
    else if (from->parent != to->parent || !to->parent)
        gri_mistake(to, GR_INVALID,
                    "input %d cannot take an edge from output %d of '%s', which is not its "
                    "sibling; bind the value through the ports of the parents",
                    to_port, from_port, gri_node_name(from));
    return from && can_connect(to);
}

static void order(const gr_node *from, gr_node *to, unsigned flags)
{
    if (from->function && to->function)
        gri_got_memory(
            to, GRI_PUSH(&to->graph->arena, &to->after, ((gri_source){from, GR_NO_PORT, flags})));
    else
        gri_mistake(to, GR_INVALID, "its edge from '%s' has no ports, so both must be C functions",
                    gri_node_name(from));
}

void gr_create_edge(gr_node *from, gr_node *to, unsigned flags, int from_port, int to_port)
{
    if (!can_join(from, to, from_port, to_port))
        return;
    if (flags > GR_ONE_TO_ONE)
        gri_mistake(to, GR_INVALID, "the edge to input %d has the unknown flags %#x", to_port,
                    flags);
    else if (from_port == GR_NO_PORT && to_port == GR_NO_PORT)
        order(from, to, flags);
    else if (use_output(from, from_port))
        feed(to, to_port, (gri_source){from, from_port, flags});
}

void gr_create_delay(gr_node *from, gr_node *to, const gr_tensor *initial, int from_port,
                     int to_port)
{
    if (!can_join(from, to, from_port, to_port) || !use_output(from, from_port))
        return;
    const gri_constant *copy = gri_node_copy_tensor(to, initial);
    if (copy)
        feed(to, to_port, (gri_source){from, from_port, GR_ALL_TO_ALL, copy});
}

void gr_bind_input(gr_node *child, int parent_port, int child_port)
{
    if (can_connect(child) && declared_input(child->parent, parent_port))
        feed(child, child_port, (gri_source){.node = child->parent, .port = parent_port});
}

void gr_bind_output(gr_node *child, int child_port, int parent_port)
{
    if (!can_connect(child) || !use_output(child, child_port))
        return;
    gr_node *parent = child->parent;
    if (!can_use_port(parent, GRI_OUTPUT_SIDE, parent_port))
        return;
    gri_declared_output *output = &parent->outputs.items[parent_port];
    if (output->source.node)
        gri_mistake(parent, GR_INVALID, "output %d (%s) is fed twice, by '%s' and by '%s'",
                    parent_port, output->name, gri_node_name(output->source.node),
                    gri_node_name(child));
    else
        output->source = (gri_source){.node = child, .port = child_port};
}

const char *gr_node_extent_name(const gr_node *internal_node, int input, int axis)
{
    bool exists = internal_node && input >= 0 && (size_t)input < internal_node->inputs.count &&
                  axis >= 0 && axis < GR_MAX_RANK;
    return exists ? internal_node->inputs.items[input].symbols[axis] : NULL;
}

int gr_node_input_count(const gr_node *node)
{
    return declared_count(node, GRI_INPUT_SIDE);
}

int gr_node_output_count(const gr_node *node)
{
    return declared_count(node, GRI_OUTPUT_SIDE);
}

static int find_port(const gr_node *node, gri_side side, const char *name)
{
    for (int i = 0; name && i < declared_count(node, side); i++)
        if (strcmp(declared_port(node, side, i).name, name) == 0)
            return i;
    return -1;
}

int gr_node_find_input(const gr_node *node, const char *name)
{
    return find_port(node, GRI_INPUT_SIDE, name);
}

int gr_node_find_output(const gr_node *node, const char *name)
{
    return find_port(node, GRI_OUTPUT_SIDE, name);
}

static bool describe_port(const gr_node *node, gri_side side, int index, gr_port *port)
{
    if (index < 0 || index >= declared_count(node, side))
        return false;
    gr_port found = declared_port(node, side, index);
    return gri_sized_write(port, &found, sizeof found);
}

bool gr_node_input(const gr_node *node, int index, gr_port *port)
{
    return describe_port(node, GRI_INPUT_SIDE, index, port);
}

bool gr_node_output(const gr_node *node, int index, gr_port *port)
{
    return describe_port(node, GRI_OUTPUT_SIDE, index, port);
}
