/* The parts of random quantised graphs. */
#ifndef TESTS_BACKENDS_QUANTIZED_H
#define TESTS_BACKENDS_QUANTIZED_H

#include "support/sketch.h"

typedef struct grid {
    gr_type type;
    float scale;
    int zero_point;
} grid;

/* An 8-bit tensor, and what its bytes stand for. */
typedef struct quantized {
    source bytes;
    grid grid;
} quantized;

/* constant_of or input_of. */
typedef source supplier(sketch *draft, const gr_tensor *value);

/* An input one time in four. */
supplier *pick_supplier(sketch *draft);

/* Within a factor of 2 of the typical one, and often a power of 2, which makes ties. */
float pick_scale(sketch *draft, float typical);

/* Often an end or the middle of the type's range. */
int pick_zero_point(sketch *draft, gr_type type);

grid pick_grid(sketch *draft, float typical_scale);

source scale_of(sketch *draft, grid of, supplier *supply);
source zero_point_of(sketch *draft, grid of, supplier *supply);

/* An input of the graph, of either type whatever the shape's, with a scale near 1 / 32. */
quantized quantized_input(sketch *draft, const gr_tensor *shape);

source dequantize(sketch *draft, quantized x);
quantized quantize(sketch *draft, source x, grid to);

/* Sometimes adds Relu or Clip, before it quantises. */
quantized clamp_and_quantize(sketch *draft, source x, grid to);

/* A function of each element, between floats. */
source pick_activation(sketch *draft, source x);

#endif
