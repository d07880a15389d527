#include "plan/quantized.h"

#include "nodes/number.h"
#include "support/ledger.h"

#include <stdio.h>

enum {
    MOST_INPUTS = 8,
    MOST_CHANNELS = 16,
};

gr_node *root;

static uint64_t seed;
static gr_tensor *inputs[MOST_INPUTS];
static size_t input_count;

/* An input that is 0, or NULL. Adding it to every scale hides those from the pass. */
static gr_node *disguise;

static gr_tensor *random_integers(gr_type type, const int64_t *shape, int rank)
{
    gr_tensor *tensor;
    gr_error error;
    assert_ok(gr_tensor_create(type, shape, rank, &tensor, &error), error);
    for (size_t i = 0; i < gr_tensor_count(tensor); i++)
        gri_store(tensor, i, gri_signed(random_between(&seed, -2000, 2000)));
    return tensor;
}

gr_node *scalar(float value)
{
    gr_tensor tensor = gr_tensor_wrap(&value, GR_FLOAT32, NULL, 0);
    return gr_create_constant_node(root, NULL, &tensor);
}

gr_node *floats(float low, float high, const int64_t *shape, int rank)
{
    return add_random(root, &seed, low, high, shape, rank);
}

gr_node *fed(gr_type type, const int64_t *shape, int rank)
{
    require(input_count < MOST_INPUTS);
    char name[] = {(char)('a' + input_count), 0};
    inputs[input_count++] = random_integers(type, shape, rank);
    gr_node *view = gr_create_node(root, NULL, "Identity");
    gr_bind_input(view, gr_add_input(root, name, type, shape, rank), 0);
    return view;
}

gr_node *stored(gr_type type, const int64_t *shape, int rank)
{
    gr_tensor *tensor = random_integers(type, shape, rank);
    gr_node *node = gr_create_constant_node(root, NULL, tensor);
    gr_tensor_destroy(tensor);
    return node;
}

gr_node *per_channel(const char *op, gr_node *input, grid on, int axis, int channels)
{
    require(channels <= MOST_CHANNELS);
    gr_tensor scales = gr_tensor_wrap((float[MOST_CHANNELS]){0}, GR_FLOAT32, GR_INTS(channels));
    gr_tensor zero_points = gr_tensor_wrap((int32_t[MOST_CHANNELS]){0}, on.type, GR_INTS(channels));
    for (int i = 0; i < channels; i++) {
        gri_store(&scales, (size_t)i, gri_real(on.scale * (1 + i / 4.0)));
        gri_store(&zero_points, (size_t)i,
                  gri_signed((int64_t)on.zero_point * (channels > 1 ? i : 1)));
    }
    gr_node *scale = gr_create_constant_node(root, NULL, &scales);
    gr_node *node = OP(op, input, disguise ? OP("Add", scale, disguise) : scale,
                       on.zero_point ? gr_create_constant_node(root, NULL, &zero_points) : NULL);
    gr_set_int(node, "axis", axis);
    if (strcmp(op, "QuantizeLinear") == 0)
        gr_set_int(node, "output_dtype", on.type);
    return node;
}

gr_node *quantize(gr_node *reals, grid on)
{
    return per_channel("QuantizeLinear", reals, on, 0, 1);
}

gr_node *dequantize(gr_node *integers, grid on)
{
    return per_channel("DequantizeLinear", integers, on, 0, 1);
}

gr_node *source(grid on, const int64_t *shape, int rank)
{
    return dequantize(fed(on.type, shape, rank), on);
}

void result(gr_node *reals, grid on)
{
    add_result(root, quantize(reals, on), "result");
}

static gr_graph *make_graph(void (*build)(int variant), int variant, bool in_floats)
{
    gr_graph *graph = gr_graph_create();
    root = gr_root(graph);
    gr_node *zero = fed(GR_FLOAT32, NULL, 0);
    gri_store(inputs[0], 0, gri_real(0));
    disguise = in_floats ? zero : NULL;
    seed = 1;
    build(variant);
    return graph;
}

static void destroy_graph(gr_graph *graph)
{
    gr_graph_destroy(graph);
    while (input_count > 0)
        gr_tensor_destroy(inputs[--input_count]);
}

static fixture run(gr_graph *graph, const char *hint, gr_rounding rounding)
{
    gr_compile_options options = {.size = sizeof options, .hint = hint, .rounding = rounding};
    fixture running = fixture_start(graph, 0, &options);
    gr_tensor tensors[MOST_INPUTS];
    for (size_t i = 0; i < input_count; i++)
        tensors[i] = *inputs[i];
    fixture_run(&running, tensors, input_count);
    return running;
}

