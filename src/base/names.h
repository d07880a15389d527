/* Finding things by name, and finding the name that a misspelt one was meant to be. */
#ifndef GRI_BASE_NAMES_H
#define GRI_BASE_NAMES_H

#include "base/arena.h"

/* A hash table from names, which it borrows, to pointers. Zeroed, it is empty. */
typedef struct gri_names {
    struct gri_name_entry {
        const char *name; /* NULL in an unused entry */
        void *item;
    } * entries;
    size_t count;
    size_t capacity;
} gri_names;

void *gri_names_find(const gri_names *names, const char *name);

/* Adds or replaces. Gives false when out of memory. */
bool gri_names_put(gri_names *names, gri_arena *arena, const char *name, void *item);

/* Start with {.typed = name}, offer each candidate, then append the outcome to an error. */
typedef struct gri_suggestion {
    const char *typed;
    const char *nearest; /* NULL while nothing is near enough to be a slip */
    size_t distance;
} gri_suggestion;

void gri_suggestion_offer(gri_suggestion *suggestion, const char *candidate);

/* Appends "; did you mean 'x'?" if a candidate was near. */
void gri_suggestion_append(const gri_suggestion *suggestion, gr_error *error);

#endif
