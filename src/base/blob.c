#include "base/blob.h"

#include <string.h>

struct gri_derivation {
    struct gri_derivation *next;
    gri_blob *result;
    size_t key_bytes;
    char key[];
};

gri_blob *gri_blob_adopt(const gr_allocator *allocator, void *data, size_t bytes)
{
    gri_blob *blob = data ? gri_allocate_zeroed(allocator, sizeof *blob) : NULL;
    if (!blob) {
        gri_release(allocator, data);
        return NULL;
    }
    blob->data = data;
    blob->bytes = bytes;
    if (allocator)
        blob->allocator = *allocator;
    atomic_init(&blob->references, 1);
    return blob;
}

gri_blob *gri_blob_create(const gr_allocator *allocator, size_t bytes)
{
    return gri_blob_adopt(allocator, gri_allocate(allocator, bytes), bytes);
}

gri_blob *gri_blob_retain(gri_blob *blob)
{
    if (blob)
        atomic_fetch_add(&blob->references, 1);
    return blob;
}

void gri_blob_release(gri_blob *blob)
{
    if (!blob || atomic_fetch_sub(&blob->references, 1) != 1)
        return;
    if (blob->on_free)
        blob->on_free(blob);
    gr_allocator allocator = blob->allocator;
    for (struct gri_derivation *entry = blob->derivations, *next; entry; entry = next) {
        next = entry->next;
        gri_blob_release(entry->result);
        gri_release(&allocator, entry);
    }
    gri_release(&allocator, blob->data);
    gri_release(&allocator, blob);
}

void gri_blob_discard(gri_blob *blob)
{
    gri_release(&blob->allocator, blob->data);
    blob->data = NULL;
}

gri_blob *gri_blob_find_derived(gri_blob *source, const void *key, size_t key_bytes)
{
    for (struct gri_derivation *entry = source->derivations; entry; entry = entry->next)
        if (entry->key_bytes == key_bytes && memcmp(entry->key, key, key_bytes) == 0)
            return gri_blob_retain(entry->result);
    return NULL;
}

bool gri_blob_remember(gri_blob *source, const void *key, size_t key_bytes, gri_blob *derived)
{
    size_t count = 0;
    for (const struct gri_derivation *known = source->derivations; known; known = known->next)
        if (++count == GRI_MAX_DERIVATIONS)
            return true;
    struct gri_derivation *entry = gri_allocate(&source->allocator, sizeof *entry + key_bytes);
    if (!entry)
        return false;
    entry->result = gri_blob_retain(derived);
    entry->key_bytes = key_bytes;
    memcpy(entry->key, key, key_bytes);
    entry->next = source->derivations;
    while (!atomic_compare_exchange_weak(&source->derivations, &entry->next, entry))
        continue;
    return true;
}
