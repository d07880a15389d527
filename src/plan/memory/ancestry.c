#include "plan/memory/ancestry.h"

#include <string.h>

/* More steps than any network has between a value's last use and the next use of its bytes. */
enum {
    LONGEST_WINDOW = 2048
};

static uint64_t *end_of(const gri_ancestry *ancestry, size_t step)
{
    return ancestry->ends + step % ancestry->window * (ancestry->window / 64);
}

bool gri_ancestry_start(gri_ancestry *ancestry, gri_arena *arena, size_t step_count)
{
    ancestry->window = gri_min(gri_round_up(step_count + 1, 64), LONGEST_WINDOW);
    ancestry->ends = GRI_NEW(arena, uint64_t, ancestry->window * (ancestry->window / 64));
    ancestry->start = GRI_NEW(arena, uint64_t, ancestry->window / 64);
    return ancestry->ends && ancestry->start;
}

/* Adds an earlier step to the row, and its own row moved that many places further back. */
static void include(const gri_ancestry *ancestry, uint64_t *row, size_t earlier)
{
    size_t distance = ancestry->step - earlier;
    const uint64_t *theirs = end_of(ancestry, earlier);
    size_t shift = distance % 64;
    uint64_t carry = UINT64_C(1) << shift;
    for (size_t word = distance / 64; word < ancestry->window / 64; word++) {
        uint64_t bits = theirs[word - distance / 64];
        row[word] |= bits << shift | carry;
        carry = shift > 0 ? bits >> (64 - shift) : 0;
    }
}

void gri_ancestry_advance(gri_ancestry *ancestry, const gri_emitted *step)
{
    size_t bytes = ancestry->window / 8;
    ancestry->step = step->index;
    memset(ancestry->start, 0, bytes);
    for (size_t i = 0; i < step->waits.count; i++)
        if (step->waits.items[i].groups == 1)
            include(ancestry, ancestry->start, step->waits.items[i].source->index);
    uint64_t *end = memcpy(end_of(ancestry, step->index), ancestry->start, bytes);
    for (size_t i = 0; i < step->waits.count; i++)
        if (step->waits.items[i].groups > 1)
            include(ancestry, end, step->waits.items[i].source->index);
}

bool gri_is_ancestor(const gri_ancestry *ancestry, size_t step)
{
    size_t distance = ancestry->step - step;
    return step < ancestry->step && distance < ancestry->window &&
           ancestry->start[distance / 64] >> distance % 64 & 1;
}
