#include "graph/function.h"

#include "base/sized.h"
#include "graph/graph.h"

#include <stdalign.h>
#include <string.h>

static gr_tensor declared_by(const gr_function_port *port)
{
    return gr_tensor_wrap(NULL, port->type, port->shape, port->rank);
}

static gr_status check_port(const gr_function_port *port, gr_error *error)
{
    unsigned allowed = GR_IN_OUT;
    if ((port->flags & GR_IN_OUT) == GR_IN)
        allowed |= GR_OPTIONAL | GR_DECIDES_SHAPE;
    if ((port->flags & GR_IN_OUT) == GR_OUT)
        allowed |= GR_DYNAMIC;
    if (!port->name || !*port->name)
        return GRI_FAIL(error, GR_INVALID, "it has no name");
    if (!(port->flags & GR_IN_OUT))
        return GRI_FAIL(error, GR_INVALID, "'%s' is none of GR_IN, GR_OUT and GR_IN_OUT",
                        port->name);
    if (port->flags & ~allowed)
        return GRI_FAIL(error, GR_INVALID,
                        "'%s' has the flags %#x, which its direction cannot have", port->name,
                        port->flags & ~allowed);
    if (port->flags & GR_DYNAMIC && (!gr_type_size(port->type) || port->rank == GR_ANY))
        return GRI_FAIL(error, GR_INVALID,
                        "'%s' is dynamic, so it needs an element type and a rank", port->name);
    return gri_declaration_check(declared_by(port), error);
}

int gri_function_find_input(const gr_function *function, const char *name)
{
    int input = 0;
    for (int i = 0; i < function->port_count; i++) {
        if (!(function->ports[i].flags & GR_IN))
            continue;
        if (strcmp(function->ports[i].name, name) == 0)
            return input;
        input++;
    }
    return -1;
}

static gr_status check_instances(const gr_function *function, gr_error *error)
{
    int rank = function->instance_rank;
    if (rank < 0 || rank > GRI_AXES || (rank > 0 && !function->instances))
        return GRI_FAIL(error, GR_INVALID, "instances need a list of 0 to %d extents, not %d",
                        GRI_AXES, rank);
    for (int axis = 0; axis < rank; axis++) {
        const gr_extent *extent = &function->instances[axis];
        if (extent->count < 0 || (extent->input && extent->count > 0))
            return GRI_FAIL(error, GR_INVALID,
                            "axis %d of its instances needs a count of 0 or more, or else an input",
                            axis);
        if (!extent->input)
            continue;
        if (gri_function_find_input(function, extent->input) < 0)
            return GRI_FAIL(error, GR_INVALID, "it has no input '%.200s' to take an extent from",
                            extent->input);
        if (extent->input_axis < GR_VALUE || extent->input_axis >= GR_MAX_RANK)
            return GRI_FAIL(error, GR_INVALID, "input '%.200s' can have no axis %d", extent->input,
                            extent->input_axis);
    }
    return GR_OK;
}

static gr_status note_name(gri_names *seen, gri_arena *scratch, const char *name,
                           const char *plural, gr_error *error)
{
    if (gri_names_find(seen, name))
        return GRI_FAIL(error, GR_INVALID, "it has two %s named '%.200s'", plural, name);
    return gri_names_put(seen, scratch, name, seen) ? GR_OK : GRI_NO_MEMORY(error);
}

static gr_status check_names_differ(const gr_function *function, gri_arena *scratch,
                                    gr_error *error)
{
    gri_names inputs = {0};
    gri_names outputs = {0};
    gri_names attributes = {0};
    for (int i = 0; i < function->port_count; i++) {
        const gr_function_port *port = &function->ports[i];
        if (port->flags & GR_IN)
            GRI_TRY(note_name(&inputs, scratch, port->name, "inputs", error));
        if (port->flags & GR_OUT)
            GRI_TRY(note_name(&outputs, scratch, port->name, "outputs", error));
    }
    for (int i = 0; i < function->attribute_count; i++)
        GRI_TRY(note_name(&attributes, scratch, function->attributes[i].name, "attributes", error));
    return GR_OK;
}

