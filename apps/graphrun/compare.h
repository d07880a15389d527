/* Whether an output agrees with the one that a test expects. */
#ifndef APP_COMPARE_H
#define APP_COMPARE_H

#include "program.h"

/* The rule of ONNX's test suite: each float within 1e-7 + 1e-3 |expected|, NaN equal to NaN, and
 * integers exact. Rounding errors add up over a whole network, so that also passes within 1e-4 in
 * relative L2 norm, or within 2 steps of an 8-bit output. The error names the worst element. */
gr_status compare_tensors(const gr_tensor *actual, const gr_tensor *expected, bool whole_network,
                          gr_error *error);

#endif
