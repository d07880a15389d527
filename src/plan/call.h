/* A call of a C function, and what is done around its shape rule, both when compiling and in a run.
 */
#ifndef GRI_PLAN_CALL_H
#define GRI_PLAN_CALL_H

#include "plan/steps.h"

typedef enum gri_purpose {
    GRI_SHAPING,
    GRI_CREATING_STATE,
    GRI_RUNNING,
} gri_purpose;

struct gr_call {
    const gri_function_step *step;
    gr_tensor *const *inputs;
    gr_tensor *const *outputs;
    gr_error *error; /* its status is GR_OK until the call fails */
    gri_purpose purpose;
    uint32_t slot;

    const gri_leaf *leaf; /* while compiling; its parameters are `step` */
    struct gr_run *run;   /* NULL while compiling */
    const struct gri_plan_step *site;
    struct gri_cursor *cursor; /* NULL unless it has a lane */
};

/* Checks the inputs that are connected, sets the outputs' shapes from the ports and the shape rule,
 * and checks those. In a run, only dynamic outputs change. */
gr_status gri_shape_outputs(gr_call *call);

/* Checks what is known so far of each input. */
gr_status gri_check_function_inputs(const gr_call *call);

/* Refuses a dynamic output that nothing could give a shape, in a node with so many instances. */
gr_status gri_check_dynamic_outputs(const gri_function *function, uint64_t instances,
                                    gr_error *error);

gr_status gri_failure_of(gr_call *call, gr_status returned);

/* The outcome of a callback. Having reported a failure counts, even if it then returned GR_OK. */
static inline gr_status gri_outcome_of(gr_call *call, gr_status returned)
{
    return returned == GR_OK && call->error->status == GR_OK ? GR_OK
                                                             : gri_failure_of(call, returned);
}

static inline bool gri_is_dynamic_output(const gri_function_step *step, size_t port)
{
    return step->dynamic_outputs && step->dynamic_outputs[port];
}

/* Gives a tensor the type and shape of `like`, and leaves its data. */
static inline void gri_reshape(gr_tensor *tensor, const gr_tensor *like)
{
    void *data = tensor->data;
    *tensor = *like;
    tensor->data = data;
}

#endif
