/* Reading a hint: a list of names in order of preference. */
#ifndef GRI_PLAN_HINTS_H
#define GRI_PLAN_HINTS_H

#include "plan/passes.h"

/* Start with {compilation, hint}. `auto` and `cpu_gpu` give way to the placement's words for them.
 */
typedef struct gri_hint_reader {
    const gri_compilation *compilation;
    const char *rest;
    const char *rest_of_assignment;
    const gri_assignment *assignment; /* that the word came from, or NULL */
    char word[GRI_LONGEST_BACKEND_NAME + 2];
} gri_hint_reader;

bool gri_next_hint_word(gri_hint_reader *reader);

/* What the word stands for, or NULL. */
const gri_backend *gri_backend_named(const gri_hint_reader *reader);

/* The first kind of core in the leaf's hint that has a worker. It holds for any back end on
 * the host, wherever in the list it stands. */
gri_cores gri_hinted_cores(const gri_compilation *compilation, const gri_leaf *leaf);

/* Appends the word, and why it does not take some leaf. */
void gri_append_obstacle(const gri_hint_reader *reader, gr_error *text);

/* A target has `cpu` or `arm` and never both, so that no boundary between them stops fusion. */
static inline const gri_backend *gri_default_backend(const gri_target *target)
{
    if (target->sole_backend)
        return target->sole_backend;
    return target->is_arm ? &gri_arm_backend : &gri_cpu_backend;
}

#endif
