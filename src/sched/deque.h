/* A work-stealing deque after Chase and Lev, with a fixed capacity that is never reached. Its owner
 * pushes and pops at the bottom, and any thread steals at the top. It uses sequentially consistent
 * accesses where the published form has fences, which ThreadSanitizer cannot follow. */
#ifndef GRI_SCHED_DEQUE_H
#define GRI_SCHED_DEQUE_H

#include "base/memory.h"

#include <stdalign.h>
#include <stdatomic.h>

#define GRI_NO_ITEM UINT32_MAX

typedef struct gri_deque {
    alignas(GRI_ALIGNMENT) atomic_size_t top;
    atomic_size_t bottom;
    _Atomic uint32_t *items;
    size_t mask; /* the capacity, a power of two, less one */
} gri_deque;

/* Writes the item that will be number `offset` of those that gri_deque_publish adds. */
static inline void gri_deque_stage(gri_deque *deque, size_t offset, uint32_t item)
{
    size_t bottom = atomic_load_explicit(&deque->bottom, memory_order_relaxed);
    atomic_store_explicit(&deque->items[(bottom + offset) & deque->mask], item,
                          memory_order_relaxed);
}

static inline void gri_deque_publish(gri_deque *deque, size_t count)
{
    atomic_store(&deque->bottom,
                 atomic_load_explicit(&deque->bottom, memory_order_relaxed) + count);
}

static inline size_t gri_deque_count(gri_deque *deque)
{
    size_t top = atomic_load(&deque->top);
    ptrdiff_t count = (ptrdiff_t)(atomic_load(&deque->bottom) - top);
    return count > 0 ? (size_t)count : 0;
}

static inline bool gri_deque_has_items(gri_deque *deque)
{
    return gri_deque_count(deque) > 0;
}

/* What a thief would have got a moment ago. */
static inline uint32_t gri_deque_peek(gri_deque *deque)
{
    size_t top = atomic_load(&deque->top);
    return (ptrdiff_t)(atomic_load(&deque->bottom) - top) > 0
               ? atomic_load_explicit(&deque->items[top & deque->mask], memory_order_relaxed)
               : GRI_NO_ITEM;
}

static inline uint32_t gri_deque_pop(gri_deque *deque)
{
    size_t bottom = atomic_load_explicit(&deque->bottom, memory_order_relaxed);
    if (bottom == atomic_load_explicit(&deque->top, memory_order_relaxed))
        return GRI_NO_ITEM;
    size_t last = bottom - 1;
    atomic_store(&deque->bottom, last);
    size_t top = atomic_load(&deque->top);
    uint32_t item = atomic_load_explicit(&deque->items[last & deque->mask], memory_order_relaxed);
    if ((ptrdiff_t)(last - top) > 0)
        return item;
    /* It was the only item, and a thief may be after it too. */
    bool won = top == last && atomic_compare_exchange_strong(&deque->top, &top, bottom);
    atomic_store_explicit(&deque->bottom, bottom, memory_order_release);
    return won ? item : GRI_NO_ITEM;
}

static inline uint32_t gri_deque_steal(gri_deque *deque)
{
    size_t top = atomic_load(&deque->top);
    while ((ptrdiff_t)(atomic_load(&deque->bottom) - top) > 0) {
        uint32_t item =
            atomic_load_explicit(&deque->items[top & deque->mask], memory_order_relaxed);
        if (atomic_compare_exchange_strong(&deque->top, &top, top + 1))
            return item;
    }
    return GRI_NO_ITEM;
}

#endif
