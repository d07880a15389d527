#include "random/body.h"

static uint32_t mix(uint32_t digest, uint64_t word)
{
    uint64_t product = (digest + word + 1) * UINT64_C(0x9e3779b97f4a7c15);
    return (uint32_t)(product >> 32) ^ digest << 7;
}

/* Small enough that the ops' sums are exact. */
static float number_from(uint32_t digest)
{
    return (float)(digest % 4093) - 2046;
}

void fill_cells(cell *cells, size_t count, uint32_t seed)
{
    for (size_t i = 0; i < count; i++)
        cells[i].number = number_from(mix(mix(0, seed), i));
}

static size_t mark_of(const place *at, size_t instance)
{
    return at->item + at->item_count * instance;
}

static uint32_t read_wire(const visit *at, int index, uint32_t digest)
{
    const wire *each = &at->node->wires[index];
    const frame *now = at->frame;
    if (each->value->is_count ||
        (each->is_delayed && now->number > 0 && now->number == now->trusted_since))
        return digest;
    const array *input = &at->inputs[index];
    size_t stride = at->place.counts[each->is_in_out ? at->node->levels : each->shared_levels];
    for (size_t i = at->place.instance % stride; i < input->count; i += stride)
        digest = mix(digest, (uint64_t)(int64_t)input->cells[i].number);
    return mix(digest, input->count);
}

static uint32_t read_marks(const visit *at, ordering after, uint32_t digest)
{
    size_t stride = at->place.counts[after.shared_levels];
    for (size_t i = at->place.instance % stride; mark_of(&at->place, i) < MAX_INSTANCES;
         i += stride)
        digest = mix(digest, at->frame->marks[after.source->id][mark_of(&at->place, i)]);
    return digest;
}

uint32_t digest_of(const visit *at)
{
    const node *function = at->node;
    size_t mark = mark_of(&at->place, at->place.instance);
    uint32_t digest = mix(mix(mix(0, (uint64_t)function->id), mark), (uint64_t)at->frame->number);
    for (int i = 0; function->uses_scratch && i < SCRATCH_WORDS; i++)
        at->scratch[i] = digest + (uint32_t)i;
    for (int i = 0; i < function->wire_count; i++)
        digest = read_wire(at, i, digest);
    if (function->after.source)
        digest = read_marks(at, function->after, digest);
    if (function->has_state && at->state->frames[mark] >= at->frame->trusted_since)
        digest = mix(digest, at->state->digests[mark]);
    for (int i = 0; function->uses_scratch && i < SCRATCH_WORDS; i++)
        digest = mix(digest, at->scratch[i]);
    return digest;
}

static void write_cells(const visit *at, const array *to, bool is_count, uint32_t digest)
{
    for (size_t i = at->place.instance; i < to->count; i += at->place.counts[at->node->levels]) {
        if (is_count)
            to->cells[i].count = (int32_t)(digest % (MAX_COUNT + 1));
        else
            to->cells[i].number = number_from(mix(digest, i));
    }
}

static void write_results(const visit *at, uint32_t digest)
{
    const node *function = at->node;
    size_t mark = mark_of(&at->place, at->place.instance);
    /* A sum, so that an instance that runs twice shows. */
    at->frame->marks[function->id][mark] += digest | 1;
    write_cells(at, &at->output, function->outputs[0]->is_count, digest);
    for (int i = 0; i < function->wire_count; i++)
        if (function->wires[i].is_in_out)
            write_cells(at, &at->inputs[i], false, ~digest);
    if (function->has_state) {
        at->state->digests[mark] = digest;
        at->state->frames[mark] = at->frame->number;
    }
}

bool perform(const visit *at)
{
    const node *function = at->node;
    size_t groups = at->place.counts[function->parent->levels];
    size_t members = at->place.counts[function->levels] / groups;
    size_t member = at->place.instance / groups;
    size_t phase = (size_t)at->phase;

    uint32_t digest = phase == 0 ? digest_of(at) : mix(0, member);
    for (size_t i = 0; phase > 0 && i < members; i++)
        digest = mix(digest, at->shared[(phase - 1) * members + i]);
    if (function->shares_memory)
        digest = at->shared[phase * members + member] += digest;
    if (at->phase < function->phases - 1)
        return member == (phase % 2 ? 0 : members - 1);
    write_results(at, digest);
    return false;
}
