/* A job's ready tasks, when a policy orders them. One lock makes the hooks simple to write. The
 * tiles of a task that has started are still shared through the deques. */
#ifndef GRI_SCHED_AGENDA_H
#define GRI_SCHED_AGENDA_H

#include "sched/planning.h"
#include "sched/program.h"

/* What a policy made of a program, whose tasks and slots are the problem's tasks and processors. */
typedef struct gri_guidance {
    const gr_policy *policy;
    gr_queue queue; /* but for what belongs to a run */
} gri_guidance;

typedef struct gri_agenda gri_agenda;

/* NULL when out of memory. Nothing that is done with it allocates. */
gri_agenda *gri_agenda_create(const gri_program *program, const gr_allocator *allocator);
void gri_agenda_destroy(gri_agenda *agenda, const gr_allocator *allocator);

/* Sequentially consistent, like a deque's ends. */
uint32_t gri_agenda_count(const gri_agenda *agenda);

/* The next task for the slot, or GR_NONE; the slot is then taken to be looking until it gets one or
 * turns away. With none of its own it gets another slot's, unless that is about to take it.
 *
 * `rival` is GR_NONE, or a task that has left the agenda and wants this thread too. The slot then
 * gets only a task of its own that ranks higher. Hooks cannot be asked for that, and none ranks
 * above the program's entry. */
uint32_t gri_agenda_take(gri_agenda *agenda, uint32_t slot, uint32_t rival);
void gri_agenda_turn_away(gri_agenda *agenda, uint32_t slot);

/* Queues the successors that have become ready, and takes. The program's entry begins a run. */
uint32_t gri_agenda_finish(gri_agenda *agenda, uint32_t task, uint32_t slot, uint32_t rival);

#endif
