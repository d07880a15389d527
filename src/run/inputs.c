/* Checking the inputs of a launch, and pointing a run at them. */
#include "run/run.h"

#include <string.h>

static bool is_absent(const gr_tensor *given)
{
    return !given || given->type == GR_NO_TYPE;
}

static gr_status check_input(const gri_plan_input *input, const gr_tensor *given, gr_error *error)
{
    if (input->role == GRI_FIXED)
        return GR_OK;
    if (is_absent(given) && input->tensor.type == GR_POINTER)
        return GRI_FAIL(error, GR_INVALID, "it is missing");
    if (is_absent(given))
        given = &input->tensor;
    if (!gri_tensor_fits(given, &input->tensor))
        return GRI_FAIL(error, GR_INVALID, "the plan is for %s, not %s",
                        gri_tensor_text(&input->tensor).text, gri_tensor_text(given).text);
    size_t bytes = gr_tensor_bytes(given);
    if (bytes > 0 && !given->data)
        return GRI_FAIL(error, GR_INVALID, "it has no data and no default");
    if (bytes > 0 && input->role == GRI_DECISIVE &&
        memcmp(given->data, input->tensor.data, bytes) != 0)
        return GRI_FAIL(error, GR_INVALID, "it decides a shape, and the plan is for other values");
    return GR_OK;
}

gr_status gri_check_input(const gr_plan *plan, size_t index, const gr_tensor *given,
                          gr_error *error)
{
    gr_status status = check_input(&plan->inputs.items[index], given, error);
    return GRI_IN_CONTEXT(status, error, "input %zu (%s)", index, plan->inputs.items[index].name);
}

gr_status gri_check_input_count(const gr_plan *plan, const gr_tensor *inputs, size_t count,
                                gr_error *error)
{
    if (count > plan->inputs.count)
        return GRI_FAIL(error, GR_INVALID, "%zu inputs were given; the plan has %zu", count,
                        plan->inputs.count);
    return inputs || count == 0 ? GR_OK
                                : GRI_FAIL(error, GR_INVALID, "the array of inputs is NULL");
}

gr_status gri_check_inputs(const gr_plan *plan, const gr_tensor *inputs, size_t count,
                           gr_error *error)
{
    GRI_TRY(gri_check_input_count(plan, inputs, count, error));
    for (size_t i = 0; i < plan->inputs.count; i++)
        GRI_TRY(gri_check_input(plan, i, i < count ? &inputs[i] : NULL, error));
    return GR_OK;
}

static bool lies_in(const void *data, const void *memory, size_t bytes)
{
    return (uintptr_t)data - (uintptr_t)memory < bytes;
}

/* An output of the last launch, fed back: this launch would overwrite it while it is being read. */
static bool is_own_memory(const gr_run *run, const void *data)
{
    bool own = lies_in(data, run->values, run->value_bytes);
    for (size_t i = 0; i < run->block_count; i++)
        own = own || lies_in(data, run->pool[i].memory, run->pool[i].capacity);
    return own;
}

/* A default is the plan's, and what a parent passes on may have other readers. */
static bool may_write(const gr_run *run, const gri_plan_input *input, const void *data)
{
    bool is_callers = !run->driver.parent || gri_front_of(run);
    return data != input->tensor.data && is_callers && !is_own_memory(run, data);
}

static bool needs_copy(const gr_run *run, const gri_plan_input *input, const gr_tensor *given)
{
    /* A dynamic input may reach an in-out port unmarked. */
    bool is_written = input->is_written || input->is_dynamic;
    return (uintptr_t)given->data % gr_type_size(given->type) != 0 ||
           is_own_memory(run, given->data) || (is_written && !may_write(run, input, given->data));
}

gr_status gri_feed_input(gr_run *run, size_t index, const gr_tensor *given, gr_error *error)
{
    const gri_plan_input *input = &run->plan->inputs.items[index];
    gri_staged_input *staged = &run->staged[index];
    staged->write_back = NULL;
    if (input->role != GRI_FED)
        return GR_OK;
    size_t bytes = gr_tensor_bytes(given);
    void *data = given->data;
    if (bytes == 0 && given->type != GR_POINTER) {
        data = run->values; /* steps may count on a pointer, even to no elements */
    } else if (bytes > 0 && needs_copy(run, input, given)) {
        gr_status status = gri_block_reserve(run, &staged->copy, bytes, 0, error);
        GRI_TRY(
            GRI_IN_CONTEXT(status, error, "input %zu (%s) has to be copied", index, input->name));
        staged->write_back = input->is_written && may_write(run, input, data) ? data : NULL;
        data = memcpy(staged->copy.memory, data, bytes);
    }
    for (size_t i = 0; i < input->operands.count; i++) {
        gr_tensor *tensor = &run->tensors[input->operands.items[i]];
        if (input->is_dynamic)
            *tensor = *given;
        tensor->data = data;
    }
    return GR_OK;
}

gr_status gri_feed_inputs(gr_run *run, const gr_tensor *inputs, size_t count, gr_error *error)
{
    for (size_t i = 0; i < run->plan->inputs.count; i++) {
        const gr_tensor *given =
            i < count && !is_absent(&inputs[i]) ? &inputs[i] : &run->plan->inputs.items[i].tensor;
        GRI_TRY(gri_feed_input(run, i, given, error));
    }
    return GR_OK;
}

void gri_write_back_inputs(gr_run *run)
{
    for (size_t i = 0; i < run->plan->inputs.count; i++)
        if (run->staged[i].write_back)
            memcpy(run->staged[i].write_back, run->staged[i].copy.memory,
                   gr_tensor_bytes(&run->plan->inputs.items[i].tensor));
}
