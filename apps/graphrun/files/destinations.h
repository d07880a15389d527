/* Checking the paths of -o and --trace before any work is done for them. */
#ifndef APP_DESTINATIONS_H
#define APP_DESTINATIONS_H

#include "file_guard.h"
#include "model.h"

/* Refuses a path that could not be written, is given twice, or leads to something that is read. An
 * output may replace an input's .npy, to carry a value from one call to the next. */
gr_status check_output_files(const model *loaded, gr_error *error);

/* The same where outputs are folders, which it makes. They may replace no input. Adds to `guard`
 * what the flags name. */
gr_status check_output_folders(const model *loaded, file_guard *guard, gr_error *error);

/* For files that are not outputs of the graph. They may replace no input. */
gr_status check_new_files(const model *loaded, const char *const *paths, size_t count,
                          gr_error *error);

#endif
