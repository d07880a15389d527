/* Paths, and what they lead to. The caller frees a path that is returned. */
#ifndef APP_FILE_PATHS_H
#define APP_FILE_PATHS_H

#include "program.h"

/* The folder that holds `path`. */
char *folder_of(const char *path);
char *join_path(const char *folder, const char *name);

/* One spelling for all the paths that lead to a file, which need not exist yet; or NULL with errno
 * set. */
char *resolve_path(const char *path);

bool is_folder(const char *path);

/* Fills `text` with the start of a regular file, and a NUL. It is empty for any other path, so that
 * nothing is taken from a pipe. */
void read_start(const char *path, char *text, size_t size);

/* With its parents, unless it exists. A failure leaves the reason in errno. */
bool make_folders(const char *path);

#endif
