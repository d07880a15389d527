/* A blob is the data of a constant, shared by counted references between graphs and plans. Once
 * filled it never changes, and any thread may use it. */
#ifndef GRI_BASE_BLOB_H
#define GRI_BASE_BLOB_H

#include "base/memory.h"

#include <stdatomic.h>

typedef struct gri_blob {
    void *data;
    size_t bytes;
    gr_allocator allocator;
    atomic_size_t references;
    _Atomic(struct gri_derivation *) derivations;
    void (*on_free)(struct gri_blob *blob); /* for data that holds more than bytes; or NULL */

    /* For a compilation that is its only holder: it may be discarded after so many more uses. */
    bool is_expendable;
    size_t uses;
} gri_blob;

/* A blob with one reference and unwritten data at GRI_ALIGNMENT, or NULL. */
gri_blob *gri_blob_create(const gr_allocator *allocator, size_t bytes);

/* Takes over `data`, which came from gri_allocate on the same allocator. On failure it is freed. */
gri_blob *gri_blob_adopt(const gr_allocator *allocator, void *data, size_t bytes);

/* Both accept NULL. */
gri_blob *gri_blob_retain(gri_blob *blob);
void gri_blob_release(gri_blob *blob);

/* Frees the data of a blob that has one holder, who will not read it again. */
void gri_blob_discard(gri_blob *blob);

/* Bounds the time of a search, and the memory that a graph keeps for plans that are gone. */
enum {
    GRI_MAX_DERIVATIONS = 16
};

/* A blob remembers what was derived from it, such as packed weights, so that later plans share the
 * result. `key` holds all else that the result depends on. Finding gives a new reference or NULL;
 * remembering takes a reference of its own, and gives false when out of memory. */
gri_blob *gri_blob_find_derived(gri_blob *source, const void *key, size_t key_bytes);
bool gri_blob_remember(gri_blob *source, const void *key, size_t key_bytes, gri_blob *derived);

#endif
