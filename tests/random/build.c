/* From a recipe to a gr_graph, and from the library's calls to the functions' bodies. */
#include "random/body.h"
#include "support/testing.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

/* ---- Calls. */

static array array_of(const gr_tensor *tensor)
{
    return (array){tensor->data, gr_tensor_count(tensor)};
}

/* The place of the instance of `at`, the ancestor of that generation, that the call is in. */
static place place_of(const gr_call *call, const node *at, int generation, int64_t x)
{
    if (!at->parent)
        return (place){.item_count = 1, .counts = {1}};
    place found = place_of(call, at->parent, generation + 1, 0);
    size_t index = 0;
    size_t count = 1;
    for (int axis = 0; axis < AXES; axis++) {
        index += count * (size_t)gr_call_index(call, generation, axis);
        count *= (size_t)gr_call_extent(call, generation, axis);
    }
    if (at->kind == MAP) {
        found.item += found.item_count * index;
        found.item_count *= count;
    } else if (at->is_replicated) {
        found.instance += found.counts[at->levels - 1] * (index + (size_t)x);
        found.counts[at->levels] = found.counts[at->levels - 1] * count;
    }
    return found;
}

static gr_status set_rows(gr_call *call, int64_t rows)
{
    const node *function = gr_call_user(call);
    return gr_call_set_shape(call, 0, GR_FLOAT32, GR_INTS(rows, function->outputs[0]->shape[1]));
}

static gr_status apply_shape_rule(gr_call *call)
{
    const node *function = gr_call_user(call);
    const cell *rows = gr_call_input(call, function->wire_count)->data;
    return set_rows(call, rows->count);
}

/* These graphs are so quick that one thread would do most of them alone. */
static void dawdle(const visit *at)
{
    if ((at->place.instance + 5 * (size_t)at->node->id + 3 * (size_t)at->frame->number) % 61 == 0)
        nanosleep(&(struct timespec){.tv_nsec = 1000}, NULL);
}

static gr_status run_instance(gr_call *call, visit *at)
{
    dawdle(at);
    gr_status status = GR_OK;
    if (at->node->sizes_itself && (status = set_rows(call, digest_of(at) % (MAX_COUNT + 1))))
        return status;
    at->output = array_of(gr_call_output(call, 0));
    if (perform(at))
        return gr_call_next_phase(call);
    if (at->node != at->frame->victim || at->phase < at->node->phases - 1)
        return GR_OK;
    if (!at->frame->cancel)
        return gr_call_fail(call, "frame %d is unlucky", at->frame->number);
    at->frame->cancel(at->frame->target);
    return GR_OK;
}

static gr_status run_range(gr_call *call)
{
    visit at = {.node = gr_call_user(call),
                .frame = gr_call_input(call, 0)->data,
                .phase = gr_call_phase(call),
                .shared = gr_call_shared(call),
                .scratch = gr_call_scratch(call),
                .state = gr_call_state(call)};
    if (((uintptr_t)at.shared | (uintptr_t)at.scratch) % 64 != 0)
        return gr_call_fail(call, "its memory is not aligned");
    for (int i = 0; i < at.node->wire_count; i++)
        at.inputs[i] = array_of(gr_call_input(call, i + 1));
    gr_range range = gr_call_range(call);
    if (range.y != gr_call_index(call, 0, 1) || range.z != gr_call_index(call, 0, 2))
        return gr_call_fail(call, "its range and its indices differ");
    gr_status status = GR_OK;
    for (int64_t x = range.first; x < range.end && status == GR_OK; x++) {
        at.place = place_of(call, at.node, 0, x - range.first);
        status = run_instance(call, &at);
    }
    return status;
}

static gr_status create_state(gr_call *call, void **state)
{
    *state = calloc(1, sizeof(function_state));
    return *state ? GR_OK : gr_call_fail(call, "there is no memory for its state");
}

static void destroy_state(void *user, void *state)
{
    (void)user;
    free(state);
}

/* ---- Nodes. */

static gr_type type_of(const value *of)
{
    return of->is_count ? GR_INT32 : GR_FLOAT32;
}

static gr_function_port output_port(const node *function)
{
    const value *output = function->outputs[0];
    gr_function_port port = {"result", GR_OUT | (function->sizes_itself ? GR_DYNAMIC : 0),
                             type_of(output), output->rank};
    for (int axis = 0; axis < output->rank; axis++)
        port.shape[axis] = axis == 0 && output->dynamic_tag ? GR_ANY : output->shape[axis];
    return port;
}

static const char *port_name(int index)
{
    static const char *const names[MAX_WIRES] = {"a", "b", "c", "d", "e", "f", "g", "h"};
    return names[index];
}

static gr_node *create_function(gr_node *parent, const char *name, const node *from)
{
    gr_function_port ports[MAX_WIRES + 2] = {{"frame", GR_IN, GR_POINTER}, output_port(from)};
    gr_function function = {
        .size = sizeof function,
        .name = "random",
        .run = run_range,
        .user = (void *)from,
        .ports = ports,
        .port_count = from->wire_count + 2,
        .create_state = from->has_state ? create_state : NULL,
        .destroy_state = from->has_state ? destroy_state : NULL,
        .scratch_bytes = from->uses_scratch ? SCRATCH_WORDS * sizeof(uint32_t) : 0,
        .shared_bytes = from->shares_memory ? SHARED_WORDS * sizeof(uint32_t) : 0,
        .has_phases = from->phases > 1,
        .grain = from->grain,
    };
    for (int i = 0; i < from->wire_count; i++) {
        const wire *each = &from->wires[i];
        unsigned flags =
            (each->is_in_out ? GR_IN_OUT : GR_IN) | (each->sizes_output ? GR_DECIDES_SHAPE : 0);
        ports[i + 2] = (gr_function_port){port_name(i), flags, type_of(each->value), GR_ANY};
        if (each->sizes_output)
            function.shape_rule = apply_shape_rule;
    }
    return gr_create_function_node(parent, name, &function);
}

