#include "base/names.h"

#include <ctype.h>
#include <string.h>

/* The entry that holds `name`, or the unused one where it belongs. The hash is FNV-1a. */
static struct gri_name_entry *probe(const gri_names *names, const char *name)
{
    uint64_t hash = UINT64_C(0xcbf29ce484222325);
    for (const char *c = name; *c; c++)
        hash = (hash ^ (unsigned char)*c) * UINT64_C(0x100000001b3);
    for (size_t index = (size_t)(hash ^ hash >> 32);; index++) {
        struct gri_name_entry *entry = &names->entries[index & (names->capacity - 1)];
        if (!entry->name || strcmp(entry->name, name) == 0)
            return entry;
    }
}

void *gri_names_find(const gri_names *names, const char *name)
{
    return names->count > 0 ? probe(names, name)->item : NULL;
}

static bool grow(gri_names *names, gri_arena *arena)
{
    gri_names larger = {.count = names->count, .capacity = gri_max(8, names->capacity * 2)};
    larger.entries = GRI_NEW(arena, struct gri_name_entry, larger.capacity);
    if (!larger.entries)
        return false;
    for (size_t i = 0; i < names->capacity; i++)
        if (names->entries[i].name)
            *probe(&larger, names->entries[i].name) = names->entries[i];
    *names = larger;
    return true;
}

bool gri_names_put(gri_names *names, gri_arena *arena, const char *name, void *item)
{
    if (names->count >= names->capacity / 2 && !grow(names, arena))
        return false;
    struct gri_name_entry *entry = probe(names, name);
    names->count += !entry->name;
    *entry = (struct gri_name_entry){name, item};
    return true;
}

enum {
    LONGEST_COMPARED = 64
};

/* Insertions, deletions and replacements between two names, ignoring case. */
static size_t edit_distance(const char *a, const char *b, size_t b_length)
{
    size_t row[LONGEST_COMPARED + 1];
    for (size_t j = 0; j <= b_length; j++)
        row[j] = j;
    for (; *a; a++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= b_length; j++) {
            size_t replaced =
                diagonal + (tolower((unsigned char)*a) != tolower((unsigned char)b[j - 1]));
            diagonal = row[j];
            row[j] = gri_min(replaced, gri_min(row[j], row[j - 1]) + 1);
        }
    }
    return row[b_length];
}

void gri_suggestion_offer(gri_suggestion *suggestion, const char *candidate)
{
    size_t typed_length = strnlen(suggestion->typed, LONGEST_COMPARED + 1);
    size_t length = strnlen(candidate, LONGEST_COMPARED + 1);
    if (typed_length > LONGEST_COMPARED || length > LONGEST_COMPARED)
        return;
    size_t distance = edit_distance(suggestion->typed, candidate, length);
    bool near = distance <= (gri_max(typed_length, length) + 2) / 3 && distance < typed_length;
    if (near && (!suggestion->nearest || distance < suggestion->distance)) {
        suggestion->nearest = candidate;
        suggestion->distance = distance;
    }
}

void gri_suggestion_append(const gri_suggestion *suggestion, gr_error *error)
{
    if (suggestion->nearest)
        gri_error_append(error, "; did you mean '%s'?", suggestion->nearest);
}
