/* Dynamic programming over the units in order. What the rest of the graph costs depends only on
 * where the live tensors are, so of the placements so far that agree on that, only the cheapest is
 * kept; and of those, only the cheapest few hundred. */
#include "costs/search.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    BEAM = 256,
    /* Live tensors that are followed. Any more are priced as if they waited on the host, and went
     * to each of their readers afresh. */
    SLOTS = 16,
    NO_SLOT = SLOTS,
    ON_HOST = 1 << GRI_HOST_SITE,
};

static double copy_time(gr_link link, double bytes)
{
    return link.latency + link.time_per_byte * bytes;
}

/* `whereabouts` has a bit for each site that holds the parcel. Without the host's, it has one. */
static double bring(const gri_prices *prices, uint32_t parcel, size_t site, uint8_t *whereabouts)
{
    if (*whereabouts & 1U << site)
        return 0;
    double bytes = prices->outline->parcels.items[parcel].bytes;
    double time = copy_time(prices->up[site], bytes);
    if (!(*whereabouts & ON_HOST))
        time += copy_time(prices->down[__builtin_ctz(*whereabouts)], bytes);
    *whereabouts |= ON_HOST | 1U << site;
    return time;
}

double gri_price_of(const gri_prices *prices, const uint8_t *sites, uint8_t *whereabouts)
{
    const gri_outline *outline = prices->outline;
    double total = 0;
    for (uint32_t i = 0; i < outline->parcels.count; i++) {
        const gri_parcel *parcel = &outline->parcels.items[i];
        whereabouts[i] = parcel->maker == GR_NONE ? ON_HOST : 1U << sites[parcel->maker];
        if (parcel->is_output)
            total += bring(prices, i, GRI_HOST_SITE, &whereabouts[i]);
    }
    for (size_t i = 0; i < outline->units.count; i++) {
        const gri_unit *unit = &outline->units.items[i];
        total += prices->times[i][sites[i]];
        for (size_t port = 0; port < unit->inputs.count; port++) {
            uint32_t parcel = unit->inputs.items[port];
            total += bring(prices, parcel, sites[i], &whereabouts[parcel]);
        }
    }
    return total;
}

/* The last decision of a placement, and the rank of the one that it continues. */
typedef struct decision {
    uint8_t site;
    uint8_t before;
} decision;

typedef struct partial {
    uint8_t whereabouts[SLOTS]; /* 0 in a free slot */
    double price;
    decision last;
} partial;

typedef struct search {
    const gri_prices *prices;
    gri_arena arena;
    uint8_t *slots; /* by parcel */
    unsigned taken_slots;
    partial *kept;
    size_t kept_count;
    partial *next;
    decision **decisions; /* by unit and rank */
} search;

static void take_slot(search *state, uint32_t parcel)
{
    state->slots[parcel] = (uint8_t)__builtin_ctz(~state->taken_slots);
    if (state->slots[parcel] != NO_SLOT)
        state->taken_slots |= 1U << state->slots[parcel];
}

/* An input of the graph needs no slot until it is first read. */
static void admit_inputs(search *state, const gri_unit *unit)
{
    for (size_t port = 0; port < unit->inputs.count; port++) {
        uint32_t parcel = unit->inputs.items[port];
        if (state->slots[parcel] != NO_SLOT)
            continue;
        take_slot(state, parcel);
        for (size_t i = 0; state->slots[parcel] != NO_SLOT && i < state->kept_count; i++)
            state->kept[i].whereabouts[state->slots[parcel]] = ON_HOST;
    }
}

static void continue_on(const search *state, uint32_t index, size_t site, partial *made)
{
    const gri_prices *prices = state->prices;
    const gri_unit *unit = &prices->outline->units.items[index];
    made->price += prices->times[index][site];
    for (size_t port = 0; port < unit->inputs.count; port++) {
        uint32_t parcel = unit->inputs.items[port];
        uint8_t slot = state->slots[parcel];
        made->price += bring(prices, parcel, site,
                             slot == NO_SLOT ? &(uint8_t){ON_HOST} : &made->whereabouts[slot]);
    }
    for (size_t port = 0; port < unit->outputs.count; port++) {
        uint32_t parcel = unit->outputs.items[port];
        const gri_parcel *facts = &prices->outline->parcels.items[parcel];
        uint8_t slot = state->slots[parcel];
        uint8_t whereabouts = (uint8_t)(1U << site);
        if (facts->is_output || (slot == NO_SLOT && facts->last_reader != GR_NONE))
            made->price += bring(prices, parcel, GRI_HOST_SITE, &whereabouts);
        if (slot != NO_SLOT)
            made->whereabouts[slot] = whereabouts;
    }
}

