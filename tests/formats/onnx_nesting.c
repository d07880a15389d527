/* Graphs within an ONNX model: the branches of If, and the model's own functions. */
#include "formats/model_writer.h"
#include "graph/graph.h"

#include <stdio.h>

static const gr_tensor pair = {(float[]){3, -4}, GR_FLOAT32, 1, {2}};

static gr_graph *load(const GriOnnx__Model *model)
{
    return load_graph(save_model(model, "model.onnx"));
}

static void assert_refused(const GriOnnx__Model *model, gr_status expected, const char *text)
{
    assert_graph_refused(save_model(model, "model.onnx"), expected, text);
}

static void assert_pair(const gr_tensor *actual, float first, float second)
{
    assert_tensor(actual, gr_tensor_wrap(FLOATS(first, second), GR_INTS(2)));
}

/* A model from "x" to "y", with no nodes yet. */
static GriOnnx__Model *frame(void)
{
    GriOnnx__Model *model = new_model(18);
    add_input(model, "x", GR_FLOAT32, "2");
    add_output(model, "y");
    return model;
}

/* A branch or a body of one node, whose output is "r". */
static GriOnnx__Model *one_op(const char *op, const char *inputs)
{
    GriOnnx__Model *graph = new_model(18);
    add_node(graph, op, inputs, "r");
    add_output(graph, "r");
    return graph;
}

/* ---- If */

static GriOnnx__Model *passing(const char *value)
{
    GriOnnx__Model *graph = new_model(18);
    add_output(graph, value);
    return graph;
}

static GriOnnx__Node *add_if(GriOnnx__Model *model, const char *condition, const char *output,
                             const GriOnnx__Model *then, const GriOnnx__Model *otherwise)
{
    GriOnnx__Node *node = add_node(model, "If", condition, output);
    set_graph(node, "else_branch", otherwise);
    set_graph(node, "then_branch", then);
    return node;
}

static GriOnnx__Model *frame_with_conditions(void)
{
    GriOnnx__Model *model = frame();
    add_input(model, "a", GR_BOOL, "");
    add_input(model, "b", GR_BOOL, "");
    return model;
}

static const gr_tensor *run_with(const gr_graph *graph, bool a, bool b)
{
    gr_tensor inputs[] = {pair, {&a, GR_BOOL}, {&b, GR_BOOL}};
    return run_graph(graph, inputs, GRI_COUNT(inputs), NULL);
}

/* y = a ? (b ? x + w : late) : x * own, where late = -x is defined after the If. */
static GriOnnx__Model *nested_ifs(void)
{
    GriOnnx__Model *then = passing("inner");
    add_if(then, "b", "inner", one_op("Add", "x,w"), passing("late"));
    GriOnnx__Model *otherwise = one_op("Mul", "x,own");
    add_weight(otherwise, "own", gr_tensor_wrap(FLOATS(2, 3), GR_INTS(2)));
    GriOnnx__Model *model = frame_with_conditions();
    add_weight(model, "w", gr_tensor_wrap(FLOATS(10, 20), GR_INTS(2)));
    add_if(model, "a", "y", then, otherwise);
    add_node(model, "Neg", "x", "late");
    return model;
}

TEST(branches_read_the_values_around_them_at_any_depth)
{
    gr_graph *graph = load(nested_ifs());
    assert_pair(run_with(graph, true, true), 13, 16);
    assert_pair(run_with(graph, true, false), -3, 4);
    assert_pair(run_with(graph, false, true), 6, -12);
    /* The condition, and b, x, w and late once each. */
    assert_int_equal(gr_root(graph)->children.items[1]->sources.count, 5);
}

TEST(a_branch_keeps_the_model_s_opset)
{
    GriOnnx__Model *then = one_op("Clip", "x");
    set_float(then->graph->nodes[0], "min", -1);
    GriOnnx__Model *model = frame_with_conditions();
    model->opsets[0]->version = 9;
    add_if(model, "a", "y", then, passing("x"));
    assert_pair(run_with(load(model), true, true), 3, -1);
}

TEST(a_branch_s_values_are_its_own)
{
    GriOnnx__Model *model = frame_with_conditions();
    add_if(model, "a", "y", one_op("Neg", "x"), passing("r"));
    assert_refused(model, GR_INVALID, "node 'y': the value 'r' is never defined");
}

static GriOnnx__Model *ifs_within_ifs(int depth)
{
    GriOnnx__Model *inner = one_op("Neg", "x");
    for (int level = 1; level < depth; level++) {
        GriOnnx__Model *outer = passing("r");
        add_if(outer, "a", "r", inner, passing("x"));
        inner = outer;
    }
    GriOnnx__Model *model = frame_with_conditions();
    add_if(model, "a", "y", inner, passing("x"));
    return model;
}

TEST(ifs_nest_up_to_the_limit)
{
    assert_pair(run_with(load(ifs_within_ifs(63)), true, true), -3, 4);
    assert_refused(ifs_within_ifs(500), GR_OVER_LIMIT, "nested over 128 deep");
}

