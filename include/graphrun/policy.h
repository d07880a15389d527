/* Scheduling policies. A policy chooses the order and the place of the tasks of one run, and the
 * same code serves real runs and schedbench's simulator. It has two optional parts: `plan` ranks
 * and places the tasks beforehand, and the queue hooks hold those that are ready.
 *
 * Unlike the other headers, this one may change between releases. GR_POLICY_VERSION then changes,
 * and a policy that was built for another version is refused. */
#ifndef GRAPHRUN_POLICY_H
#define GRAPHRUN_POLICY_H

#include <graphrun/graph.h>
#include <graphrun/registry.h>

#define GR_POLICY_VERSION 1

/* No task, or no processor in particular. */
#define GR_NONE UINT32_MAX

/* ---- The problem. All times have one unit: nanoseconds, in real runs. */

typedef struct gr_processor {
    uint32_t kind; /* its column in the table of costs */
    uint32_t site; /* its row and column in the table of links */
} gr_processor;

typedef struct gr_link {
    double latency;
    double time_per_byte;
} gr_link;

/* Between different processors it takes `cost`, and its bytes, if any, cross their link. */
typedef struct gr_dependency {
    uint32_t from;
    uint32_t to;
    double cost;
    double bytes;
} gr_dependency;

typedef struct gr_problem {
    uint32_t processor_count;
    uint32_t kind_count;
    uint32_t site_count;
    const gr_processor *processors;
    const gr_link *links; /* [from site][to site]; or NULL, if bytes move at no cost */

    uint32_t task_count;
    const double *costs;     /* [task][kind]: estimates */
    const double *releases;  /* [task]: the earliest start; or NULL */
    const double *deadlines; /* [task]: when it should end, or INFINITY; or NULL */
    uint32_t edge_count;
    const gr_dependency *edges;

    /* The rest is derived from the above before a policy sees it. The edges into task t are
     * inputs[first_input[t]] up to inputs[first_input[t + 1]], and likewise those out of it. */
    const uint32_t *first_input;
    const gr_dependency *inputs;
    const uint32_t *first_output;
    const gr_dependency *outputs;
    const uint32_t *order; /* the tasks, each after those that it depends on */
    const double *shares;  /* [kind]: the fraction of the processors that are of it */
    gr_link mean_link;     /* over all pairs of different processors */
} gr_problem;

/* Where and when a task runs. */
typedef struct gr_booking {
    uint32_t processor;
    double start;
    double end;
} gr_booking;

static inline double gr_task_cost(const gr_problem *problem, uint32_t task_index,
                                  uint32_t processor)
{
    return problem
        ->costs[(size_t)task_index * problem->kind_count + problem->processors[processor].kind];
}

static inline double gr_transfer_cost(const gr_problem *problem, const gr_dependency *dependency,
                                      uint32_t from_processor, uint32_t to_processor)
{
    if (from_processor == to_processor)
        return 0;
    if (!problem->links || dependency->bytes == 0)
        return dependency->cost;
    size_t row = (size_t)problem->processors[from_processor].site * problem->site_count;
    const gr_link *link = &problem->links[row + problem->processors[to_processor].site];
    return dependency->cost + link->latency + dependency->bytes * link->time_per_byte;
}

/* Over all processors, and all pairs of different ones. */
GR_API double gr_mean_task_cost(const gr_problem *problem, uint32_t task);
GR_API double gr_mean_transfer_cost(const gr_problem *problem, const gr_dependency *edge);

/* When the task is released and its inputs have reached the processor, given their bookings. */
GR_API double gr_arrival(const gr_problem *problem, const gr_booking *bookings, uint32_t task,
                         uint32_t processor);

/* ---- Beforehand. */

typedef struct gr_planning {
    const gr_problem *problem;
    void *user;
    uint64_t seed;
    double *ranks;        /* [task], at first 0: a higher one goes first, and then a lower task */
    gr_booking *bookings; /* [task], at first on GR_NONE. Only the processor binds. */
    void *memory;         /* the library's */
} gr_planning;

/* Zeroed memory that lasts until `plan` returns, or NULL. */
GR_API void *gr_planning_allocate(gr_planning *planning, size_t count, size_t size);

/* Ranks each task by the longest path from its start to the end, in mean costs. */
GR_API void gr_rank_upward(gr_planning *planning);

/* List scheduling. Takes the ready tasks by rank, and books each into the idle gap where it ends
 * first: on its processor if it has one, or else on any. `penalties` is NULL or a table like the
 * costs, whose entries are added to the ends that are compared. Then ranks the tasks by start. */
GR_API gr_status gr_book_by_rank(gr_planning *planning, const double *penalties, gr_error *error);

/* ---- During a run. The hooks of one queue are called one at a time, and must not block. */

typedef struct gr_queue {
    const gr_problem *problem;
    void *user;
    const double *ranks;       /* as `plan` left them */
    const gr_booking *planned; /* likewise */
    const gr_booking *actual;  /* of the tasks that have ended */
    double now;                /* since the run began */
    void *state;               /* `state_bytes`, zeroed before each run */
} gr_queue;

struct gr_policy {
    uint32_t version; /* GR_POLICY_VERSION */
    const char *name;
    void *user;

    /* May be called from several threads at once. */
    gr_status (*plan)(gr_planning *planning, gr_error *error);

    /* All three, or none: ready tasks then go by rank, each to its processor if it has one. */
    size_t (*state_bytes)(const gr_problem *problem);
    /* Called once for each task, as it becomes ready: because one has ended on `processor`, or
     * with GR_NONE because it is released. */
    void (*push)(const gr_queue *queue, uint32_t task, uint32_t processor);
    /* The next task for an idle processor, or GR_NONE. While any is queued, some processor must be
     * given one. In a real run another thread may ask in the name of one that is not at hand. */
    uint32_t (*pop)(const gr_queue *queue, uint32_t processor);
};

/* Borrows the policy. It must outlive the registry, and the caches, plans, runs and streams that
 * use it. */
GR_API gr_status gr_registry_add_policy(gr_registry *registry, const gr_policy *policy,
                                        gr_error *error);

/* The built-in policies, then the registry's unless that is NULL, and then NULL. */
GR_API const gr_policy *gr_registry_policy(const gr_registry *registry, int index);

#endif
