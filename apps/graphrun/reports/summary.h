/* A few lines that describe an output. */
#ifndef APP_SUMMARY_H
#define APP_SUMMARY_H

#include "files/labels.h"

/* The top classes if the labels fit, and otherwise the first values and their range. */
void print_summary(const char *name, const gr_tensor *tensor, const label_set *labels);

#endif
