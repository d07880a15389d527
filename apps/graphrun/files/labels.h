/* The names of a classifier's classes, from a text file with one on each line. */
#ifndef APP_LABELS_H
#define APP_LABELS_H

#include "program.h"

#include "formats/file.h"

typedef struct label_set {
    gri_file file;
    const char **names; /* within the file's data */
    size_t count;
} label_set;

/* Accepts a UTF-8 byte order mark, any kind of line ending, and blank lines at the end. Release the
 * set even after a failure. */
gr_status load_labels(const char *path, label_set *labels, gr_error *error);
void release_labels(label_set *labels);

/* Whether `scores` are rows with a score for each label. Trailing extents of 1 do not count. */
bool labels_fit(const label_set *labels, const gr_tensor *scores);

/* Refuses labels that can fit none of the plan's outputs. An empty set passes. */
gr_status check_labels(const label_set *labels, const gr_plan *plan, gr_error *error);

#endif
