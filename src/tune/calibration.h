/* Finding, from sample inputs, the ranges that the int8 knob has to cover. */
#ifndef GRI_TUNE_CALIBRATION_H
#define GRI_TUNE_CALIBRATION_H

#include <graphrun/plan.h>

#include "graph/numbering.h"

/* Batches of inputs, all of the same types and shapes. */
typedef struct gri_calibration_samples {
    size_t batch_count;
    size_t input_count;
    /* Sets `inputs`, in declared order, to data that lasts until the next call. A batch may be
     * asked for more than once. */
    gr_status (*fetch)(void *user, size_t batch, gr_tensor *inputs, gr_error *error);
    void *user;
} gri_calibration_samples;

/* Runs the exact graph on the samples, and replaces the ranges and the model hash of
 * `configurations`. An op that cannot be in int8 gets no range, so gri_find_calibration tells which
 * can. The memory that it takes does not depend on the number of batches. */
gr_status gri_calibrate(gr_runtime *runtime, const gr_graph *graph, const gri_numbering *numbering,
                        const gri_calibration_samples *samples, gr_configurations *configurations,
                        gr_error *error);

#endif
