/* The samples and labels of `graphrun tune`, read from files and fitted to a graph's inputs. */
#ifndef APP_SAMPLE_FILES_H
#define APP_SAMPLE_FILES_H

#include "model.h"

#include "tune/tune.h"

/* The files are the paths of the model's inputs, which then hold their data. The caller frees the
 * labels, even after a failure. */
gr_status read_samples(model *loaded, gri_samples *samples, gr_error *error);
gr_status read_sample_labels(const char *path, size_t count, int64_t **labels, gr_error *error);

#endif
