/* What `graphrun FILE` prints about one run or frame: summaries, or a line of JSON. */
#ifndef APP_RESULTS_H
#define APP_RESULTS_H

#include "files/labels.h"
#include "options.h"

typedef struct result_format {
    bool json;
    bool summaries;
    bool names_the_path; /* in summaries */
    label_set labels;
} result_format;

/* Loads the labels, which the caller releases even after a failure. */
gr_status choose_format(const options *given, result_format *format, gr_error *error);

/* `path` is the input's, or NULL if there is none. `tensors` are the plan's outputs. */
void print_result(const result_format *format, const char *path, const gr_plan *plan,
                  const gr_tensor *tensors);

/* Only JSON has a result for a failure. */
void print_failed_result(const result_format *format, const char *path, const char *message);

#endif
