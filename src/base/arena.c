#include "base/arena.h"

#include <stdalign.h>
#include <stdio.h>
#include <string.h>

/* With 0, each object is a block of its own, which a test can refuse and a sanitizer can fence. */
#ifndef GRI_LARGEST_CHUNK
#define GRI_LARGEST_CHUNK (1 << 20)
#endif

enum {
    SMALLEST_CHUNK = 4096,
};

struct gri_chunk {
    struct gri_chunk *next;
    alignas(max_align_t) char memory[];
};

struct gri_hold {
    struct gri_hold *next;
    gri_blob *blob;
};

gri_arena gri_arena_make(const gr_allocator *allocator)
{
    return allocator ? (gri_arena){.allocator = *allocator} : (gri_arena){0};
}

void gri_arena_free(gri_arena *arena)
{
    /* A copy, since an object may keep its arena inside that arena. */
    gri_arena old = *arena;
    *arena = gri_arena_make(&old.allocator);
    for (struct gri_hold *hold = old.holds; hold; hold = hold->next)
        gri_blob_release(hold->blob);
    while (old.chunks) {
        struct gri_chunk *next = old.chunks->next;
        gri_release(&old.allocator, old.chunks);
        old.chunks = next;
    }
}

static char *add_chunk(gri_arena *arena, size_t bytes)
{
    struct gri_chunk *chunk = gri_allocate(&arena->allocator, sizeof *chunk + bytes);
    if (!chunk)
        return NULL;
    chunk->next = arena->chunks;
    arena->chunks = chunk;
    arena->bytes += bytes;
    return chunk->memory;
}

static char *take(gri_arena *arena, size_t bytes)
{
    if (bytes > arena->room) {
        size_t chunk_bytes = gri_min(gri_max(arena->bytes, SMALLEST_CHUNK), GRI_LARGEST_CHUNK);
        if (bytes > chunk_bytes / 4)
            return add_chunk(arena, bytes);
        char *memory = add_chunk(arena, chunk_bytes);
        if (!memory)
            return NULL;
        arena->next = memory;
        arena->room = chunk_bytes;
    }
    arena->next += bytes;
    arena->room -= bytes;
    return arena->next - bytes;
}

void *gri_arena_allocate(gri_arena *arena, size_t count, size_t size)
{
    size_t bytes = gri_saturating_multiply(count, size);
    if (bytes > PTRDIFF_MAX)
        return NULL;
    char *memory = take(arena, gri_round_up(gri_max(bytes, 1), alignof(max_align_t)));
    return memory ? memset(memory, 0, bytes) : NULL;
}

void *gri_arena_copy(gri_arena *arena, const void *items, size_t count, size_t size)
{
    void *copy = gri_arena_allocate(arena, count, size);
    if (copy && count > 0 && size > 0)
        memcpy(copy, items, count * size);
    return copy;
}

char *gri_arena_string(gri_arena *arena, const char *text)
{
    return gri_arena_copy(arena, text, strlen(text) + 1, 1);
}

char *gri_arena_format(gri_arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    char *text = length < 0 ? NULL : GRI_NEW(arena, char, (size_t)length + 1);
    if (!text)
        return NULL;
    va_start(arguments, format);
    vsnprintf(text, (size_t)length + 1, format, arguments);
    va_end(arguments);
    return text;
}

gri_blob *gri_arena_hold(gri_arena *arena, gri_blob *blob)
{
    struct gri_hold *hold = blob ? GRI_NEW(arena, struct gri_hold, 1) : NULL;
    if (!hold) {
        gri_blob_release(blob);
        return NULL;
    }
    *hold = (struct gri_hold){arena->holds, blob};
    arena->holds = hold;
    return blob;
}

bool gri_arena_reserve(gri_arena *arena, void *items_field, size_t *capacity, size_t wanted,
                       size_t size)
{
    if (wanted <= *capacity)
        return true;
    size_t larger = gri_max(wanted, gri_saturating_multiply(*capacity, 2));
    void *moved = gri_arena_allocate(arena, larger, size);
    if (!moved)
        return false;
    void *items;
    memcpy(&items, items_field, sizeof items);
    if (*capacity > 0)
        memcpy(moved, items, *capacity * size);
    memcpy(items_field, &moved, sizeof moved);
    *capacity = larger;
    return true;
}
