/* An arena owns many small objects, and frees them all at once. One thread at a time may use it. */
#ifndef GRI_BASE_ARENA_H
#define GRI_BASE_ARENA_H

#include "base/blob.h"
#include "base/error.h"

/* Zeroed, it is empty and uses the C library's allocator. */
typedef struct gri_arena {
    gr_allocator allocator;
    struct gri_chunk *chunks;
    char *next;
    size_t room;
    size_t bytes; /* taken from the allocator so far */
    struct gri_hold *holds;
} gri_arena;

gri_arena gri_arena_make(const gr_allocator *allocator);
void gri_arena_free(gri_arena *arena);

/* All of these return NULL when out of memory. Memory is zeroed, and aligned as by malloc. */
void *gri_arena_allocate(gri_arena *arena, size_t count, size_t size);
void *gri_arena_copy(gri_arena *arena, const void *items, size_t count, size_t size);
char *gri_arena_string(gri_arena *arena, const char *text);
char *gri_arena_format(gri_arena *arena, const char *format, ...) GRI_PRINTF(2);

#define GRI_NEW(arena, type, count) ((type *)gri_arena_allocate((arena), (count), sizeof(type)))

/* Takes over one reference to `blob`, until the arena is freed. Returns the blob, or NULL if it is
 * NULL or memory ran out; the reference has then been released. */
gri_blob *gri_arena_hold(gri_arena *arena, gri_blob *blob);

/* A growing array in an arena. Zeroed, it is empty. Growing moves the items. */
#define GRI_LIST(type)                                                                             \
    struct {                                                                                       \
        type *items; /* NOLINT(bugprone-macro-parentheses): a type cannot be bracketed */          \
        size_t count;                                                                              \
        size_t capacity;                                                                           \
    }

/* These give false when out of memory. GRI_EXTEND adds zeroed items until there are `wanted`. */
#define GRI_RESERVE(arena, list, wanted)                                                           \
    gri_arena_reserve((arena), &(list)->items, &(list)->capacity, (wanted), sizeof *(list)->items)
#define GRI_PUSH(arena, list, item)                                                                \
    (GRI_RESERVE(arena, list, (list)->count + 1) && ((list)->items[(list)->count++] = (item), true))
#define GRI_EXTEND(arena, list, wanted)                                                            \
    (GRI_RESERVE(arena, list, wanted) && ((list)->count = gri_max((list)->count, (wanted)), true))

bool gri_arena_reserve(gri_arena *arena, void *items_field, size_t *capacity, size_t wanted,
                       size_t size);

#endif
