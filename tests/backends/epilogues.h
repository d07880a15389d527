/* What may follow a convolution or a product in a sketch, and be fused into it. */
#ifndef TESTS_BACKENDS_EPILOGUES_H
#define TESTS_BACKENDS_EPILOGUES_H

#include "support/sketch.h"

source activate(sketch *draft, source x);

/* A batch norm, whose terms come from `make`. */
source normalise(sketch *draft, source x, int64_t channels,
                 source (*make)(sketch *, const gr_tensor *));

/* Any of a scale, a residual and an activation. `x` has that shape. */
source add_epilogue(sketch *draft, source x, const gr_tensor *shape, bool has_channels);

#endif
