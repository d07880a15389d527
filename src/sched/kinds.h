/* The kinds of core that a scheduler's slots are on, and when a slow one should not take a tile. */
#ifndef GRI_SCHED_KINDS_H
#define GRI_SCHED_KINDS_H

#include "base/cores.h"

#include <stdbool.h>
#include <stdint.h>

enum {
    GRI_MAX_KINDS = 8,
    GRI_FULL_SPEED = 1024,
};

typedef struct gri_kind {
    uint32_t slots;
    uint32_t speed; /* 1 to GRI_FULL_SPEED */
    gri_cores cores;
} gri_kind;

/* The fastest kind comes first, and has the first slots. There are none unless the machine has
 * unlike cores and the workers are bound to them. Each has a slot, so the first is big. */
typedef struct gri_kinds {
    uint32_t count;
    gri_kind items[GRI_MAX_KINDS];
} gri_kinds;

static inline uint32_t gri_kind_of_slot(const gri_kinds *kinds, uint32_t slot)
{
    uint32_t kind = 0;
    while (kind + 1 < kinds->count && slot >= kinds->items[kind].slots)
        slot -= kinds->items[kind++].slots;
    return kind;
}

static inline bool gri_kind_is_among(const gri_kind *kind, gri_cores cores)
{
    return cores == GRI_ANY_CORES || cores == kind->cores;
}

static inline uint32_t gri_count_slots(const gri_kinds *kinds, gri_cores cores)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < kinds->count; i++)
        count += gri_kind_is_among(&kinds->items[i], cores) ? kinds->items[i].slots : 0;
    return count;
}

/* The big workers that a little one could leave tiles to. */
typedef struct gri_relief {
    uint32_t speed; /* of each */
    uint32_t busy;  /* with tiles of the same task */
    uint32_t idle;
} gri_relief;

/* Whether they would finish all the untaken tiles in the time that one takes at `speed`. A busy one
 * is taken to be half way through a tile, so a wrong answer costs at most the other half. */
static inline bool gri_relief_is_sooner(gri_relief relief, uint32_t speed, uint32_t untaken)
{
    uint32_t half_tiles = 2 * relief.speed / speed;
    uint32_t by_busy = half_tiles > 0 ? (half_tiles - 1) / 2 : 0;
    return untaken <= relief.busy * by_busy + relief.idle * (half_tiles / 2);
}

#endif