static gr_status check_function(const gr_function *function, gr_error *error)
{
    if (!function->run)
        return GRI_FAIL(error, GR_INVALID, "its run is NULL");
    if (function->port_count < 0 || function->attribute_count < 0 || function->grain < 0)
        return GRI_FAIL(error, GR_INVALID, "its grain or one of its counts is negative");
    if ((function->port_count > 0 && !function->ports) ||
        (function->attribute_count > 0 && !function->attributes))
        return GRI_FAIL(error, GR_INVALID,
                        "it counts ports or attributes, but their array is NULL");
    if (function->port_count > GRI_MAX_PORTS || function->attribute_count > GRI_MAX_ATTRIBUTES)
        return GRI_FAIL(error, GR_OVER_LIMIT, "it has over %d ports or %d attributes",
                        GRI_MAX_PORTS, GRI_MAX_ATTRIBUTES);
    if (function->destroy_state && !function->create_state)
        return GRI_FAIL(error, GR_INVALID, "it has destroy_state, but no create_state");
    for (int i = 0; i < function->port_count; i++) {
        gr_status status = check_port(&function->ports[i], error);
        GRI_TRY(GRI_IN_CONTEXT(status, error, "port %d", i));
    }
    for (int i = 0; i < function->attribute_count; i++)
        if (!function->attributes[i].name ||
            (unsigned)function->attributes[i].kind > GR_TENSOR_ATTRIBUTE)
            return GRI_FAIL(error, GR_INVALID, "attribute %d lacks a name or a kind", i);
    return check_instances(function, error);
}

static bool same_port(const gr_function_port *a, const gr_function_port *b)
{
    return strcmp(a->name, b->name) == 0 && a->flags == b->flags && a->type == b->type &&
           a->rank == b->rank && memcmp(a->shape, b->shape, sizeof a->shape) == 0;
}

