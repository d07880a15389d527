/* The tensors that feed a graph: read from files, or made up. */
#ifndef APP_INPUTS_H
#define APP_INPUTS_H

#include "environment.h"

/* What to do about an input that has neither a file nor a default. */
typedef enum missing_inputs {
    REFUSE_MISSING,
    ASSUME_SHAPE, /* open extents are 1, and there is no data */
    FILL_RANDOMLY,
} missing_inputs;

/* The arrays are in declared order. */
typedef struct input_set {
    size_t count;
    const char **paths;  /* NULL where none is given */
    bool *is_streamed;   /* its path is a folder of files, which the set does not read */
    gr_tensor *wanted;   /* as declared, with what --shape adds; or the default, if it serves */
    gr_tensor *tensors;  /* zeroed where the default serves, or the input is streamed */
    gr_tensor **owned;   /* what holds their data */
    bool *is_unfinished; /* an image that finish_images has yet to see */
    bool is_exact;       /* files are tensors, and are not converted */
    bool has_image;      /* among the files read so far */
} input_set;

/* Sets the paths, from `arguments` that are [NAME=]PATH. Release the set even after a failure. */
gr_status assign_inputs(const gr_node *root, const word_list *arguments, input_set *inputs,
                        gr_error *error);
void release_inputs(input_set *inputs);

/* Marks as streamed the inputs whose paths are folders, and tells whether there are any. */
bool mark_folders(input_set *inputs);

/* Random values are left in `owned`: their entries in `tensors` have no data yet. */
gr_status read_inputs(const environment *shared, const gr_node *root, missing_inputs missing,
                      input_set *inputs, gr_error *error);

/* Does finish_image to those of `tensors` that are marked as unfinished, and clears the marks. Both
 * arrays are like the set's own. */
gr_status finish_images(const environment *shared, const input_set *inputs, const gr_plan *plan,
                        const gr_tensor *tensors, bool *is_unfinished, gr_error *error);

#endif
