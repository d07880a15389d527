/* Laying out the arena. Steps are visited in order, but they may run in any order that their
 * dependencies allow. So a step gets a buffer's bytes only if every step that used the buffer is
 * its ancestor. Adding an edge for each reuse would save a little more, and serialise branches. */
#include "plan/ancestry.h"
#include "plan/passes.h"

#include <string.h>

/* Keeps the pass linear. A network has a handful of gaps; past this, the smallest is forgotten. */
enum {
    MAX_GAPS = 64
};

/* Bytes whose last buffer has no use left in the order. */
typedef struct gap {
    size_t offset;
    size_t bytes;
    const gri_buffer *former;
} gap;

typedef struct planner {
    gri_ancestry ancestry;
    gap gaps[MAX_GAPS + 1]; /* by offset */
    size_t gap_count;
    size_t top;
} planner;

static size_t bytes_of(const gri_buffer *buffer)
{
    return gri_round_up(gr_tensor_bytes(&buffer->owner->tensor), GRI_ALIGNMENT);
}

/* Whether all that uses the buffer has finished when the current step starts, or is that step. */
static bool is_finished_with(const planner *state, const gri_buffer *buffer)
{
    for (size_t i = buffer->readers.count; i-- > 0;) {
        size_t reader = buffer->readers.items[i]->index;
        if (reader != state->ancestry.step && !gri_is_ancestor(&state->ancestry, reader))
            return false;
    }
    return buffer->readers.count > 0 || gri_is_ancestor(&state->ancestry, buffer->writer->index);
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

static size_t allocate(planner *state, size_t bytes)
{
    size_t start = find_room(state, bytes);
    size_t end = gri_saturating_add(start, bytes);
    size_t first = 0;
    while (first < state->gap_count && state->gaps[first].offset < start)
        first++;
    size_t used = 0;
    for (gap *each = &state->gaps[first]; first + used < state->gap_count && each->offset < end;
         each++) {
        if (each->offset + each->bytes > end)
            *each = (gap){end, each->offset + each->bytes - end, each->former};
        else
            used++;
    }
    remove_gaps(state, first, used);
    state->top = gri_max(state->top, end);
    return start;
}

static bool may_overwrite(const gri_step *step, size_t port)
{
    return port < sizeof step->in_place * 8 && step->in_place >> port & 1;
}

/* The input buffer that the step's first output can take over, or NULL. */
static gri_buffer *overwritable_input(const planner *state, const gri_step *step)
{
    for (size_t port = 0; port < step->input_count; port++) {
        gri_buffer *buffer =
            may_overwrite(step, port) && step->inputs[port] ? step->inputs[port]->buffer : NULL;
        bool usable = buffer && buffer->writer && !buffer->is_output &&
                      bytes_of(buffer) == bytes_of(step->outputs[0]->buffer) &&
                      is_finished_with(state, buffer);
        /* The same bytes may arrive at another port too, as in x + Conv(x). */
        for (size_t other = 0; usable && other < step->input_count; other++)
            usable = !step->inputs[other] || step->inputs[other]->buffer != buffer ||
                     may_overwrite(step, other);
        if (usable)
            return buffer;
    }
    return NULL;
}

static void retire_if_last_use(planner *state, gri_buffer *buffer, const gri_emitted *user)
{
    size_t readers = buffer->readers.count;
    const gri_emitted *last = readers > 0 ? buffer->readers.items[readers - 1] : buffer->writer;
    if (last != user || !buffer->writer || buffer->is_output || buffer->is_retired)
        return;
    buffer->is_retired = true;
    if (bytes_of(buffer) > 0)
        add_gap(state, buffer);
}

static void place_outputs(planner *state, const gri_emitted *emitted)
{
    const gri_step *step = &emitted->step;
    gri_buffer *overwritten = overwritable_input(state, step);
    if (overwritten) {
        step->outputs[0]->buffer->offset = overwritten->offset;
        overwritten->is_retired = true;
    }
    for (size_t port = overwritten != NULL; port < step->output_count; port++)
        step->outputs[port]->buffer->offset =
            allocate(state, bytes_of(step->outputs[port]->buffer));
    for (size_t port = 0; port < step->input_count; port++)
        if (step->inputs[port])
            retire_if_last_use(state, step->inputs[port]->buffer, emitted);
    for (size_t port = 0; port < step->output_count; port++)
        retire_if_last_use(state, step->outputs[port]->buffer, emitted);
}

gr_status gri_plan_memory(gri_compilation *compilation)
{
    gri_plan_report *report = &compilation->plan->report;
    planner state = {0};
    if (!gri_ancestry_start(&state.ancestry, compilation->arena, report->step_count))
        return GRI_NO_MEMORY(compilation->error);
    for (size_t i = 0; i < report->step_count; i++) {
        const gri_emitted *emitted = compilation->lowering.steps.items[i];
        gri_ancestry_advance(&state.ancestry, i, &report->steps[i]);
        place_outputs(&state, emitted);
        report->scratch_bytes = gri_max(report->scratch_bytes, emitted->step.scratch_bytes);
    }
    if (state.top > PTRDIFF_MAX || report->scratch_bytes > PTRDIFF_MAX)
        return GRI_FAIL(compilation->error, GR_OVER_LIMIT,
                        "the graph's values are too large to address");
    report->arena_bytes = state.top;
    report->scratch_bytes = gri_round_up(report->scratch_bytes, GRI_ALIGNMENT);
    return GR_OK;
}
