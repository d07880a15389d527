/* Laying out the arena for a target that runs the steps one after another. Lifetimes are then
 * exact, an output may overlap an input that its step has done with, and the graph's outputs are in
 * the caller's memory. Each buffer in turn goes to the lowest offset that suits those before it;
 * several orders are tried, and the best is kept. */
#include "plan/memory/ancestry.h"
#include "plan/passes.h"

#include <stdlib.h>

enum {
    ALIGNMENT = 16,
    /* The pass is quadratic. */
    MOST_STEPS = 4096,
};

/* A buffer, with those that continue it. */
typedef struct item {
    gri_buffer *origin;
    size_t bytes;
    size_t first_step;
    size_t last_step;
    size_t key; /* the highest goes first */
    size_t offset;
} item;

/* Offsets from `first` up to `end`. */
typedef struct stretch {
    size_t first;
    size_t end;
} stretch;

typedef struct layout {
    gri_emitted *const *steps;
    GRI_LIST(item) items;
    stretch *forbidden;
} layout;

/* How far before the input the output has to start, at the least. */
static size_t lead_over(const layout *state, const item *output, const item *input)
{
    const gri_step *step = &state->steps[output->first_step]->step;
    if (input->last_step != output->first_step || input->first_step == input->last_step ||
        step->outputs[0]->buffer != output->origin)
        return output->bytes;
    for (size_t port = 0; port < step->input_count; port++)
        if (step->inputs[port] && gri_origin_of(step->inputs[port]->buffer) == input->origin &&
            !gri_may_overwrite(step, port))
            return output->bytes;
    return gri_min(gri_round_up(step->lead, ALIGNMENT), output->bytes);
}

static int by_start(const void *first, const void *second)
{
    const stretch *a = first;
    const stretch *b = second;
    return (a->first > b->first) - (a->first < b->first);
}

static size_t lowest_offset(const layout *state, size_t index)
{
    const item *next = &state->items.items[index];
    size_t count = 0;
    for (const item *placed = state->items.items; placed < next; placed++) {
        if (placed->last_step < next->first_step || next->last_step < placed->first_step)
            continue;
        size_t below = lead_over(state, next, placed);
        state->forbidden[count++] =
            (stretch){placed->offset >= below ? placed->offset - below + 1 : 0,
                      gri_saturating_add(placed->offset, lead_over(state, placed, next))};
    }
    qsort(state->forbidden, count, sizeof(stretch), by_start);
    size_t offset = 0;
    for (size_t i = 0; i < count && state->forbidden[i].first <= offset; i++)
        offset = gri_max(offset, state->forbidden[i].end);
    return offset;
}

static int by_key(const void *first, const void *second)
{
    const item *a = first;
    const item *b = second;
    if (a->key != b->key)
        return a->key > b->key ? -1 : 1;
    if (a->first_step != b->first_step)
        return a->first_step > b->first_step ? -1 : 1;
    return (a->origin->offset > b->origin->offset) - (a->origin->offset < b->origin->offset);
}

/* Buffers of `large` bytes and more go first, from the last step back, so that each input can sit
 * just above the output that overwrites it. The others follow by size. Gives the arena's size. */
static size_t lay_out(layout *state, size_t large)
{
    item *items = state->items.items;
    for (size_t i = 0; i < state->items.count; i++)
        items[i].key = gri_min(items[i].bytes, large);
    qsort(items, state->items.count, sizeof *items, by_key);
    size_t top = 0;
    for (size_t i = 0; i < state->items.count; i++) {
        items[i].offset = lowest_offset(state, i);
        top = gri_max(top, gri_saturating_add(items[i].offset, items[i].bytes));
    }
    return top;
}

static size_t last_use(const gri_buffer *buffer)
{
    size_t count;
    return gri_final_users(buffer, &count)[count - 1]->index;
}

/* Meanwhile, the offset of an origin is the index of its item. */
static bool add_buffer(gri_compilation *compilation, layout *state, gri_buffer *buffer)
{
    const gri_buffer *origin = gri_origin_of(buffer);
    if (origin->output_number > 0 || buffer->owner->is_dynamic)
        return true;
    if (origin != buffer) {
        if (origin->offset < state->items.count)
            state->items.items[origin->offset].last_step = last_use(buffer);
        return true;
    }
    buffer->offset = state->items.count;
    item added = {buffer, gri_round_up(gr_tensor_bytes(&buffer->owner->tensor), ALIGNMENT),
                  buffer->writer->index, last_use(buffer)};
    return GRI_PUSH(compilation->arena, &state->items, added);
}

static bool gather(gri_compilation *compilation, layout *state)
{
    for (size_t i = compilation->flat.outputs.count; i-- > 0;) {
        gri_buffer *buffer = compilation->flat.outputs.items[i].value->buffer;
        (buffer->origin ? buffer->origin : buffer)->output_number = i + 1;
    }
    for (size_t i = 0; i < compilation->lowering.steps.count; i++)
        for (size_t port = 0; port < state->steps[i]->step.output_count; port++)
            if (!add_buffer(compilation, state, state->steps[i]->step.outputs[port]->buffer))
                return false;
    state->forbidden = GRI_NEW(compilation->arena, stretch, state->items.count);
    return state->forbidden != NULL;
}

gr_status gri_plan_serial_memory(gri_compilation *compilation)
{
    if (compilation->lowering.steps.count > MOST_STEPS)
        return GRI_FAIL(compilation->error, GR_OVER_LIMIT, "it has %zu layers, and the limit is %d",
                        compilation->lowering.steps.count, MOST_STEPS);
    layout state = {compilation->lowering.steps.items};
    if (!gather(compilation, &state))
        return GRI_NO_MEMORY(compilation->error);
    if (state.items.count == 0)
        return GR_OK;
    size_t largest = 0;
    for (size_t i = 0; i < state.items.count; i++)
        largest = gri_max(largest, state.items.items[i].bytes);
    size_t best = 0;
    size_t best_top = lay_out(&state, best);
    for (size_t large = largest; large > largest / 16; large /= 2) {
        size_t top = lay_out(&state, large);
        best = top < best_top ? large : best;
        best_top = gri_min(top, best_top);
    }
    compilation->plan->report.arena_bytes = lay_out(&state, best);
    for (size_t i = 0; i < state.items.count; i++)
        state.items.items[i].origin->offset = state.items.items[i].offset;
    return GR_OK;
}
