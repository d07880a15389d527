/* A run: the memory of one execution, and the job that works on it. A user's run has it to itself;
 * a stream or a map drives several. */
#ifndef GRI_RUN_RUN_H
#define GRI_RUN_RUN_H

#include <graphrun/run.h>

#include "run/balance.h"
#include "run/mailbox.h"
#include "run/runtime.h"

typedef struct gri_session gri_session;

/* Who drives a run. */
typedef struct gri_driver {
    void (*on_done)(gr_run *run); /* the outcome is set, and the run can be started again */
    void *context;
    gri_session *session; /* NULL only if the plan has no gates */
    gr_run *parent;       /* the run whose map this one serves, or the front of a variant */
} gri_driver;

/* Memory that grows to the largest size that it has been asked for. */
typedef struct gri_block {
    void *memory;
    size_t capacity;
} gri_block;

typedef struct gri_staged_input {
    gri_block copy;   /* for an input that cannot be used where it is */
    void *write_back; /* the caller's memory, if an in-out port works on the copy */
} gri_staged_input;

typedef enum gri_run_phase {
    GRI_NEVER_LAUNCHED,
    GRI_IN_FLIGHT, /* until it has been waited for, or called back */
    GRI_SETTLED,
} gri_run_phase;

struct gr_run {
    gr_tensor **ports;
    char *scratch; /* by slot. Being the run's, it is safe from the tiles of a nested run */
    gr_plan *plan;
    gri_scheduler *scheduler;
    gri_job *job;
    gri_driver driver;
    gri_arena arena;

    gr_tensor *tensors; /* by operand */
    struct gri_lane *lanes;
    struct gri_nest *nests;
    struct gri_run_devices *devices; /* NULL if the plan uses none */
    gr_run **variants;               /* of a front */

    /* A front has these for the largest of its variants, which borrow them, and `scratch`. */
    char *values;
    size_t value_bytes;
    gri_block *pool;
    size_t block_count;
    gri_staged_input *staged; /* by input */
    gri_budget budget;        /* for its blocks. A child spends from its parent's */

    /* Of the latest launch. */
    unsigned launch; /* its number, as the job counts them */
    gr_run *chosen;  /* the run that does the work: this one, unless it is a front */
    gri_ticket ticket;
    const char *refusal;
    gri_terms terms;
    size_t turn; /* its place at the gates */
    gr_trace *trace;
    uint64_t trace_launch;
    int64_t item; /* of a map */
    int64_t item_count;
    _Atomic gri_run_phase phase;

    /* Only a user's own run has these. */
    void (*on_done)(void *user, gr_run *run);
    void *user;
    gri_letter letter;
    uint64_t launch_time;
    gr_counters counters;

    gr_error outcome;
};

/* It holds no reference to the plan. */
gr_status gri_run_make(gr_plan *plan, gri_scheduler *scheduler, const gri_driver *driver,
                       gr_run **run, gr_error *error);

/* Waits first. Accepts NULL. */
void gri_run_free(gr_run *run);

/* Starts a run whose inputs have been fed. The trace must have been shown the plan. */
void gri_run_start(gr_run *run, gri_terms terms, gr_trace *trace, uint64_t trace_launch);

/* The terms that were asked for, with those that were left at 0 inherited from the caller's own
 * run. */
gri_terms gri_terms_for(int priority, uint64_t deadline, uint64_t expiry);

/* Sets `error` to `cause`, after the name of the step's node. */
void gri_name_step(const gr_run *run, const gri_plan_step *step, const gr_error *cause,
                   gr_error *error);

/* Stops the run with this error, unless it has been stopped already. `step` is the one to name. */
void gri_run_fail(gr_run *run, const gri_plan_step *step, const gr_error *error);

/* Makes room for `bytes`, and keeps the first `kept` of them. */
gr_status gri_block_reserve(gr_run *run, gri_block *block, size_t bytes, size_t kept,
                            gr_error *error);

/* Gives a dynamic output of a step the memory for its shape, and keeps its first `kept` bytes. */
gr_status gri_allocate_output(gr_run *run, const gri_plan_step *step, size_t output, size_t kept,
                              gr_error *error);

/* NULL unless the run is one of a front's variants. */
static inline gr_run *gri_front_of(const gr_run *run)
{
    return run->driver.parent && run->driver.parent->variants ? run->driver.parent : NULL;
}

static inline gr_tensor *const *gri_inputs_of(const gr_run *run, const gri_plan_step *step)
{
    return run->ports + step->first_port;
}

static inline gr_tensor *const *gri_outputs_of(const gr_run *run, const gri_plan_step *step)
{
    return gri_inputs_of(run, step) + step->input_count;
}

static inline const gri_step_report *gri_report_of(const gr_run *run, const gri_plan_step *step)
{
    return &run->plan->report.steps[step - run->plan->steps];
}

static inline char *gri_scratch_of(const gr_run *run, uint32_t slot)
{
    return run->scratch + slot * run->plan->report.scratch_bytes;
}

/* ---- inputs.c */

/* Whether the plan can take these inputs. */
gr_status gri_check_inputs(const gr_plan *plan, const gr_tensor *inputs, size_t count,
                           gr_error *error);
gr_status gri_check_input_count(const gr_plan *plan, const gr_tensor *inputs, size_t count,
                                gr_error *error);
gr_status gri_check_input(const gr_plan *plan, size_t index, const gr_tensor *given,
                          gr_error *error);

/* Points the run at inputs that have been checked. It fails only for lack of memory. */
gr_status gri_feed_inputs(gr_run *run, const gr_tensor *inputs, size_t count, gr_error *error);
gr_status gri_feed_input(gr_run *run, size_t index, const gr_tensor *given, gr_error *error);

/* After the run: returns to the caller's memory what in-out ports wrote to copies. */
void gri_write_back_inputs(gr_run *run);

/* ---- counters.c */

/* Counts an execution that has ended. Returns whether it missed its deadline. */
bool gri_count(gr_counters *counters, gr_status status, uint64_t start, uint64_t end,
               uint64_t deadline);

/* The sentence for a status that no node gave. */
const char *gri_stop_text(gr_status status);

#endif
