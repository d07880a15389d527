/* Leaves that are C functions. */
#include "plan/call.h"
#include "plan/passes.h"

static bool needs_the_run(const gri_leaf *leaf)
{
    const gri_function *function = leaf->node->function;
    for (size_t port = 0; port < leaf->input_count; port++) {
        const gri_value *input = leaf->inputs[port];
        if (input && (input->is_dynamic ||
                      (function->inputs[port].flags & GR_DECIDES_SHAPE && !gri_is_constant(input))))
            return true;
    }
    return false;
}

/* With inputs that only the run knows, an output is static if its port or its input settles it. */
static void shape_by_ports(const gri_leaf *leaf)
{
    for (size_t port = 0; port < leaf->output_count; port++) {
        const gri_function_port *rule = &leaf->node->function->outputs[port];
        gri_value *output = leaf->outputs[port];
        const gri_value *input = gri_is_in_out(rule) ? leaf->inputs[rule->counterpart] : NULL;
        gri_reshape(&output->tensor, input ? &input->tensor : &rule->declared);
        output->is_dynamic = input ? input->is_dynamic : gri_is_open(&rule->declared);
    }
}

static gr_status note_dynamic_outputs(gri_compilation *compilation, const gri_leaf *leaf)
{
    gri_function_step *step = leaf->parameters;
    bool *dynamic = NULL;
    for (size_t port = 0; port < leaf->output_count; port++) {
        const gri_function_port *rule = &step->function->outputs[port];
        gri_value *output = leaf->outputs[port];
        if (rule->flags & GR_DYNAMIC) {
            output->tensor = rule->declared;
            output->is_dynamic = step->shapes_late = true;
        }
        if (!output->is_dynamic)
            continue;
        if (!dynamic && !(dynamic = GRI_NEW(&compilation->plan->arena, bool, leaf->output_count)))
            return GRI_NO_MEMORY(compilation->error);
        dynamic[port] = true;
    }
    step->dynamic_outputs = dynamic;
    return GR_OK;
}

/* The value that the graph says has the same bytes, or NULL. */
static const gri_value *viewed_by(const gri_value *value)
{
    const gri_leaf *producer = value->producer;
    bool is_view = producer && producer->op && producer->op->is_view && !producer->replaces_a_copy;
    return is_view && !value->is_dynamic ? producer->inputs[0] : NULL;
}

/* Whether the bytes may be the caller's, which an in-out port has to write where they are. */
static bool may_be_the_callers(const gri_value *value)
{
    while (viewed_by(value))
        value = viewed_by(value);
    const gri_leaf *producer = value->producer;
    if (!producer || producer->kind != GRI_FUNCTION_LEAF)
        return !producer && !gri_is_constant(value);
    size_t port = 0;
    while (producer->outputs[port] != value)
        port++;
    return gri_is_in_out(&producer->node->function->outputs[port]) &&
           producer->writes_callers_memory;
}

/* A device is offered only a plain grid of instances, over tensors whose shapes are fixed. */
static gr_status consider_devices(gri_compilation *compilation, gri_leaf *leaf)
{
    const gri_function_step *step = leaf->parameters;
    for (size_t port = 0; port < leaf->input_count; port++)
        if (gri_is_in_out(&step->function->inputs[port]) && may_be_the_callers(leaf->inputs[port]))
            leaf->writes_callers_memory = true;
    gri_level *level = leaf->level;
    if (step->shapes_late || step->function->given.create_state || leaf->writes_callers_memory ||
        (level && (level->outer || level->node != leaf->node)))
        return GR_OK;
    if (level)
        GRI_TRY(gri_fix_extents(compilation, level));
    leaf->may_leave_host = true;
    for (int axis = 0; level && axis < GRI_AXES; axis++)
        leaf->may_leave_host &= level->fixed_extents && level->fixed_extents[axis] > 0;
    return GR_OK;
}

