/* Where a plan's nodes went and why, and what it copies, for inspect. */
#ifndef APP_PLACEMENT_H
#define APP_PLACEMENT_H

#include "reports/json.h"

/* Prints nothing if no node has a hint. */
void print_placement(const gr_plan *plan);

/* Adds "copies", "copied_bytes" and "device_bytes". */
void add_copies(cJSON *object, const gr_plan *plan);

#endif
