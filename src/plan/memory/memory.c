/* Laying out the arena. Steps are visited in order, but they may run in any order that their
 * dependencies allow. So a step gets a buffer's bytes only if every step that used the buffer is
 * its ancestor. Adding an edge for each reuse would save more, and serialise branches; that is done
 * only once the arena is far larger than the threads can keep busy. A layout that has wasted
 * bytes is then made again, by repack.c. */
#include "plan/memory/ancestry.h"
#include "plan/memory/repack.h"

#include <string.h>

enum {
    /* Keeps the pass linear. A network has a handful of gaps; past this, the smallest is forgotten.
     */
    MAX_GAPS = 64,
    /* An arena of this size is never worth an edge. */
    SMALL_ARENA = 8 << 20,
};

/* Bytes whose last buffer has no use left in the order. */
typedef struct gap {
    size_t offset;
    size_t bytes;
    const gri_buffer *former;
} gap;

typedef struct planner {
    gri_compilation *compilation;
    gri_emitted *step; /* the current one */
    gri_ancestry ancestry;
    gap gaps[MAX_GAPS + 1]; /* by offset */
    size_t gap_count;
    size_t top;
    size_t live; /* the bytes that a serial order would need now, and at the most */
    size_t peak;
    GRI_LIST(gri_tenancy) tenancies;
} planner;

static size_t bytes_of(const gri_buffer *buffer)
{
    const gri_value *value = buffer->owner;
    return value->is_dynamic || buffer->device
               ? 0
               : gri_round_up(gr_tensor_bytes(&value->tensor), GRI_ALIGNMENT);
}

static const gri_emitted *last_user(const gri_buffer *buffer)
{
    size_t count;
    gri_emitted *const *users = gri_final_users(buffer, &count);
    return users[count - 1];
}

/* Whether all that uses the buffer has finished when the current step starts, or is that step. */
static bool is_finished_with(const planner *state, const gri_buffer *buffer)
{
    size_t count;
    gri_emitted *const *users = gri_final_users(buffer, &count);
    while (count-- > 0)
        if (users[count] != state->step && !gri_is_ancestor(&state->ancestry, users[count]->index))
            return false;
    return true;
}

static void remove_gaps(planner *state, size_t first, size_t count)
{
    state->gap_count -= count;
    memmove(&state->gaps[first], &state->gaps[first + count],
            (state->gap_count - first) * sizeof(gap));
}

static void add_gap(planner *state, const gri_buffer *buffer)
{
    size_t at = state->gap_count++;
    for (; at > 0 && state->gaps[at - 1].offset > buffer->offset; at--)
        state->gaps[at] = state->gaps[at - 1];
    state->gaps[at] = (gap){buffer->offset, bytes_of(buffer), buffer};
    state->live -= bytes_of(buffer);
    if (state->gap_count <= MAX_GAPS)
        return;
    size_t smallest = 0;
    for (size_t i = 1; i < state->gap_count; i++)
        if (state->gaps[i].bytes < state->gaps[smallest].bytes)
            smallest = i;
    remove_gaps(state, smallest, 1);
}

/* The start of the smallest stretch of usable gaps that holds `bytes`. Failing that, the arena has
 * to grow: from the start of the stretch at its top, if there is one. */
static size_t find_room(const planner *state, size_t bytes)
{
    size_t best = state->top;
    size_t best_bytes = SIZE_MAX;
    for (size_t i = 0; i < state->gap_count;) {
        size_t start = state->gaps[i].offset;
        size_t end = start;
        while (i < state->gap_count && state->gaps[i].offset == end &&
               is_finished_with(state, state->gaps[i].former))
            end += state->gaps[i++].bytes;
        if (end == start) {
            i++;
        } else if (end - start >= bytes ? end - start < best_bytes
                                        : end == state->top && best_bytes == SIZE_MAX) {
            best = start;
            best_bytes = end - start;
        }
    }
    return best;
}

/* The start of the stretch of any gaps that holds `bytes` and was left the longest ago, or
 * `if_none`. */
static size_t find_stalest_room(const planner *state, size_t bytes, size_t if_none)
{
    size_t best = if_none;
    size_t best_use = SIZE_MAX;
    for (size_t first = 0; first < state->gap_count; first++) {
        size_t start = state->gaps[first].offset;
        size_t end = start;
        size_t use = 0;
        for (size_t i = first;
             i < state->gap_count && state->gaps[i].offset == end && end - start < bytes; i++) {
            end += state->gaps[i].bytes;
            use = gri_max(use, last_user(state->gaps[i].former)->index);
        }
        if (end - start >= bytes && use < best_use) {
            best = start;
            best_use = use;
        }
    }
    return best;
}

static gr_status wait_for_users(planner *state, const gri_buffer *buffer)
{
    if (is_finished_with(state, buffer))
        return GR_OK;
    size_t count;
    gri_emitted *const *users = gri_final_users(buffer, &count);
    for (size_t i = 0; i < count; i++)
        GRI_TRY(gri_add_dependency(state->compilation, state->step, users[i], 1));
    gri_ancestry_advance(&state->ancestry, state->step);
    return GR_OK;
}