gr_status gri_infer_function(gri_compilation *compilation, gri_leaf *leaf)
{
    const gri_function *function = leaf->node->function;
    GRI_TRY(gri_attributes_check(&leaf->node->attributes, function->attribute_rules,
                                 function->given.name, compilation->error));
    GRI_TRY(
        gri_check_dynamic_outputs(function, gri_known_instances(leaf->level), compilation->error));
    gri_function_step *step = leaf->parameters = GRI_NEW(compilation->arena, gri_function_step, 1);
    if (!step)
        return GRI_NO_MEMORY(compilation->error);
    *step = (gri_function_step){.function = function,
                                .attributes = leaf->node->attributes,
                                .scratch_bytes = function->given.scratch_bytes,
                                .shared_bytes = function->given.shared_bytes,
                                .depth = leaf->node->depth,
                                .shapes_late = needs_the_run(leaf)};
    gri_call ports;
    GRI_TRY(gri_leaf_call(leaf, compilation->arena, &ports, compilation->error));
    gr_error error;
    error.status = GR_OK;
    gr_call call = {
        step, (gr_tensor *const *)ports.inputs, ports.outputs, &error, GRI_SHAPING, .leaf = leaf};
    gr_status status =
        step->shapes_late ? gri_check_function_inputs(&call) : gri_shape_outputs(&call);
    if (status != GR_OK)
        return GRI_FAIL(compilation->error, status, "%s", error.message);
    if (step->shapes_late)
        shape_by_ports(leaf);
    GRI_TRY(note_dynamic_outputs(compilation, leaf));
    return consider_devices(compilation, leaf);
}

/* A view is the same bytes as its source, so that must have no other reader either. */
static bool has_other_readers(const gri_value *value)
{
    while (value && value->readers == 1 && !value->is_output)
        value = viewed_by(value);
    return value != NULL;
}

/* Whether a copy that the graph asks for was saved, so that other values may have these bytes. */
static bool borrows_its_bytes(const gri_value *value)
{
    while (viewed_by(value))
        value = viewed_by(value);
    return value->buffer && (value->buffer->owner != value || value->buffer->may_be_shared);
}

static bool is_the_callers(const gri_value *value)
{
    return !value->buffer || !gri_origin_of(value->buffer)->writer;
}

/* Makes an in-out output the same bytes as its input. A constant, or borrowed bytes, are copied
 * first, in each run; and so is the input of a bundle, which is never written. */
static gr_status continue_in_place(gri_compilation *compilation, gri_leaf *leaf, size_t output)
{
    gri_lowering *lowering = &compilation->lowering;
    const gri_function_port *port = &leaf->node->function->outputs[output];
    gri_value **input = &leaf->inputs[port->counterpart];
    bool spares_caller = compilation->target.is_serial && is_the_callers(*input);
    if ((gri_is_constant(*input) || borrows_its_bytes(*input) || spares_caller) &&
        (*input)->tensor.type != GR_POINTER) {
        GRI_TRY(gri_move_value(lowering, input, NULL));
        GRI_TRY(gri_emit_copy(lowering, input));
    }
    GRI_TRY(gri_move_value(lowering, input, leaf->backend->device));
    gri_buffer *before = gri_buffer_of(lowering, *input);
    gri_buffer *after = gri_buffer_of(lowering, leaf->outputs[output]);
    if (!before || !after)
        return GRI_NO_MEMORY(compilation->error);
    /* What is not in the arena or the caller's is passed on by the run, ahead of the call. */
    if (!(*input)->is_dynamic && (*input)->tensor.type != GR_POINTER) {
        after->continues = before;
        after->origin = before->origin ? before->origin : before;
    }
    return GR_OK;
}

gr_status gri_check_in_out(gri_compilation *compilation, const gri_leaf *leaf)
{
    for (size_t port = 0; port < leaf->input_count; port++) {
        const gri_function_port *rule = &leaf->node->function->inputs[port];
        const gri_value *input = leaf->inputs[port];
        if (gri_is_in_out(rule) && !gri_is_constant(input) && has_other_readers(input))
            return GRI_FAIL(
                compilation->error, GR_INVALID,
                "input %zu (%s) is in-out, so nothing else may read the value that feeds "
                "it, nor may that be an output",
                port, rule->name);
    }
    return GR_OK;
}

static bool has_lanes(const gri_leaf *leaf)
{
    const gri_function_step *step = leaf->parameters;
    return leaf->level || step->shared_bytes > 0 || step->function->given.has_phases;
}

static bool has_prelude(const gri_leaf *leaf)
{
    const gri_function_step *step = leaf->parameters;
    bool needed = step->shapes_late;
    for (const gri_level *level = leaf->level; level; level = level->outer)
        needed = needed || !gri_is_constant(level->extents) ||
                 gri_instance_count(&level->extents->tensor) == 0;
    for (size_t port = 0; port < leaf->output_count; port++)
        needed = needed || leaf->outputs[port]->tensor.type == GR_POINTER;
    return needed;
}

static bool is_plain(const gri_function_step *step)
{
    return step->attributes.count == 0 && !step->dynamic_outputs && step->level_count == 0 &&
           step->shared_bytes == 0 && !step->function->given.has_phases && !step->shapes_late;
}

