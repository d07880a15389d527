/* What `inspect` says of approximation configurations. */
#ifndef APP_CONFIGURATIONS_H
#define APP_CONFIGURATIONS_H

#include "reports/json.h"

/* What the file states of each, and which of them the plan follows. Nothing, if they are NULL. */
void print_configurations(const gr_configurations *configurations, const gr_plan *plan);
void add_configurations(cJSON *root, const gr_configurations *configurations, const gr_plan *plan);

/* A file with one configuration, in which every node is exact. */
gr_status print_template(const gr_graph *graph, gr_error *error);

#endif
