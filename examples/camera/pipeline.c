#include "pipeline.h"

#include <graphrun/graphrun.h>

#include <math.h>

/* The classifier expects pixels that span the range from 0 to 1. */
static gr_status stretch(gr_call *call)
{
    const float *raw = gr_call_input(call, 0)->data;
    float *image = gr_call_output(call, 0)->data;
    float darkest = raw[0];
    float brightest = raw[0];
    for (int i = 1; i < SIDE * SIDE; i++) {
        darkest = fminf(darkest, raw[i]);
        brightest = fmaxf(brightest, raw[i]);
    }
    if (brightest == darkest)
        return gr_call_fail(call, "every pixel is %g", darkest);
    for (int i = 0; i < SIDE * SIDE; i++)
        image[i] = (raw[i] - darkest) / (brightest - darkest);
    return GR_OK;
}

static const gr_function_port stretch_ports[] = {
    {"raw", GR_IN, GR_FLOAT32, 4, {1, 1, SIDE, SIDE}},
    {"image", GR_OUT, GR_FLOAT32, 4, {1, 1, SIDE, SIDE}},
};

static const gr_function stretch_function = {
    .size = sizeof(gr_function),
    .name = "stretch",
    .run = stretch,
    .ports = stretch_ports,
    .port_count = 2,
};

enum {
    CLASSES = 10
};

static gr_status choose(gr_call *call)
{
    const float *scores = gr_call_input(call, 0)->data;
    int32_t best = 0;
    for (int32_t i = 1; i < CLASSES; i++)
        if (scores[i] > scores[best])
            best = i;
    *(int32_t *)gr_call_output(call, 0)->data = best;
    *(float *)gr_call_output(call, 1)->data = scores[best];
    return GR_OK;
}

static const gr_function_port choose_ports[] = {
    {"scores", GR_IN, GR_FLOAT32, 2, {1, CLASSES}},
    {"class", GR_OUT, GR_INT32},
    {"score", GR_OUT, GR_FLOAT32},
};

static const gr_function choose_function = {
    .size = sizeof(gr_function),
    .name = "choose",
    .run = choose,
    .ports = choose_ports,
    .port_count = 3,
};

gr_graph *build_pipeline(const char *model_path)
{
    gr_graph *graph = gr_graph_create();
    gr_node *root = gr_root(graph);
    gr_node *before = gr_create_function_node(root, "preprocess", &stretch_function);
    gr_node *model = gr_create_model_node(root, "classifier", model_path);
    gr_node *after = gr_create_function_node(root, "postprocess", &choose_function);

    gr_bind_input(before, gr_add_input(root, "raw", GR_FLOAT32, GR_INTS(1, 1, SIDE, SIDE)), 0);
    gr_create_edge(before, model, GR_ALL_TO_ALL, 0, 0);
    gr_create_edge(model, after, GR_ALL_TO_ALL, 0, 0);
    gr_bind_output(after, 0, gr_add_output(root, "class"));
    gr_bind_output(after, 1, gr_add_output(root, "score"));
    return graph;
}
