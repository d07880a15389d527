#include "dag.h"

#include "base/error.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* While there is no array, edges are only counted. */
static void add_edge(dag *graph, int from, int to)
{
    if (graph->edges)
        graph->edges[graph->edge_count] = (edge){from, to};
    graph->edge_count++;
}

static void connect_chain(dag *graph)
{
    for (int task = 1; task < graph->task_count; task++)
        add_edge(graph, task - 1, task);
}

static void connect_wavefront(dag *graph)
{
    int side = (int)lround(sqrt(graph->task_count));
    graph->task_count = side * side;
    for (int task = 1; task < graph->task_count; task++) {
        if (task >= side)
            add_edge(graph, task - side, task);
        if (task % side > 0)
            add_edge(graph, task - 1, task);
    }
}

static void connect_tree(dag *graph)
{
    for (int task = 1; task < graph->task_count; task++)
        add_edge(graph, (task - 1) / 2, task);
}

static void connect_fork_join(dag *graph)
{
    int sink = graph->task_count - 1;
    if (sink == 1)
        add_edge(graph, 0, sink);
    for (int task = 1; task < sink; task++) {
        add_edge(graph, 0, task);
        add_edge(graph, task, sink);
    }
}

const shape shapes[] = {
    {"chain", "each task follows the one before", connect_chain},
    {"wavefront", "a grid whose side is the root of N, rounded; each follows its left and upper",
     connect_wavefront},
    {"tree", "a binary tree that fans out from its root", connect_tree},
    {"fork-join", "a source, N - 2 tasks side by side, and a sink", connect_fork_join},
    {0},
};

const shape *find_shape(const char *name)
{
    for (const shape *row = shapes; row->name; row++)
        if (strcmp(row->name, name) == 0)
            return row;
    return NULL;
}

gr_status make_dag(const shape *form, int task_count, dag *graph, gr_error *error)
{
    dag counted = {.task_count = task_count};
    form->connect(&counted);
    *graph = (dag){.task_count = task_count, .edges = calloc(counted.edge_count + 1, sizeof(edge))};
    if (!graph->edges)
        return GRI_FAIL(error, GR_NO_MEMORY, "out of memory for %zu edges", counted.edge_count);
    form->connect(graph);
    return GR_OK;
}

void release_dag(dag *graph)
{
    free(graph->edges);
}
