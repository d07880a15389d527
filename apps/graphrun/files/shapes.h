/* Settling the extents that a graph's inputs leave open, from --shape. `wanted` has each input as
 * it is declared, and gains what is learnt. */
#ifndef APP_SHAPES_H
#define APP_SHAPES_H

#include "options.h"

/* `arguments` are [NAME=]1x3x8x8 or SYMBOL=N. An input that is given another shape than its
 * default's loses its data. */
gr_status apply_shapes(const gr_node *root, const word_list *arguments, gr_tensor *wanted,
                       gr_error *error);

#endif
