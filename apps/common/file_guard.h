/* Keeps a command from writing over what it reads, or twice to one place. Files are known by what
 * they are, whatever paths or links lead to them. */
#ifndef APP_FILE_GUARD_H
#define APP_FILE_GUARD_H

#include "program.h"

/* Zeroed, it is empty. */
typedef struct file_guard {
    void *sources; /* a search tree */
    char **claims; /* resolved paths */
    size_t claim_count;
} file_guard;

void release_guard(file_guard *guard);

/* ---- What is read. A device, a pipe, NULL or a path to nothing is ignored. */

/* `role` is a literal such as "the labels". Tells whether the file has that role now, and had
 * none before but that of an input. */
bool guard_file(file_guard *guard, const char *path, const char *role);

/* If it is a .npy, a tensor may replace it, to carry a value from one call to the next. */
void guard_input(file_guard *guard, const char *path);

/* The file of --costs, which is read if it exists, and may be written either way. */
void guard_costs(file_guard *guard, const char *path);

/* A graph.json or a model, with the files that loading it reads. */
void guard_graph(file_guard *guard, const char *path, const char *role);

/* ---- What is written. A path that is read or has been claimed is a WRONG_CALL. */

/* These also refuse what could not be written. The folder is made. */
gr_status claim_file(file_guard *guard, const char *path, gr_error *error);
gr_status claim_tensor_file(file_guard *guard, const char *path, gr_error *error);
gr_status claim_folder(file_guard *guard, const char *path, gr_error *error);

/* Claims nothing, so it serves for any number of files. */
gr_status check_destination(const file_guard *guard, const char *path, gr_error *error);

#endif
