/* What the camera does with each frame: C preprocessing, the classifier, C postprocessing. */
#ifndef CAMERA_PIPELINE_H
#define CAMERA_PIPELINE_H

#include <graphrun/graph.h>

enum {
    SIDE = 28
};

/* The outputs: an int32, and the float32 probability of that class. */
enum {
    CLASS_OUTPUT,
    SCORE_OUTPUT,
};

/* The input is float32 [1, 1, SIDE, SIDE], at any brightness and contrast. */
gr_graph *build_pipeline(const char *model_path);

#endif
