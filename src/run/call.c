/* What a C function can ask and say during a call. */
#include "run/functions.h"
#include "run/session.h"

#include <limits.h>

void *gr_call_user(const gr_call *call)
{
    return call->leaf ? call->leaf->node->user : call->site->user;
}

void *gr_call_state(const gr_call *call)
{
    bool has_state = call->purpose == GRI_RUNNING && call->step->function->given.create_state;
    return has_state ? gri_session_state(call->run->driver.session, call->site) : NULL;
}

gr_status gr_call_fail(gr_call *call, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    gri_error_set_list(call->error, GR_FAILED, format, arguments);
    va_end(arguments);
    return GR_FAILED;
}

bool gr_call_stopped(const gr_call *call)
{
    const gr_run *run = call->purpose == GRI_RUNNING ? call->run : NULL;
    if (run && run->terms.expiry != GR_FOREVER && gr_now() >= run->terms.expiry)
        gri_job_stop(run->job, GR_EXPIRED);
    return run && gri_job_is_stopped(run->job);
}

/* ---- Ports. */

const gr_tensor *gr_call_input(const gr_call *call, int input)
{
    return (size_t)input < call->step->function->input_count ? call->inputs[input] : NULL;
}

const gr_tensor *gr_call_output(const gr_call *call, int output)
{
    return (size_t)output < call->step->function->output_count ? call->outputs[output] : NULL;
}

static gr_status set_shape(gr_call *call, size_t output, const gr_tensor *shape)
{
    const gri_function_port *port = &call->step->function->outputs[output];
    gr_tensor *tensor = call->outputs[output];
    GRI_TRY(gri_port_value_check(shape, call->error));
    if (!gri_tensor_fits(shape, &port->declared))
        return GRI_FAIL(call->error, GR_INVALID, "it is declared as %s, so it cannot be %s",
                        gri_tensor_text(&port->declared).text, gri_tensor_text(shape).text);
    if (gri_tensor_fits(tensor, shape))
        return GR_OK;
    bool is_free = call->purpose == GRI_SHAPING
                       ? !call->run || gri_is_dynamic_output(call->step, output)
                       : call->purpose == GRI_RUNNING && port->flags & GR_DYNAMIC;
    if (!is_free || gri_is_in_out(port))
        return GRI_FAIL(call->error, GR_INVALID, "it is not dynamic, so it must stay %s",
                        gri_tensor_text(tensor).text);
    if (call->purpose == GRI_SHAPING) {
        gri_reshape(tensor, shape);
        return GR_OK;
    }
    if (gri_total_instances(call) > 1)
        return GRI_FAIL(call->error, GR_INVALID,
                        "the node has several instances, so only its shape rule can set it");
    gr_tensor before = *tensor;
    gri_reshape(tensor, shape);
    gr_status status =
        gri_allocate_output(call->run, call->site, output, gr_tensor_bytes(&before), call->error);
    if (status != GR_OK)
        *tensor = before;
    return status;
}

gr_status gr_call_set_shape(gr_call *call, int output, gr_type type, const int64_t *shape, int rank)
{
    if (!gr_call_output(call, output))
        return GRI_FAIL(call->error, GR_INVALID, "it has no output %d", output);
    gr_tensor wanted = gr_tensor_wrap(NULL, type, shape, rank);
    gr_status status = set_shape(call, (size_t)output, &wanted);
    return GRI_IN_CONTEXT(status, call->error, "output %d (%s)", output,
                          call->step->function->outputs[output].name);
}

gr_status gr_call_set_pointer(gr_call *call, int output, void *pointer)
{
    const gr_tensor *tensor = gr_call_output(call, output);
    if (!tensor || tensor->type != GR_POINTER || call->purpose != GRI_RUNNING)
        return GRI_FAIL(call->error, GR_INVALID,
                        "output %d is no pointer, or this is not the function's run", output);
    call->outputs[output]->data = pointer;
    return GR_OK;
}

/* ---- Memory and phases. */

gr_status gr_call_reserve(gr_call *call, size_t scratch_bytes, size_t shared_bytes)
{
    if (call->leaf) {
        gri_function_step *planning = call->leaf->parameters;
        planning->scratch_bytes = gri_max(planning->scratch_bytes, scratch_bytes);
        planning->shared_bytes = gri_max(planning->shared_bytes, shared_bytes);
    }
    if (scratch_bytes > call->step->scratch_bytes || shared_bytes > call->step->shared_bytes)
        return GRI_FAIL(
            call->error, GR_INVALID,
            "its scratch and shared memory were fixed at %zu and %zu bytes when it was compiled",
            call->step->scratch_bytes, call->step->shared_bytes);
    return GR_OK;
}

