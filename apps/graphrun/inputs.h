/* The tensors that feed a graph: read from files, or made up. */
#ifndef APP_INPUTS_H
#define APP_INPUTS_H

#include "options.h"

/* What to do about an input that has neither a file nor a default. */
typedef enum missing_inputs {
    REFUSE_MISSING,
    ASSUME_SHAPE, /* open extents are 1, and there is no data */
    FILL_RANDOMLY,
} missing_inputs;

typedef struct input_set {
    size_t count;
    gr_tensor *tensors; /* in declared order; zeroed where the default serves */
    gr_tensor **owned;  /* what holds their data */
} input_set;

/* `arguments` are [NAME=]PATH. Release the set even after a failure. */
gr_status gather_inputs(const gr_node *root, const word_list *arguments, missing_inputs missing,
                        input_set *inputs, gr_error *error);
void release_inputs(input_set *inputs);

#endif