TEST(a_malformed_if_is_explained)
{
    GriOnnx__Model *model = frame_with_conditions();
    GriOnnx__Node *node = add_if(model, "a", "y,z", passing("x"), passing("x"));
    assert_refused(model, GR_INVALID, "node 'y': it has 2 outputs, but its 'then_branch' has 1");
    node->n_outputs = 1;
    node->attributes[0]->graph.len--;
    assert_refused(model, GR_INVALID, "its attribute 'else_branch' is damaged");
    node->n_attributes = 1;
    assert_refused(model, GR_INVALID, "it needs a graph as its attribute 'then_branch'");
    set_int(node, "axis", 0);
    assert_refused(model, GR_INVALID, "no further attribute 'axis'");
    node->n_inputs = 0;
    assert_refused(model, GR_INVALID, "an If has one input, not 0");
    model = frame_with_conditions();
    add_if(model, "a", "y", frame(), passing("x"));
    assert_refused(model, GR_INVALID, "node 'y/then': input 'x': a branch of an If can have no");
}

/* ---- Functions */

static void refer(GriOnnx__Node *node, const char *name, char *reference)
{
    add_attribute(node, name, GRI_ONNX__ATTRIBUTE__KIND__UNSTATED)->reference = reference;
}

static void add_default(GriOnnx__Function *function, char *name, float value)
{
    GriOnnx__Attribute *attribute = APPEND(function, defaults, gri_onnx__attribute__descriptor);
    attribute->name = name;
    attribute->has_real = true;
    attribute->real = value;
}

TEST(an_attribute_comes_from_the_call_or_else_the_nearest_default)
{
    GriOnnx__Model *leaky = one_op("LeakyRelu", "v");
    refer(leaky->graph->nodes[0], "alpha", "slope");
    GriOnnx__Model *wrapper = new_model(18);
    refer(add_call(wrapper, "Leaky", "v", "r"), "slope", "gain");
    GriOnnx__Model *model = frame();
    GriOnnx__Function *outer = add_function(model, "Wrapper", "v", "r", wrapper);
    GriOnnx__Function *inner = add_function(model, "Leaky", "v", "r", leaky);
    GriOnnx__Node *call = add_call(model, "Wrapper", "x", "y");

    assert_pair(run_graph(load(model), &pair, 1, NULL), 3, -0.04F);
    add_default(inner, "slope", 0.5F);
    assert_pair(run_graph(load(model), &pair, 1, NULL), 3, -2);
    add_default(outer, "gain", 2);
    assert_pair(run_graph(load(model), &pair, 1, NULL), 3, -8);
    set_float(call, "gain", 3);
    assert_pair(run_graph(load(model), &pair, 1, NULL), 3, -12);
}

/* Affine(v) = v * [2, 3] + its attribute "offset", and y = Affine(Affine(x)). */
static GriOnnx__Model *affine_twice(void)
{
    GriOnnx__Model *body = one_op("Add", "product,shift");
    add_attribute(add_node(body, "Constant", "", "factor"), "value",
                  GRI_ONNX__ATTRIBUTE__KIND__TENSOR)
        ->tensor = new_tensor(gr_tensor_wrap(FLOATS(2, 3), GR_INTS(2)));
    refer(add_node(body, "Constant", "", "shift"), "value", "offset");
    add_node(body, "Mul", "v,factor", "product");
    GriOnnx__Model *model = frame();
    add_function(model, "Affine", "v", "r", body);
    GriOnnx__Node *calls[] = {add_call(model, "Affine", "x", "half"),
                              add_call(model, "Affine", "half", "y")};
    for (size_t i = 0; i < GRI_COUNT(calls); i++)
        add_attribute(calls[i], "offset", GRI_ONNX__ATTRIBUTE__KIND__TENSOR)->tensor =
            new_tensor(gr_tensor_wrap(FLOATS((float)i + 1), NULL, 0));
    return model;
}

TEST(each_call_gets_the_body_s_constants_and_its_own_attributes)
{
    const gr_tensor *outputs = run_graph(load(affine_twice()), &pair, 1, "half");
    assert_pair(&outputs[0], 16, -31);
    assert_pair(&outputs[1], 7, -11);
}

TEST(a_call_may_leave_out_inputs_and_outputs)
{
    GriOnnx__Model *body = new_model(18);
    add_node(body, "Neg", "v", "unused");
    add_if(body, "c", "r", one_op("Clip", "v,low,high"), passing("v"));
    GriOnnx__Model *model = frame_with_conditions();
    add_weight(model, "one", gr_tensor_wrap(FLOATS(1), NULL, 0));
    add_function(model, "Limit", "v,c,low,high", "unused,r,v", body);
    add_call(model, "Limit", "x,a,,one", ",y");
    add_call(model, "Limit", "x,a,one", ",raised,same");
    add_output(model, "raised");
    add_output(model, "same");
    const gr_tensor *outputs = run_with(load(model), true, true);
    assert_pair(&outputs[0], 1, -4);
    assert_pair(&outputs[1], 3, 1);
    assert_pair(&outputs[2], 3, -4);
}