/* The caller destroys it. */
static gr_tensor *filled_tensor(const value *like)
{
    gr_tensor *tensor;
    gr_error error;
    assert_ok(gr_tensor_create(GR_FLOAT32, like->shape, like->rank, &tensor, &error), error);
    fill_cells(tensor->data, gr_tensor_count(tensor), (uint32_t)like->id);
    return tensor;
}

static gr_node *create_constant(gr_node *parent, const char *name, const node *from)
{
    gr_tensor *tensor = filled_tensor(from->outputs[0]);
    gr_node *made = gr_create_constant_node(parent, name, tensor);
    gr_tensor_destroy(tensor);
    return made;
}

static gr_node *fill_scope(gr_node *made, const node *from);

static gr_node *create_node(gr_node *parent, const node *from)
{
    static const char *const ops[] = {[ADD] = "Add",   [SUBTRACT] = "Sub", [MAXIMUM] = "Max",
                                      [RELU] = "Relu", [NEGATE] = "Neg",   [IDENTITY] = "Identity"};
    char name[16];
    snprintf(name, sizeof name, "n%d", from->id);
    switch (from->kind) {
    case FUNCTION:
        return create_function(parent, name, from);
    case INTERNAL:
        return fill_scope(gr_create_internal_node(parent, name), from);
    case MAP:
        return fill_scope(gr_make_map(gr_create_internal_node(parent, name)), from);
    case CONSTANT:
        return create_constant(parent, name, from);
    default:
        return gr_create_node(parent, name, ops[from->kind]);
    }
}

static void set_instances(gr_node *made, const node *from)
{
    const extent *extents = from->extents;
    int64_t fixed[AXES] = {extents[0].fixed, extents[1].fixed, extents[2].fixed};
    gr_set_instances(made, fixed, from->axis_count);
    for (int axis = 0; axis < from->axis_count; axis++)
        if (extents[axis].source)
            gr_set_extent_from(made, axis, extents[axis].wire + 1,
                               extents[axis].source->is_count ? GR_VALUE : 0);
}

static unsigned edge_flags(bool is_one_to_one)
{
    return is_one_to_one ? GR_ONE_TO_ONE : GR_ALL_TO_ALL;
}

static void connect_node(gr_node *const *built, const node *from)
{
    gr_node *reader = built[from->id];
    bool takes_frame = from->kind <= MAP;
    if (takes_frame)
        gr_bind_input(reader, 0, 0);
    for (int i = 0; i < from->wire_count; i++) {
        const wire *each = &from->wires[i];
        const value *source = each->value;
        if (!source->producer) {
            gr_bind_input(reader, source->port, i + takes_frame);
        } else if (each->is_delayed) {
            gr_tensor *initial = filled_tensor(source);
            gr_create_delay(built[source->producer->id], reader, initial, source->port, i + 1);
            gr_tensor_destroy(initial);
        } else {
            gr_create_edge(built[source->producer->id], reader, edge_flags(each->is_one_to_one),
                           source->port, i + takes_frame);
        }
    }
    if (from->after.source)
        gr_create_edge(built[from->after.source->id], reader, edge_flags(from->after.is_one_to_one),
                       GR_NO_PORT, GR_NO_PORT);
}

static void declare_inputs(gr_node *made, const node *from)
{
    gr_add_input(made, "frame", GR_POINTER, NULL, 0);
    if (from->kind == MAP)
        gr_set_whole(made, 0);
    for (int i = 0; i < from->wire_count; i++) {
        const value *input = from->inputs[i];
        gr_add_input(made, port_name(i), type_of(input), input->shape,
                     input->dynamic_tag ? GR_ANY : input->rank);
        if (from->kind == MAP && !from->wires[i].is_sliced)
            gr_set_whole(made, i + 1);
    }
}

/* Half of the scopes declare their readers before their sources. */
static gr_node *fill_scope(gr_node *made, const node *from)
{
    declare_inputs(made, from);
    gr_node *built[MAX_NODES] = {0};
    int count = from->child_count;
    for (int i = 0; i < count; i++) {
        const node *child = from->children[count % 2 ? i : count - 1 - i];
        built[child->id] = create_node(made, child);
        if (child->is_replicated)
            set_instances(built[child->id], child);
    }
    for (int i = 0; i < count; i++)
        connect_node(built, from->children[i]);
    for (int i = 0; i < from->output_count; i++)
        gr_bind_output(built[from->results[i]->producer->id], from->results[i]->port,
                       gr_add_output(made, port_name(i)));
    return made;
}

gr_graph *build_graph(const recipe *from)
{
    gr_graph *graph = gr_graph_create();
    fill_scope(gr_root(graph), &from->nodes[0]);
    return graph;
}
