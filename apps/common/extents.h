/* Passing an extent from one input of a graph to those that share a symbol with it. */
#ifndef APP_EXTENTS_H
#define APP_EXTENTS_H

#include <graphrun/graph.h>

/* `wanted` has each input as it is declared, and gains what is learnt. `known` has a shape for some
 * of the inputs, and is zeroed for the rest. It may be `wanted`. */
void share_extents(const gr_node *root, const gr_tensor *known, gr_tensor *wanted);

#endif
