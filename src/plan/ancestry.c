#include "plan/ancestry.h"

#include <string.h>

/* More steps than any network has between a value's last use and the next use of its bytes. */
enum {
    LONGEST_WINDOW = 2048
};

static uint64_t *row_of(const gri_ancestry *ancestry, size_t step)
{
    return ancestry->rows + step % ancestry->window * (ancestry->window / 64);
}

bool gri_ancestry_start(gri_ancestry *ancestry, gri_arena *arena, size_t step_count)
{
    ancestry->window = gri_min(gri_round_up(step_count + 1, 64), LONGEST_WINDOW);
    ancestry->rows = GRI_NEW(arena, uint64_t, ancestry->window * (ancestry->window / 64));
    return ancestry->rows != NULL;
}

void gri_ancestry_advance(gri_ancestry *ancestry, size_t step, const gri_step_report *report)
{
    size_t words = ancestry->window / 64;
    uint64_t *row = memset(row_of(ancestry, step), 0, words * sizeof *row);
    ancestry->step = step;
    for (size_t i = 0; i < report->after_count; i++) {
        size_t distance = step - report->after[i];
        if (distance >= ancestry->window)
            continue;
        /* The predecessor itself, and its own row moved `distance` places further back. */
        const uint64_t *theirs = row_of(ancestry, report->after[i]);
        size_t shift = distance % 64;
        uint64_t carry = UINT64_C(1) << shift;
        for (size_t word = distance / 64; word < words; word++) {
            uint64_t bits = theirs[word - distance / 64];
            row[word] |= bits << shift | carry;
            carry = shift > 0 ? bits >> (64 - shift) : 0;
        }
    }
}

bool gri_is_ancestor(const gri_ancestry *ancestry, size_t step)
{
    size_t distance = ancestry->step - step;
    return step < ancestry->step && distance < ancestry->window &&
           row_of(ancestry, ancestry->step)[distance / 64] >> distance % 64 & 1;
}
