/* Ops that we lack: they load, are listed together, and can be supplied as functions. */
#include "formats/model_writer.h"

static const gr_tensor pair = {(float[]){3, -4}, GR_FLOAT32, 1, {2}};

static gr_status scale(gr_call *call)
{
    const gr_tensor *input = gr_call_input(call, 0);
    float *output = gr_call_output(call, 0)->data;
    for (size_t i = 0; i < gr_tensor_count(input); i++)
        output[i] = ((const float *)input->data)[i] * gr_call_float(call, "factor", 1);
    return GR_OK;
}

static void supply(const char *name)
{
    gr_function_port ports[] = {{"x", GR_IN, GR_FLOAT32, GR_ANY},
                                {"y", GR_OUT, GR_FLOAT32, GR_ANY}};
    gr_function function = {.size = sizeof function,
                            .name = name,
                            .run = scale,
                            .ports = ports,
                            .port_count = 2,
                            .attributes = &(gr_function_attribute){"factor", GR_FLOAT_ATTRIBUTE},
                            .attribute_count = 1};
    gr_registry *registry = new_registry();
    gr_error error;
    assert_ok(gr_registry_add_function(registry, &function, &error), error);
    loading_options()->registry = registry;
}

static GriOnnx__Model *model_of(char *domain, const char *op)
{
    GriOnnx__Model *model = new_model(13);
    add_input(model, "x", GR_FLOAT32, "2");
    add_node(model, op, "x", "y")->domain = domain;
    add_output(model, "y");
    return model;
}

static void assert_gives(const char *path, float first, float second)
{
    assert_tensor(run_graph(load_graph(path), &pair, 1, NULL),
                  gr_tensor_wrap(FLOATS(first, second), GR_INTS(2)));
}

TEST(every_missing_op_is_listed_whatever_its_attributes)
{
    GriOnnx__Model *model = model_of("", "Loop");
    set_graph(model->graph->nodes[0], "body", model_of("", "Neg"));
    GriOnnx__Node *odd = add_node(model, "Odd", "y", "z");
    odd->domain = "com.example";
    add_attribute(odd, "sparse", GRI_ONNX__ATTRIBUTE__KIND__SPARSE_TENSOR);
    add_attribute(odd, "type", (GriOnnx__Attribute__Kind)13);
    GriOnnx__Tensor *words = new_tensor(pair);
    words->type = 8;
    add_attribute(odd, "words", GRI_ONNX__ATTRIBUTE__KIND__TENSOR)->tensor = words;
    add_function(model, "F", "x", "y", model_of("", "Det"));
    add_call(model, "F", "z", "w");
    assert_compiling_fails(load_graph(save_model(model, "model.onnx")),
                           "Loop (node 'y'), com.example.Odd (node 'z'), Det (node 'y')");
}

TEST(a_function_stands_in_for_a_missing_op_of_any_domain)
{
    GriOnnx__Model *model = model_of("", "Scale");
    set_float(model->graph->nodes[0], "factor", 2);
    supply("Scale");
    assert_gives(save_model(model, "model.onnx"), 6, -8);
    model->graph->nodes[0]->domain = "com.example";
    assert_compiling_fails(load_graph(save_model(model, "model.onnx")), "com.example.Scale");
    supply("com.example.Scale");
    assert_gives("model.onnx", 6, -8);
    assert_loading_survives_no_memory("model.onnx");
}

TEST(a_function_stands_in_for_an_op_in_a_graph_json)
{
    supply("Scale");
    write_json("graph.json", GRAPH("'inputs': [{'name': 'x'}], 'nodes': [{'name': 'n',"
                                   "'op': 'Scale', 'inputs': ['x'], 'attributes': {'factor': 3}}],"
                                   "'outputs': [{'name': 'y', 'from': 'n'}]"));
    assert_gives("graph.json", 9, -12);
}

TEST(a_function_never_replaces_an_op_that_we_have)
{
    supply("Neg");
    assert_gives(save_model(model_of("", "Neg"), "model.onnx"), -3, 4);
}

TEST(a_stand_in_ignores_no_attribute)
{
    supply("Scale");
    GriOnnx__Model *model = model_of("", "Scale");
    set_int(model->graph->nodes[0], "axis", 0);
    assert_compiling_fails(load_graph(save_model(model, "model.onnx")), "axis");
    set_graph(model->graph->nodes[0], "body", model_of("", "Neg"));
    assert_graph_refused(save_model(model, "model.onnx"), GR_UNSUPPORTED, "attribute 'body'");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(every_missing_op_is_listed_whatever_its_attributes),
        SANDBOXED(a_function_stands_in_for_a_missing_op_of_any_domain),
        SANDBOXED(a_function_stands_in_for_an_op_in_a_graph_json),
        SANDBOXED(a_function_never_replaces_an_op_that_we_have),
        SANDBOXED(a_stand_in_ignores_no_attribute),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
