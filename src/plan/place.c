/* Choosing each leaf's back end from its hint, and saying why. */
#include "plan/hints.h"

static const gri_assignment *assignment_of(const gri_compilation *compilation, const gri_leaf *leaf)
{
    const gri_placement *placement = compilation->placement;
    return placement ? gri_names_find(&placement->by_node, leaf->name) : NULL;
}

gr_status gri_apply_placement(gri_compilation *compilation)
{
    for (size_t i = 0; compilation->placement && i < compilation->flat.leaves.count; i++) {
        gri_leaf *leaf = compilation->flat.leaves.items[i];
        const gri_assignment *assignment = assignment_of(compilation, leaf);
        if (assignment)
            leaf->hint = assignment->hint;
    }
    return GR_OK;
}

bool gri_hint_prefers(const gri_compilation *compilation, const gri_leaf *leaf,
                      const gri_backend *backend)
{
    for (gri_hint_reader reader = {compilation, leaf->hint}; gri_next_hint_word(&reader);) {
        const gri_backend *named = gri_backend_named(&reader);
        if (named == backend || named == leaf->backend)
            return named == backend;
    }
    return false;
}

const gri_backend *gri_hinted_backend(const gri_compilation *compilation, const gri_leaf *leaf)
{
    if (compilation->target.sole_backend)
        return compilation->target.sole_backend;
    bool has_words = false;
    for (gri_hint_reader reader = {compilation, leaf->hint}; gri_next_hint_word(&reader);) {
        const gri_backend *backend = gri_backend_named(&reader);
        if (backend && (!backend->claims || backend->claims(backend, leaf)))
            return backend;
        has_words = true;
    }
    bool computes = leaf->op ? !leaf->op->is_view : leaf->kind == GRI_FUNCTION_LEAF;
    return has_words && computes ? NULL : gri_default_backend(&compilation->target);
}

/* Appends why each name before the leaf's back end was passed over. Gives the assignment that led
 * to that one, or NULL. */
static const gri_assignment *append_obstacles(const gri_compilation *compilation,
                                              const gri_leaf *leaf, gr_error *text)
{
    gri_hint_reader reader = {compilation, leaf->hint};
    for (const char *separator = ": "; gri_next_hint_word(&reader); separator = ", and ") {
        if (gri_backend_named(&reader) == leaf->backend)
            return reader.assignment;
        gri_error_append(text, "%s", separator);
        gri_append_obstacle(&reader, text);
    }
    return NULL;
}

/* NULL when out of memory. */
static const char *find_reason(gri_compilation *compilation, const gri_leaf *leaf)
{
    if (!leaf->hint)
        return GRI_NO_HINT;
    gr_error obstacles = {0};
    const gri_assignment *general = append_obstacles(compilation, leaf, &obstacles);
    const gri_assignment *own = assignment_of(compilation, leaf);
    const gri_assignment *assignment = own ? own : general;
    gri_arena *arena = &compilation->plan->arena;
    if (assignment && assignment->reason)
        return gri_arena_format(arena, "%s%s", assignment->reason, obstacles.message);
    return gri_arena_format(arena, "its hint is '%s'%s", leaf->hint, obstacles.message);
}

static bool has_same_reason(const gri_compilation *compilation, const gri_leaf *a,
                            const gri_leaf *b)
{
    return a->hint == b->hint && a->backend == b->backend &&
           assignment_of(compilation, a) == assignment_of(compilation, b);
}

gr_status gri_place(gri_compilation *compilation)
{
    gri_leaf *const *leaves = compilation->flat.leaves.items;
    for (size_t i = 0; i < compilation->flat.leaves.count; i++) {
        gri_leaf *leaf = leaves[i];
        if (!(leaf->backend = gri_hinted_backend(compilation, leaf))) {
            leaf->backend = gri_default_backend(&compilation->target);
            if (!GRI_PUSH(compilation->arena, &compilation->fallen_back, leaf))
                return GRI_NO_MEMORY(compilation->error);
        }
        leaf->cores = gri_hinted_cores(compilation, leaf);
        leaf->reason = i > 0 && has_same_reason(compilation, leaf, leaves[i - 1])
                           ? leaves[i - 1]->reason
                           : find_reason(compilation, leaf);
        if (!leaf->reason)
            return GRI_NO_MEMORY(compilation->error);
    }
    return GR_OK;
}

/* The leaves that share an unmet hint share one warning. */
typedef struct fallback {
    const gri_leaf *first;
    size_t others;
    struct fallback *next;
} fallback;

static gr_status warn(gri_compilation *compilation, const fallback *unmet)
{
    const gri_target *target = &compilation->venue->target;
    gr_error text;
    gri_error_set(&text, GR_OK, "node '%s'", unmet->first->name);
    if (unmet->others > 0)
        gri_error_append(&text, " and %zu more", unmet->others);
    gri_error_append(&text, " fell back to %s", gri_default_backend(target)->name);
    append_obstacles(compilation, unmet->first, &text);
    gr_plan *plan = compilation->plan;
    const char *warning = gri_arena_string(&plan->arena, text.message);
    return warning && GRI_PUSH(&plan->arena, &plan->warnings, warning)
               ? GR_OK
               : GRI_NO_MEMORY(compilation->error);
}

gr_status gri_report_unmet_hints(gri_compilation *compilation)
{
    const gri_target *target = &compilation->venue->target;
    gri_names by_hint = {0};
    fallback *first = NULL;
    fallback **last = &first;
    for (size_t i = 0; i < compilation->fallen_back.count; i++) {
        const gri_leaf *leaf = compilation->fallen_back.items[i];
        /* It has since been fused into a leaf on the back end that it asked for. */
        if (leaf->backend != gri_default_backend(target))
            continue;
        if (compilation->options.strict) {
            gri_error_set(compilation->error, GR_UNSUPPORTED, "its hint cannot be met");
            append_obstacles(compilation, leaf, compilation->error);
            return gri_blame(compilation, leaf, GR_UNSUPPORTED);
        }
        fallback *unmet = gri_names_find(&by_hint, leaf->hint);
        if (unmet) {
            unmet->others++;
            continue;
        }
        *last = unmet = GRI_NEW(compilation->arena, fallback, 1);
        if (!unmet || !gri_names_put(&by_hint, compilation->arena, leaf->hint, unmet))
            return GRI_NO_MEMORY(compilation->error);
        unmet->first = leaf;
        last = &unmet->next;
    }
    for (const fallback *unmet = first; unmet; unmet = unmet->next)
        GRI_TRY(warn(compilation, unmet));
    return GR_OK;
}
