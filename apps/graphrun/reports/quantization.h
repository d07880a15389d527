/* Quantised models: the names of the rounding modes, and the nodes that still run in floats. */
#ifndef APP_QUANTIZATION_H
#define APP_QUANTIZATION_H

#include "reports/json.h"

/* "onnx" and "fixed". NULL is the default. */
gr_status parse_rounding(const char *name, gr_rounding *rounding, gr_error *error);

/* Prints nothing unless the model is quantised. */
void print_quantization(const gr_plan *plan);

void add_quantization(cJSON *object, const gr_plan *plan);

#endif
