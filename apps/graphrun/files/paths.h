/* Taking paths apart and putting them together. The caller frees a path that is returned. */
#ifndef APP_PATHS_H
#define APP_PATHS_H

#include "program.h"

/* The folder that holds `path`. */
char *folder_of(const char *path);
char *join_path(const char *folder, const char *name);

bool is_folder(const char *path);

/* With its parents, unless it exists. A failure leaves the reason in errno. */
bool make_folders(const char *path);

#endif
