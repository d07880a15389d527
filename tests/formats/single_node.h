/* Models of one node, for tests of what an op means in each opset. */
#ifndef TESTS_FORMATS_SINGLE_NODE_H
#define TESTS_FORMATS_SINGLE_NODE_H

#include "formats/model_writer.h"

/* From the float32 input "x" of any shape to the output "y". */
typedef struct single {
    GriOnnx__Model *model;
    GriOnnx__Node *node;
} single;

static inline single single_node(int opset, const char *op, const char *inputs)
{
    GriOnnx__Model *model = new_model(opset);
    add_input(model, "x", GR_FLOAT32, NULL);
    add_output(model, "y");
    return (single){model, add_node(model, op, inputs, "y")};
}

static inline void assert_gives(single one, gr_tensor input, gr_tensor expected)
{
    gr_graph *graph = load_graph(save_model(one.model, "model.onnx"));
    assert_tensor(run_graph(graph, &input, 1, NULL), expected);
}

static inline void assert_refused(single one, gr_status expected, const char *text)
{
    assert_graph_refused(save_model(one.model, "model.onnx"), expected, text);
}

#endif
