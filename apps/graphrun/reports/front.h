/* Showing the front that tuning has found. */
#ifndef APP_FRONT_H
#define APP_FRONT_H

#include "program.h"

#include "tune/tune.h"

/* A table, on stdout. */
void print_front(const gri_tuning *tuning, const gri_tuning_options *asked);

/* As SVG. */
gr_status save_front_plot(const gri_tuning *tuning, const gri_tuning_options *asked,
                          const char *path, gr_error *error);

#endif
