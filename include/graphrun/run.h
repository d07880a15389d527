/* Running a plan. A run holds the memory of one execution, and is meant to be launched again and
 * again: that allocates nothing. One thread at a time may use a run; for executions side by side,
 * make several runs of one plan. */
#ifndef GRAPHRUN_RUN_H
#define GRAPHRUN_RUN_H

#include <graphrun/plan.h>

typedef struct gr_run gr_run;

typedef struct gr_launch_options {
    size_t size;
} gr_launch_options;

/* Kinds of memory in which a tensor can be asked for. */
typedef enum gr_memory {
    GR_HOST = 0,
} gr_memory;

/* The run keeps the plan alive. */
GR_API gr_status gr_run_create(gr_plan *plan, gr_run **run, gr_error *error);

/* Waits first, if the run is in flight. */
GR_API void gr_run_destroy(gr_run *run);

/* Starts the run and returns. `inputs` are in declared order; one that has a default may be zeroed
 * or left off the end, and one that was fixed as a constant is not read. Their data is borrowed
 * until gr_wait returns. GR_BUSY: the last launch has not been waited for. */
GR_API gr_status gr_launch(gr_run *run, const gr_tensor *inputs, size_t input_count,
                           const gr_launch_options *options, gr_error *error);

/* Works on the run until it has finished, and returns its outcome. */
GR_API gr_status gr_wait(gr_run *run, gr_error *error);

/* Describes an output of a run that has succeeded. The data belongs to the run, is read-only, and
 * lasts until the next launch. */
GR_API gr_status gr_request_tensor(gr_run *run, int output, gr_memory where, gr_tensor *tensor,
                                   gr_error *error);

#endif
