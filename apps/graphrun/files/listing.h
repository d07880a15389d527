/* The files in the folders that -i names. Those of one name, in all the folders, make a frame. */
#ifndef APP_LISTING_H
#define APP_LISTING_H

#include "file_guard.h"
#include "files/inputs.h"

typedef struct listing {
    char **names; /* from any of the folders, each once, in the order of their bytes */
    size_t count;
    size_t capacity;
} listing;

/* Skips hidden files and subfolders, and adds the rest to `guard`. Release the listing even after
 * a failure. */
gr_status list_folders(const input_set *inputs, file_guard *guard, listing *files, gr_error *error);
void release_listing(listing *files);

/* The name of the outputs for one of the files: the same, with .npy in place of .pb, or added to
 * any other ending. Fails if that belongs to another of the files. The caller frees it either way.
 */
gr_status name_output(const listing *files, const char *name, char **output, gr_error *error);

#endif
