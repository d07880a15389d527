/* Task graphs of regular shapes, as plain lists of edges. */
#ifndef SCHEDBENCH_DAG_H
#define SCHEDBENCH_DAG_H

#include <graphrun/common.h>

typedef struct edge {
    int from;
    int to; /* greater than `from` */
} edge;

/* Task 0 is the only one without a predecessor. */
typedef struct dag {
    int task_count;
    size_t edge_count;
    edge *edges;
} dag;

typedef struct shape {
    const char *name;
    const char *summary;
    void (*connect)(dag *graph); /* may round the count of tasks */
} shape;

/* Ends with a zeroed row. */
extern const shape shapes[];

/* NULL if there is none of that name. */
const shape *find_shape(const char *name);

/* Release the graph even after a failure. */
gr_status make_dag(const shape *form, int task_count, dag *graph, gr_error *error);
void release_dag(dag *graph);

#endif