/* The step's parameters, in the plan. A run of like nodes shares them, which keeps them in cache.
 */
static gr_status keep_parameters(gri_compilation *compilation, const gri_function_step *step,
                                 const gri_function_step **kept)
{
    const gri_function_step *last = compilation->last_function;
    bool same_function = last && last->function == step->function;
    if (same_function && is_plain(step) && is_plain(last) && last->depth == step->depth &&
        last->scratch_bytes == step->scratch_bytes) {
        *kept = last;
        return GR_OK;
    }
    gri_arena *arena = &compilation->plan->arena;
    gri_function_step *copy = gri_arena_copy(arena, step, 1, sizeof *step);
    if (!copy || (!same_function && !gri_arena_hold(arena, gri_blob_retain(step->function->blob))))
        return GRI_NO_MEMORY(compilation->error);
    *kept = compilation->last_function = copy;
    return gri_attributes_copy(&step->attributes, arena, &copy->attributes, compilation->error);
}

/* Adds the levels' extents to the inputs, and gives the step its lanes. */
static gr_status add_levels(gri_compilation *compilation, const gri_leaf *leaf, gri_step *emitted)
{
    gri_function_step *step = leaf->parameters;
    size_t count = leaf->level ? (size_t)leaf->level->count : 0;
    gri_value **inputs = GRI_NEW(compilation->arena, gri_value *, leaf->input_count + count);
    gri_planned_level *levels = GRI_NEW(&compilation->plan->arena, gri_planned_level, count);
    if (!inputs || !levels)
        return GRI_NO_MEMORY(compilation->error);
    for (size_t port = 0; port < leaf->input_count; port++)
        inputs[port] = leaf->inputs[port];
    for (gri_level *level = leaf->level; level; level = level->outer) {
        GRI_TRY(gri_plan_level(compilation, level, level->node == leaf->node ? step : NULL));
        levels[level->count - 1] = *level->planned;
        inputs[leaf->input_count + (size_t)level->count - 1] = level->extents;
    }
    step->levels = levels;
    step->level_count = (int)count;
    step->shared_bytes =
        gri_saturating_add(step->shared_bytes, -step->shared_bytes % GRI_ALIGNMENT);
    step->scratch_bytes =
        gri_saturating_add(step->scratch_bytes, -step->scratch_bytes % GRI_ALIGNMENT);
    step->first_lane = compilation->plan->lane_count;
    compilation->plan->lane_count += gri_lanes_of(leaf);
    gri_add_run_bytes(compilation->plan, step->shared_bytes, gri_lanes_of(leaf));
    emitted->inputs = inputs;
    emitted->input_count += count;
    return gri_check_instance_total(leaf->level, compilation->error);
}

static gr_status lower_on_device(gri_compilation *compilation, gri_leaf *leaf)
{
    gri_lowering *lowering = &compilation->lowering;
    GRI_TRY(gri_check_instance_total(leaf->level, compilation->error));
    GRI_TRY(gri_lower_on_device(lowering, leaf));
    leaf->step = lowering->steps.items[lowering->steps.count - 1];
    return GR_OK;
}

gr_status gri_lower_function(gri_compilation *compilation, gri_leaf *leaf)
{
    const gri_function_step *parameters = leaf->parameters;
    const gri_function *function = parameters->function;
    for (size_t port = 0; port < leaf->output_count; port++)
        if (gri_is_in_out(&function->outputs[port]))
            GRI_TRY(continue_in_place(compilation, leaf, port));
    if (leaf->backend->device)
        return lower_on_device(compilation, leaf);
    gri_step step = gri_step_of(leaf, "function");
    if (has_lanes(leaf))
        GRI_TRY(add_levels(compilation, leaf, &step));
    /* A thread that runs whole groups keeps their shared memory after its scratch. */
    step.scratch_bytes = gri_saturating_add(parameters->scratch_bytes, parameters->shared_bytes);
    GRI_TRY(keep_parameters(compilation, parameters, &parameters));
    step.parameters = parameters;
    GRI_TRY(gri_emit_own(compilation, leaf,
                         has_lanes(leaf) ? GRI_INSTANCES_STEP : GRI_FUNCTION_STEP, &step));
    leaf->step->has_prelude = has_prelude(leaf);
    leaf->step->lanes = gri_lanes_of(leaf);
    if (!function->given.create_state)
        return GR_OK;
    leaf->step->leaves_gate = true;
    return gri_add_gate(compilation, leaf->step, NULL);
}
