/* Where task graphs come from. Each of these fills an empty draft. */
#ifndef SCHEDBENCH_SOURCES_H
#define SCHEDBENCH_SOURCES_H

#include "draft.h"
#include "machine.h"
#include "options.h"

#include <cJSON.h>

/* The plain form: processors, tasks and edges. */
gr_status read_task_file(const cJSON *document, draft *graph, gr_error *error);

/* WfFormat 1.5. */
gr_status read_workflow(const cJSON *document, draft *graph, gr_error *error);

/* An ONNX model or a graph.json, with the costs in the file that the options name. What is missing
 * from those is measured and added. It brings its own machine. */
gr_status read_model(const options *given, draft *graph, machine *host, gr_error *error);

/* The shape that the options name, with costs. */
gr_status generate_graph(const options *given, uint64_t seed, draft *graph, gr_error *error);

#endif
