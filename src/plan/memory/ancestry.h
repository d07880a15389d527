/* Which steps are sure to have finished before another starts. Each step has a bit for each of the
 * steps in a window before it, so the cost is linear. Beyond the window the answer is "not sure".
 */
#ifndef GRI_PLAN_MEMORY_ANCESTRY_H
#define GRI_PLAN_MEMORY_ANCESTRY_H

#include "backends/lowering.h"

/* Bit d of a row is about the step d places earlier. */
typedef struct gri_ancestry {
    size_t window; /* a multiple of 64 */
    uint64_t
        *ends; /* a ring of rows, one for each step of the window: what has finished when it has */
    /* What has finished when the current step starts. That is less, if it waits lane by lane. */
    uint64_t *start;
    size_t step;
} gri_ancestry;

bool gri_ancestry_start(gri_ancestry *ancestry, gri_arena *arena, size_t step_count);

/* Makes `step` the current one. Call it for each in turn, and again when one gains a dependency. */
void gri_ancestry_advance(gri_ancestry *ancestry, const gri_emitted *step);

bool gri_is_ancestor(const gri_ancestry *ancestry, size_t step);

/* When these have finished so has the writer, since they wait for it. */
static inline gri_emitted *const *gri_final_users(const gri_buffer *buffer, size_t *count)
{
    *count = gri_max(buffer->readers.count, 1);
    return buffer->readers.count > 0 ? buffer->readers.items : &buffer->writer;
}

#endif
