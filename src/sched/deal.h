/* A deal hands out the tiles of one task. They are split into a contiguous share per slot, so that
 * a thread gets the same part of a tensor in step after step and finds it in its own cache. A
 * thread takes from the front of its share, and then from the back of the others'. */
#ifndef GRI_SCHED_DEAL_H
#define GRI_SCHED_DEAL_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct gri_deal {
    _Atomic uint64_t unfinished; /* tiles, and one for the ticket that invites other threads */
    /* With unlike cores: twice the big workers that are taking tiles, and 1 if the ticket is
     * parked. */
    _Atomic uint32_t big;
    _Atomic uint64_t shares[]; /* the end of the untaken tiles << 32 | the first of them */
} gri_deal;

static inline void gri_deal_start(gri_deal *deal, uint32_t share_count, uint32_t tiles)
{
    atomic_store_explicit(&deal->unfinished, (uint64_t)tiles + 1, memory_order_relaxed);
    for (uint64_t i = 0; i < share_count; i++) {
        uint64_t first = tiles * i / share_count;
        uint64_t end = tiles * (i + 1) / share_count;
        atomic_store_explicit(&deal->shares[i], end << 32 | first, memory_order_relaxed);
    }
}

/* Each share gets tiles in proportion to its weight. */
static inline void gri_deal_start_weighted(gri_deal *deal, uint32_t share_count, uint32_t tiles,
                                           const uint32_t *weights)
{
    atomic_store_explicit(&deal->unfinished, (uint64_t)tiles + 1, memory_order_relaxed);
    uint64_t total = 0;
    for (uint32_t i = 0; i < share_count; i++)
        total += weights[i];
    for (uint64_t i = 0, before = 0, first = 0; i < share_count; i++) {
        before += weights[i];
        uint64_t end = before < total ? (tiles * before + total - 1) / total : tiles;
        atomic_store_explicit(&deal->shares[i], end << 32 | first, memory_order_relaxed);
        first = end;
    }
}

static inline bool gri_deal_take(gri_deal *deal, uint32_t share_count, uint32_t slot,
                                 uint32_t *tile)
{
    for (uint32_t i = 0; i < share_count; i++) {
        _Atomic uint64_t *share = &deal->shares[(slot + i) % share_count];
        uint64_t range = atomic_load(share);
        while ((uint32_t)range < range >> 32) {
            *tile = i == 0 ? (uint32_t)range : (uint32_t)(range >> 32) - 1;
            uint64_t rest = i == 0 ? range + 1 : range - (UINT64_C(1) << 32);
            if (atomic_compare_exchange_weak(share, &range, rest))
                return true;
        }
    }
    return false;
}

static inline uint32_t gri_deal_untaken(gri_deal *deal, uint32_t share_count)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < share_count; i++) {
        uint64_t range = atomic_load(&deal->shares[i]);
        count += (uint32_t)(range >> 32) - (uint32_t)range;
    }
    return count;
}

static inline uint32_t gri_deal_big_count(gri_deal *deal)
{
    return atomic_load(&deal->big) / 2;
}

static inline void gri_deal_big_joins(gri_deal *deal)
{
    atomic_fetch_add(&deal->big, 2);
}

/* Returns whether the ticket was parked. The caller then holds it. */
static inline bool gri_deal_big_leaves(gri_deal *deal)
{
    uint32_t big = atomic_load(&deal->big);
    while (!atomic_compare_exchange_weak(&deal->big, &big, (big - 2) & ~1U))
        continue;
    return big & 1;
}

/* Leaves the ticket to the first big worker that stops taking tiles. Fails if there is none. */
static inline bool gri_deal_park(gri_deal *deal)
{
    uint32_t big = atomic_load(&deal->big);
    while (big > 0)
        if (atomic_compare_exchange_weak(&deal->big, &big, big | 1))
            return true;
    return false;
}

#endif
