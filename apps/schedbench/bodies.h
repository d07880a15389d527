/* What tasks do when they are called, and the check of what they recorded. */
#ifndef SCHEDBENCH_BODIES_H
#define SCHEDBENCH_BODIES_H

#include "dag.h"

typedef enum body {
    EMPTY,
    SPINNING,
    RECORDING,
} body;

/* A task's own data, which its body is given. */
typedef struct task task;
typedef struct task_set task_set;

/* `count` tasks that take `task_ns` each. */
gr_status create_tasks(int count, uint64_t task_ns, task_set **tasks, gr_error *error);
void destroy_tasks(task_set *tasks);
task *task_at(task_set *tasks, int index);

/* Keeps the thread busy for the task's time. */
void spin(const task *self);

/* Spins, and notes the call and its place among the other tasks' starts and ends. */
void record(task *self);

/* Fails unless each task was recorded once, and started after its predecessors had ended. Clears
 * the records for another run. */
gr_status check_records(task_set *tasks, const dag *graph, gr_error *error);

#endif
