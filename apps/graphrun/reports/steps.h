/* Describing a plan's steps, for inspect and for profiles. */
#ifndef APP_STEPS_H
#define APP_STEPS_H

#include "reports/json.h"

#include "base/tensor.h"
#include "plan/report.h"

/* The first output's type and shape, or "-". */
gri_text output_text(const gri_step_report *step);

/* The back end, and any kind of core: "cpu on big". */
gri_text place_text(const gri_step_report *step);

/* Such as "conv (Conv) + relu (Relu)", cleaned. The caller frees it. */
char *nodes_text(const gri_step_report *step);

/* Adds "nodes", "backend", "kernel", "tiles", "flops" and, if it has one, "output". */
void add_step_facts(cJSON *object, const gri_step_report *step);

#endif