/* A tenth of the integers may be a step off, or in the `fixed` mode any number of them. */
static void assert_close(const gr_tensor *actual, const gr_tensor *meant, gr_rounding rounding)
{
    require(actual->type == meant->type && gri_same_shape(actual, meant));
    size_t count = gr_tensor_count(meant);
    if (meant->type == GR_FLOAT32) {
        assert_floats_near(actual->data, meant->data, count, 1e-4);
        return;
    }
    size_t different = 0;
    for (size_t i = 0; i < count; i++) {
        double distance = fabs(gri_load_double(actual, i) - gri_load_double(meant, i));
        require(distance <= 1);
        different += distance > 0;
    }
    require(rounding == GR_ROUND_FIXED || different <= 1 + count / 10);
}

static void append(char *text, size_t room, const char *separator, const char *word)
{
    size_t used = strlen(text);
    snprintf(text + used, room - used, "%s%s", used > 0 ? separator : "", word);
}

static void assert_steps(const gri_plan_report *report, const char *steps)
{
    char ops[1024] = "";
    if (*steps == '*')
        append(ops, sizeof ops, "", "*");
    for (size_t i = 0; i < report->step_count; i++)
        append(ops, sizeof ops, " ", report->steps[i].nodes[0].op);
    if (*steps != '*' || !strstr(ops, steps + 1))
        assert_string_equal(ops, steps);
}

void check(void (*build)(int variant), int variant, const char *steps)
{
    gr_graph *graph = make_graph(build, variant, true);
    fixture meaning = run(graph, "reference", GR_ROUND_ONNX);
    destroy_graph(graph);
    graph = make_graph(build, variant, false);
    for (gr_rounding rounding = GR_ROUND_ONNX; rounding <= GR_ROUND_FIXED; rounding++) {
        fixture plain = run(graph, "reference", rounding);
        fixture tuned = run(graph, NULL, rounding);
        assert_steps(plain.report, steps);
        for (int i = 0; i < gr_plan_output_count(plain.plan); i++) {
            gr_tensor meant = fixture_output(&meaning, i);
            gr_tensor outputs[] = {fixture_output(&plain, i), fixture_output(&tuned, i)};
            assert_close(&outputs[0], &meant, rounding);
            assert_close(&outputs[1], &meant, rounding);
            if (*steps != '*' && meant.type != GR_FLOAT32)
                assert_memory_equal(outputs[1].data, outputs[0].data, gr_tensor_bytes(&meant));
        }
        fixture_stop(&plain);
        fixture_stop(&tuned);
    }
    destroy_graph(graph);
    fixture_stop(&meaning);
}

void check_results_agree(void (*build)(int variant), int variant)
{
    gr_graph *graph = make_graph(build, variant, false);
    for (gr_rounding rounding = GR_ROUND_ONNX; rounding <= GR_ROUND_FIXED; rounding++) {
        fixture running = run(graph, NULL, rounding);
        gr_tensor outputs[] = {fixture_output(&running, 0), fixture_output(&running, 1)};
        assert_memory_equal(outputs[0].data, outputs[1].data, gr_tensor_bytes(&outputs[0]));
        fixture_stop(&running);
    }
    destroy_graph(graph);
}

void check_nodes(void (*build)(int variant), int variant, const char *ops)
{
    gr_graph *graph = make_graph(build, variant, false);
    fixture running = run(graph, "reference", GR_ROUND_ONNX);
    char listed[256] = "";
    for (size_t i = 0; i < running.report->steps[0].node_count; i++)
        append(listed, sizeof listed, "+", running.report->steps[0].nodes[i].op);
    assert_string_equal(listed, ops);
    fixture_stop(&running);
    destroy_graph(graph);
}

void check_allocations(void (*build)(int variant), int variant)
{
    gr_graph *graph = make_graph(build, variant, false);
    ledger books = {0};
    gr_allocator allocator = ledger_allocator(&books);
    gr_runtime_options with = {.size = sizeof with, .allocator = &allocator};
    gr_compile_options options = {.size = sizeof options, .hint = "reference"};
    gr_runtime *runtime;
    gr_error error;
    assert_ok(gr_runtime_create(0, &with, &runtime, &error), error);
    size_t held = books.outstanding;
    bool was_refused = true;
    for (size_t ahead = 1; was_refused; ahead++) {
        gr_plan *plan;
        books.refused = books.requests + ahead;
        gr_status status = gr_compile(runtime, graph, &options, &plan, &error);
        was_refused = books.requests >= books.refused;
        assert_int_equal(status, was_refused ? GR_NO_MEMORY : GR_OK);
        gr_plan_destroy(plan);
        assert_int_equal(books.outstanding, held);
    }
    gr_runtime_destroy(runtime);
    destroy_graph(graph);
}
