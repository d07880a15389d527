/* The files that -o asks for. */
#ifndef APP_OUTPUTS_H
#define APP_OUTPUTS_H

#include "files/port_file.h"
#include "options.h"

typedef struct output_set {
    size_t count;
    port_file *files;       /* one whose port is -1 is for an inner value */
    word_list inner_values; /* the names of those, each once */
} output_set;

/* `arguments` are [NAME=]PATH. Release the set even after a failure. */
gr_status assign_outputs(const gr_node *root, const word_list *arguments, output_set *outputs,
                         gr_error *error);
void release_outputs(output_set *outputs);

gr_port plan_output(const gr_plan *plan, int index);

/* The plan's output that a file is for. */
int port_of(const port_file *file, const gr_plan *plan);

/* Refuses a file for a pointer. */
gr_status check_savable(const output_set *outputs, const gr_plan *plan, gr_error *error);

/* `results` are the plan's outputs. */
gr_status save_outputs(const output_set *outputs, const gr_plan *plan, const gr_tensor *results,
                       gr_error *error);

#endif