TEST(a_function_has_its_own_opset_or_else_the_model_s)
{
    GriOnnx__Model *body = one_op("Clip", "v");
    set_float(body->graph->nodes[0], "max", 1);
    body->opsets[0]->version = 6;
    GriOnnx__Model *model = frame();
    GriOnnx__Function *function = add_function(model, "Old", "v", "r", body);
    add_call(model, "Old", "x", "y");
    assert_pair(run_graph(load(model), &pair, 1, NULL), 1, -4);
    body->opsets[0]->version = 99;
    assert_refused(model, GR_UNSUPPORTED, "node 'y': function 'local.Old': its opset is 99");
    function->n_opsets = 0;
    assert_compiling_fails(load(model), "max");
}

TEST(an_overload_is_a_function_of_its_own)
{
    GriOnnx__Model *model = frame();
    add_function(model, "F", "v", "r", one_op("Neg", "v"));
    GriOnnx__Function *other = add_function(model, "F", "v", "r", one_op("Abs", "v"));
    GriOnnx__Node *call = add_call(model, "F", "x", "y");
    assert_refused(model, GR_INVALID, "function 'local.F' is defined twice");
    other->overload = "absolute";
    assert_pair(run_graph(load(model), &pair, 1, NULL), -3, 4);
    call->overload = "absolute";
    assert_pair(run_graph(load(model), &pair, 1, NULL), 3, 4);
}

TEST(recursion_is_refused_even_through_a_branch)
{
    GriOnnx__Model *again = passing("r");
    add_call(again, "Outer", "v,c", "r");
    GriOnnx__Model *inner = new_model(18);
    add_if(inner, "c", "out", again, passing("v"));
    GriOnnx__Model *outer = new_model(18);
    add_call(outer, "Inner", "v,c", "r");
    GriOnnx__Model *model = frame_with_conditions();
    add_function(model, "Inner", "v,c", "out", inner);
    add_function(model, "Outer", "v,c", "r", outer);
    add_call(model, "Outer", "x,a", "y");
    assert_refused(model, GR_INVALID, "node 'y/r/out/then/r': function 'local.Outer': it is recur");
}

/* Each function calls the one before it `calls` times, once or twice. */
static GriOnnx__Model *tower(int height, int calls)
{
    GriOnnx__Model *model = frame();
    char name[16] = "F0";
    add_function(model, name, "v", "r", one_op("Neg", "v"));
    for (int level = 1; level < height; level++) {
        GriOnnx__Model *body = new_model(18);
        if (calls == 2)
            add_call(body, name, "v", "t");
        add_call(body, name, calls == 2 ? "t" : "v", "r");
        snprintf(name, sizeof name, "F%d", level);
        add_function(model, name, "v", "r", body);
    }
    add_call(model, name, "x", "y");
    return model;
}

TEST(functions_that_multiply_or_nest_stop_at_the_limits)
{
    assert_pair(run_graph(load(tower(6, 2)), &pair, 1, NULL), 3, -4);
    assert_refused(tower(100, 2), GR_OVER_LIMIT, "'local.F99': it makes over 4194304 nodes");
    assert_refused(tower(1000, 1), GR_OVER_LIMIT, "nested over 128 deep");
}

TEST(a_wrong_call_is_explained)
{
    GriOnnx__Model *model = frame();
    add_function(model, "F", "v", "r", one_op("Neg", "x"));
    GriOnnx__Node *call = add_call(model, "F", "x,x", "y");
    assert_refused(model, GR_INVALID, "it has 1 inputs and 1 outputs, but is called with 2 and 1");
    call->n_inputs = 1;
    assert_refused(model, GR_INVALID, "node 'y/r' (Neg): the value 'x' is never defined");
    refer(call, "alpha", "slope");
    assert_refused(model, GR_INVALID, "refers to 'slope', but the node is in no function");
}

TEST(any_allocation_may_fail)
{
    assert_loading_survives_no_memory(save_model(nested_ifs(), "model.onnx"));
    assert_loading_survives_no_memory(save_model(ifs_within_ifs(12), "model.onnx"));
    assert_loading_survives_no_memory(save_model(affine_twice(), "model.onnx"));
    assert_loading_survives_no_memory(save_model(tower(6, 2), "model.onnx"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(branches_read_the_values_around_them_at_any_depth),
        SANDBOXED(a_branch_keeps_the_model_s_opset),
        SANDBOXED(a_branch_s_values_are_its_own),
        SANDBOXED(ifs_nest_up_to_the_limit),
        SANDBOXED(a_malformed_if_is_explained),
        SANDBOXED(an_attribute_comes_from_the_call_or_else_the_nearest_default),
        SANDBOXED(each_call_gets_the_body_s_constants_and_its_own_attributes),
        SANDBOXED(a_call_may_leave_out_inputs_and_outputs),
        SANDBOXED(a_function_has_its_own_opset_or_else_the_model_s),
        SANDBOXED(an_overload_is_a_function_of_its_own),
        SANDBOXED(recursion_is_refused_even_through_a_branch),
        SANDBOXED(functions_that_multiply_or_nest_stop_at_the_limits),
        SANDBOXED(a_wrong_call_is_explained),
        SANDBOXED(any_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
