/* Placing in step order strands small buffers where a large one will want to be. Here the largest
 * goes first, each at the lowest offset that is clear of all that may be in use at the same time.
 */
#include "plan/memory/repack.h"

#include "plan/memory/ancestry.h"

#include <stdlib.h>

/* Every pair is compared, so a larger plan keeps its first layout. */
enum {
    MOST_TENANCIES = 1024
};

/* Whether two tenancies can have the same bytes. */
typedef enum sharing {
    NEVER,
    WITH_EDGES,
    FREELY,
} sharing;

typedef struct item {
    size_t index; /* of its tenancy */
    size_t bytes;
    size_t offset;
} item;

typedef struct repacking {
    gri_compilation *compilation;
    const gri_tenancy *tenancies;
    size_t count;
    gri_ancestry ancestry;
    size_t steps_seen; /* by the ancestry */
    uint8_t *sharing;  /* for each pair */
    const gri_buffer **lasts;
    item *items;
} repacking;

static gri_emitted *advance_to_writer(repacking *state, size_t tenancy)
{
    gri_emitted *writer = state->tenancies[tenancy].first->writer;
    gri_emitted *const *steps = state->compilation->lowering.steps.items;
    while (state->steps_seen <= writer->index)
        gri_ancestry_advance(&state->ancestry, steps[state->steps_seen++]);
    return writer;
}

/* Such a step gains little from running beside another. */
static bool fills_the_threads(const repacking *state, const gri_emitted *step)
{
    return step->kind == GRI_KERNEL_STEP &&
           step->step.tiles >= state->compilation->venue->target.threads;
}

/* `writer` is the ancestry's current step. */
static sharing sharing_after(const repacking *state, const gri_buffer *last,
                             const gri_emitted *writer)
{
    sharing found = last->is_output ? NEVER : FREELY;
    size_t count;
    gri_emitted *const *users = gri_final_users(last, &count);
    while (found != NEVER && count-- > 0) {
        const gri_emitted *user = users[count];
        if (gri_is_ancestor(&state->ancestry, user->index))
            continue;
        bool may_wait = user->index < writer->index && fills_the_threads(state, user) &&
                        fills_the_threads(state, writer) &&
                        user->leaf->backend == writer->leaf->backend;
        found = may_wait ? WITH_EDGES : NEVER;
    }
    return found;
}

static void compare_pairs(repacking *state)
{
    size_t count = state->count;
    for (size_t later = 0; later < count; later++) {
        state->lasts[later] = state->tenancies[later].first;
        while (state->lasts[later]->heir)
            state->lasts[later] = state->lasts[later]->heir;
        const gri_emitted *writer = advance_to_writer(state, later);
        for (size_t earlier = 0; earlier < later; earlier++)
            state->sharing[later * count + earlier] = state->sharing[earlier * count + later] =
                (uint8_t)sharing_after(state, state->lasts[earlier], writer);
    }
}

static int largest_first(const void *first, const void *second)
{
    const item *a = first;
    const item *b = second;
    if (a->bytes != b->bytes)
        return a->bytes > b->bytes ? -1 : 1;
    return (a->index > b->index) - (a->index < b->index);
}

static size_t end_of(item placed)
{
    return gri_saturating_add(placed.offset, placed.bytes);
}

/* Places items[placed], and moves it among those before it, which are by offset. Gives its end. */
static size_t place(repacking *state, size_t placed, sharing enough)
{
    item *items = state->items;
    item next = items[placed];
    const uint8_t *row = &state->sharing[next.index * state->count];
    for (size_t i = 0; i < placed && items[i].offset < end_of(next); i++)
        if (row[items[i].index] < enough)
            next.offset = gri_max(next.offset, end_of(items[i]));
    for (; placed > 0 && items[placed - 1].offset > next.offset; placed--)
        items[placed] = items[placed - 1];
    items[placed] = next;
    return end_of(next);
}

/* Moves the buffers only if that lowers `top`, and tells whether it did. */
static bool try_layout(repacking *state, sharing enough, size_t *top)
{
    item *items = state->items;
    for (size_t i = 0; i < state->count; i++)
        items[i] = (item){i, state->tenancies[i].bytes};
    qsort(items, state->count, sizeof *items, largest_first);
    size_t end = 0;
    for (size_t i = 0; i < state->count; i++)
        end = gri_max(end, place(state, i, enough));
    if (end >= *top)
        return false;
    *top = end;
    for (size_t i = 0; i < state->count; i++)
        for (gri_buffer *each = state->tenancies[items[i].index].first; each; each = each->heir)
            each->offset = items[i].offset;
    return true;
}

static bool overlap(gri_tenancy a, gri_tenancy b)
{
    return a.first->offset < b.first->offset + b.bytes &&
           b.first->offset < a.first->offset + a.bytes;
}

/* The latest users come first, since an edge from one often makes those before it ancestors. */
static gr_status add_edges(repacking *state, size_t later)
{
    gri_emitted *writer = advance_to_writer(state, later);
    for (size_t earlier = later; earlier-- > 0;) {
        if (state->sharing[later * state->count + earlier] != WITH_EDGES ||
            !overlap(state->tenancies[earlier], state->tenancies[later]))
            continue;
        size_t count;
        gri_emitted *const *users = gri_final_users(state->lasts[earlier], &count);
        while (count-- > 0) {
            if (gri_is_ancestor(&state->ancestry, users[count]->index))
                continue;
            GRI_TRY(gri_add_dependency(state->compilation, writer, users[count], 1));
            gri_ancestry_advance(&state->ancestry, writer);
        }
    }
    return GR_OK;
}

gr_status gri_repack(gri_compilation *compilation, const gri_tenancy *tenancies, size_t count,
                     size_t least, size_t *top)
{
    if (*top <= least || count > MOST_TENANCIES)
        return GR_OK;
    gri_arena *arena = compilation->arena;
    repacking state = {compilation,
                       tenancies,
                       count,
                       .sharing = gri_arena_allocate(arena, count, count),
                       .lasts = GRI_NEW(arena, const gri_buffer *, count),
                       .items = GRI_NEW(arena, item, count)};
    if (!state.sharing || !state.lasts || !state.items ||
        !gri_ancestry_start(&state.ancestry, arena, compilation->lowering.steps.count))
        return GRI_NO_MEMORY(compilation->error);
    compare_pairs(&state);
    try_layout(&state, FREELY, top);
    /* Branches that are free to run at once are worth a fifth more bytes. */
    if (*top - least <= least / 5 || !try_layout(&state, WITH_EDGES, top))
        return GR_OK;
    state.steps_seen = 0;
    for (size_t later = 0; later < count; later++)
        GRI_TRY(add_edges(&state, later));
    return GR_OK;
}