static bool same_text(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

static bool same_extent(const gr_extent *a, const gr_extent *b)
{
    return a->count == b->count && same_text(a->input, b->input) && a->input_axis == b->input_axis;
}

static bool same_function(const gr_function *a, const gr_function *b)
{
    bool same = a->run == b->run && a->port_count == b->port_count &&
                a->attribute_count == b->attribute_count && a->shape_rule == b->shape_rule &&
                a->create_state == b->create_state && a->destroy_state == b->destroy_state &&
                a->scratch_bytes == b->scratch_bytes && a->shared_bytes == b->shared_bytes &&
                a->has_phases == b->has_phases && a->grain == b->grain &&
                same_text(a->opencl_source, b->opencl_source) &&
                a->instance_rank == b->instance_rank;
    for (int i = 0; same && i < a->instance_rank; i++)
        same = same_extent(&a->instances[i], &b->instances[i]);
    for (int i = 0; same && i < a->port_count; i++)
        same = same_port(&a->ports[i], &b->ports[i]);
    for (int i = 0; same && i < a->attribute_count; i++)
        same = strcmp(a->attributes[i].name, b->attributes[i].name) == 0 &&
               a->attributes[i].kind == b->attributes[i].kind &&
               a->attributes[i].required == b->attributes[i].required;
    return same;
}

/* Hands out the bytes of a blob. With no memory it only counts them. */
typedef struct packer {
    char *memory;
    size_t used;
} packer;

static void *pack(packer *into, const void *items, size_t count, size_t size)
{
    char *place = into->memory ? into->memory + into->used : NULL;
    into->used += gri_round_up(count * size, alignof(max_align_t));
    return place && items ? memcpy(place, items, count * size) : place;
}

static const char *pack_name(packer *into, const char *name)
{
    return pack(into, name, strlen(name) + 1, 1);
}

static const gr_extent *pack_instances(packer *into, const gr_function *function)
{
    gr_extent *extents =
        pack(into, function->instances, (size_t)function->instance_rank, sizeof *extents);
    for (int axis = 0; axis < function->instance_rank; axis++) {
        const char *input = function->instances[axis].input;
        input = input ? pack_name(into, input) : NULL;
        if (extents)
            extents[axis].input = input;
    }
    return extents;
}

static void sort_ports(gri_function *copy, gri_function_port *inputs, gri_function_port *outputs)
{
    for (int i = 0; i < copy->given.port_count; i++) {
        const gr_function_port *port = &copy->given.ports[i];
        gri_function_port sorted = {port->name, port->flags, declared_by(port), copy->output_count};
        size_t input = copy->input_count;
        if (port->flags & GR_IN)
            inputs[copy->input_count++] = sorted;
        sorted.counterpart = input;
        if (port->flags & GR_OUT)
            outputs[copy->output_count++] = sorted;
    }
    copy->inputs = inputs;
    copy->outputs = outputs;
}

static gri_function *pack_function(packer *into, const gr_function *function)
{
    size_t port_count = (size_t)function->port_count;
    size_t attribute_count = (size_t)function->attribute_count;
    gri_function *copy = pack(into, NULL, 1, sizeof *copy);
    gr_function_port *ports = pack(into, function->ports, port_count, sizeof *ports);
    gri_function_port *sorted = pack(into, NULL, 2 * port_count, sizeof *sorted);
    gr_function_attribute *attributes =
        pack(into, function->attributes, attribute_count, sizeof *attributes);
    gri_attribute_rule *rules = pack(into, NULL, attribute_count + 1, sizeof *rules);
    for (size_t i = 0; i < port_count; i++) {
        const char *name = pack_name(into, function->ports[i].name);
        if (copy)
            ports[i].name = name;
    }
    for (size_t i = 0; i < attribute_count; i++) {
        const gr_function_attribute *given = &function->attributes[i];
        const char *name = pack_name(into, given->name);
        if (copy) {
            attributes[i].name = name;
            rules[i] = (gri_attribute_rule){name, (gri_attribute_kind)given->kind,
                                            given->required ? GRI_REQUIRED : GRI_OPTIONAL};
        }
    }
    const char *name = pack_name(into, function->name);
    const char *source = function->opencl_source ? pack_name(into, function->opencl_source) : NULL;
    const gr_extent *instances = pack_instances(into, function);
    if (!copy)
        return NULL;
    rules[attribute_count].name = NULL;
    *copy = (gri_function){.given = *function, .attribute_rules = rules};
    copy->given.size = sizeof copy->given;
    copy->given.name = name;
    copy->given.opencl_source = source;
    copy->given.instances = instances;
    copy->given.ports = ports;
    copy->given.attributes = attributes;
    sort_ports(copy, sorted, sorted + port_count);
    return copy;
}

gr_status gri_function_copy(const gr_function *function, gri_arena *arena, gri_names *known,
                            const gri_function **copy, gr_error *error)
{
    gr_function given;
    GRI_TRY(gri_sized_read(&given, sizeof given, function, error));
    if (!given.name || !*given.name)
        return GRI_FAIL(error, GR_INVALID, "the function is NULL or has no name");
    gr_status status = check_function(&given, error);
    GRI_TRY(GRI_IN_CONTEXT(status, error, "function '%s'", given.name));
    *copy = gri_names_find(known, given.name);
    if (*copy && same_function(&(*copy)->given, &given))
        return GR_OK;

    gri_arena scratch = gri_arena_make(&arena->allocator);
    status = check_names_differ(&given, &scratch, error);
    gri_arena_free(&scratch);
    GRI_TRY(GRI_IN_CONTEXT(status, error, "function '%s'", given.name));

    packer counted = {0};
    pack_function(&counted, &given);
    gri_blob *blob = gri_arena_hold(arena, gri_blob_create(&arena->allocator, counted.used));
    gri_function *made = blob ? pack_function(&(packer){blob->data}, &given) : NULL;
    if (!made || !gri_names_put(known, arena, made->given.name, made))
        return GRI_NO_MEMORY(error);
    made->blob = blob;
    *copy = made;
    return GR_OK;
}