void *gr_call_scratch(const gr_call *call)
{
    return call->purpose == GRI_RUNNING ? gri_scratch_of(call->run, call->slot) : NULL;
}

void *gr_call_shared(const gr_call *call)
{
    return call->cursor ? call->cursor->shared : NULL;
}

int gr_call_phase(const gr_call *call)
{
    return call->cursor ? call->cursor->phase : 0;
}

gr_status gr_call_next_phase(gr_call *call)
{
    if (!call->cursor || !call->step->function->given.has_phases)
        return GRI_FAIL(call->error, GR_INVALID,
                        "it asks for another phase, but has_phases is not set");
    if (call->cursor->phase == INT_MAX - 1)
        return GRI_FAIL(call->error, GR_OVER_LIMIT, "it has had %d phases", INT_MAX);
    call->cursor->wants_phase = true;
    return GR_OK;
}

/* ---- Indices. */

gr_range gr_call_range(const gr_call *call)
{
    return call->cursor ? call->cursor->range : (gr_range){.end = 1};
}

typedef struct position {
    int64_t index;
    int64_t extent;
} position;

static position position_in_level(const gr_call *call, int depth, int axis)
{
    uint64_t rest = call->cursor ? call->cursor->instance : 0;
    for (int level = call->step->level_count; level-- > 0;) {
        const int64_t *extents = gri_extents_of(call, level)->data;
        for (int each = 0; each < GRI_AXES; each++) {
            uint64_t extent = extents[each] > 0 ? (uint64_t)extents[each] : 1;
            if (each == axis && call->step->levels[level].depth == depth)
                return (position){(int64_t)(rest % extent), extents[each]};
            rest /= extent;
        }
    }
    return (position){0, 1};
}

static position position_of(const gr_call *call, int generation, int axis)
{
    if (!call->run || call->purpose == GRI_CREATING_STATE || generation < 0)
        return (position){0, 1};
    int depth = call->step->depth - generation;
    for (const gr_run *run = call->run; run->driver.parent; run = run->driver.parent)
        if (run->plan->root_depth == depth && axis == 0)
            return (position){run->item, run->item_count};
    return position_in_level(call, depth, axis);
}

int64_t gr_call_index(const gr_call *call, int generation, int axis)
{
    return position_of(call, generation, axis).index;
}

int64_t gr_call_extent(const gr_call *call, int generation, int axis)
{
    return position_of(call, generation, axis).extent;
}

/* ---- Attributes. */

/* Asking for one that the function does not declare so fails the call, whether or not it is set. */
static gri_attribute attribute_of(const gr_call *call, const char *name, gri_attribute_kind kind)
{
    const gri_attribute_rule *rules = call->step->function->attribute_rules;
    gr_error *first_failure = call->error->status == GR_OK ? call->error : NULL;
    name = name ? name : "";
    if (gri_attribute_check_reading(rules, name, kind, first_failure) != GR_OK)
        return (gri_attribute){0};
    const gri_attribute *found = gri_attribute_find(&call->step->attributes, name);
    return found ? *found : (gri_attribute){0};
}

static const void *list_of(const void *items, size_t length, int *count)
{
    *count = items ? (int)length : 0;
    return *count > 0 ? items : NULL;
}

const int64_t *gr_call_ints(const gr_call *call, const char *name, int *count)
{
    gri_attribute attribute = attribute_of(call, name, GRI_INTS);
    return list_of(attribute.ints, attribute.count, count);
}

const float *gr_call_floats(const gr_call *call, const char *name, int *count)
{
    gri_attribute attribute = attribute_of(call, name, GRI_FLOATS);
    return list_of(attribute.floats, attribute.count, count);
}

const char *const *gr_call_strings(const gr_call *call, const char *name, int *count)
{
    gri_attribute attribute = attribute_of(call, name, GRI_STRINGS);
    return list_of(attribute.strings, attribute.count, count);
}

int64_t gr_call_int(const gr_call *call, const char *name, int64_t fallback)
{
    const int64_t *value = attribute_of(call, name, GRI_INT).ints;
    return value ? *value : fallback;
}

float gr_call_float(const gr_call *call, const char *name, float fallback)
{
    const float *value = attribute_of(call, name, GRI_FLOAT).floats;
    return value ? *value : fallback;
}

const char *gr_call_string(const gr_call *call, const char *name, const char *fallback)
{
    const char *const *value = attribute_of(call, name, GRI_STRING).strings;
    return value ? *value : fallback;
}

const gr_tensor *gr_call_tensor(const gr_call *call, const char *name)
{
    return attribute_of(call, name, GRI_TENSOR).tensor;
}