static gr_status take_gaps(planner *state, size_t start, size_t end)
{
    size_t first = 0;
    while (first < state->gap_count && state->gaps[first].offset < start)
        first++;
    size_t used = 0;
    for (size_t i = first; i < state->gap_count && state->gaps[i].offset < end; i++) {
        gap *each = &state->gaps[i];
        GRI_TRY(wait_for_users(state, each->former));
        if (each->offset + each->bytes > end)
            *each = (gap){end, each->offset + each->bytes - end, each->former};
        else
            used++;
    }
    remove_gaps(state, first, used);
    return GR_OK;
}

static gr_status allocate(planner *state, gri_buffer *buffer)
{
    size_t bytes = bytes_of(buffer);
    if (bytes == 0)
        return GR_OK;
    if (!GRI_PUSH(state->compilation->arena, &state->tenancies, ((gri_tenancy){buffer, bytes})))
        return GRI_NO_MEMORY(state->compilation->error);
    state->live = gri_saturating_add(state->live, bytes);
    state->peak = gri_max(state->peak, state->live);
    size_t ample =
        gri_saturating_multiply(state->peak, state->compilation->venue->target.threads + 1);
    size_t start = find_room(state, bytes);
    if (gri_saturating_add(start, bytes) > gri_max(state->top, gri_max(ample, SMALL_ARENA)))
        start = find_stalest_room(state, bytes, start);
    size_t end = gri_saturating_add(start, bytes);
    buffer->offset = start;
    state->top = gri_max(state->top, end);
    return take_gaps(state, start, end);
}

/* The input buffer that the step's first output can take over, or NULL. */
static gri_buffer *overwritable_input(const planner *state)
{
    const gri_step *step = &state->step->step;
    for (size_t port = 0; port < step->input_count; port++) {
        gri_buffer *buffer =
            gri_may_overwrite(step, port) && step->inputs[port] ? step->inputs[port]->buffer : NULL;
        bool usable = buffer && gri_origin_of(buffer)->writer && !buffer->is_output &&
                      bytes_of(buffer) == bytes_of(step->outputs[0]->buffer) &&
                      is_finished_with(state, buffer);
        /* The same bytes may arrive at another port too, as in x + Conv(x). */
        for (size_t other = 0; usable && other < step->input_count; other++)
            usable = !step->inputs[other] || step->inputs[other]->buffer != buffer ||
                     gri_may_overwrite(step, other);
        if (usable)
            return buffer;
    }
    return NULL;
}

static void retire_if_last_use(planner *state, gri_buffer *buffer)
{
    if (!gri_origin_of(buffer)->writer || last_user(buffer) != state->step || buffer->is_output ||
        buffer->is_retired)
        return;
    buffer->is_retired = true;
    if (bytes_of(buffer) > 0)
        add_gap(state, buffer);
}

static gr_status place_outputs(planner *state)
{
    const gri_step *step = &state->step->step;
    for (size_t port = 0; port < step->output_count; port++) {
        gri_buffer *buffer = step->outputs[port]->buffer;
        gri_buffer *before = buffer->continues;
        if (!before && port == 0)
            before = overwritable_input(state);
        if (before) {
            buffer->offset = before->offset;
            before->is_retired = true;
            before->heir = buffer;
        } else {
            GRI_TRY(allocate(state, buffer));
        }
    }
    for (size_t port = 0; port < step->input_count; port++)
        if (step->inputs[port])
            retire_if_last_use(state, step->inputs[port]->buffer);
    for (size_t port = 0; port < step->output_count; port++)
        retire_if_last_use(state, step->outputs[port]->buffer);
    return GR_OK;
}

gr_status gri_plan_memory(gri_compilation *compilation)
{
    if (compilation->target.is_serial)
        return gri_plan_serial_memory(compilation);
    gri_plan_report *report = &compilation->plan->report;
    size_t count = compilation->lowering.steps.count;
    planner state = {compilation};
    if (!gri_ancestry_start(&state.ancestry, compilation->arena, count))
        return GRI_NO_MEMORY(compilation->error);
    for (size_t i = 0; i < count; i++) {
        state.step = compilation->lowering.steps.items[i];
        gri_ancestry_advance(&state.ancestry, state.step);
        GRI_TRY(place_outputs(&state));
        report->scratch_bytes = gri_max(report->scratch_bytes, state.step->step.scratch_bytes);
    }
    GRI_TRY(gri_repack(compilation, state.tenancies.items, state.tenancies.count, state.peak,
                       &state.top));
    if (state.top > PTRDIFF_MAX || report->scratch_bytes > PTRDIFF_MAX)
        return GRI_FAIL(compilation->error, GR_OVER_LIMIT,
                        "the graph's values are too large to address");
    report->arena_bytes = state.top;
    report->scratch_bytes = gri_round_up(report->scratch_bytes, GRI_ALIGNMENT);
    size_t scratch =
        gri_saturating_multiply(report->scratch_bytes, compilation->venue->target.threads);
    gr_plan *plan = compilation->plan;
    plan->run_bytes = gri_saturating_add(plan->run_bytes, gri_saturating_add(state.top, scratch));
    const gri_budget *budget = compilation->budget;
    GRI_TRY(gri_afford(budget, plan->run_bytes, "a run's values", compilation->error));
    plan->dynamic_bytes = budget->limit - budget->spent - plan->run_bytes;
    return GR_OK;
}
