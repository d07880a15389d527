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
    _Atomic uint64_t shares[];   /* the end of the untaken tiles << 32 | the first of them */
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

#endif