static void retire_inputs(search *state, uint32_t index, size_t count)
{
    const gri_outline *outline = state->prices->outline;
    const gri_unit *unit = &outline->units.items[index];
    for (size_t port = 0; port < unit->inputs.count; port++) {
        uint32_t parcel = unit->inputs.items[port];
        uint8_t slot = state->slots[parcel];
        if (slot == NO_SLOT || outline->parcels.items[parcel].last_reader != index)
            continue;
        state->taken_slots &= ~(1U << slot);
        for (size_t i = 0; i < count; i++)
            state->next[i].whereabouts[slot] = 0;
    }
}

/* A total order, so that the outcome does not depend on qsort. A tie goes to the host. */
static int by_price(const void *left, const void *right)
{
    const partial *a = left;
    const partial *b = right;
    if (a->price != b->price)
        return a->price < b->price ? -1 : 1;
    return a->last.site != b->last.site ? a->last.site - b->last.site
                                        : a->last.before - b->last.before;
}

static int by_whereabouts(const void *a, const void *b)
{
    int order = memcmp(((const partial *)a)->whereabouts, ((const partial *)b)->whereabouts, SLOTS);
    return order ? order : by_price(a, b);
}

static void keep_the_cheapest(search *state, size_t count)
{
    partial *next = state->next;
    qsort(next, count, sizeof *next, by_whereabouts);
    size_t distinct = 1;
    for (size_t i = 1; i < count; i++)
        if (memcmp(next[i].whereabouts, next[distinct - 1].whereabouts, SLOTS) != 0)
            next[distinct++] = next[i];
    qsort(next, distinct, sizeof *next, by_price);
    state->kept_count = gri_min(distinct, BEAM);
    memcpy(state->kept, next, state->kept_count * sizeof *next);
}

static bool decide(search *state, uint32_t index)
{
    const gri_prices *prices = state->prices;
    const gri_unit *unit = &prices->outline->units.items[index];
    admit_inputs(state, unit);
    for (size_t port = 0; port < unit->outputs.count; port++)
        if (prices->outline->parcels.items[unit->outputs.items[port]].last_reader != GR_NONE)
            take_slot(state, unit->outputs.items[port]);
    size_t count = 0;
    for (size_t site = 0; site < prices->site_count; site++) {
        for (size_t i = 0; isfinite(prices->times[index][site]) && i < state->kept_count; i++) {
            partial *made = &state->next[count++];
            *made = state->kept[i];
            made->last = (decision){(uint8_t)site, (uint8_t)i};
            continue_on(state, index, site, made);
        }
    }
    retire_inputs(state, index, count);
    keep_the_cheapest(state, count);
    decision *decisions = GRI_NEW(&state->arena, decision, state->kept_count);
    for (size_t i = 0; decisions && i < state->kept_count; i++)
        decisions[i] = state->kept[i].last;
    return (state->decisions[index] = decisions) != NULL;
}

static bool run_search(search *state, uint8_t *sites)
{
    const gri_outline *outline = state->prices->outline;
    state->slots = GRI_NEW(&state->arena, uint8_t, outline->parcels.count);
    state->kept = GRI_NEW(&state->arena, partial, BEAM);
    state->next = GRI_NEW(&state->arena, partial, BEAM * state->prices->site_count);
    state->decisions = GRI_NEW(&state->arena, decision *, outline->units.count);
    if (!state->slots || !state->kept || !state->next || !state->decisions)
        return false;
    memset(state->slots, NO_SLOT, outline->parcels.count);
    for (uint32_t i = 0; i < outline->units.count; i++)
        if (!decide(state, i))
            return false;
    size_t rank = 0;
    for (size_t i = outline->units.count; i-- > 0;) {
        sites[i] = state->decisions[i][rank].site;
        rank = state->decisions[i][rank].before;
    }
    return true;
}

gr_status gri_search_placement(const gri_prices *prices, const gr_allocator *allocator,
                               uint8_t *sites, gr_error *error)
{
    search state = {prices, gri_arena_make(allocator), .kept_count = 1};
    bool found = run_search(&state, sites);
    gri_arena_free(&state.arena);
    return found ? GR_OK : GRI_NO_MEMORY(error);
}
