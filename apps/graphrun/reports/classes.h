/* Picking the top classes from a classifier's scores. */
#ifndef APP_CLASSES_H
#define APP_CLASSES_H

#include "files/labels.h"

/* How many classes `scores` are for: as many as there are labels if those fit; with no labels, the
 * columns of a vector or a matrix, not counting extents of 1. Otherwise 0. */
size_t count_classes(const gr_tensor *scores, const label_set *labels);

/* Indices of elements: the top five of a single row, or the top one of each row of a batch. Higher
 * scores come first and NaN last; equal ones keep their order. The caller frees them. */
size_t *pick_classes(const gr_tensor *scores, size_t classes, size_t *count);

#endif
