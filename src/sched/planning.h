/* Calling on a policy: its plan, and its queue. */
#ifndef GRI_SCHED_PLANNING_H
#define GRI_SCHED_PLANNING_H

#include "sched/problem.h"

#define GRI_PLANNING_NEW(planning, type, count)                                                    \
    ((type *)gr_planning_allocate((planning), (count), sizeof(type)))

/* Fills in a queue's problem, user, ranks and planned bookings, from the arena, by the policy's
 * plan if it has one. */
gr_status gri_plan_queue(const gr_policy *policy, const gr_problem *problem, uint64_t seed,
                         gri_arena *arena, gr_queue *queue, gr_error *error);

/* The policy itself if it has queue hooks, or else one whose hooks follow the plan. */
const gr_policy *gri_queue_hooks(const gr_policy *policy);

/* What the latter would pop, or GR_NONE. */
uint32_t gri_next_by_rank(const gr_queue *queue, uint32_t processor);

/* The tasks in the order in which they would be taken if the best of those that are ready always
 * went next. NULL when out of memory. */
uint32_t *gri_order_by_rank(const gr_problem *problem, const double *ranks, gri_arena *arena);

/* Ranks booked tasks by their starts. `order` has each after those that it depends on, and after
 * those that precede it on its processor at the same instant. False when out of memory. */
bool gri_rank_by_start(gr_planning *planning, const uint32_t *order);

/* Refuses a processor that does not exist, and a rank that is not a number. */
gr_status gri_check_choices(const gr_planning *planning, gr_error *error);

/* Ranks that are equal but for the rounding of their sums become equal. */
void gri_round_ranks(double *ranks, uint32_t count);

#endif
