/* What reading and writing files both ask of a path. */
#ifndef GRI_FORMATS_PATH_H
#define GRI_FORMATS_PATH_H

#include "formats/file.h"

/* The length of the path up to and including its last slash. */
int gri_folder_length(const char *path);

gr_status gri_check_path(const char *path, gr_error *error);
gr_status gri_refuse_folder(const char *path, gr_error *error);

#endif
