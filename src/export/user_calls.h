/* A node that is a C function becomes a call of one that the firmware defines. Its parameters are
 * what the node has: its connected ports, the attributes that are set, and its instances. */
#ifndef GRI_EXPORT_USER_CALLS_H
#define GRI_EXPORT_USER_CALLS_H

#include "plan/plan.h"

typedef struct gri_user_parameter {
    const char *type; /* with the space or the star that comes before the name */
    const char *name;
    /* The argument is the operand; or else an array of the elements; or else the literal. */
    const gri_operand *operand;
    gr_tensor elements;
    const char *literal;
} gri_user_parameter;

typedef struct gri_user_call {
    const char *function; /* as the graph names it; NULL if the step is no such call */
    GRI_LIST(gri_user_parameter) parameters;
    bool needs_math_header;
} gri_user_call;

static inline bool gri_is_user_step(const gr_plan *plan, size_t step)
{
    return plan->steps[step].kind == GRI_FUNCTION_STEP ||
           plan->steps[step].kind == GRI_INSTANCES_STEP;
}

/* Why that step cannot be exported, or NULL. */
const char *gri_refuse_user_call(const gr_plan *plan, size_t step);

/* Gives false when out of memory. */
bool gri_describe_user_call(gr_plan *plan, size_t step, gri_user_call *call);

/* Whether one declaration serves both. */
bool gri_same_user_function(const gri_user_call *a, const gri_user_call *b);

#endif
