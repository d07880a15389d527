/* The six stages of HPVM's edge detector. Images and filters are float32 [height, width], and each
 * stage needs an instance for every pixel of its first input. */
#ifndef EDGE_DETECTOR_STAGES_H
#define EDGE_DETECTOR_STAGES_H

#include <graphrun/function.h>

extern const gr_function smooth_stage;    /* image, filter */
extern const gr_function laplacian_stage; /* image, neighbourhood */
extern const gr_function crossings_stage; /* laplacian, neighbourhood */
extern const gr_function gradient_stage;  /* image, filter along x, filter along y */
extern const gr_function maximum_stage;   /* gradient */
extern const gr_function reject_stage;    /* crossings, gradient, maximum */

#endif
