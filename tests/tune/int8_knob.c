/* The int8 knob, and the calibration that it goes by. */
#include "support/graphs.h"

#include "tune/calibration.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* A graph of one input, calibrated on one sample, with one configuration that is all int8. */
typedef struct subject {
    gr_graph *graph;
    gr_node *root;
    gr_node *source;
    gr_tensor *input;
    uint64_t seed;
    gri_arena arena;
    gri_numbering numbering;
    gr_configurations *configurations;
    gr_compile_options options;
} subject;

static subject begin(uint64_t seed, const int64_t *shape, int rank)
{
    subject made = {.seed = seed};
    made.graph = gr_graph_create();
    made.root = gr_root(made.graph);
    made.source = add_source(made.root, "x", shape, rank);
    made.input = random_tensor(&made.seed, shape, rank);
    return made;
}

static gr_status fetch(void *user, size_t batch, gr_tensor *inputs, gr_error *error)
{
    (void)batch, (void)error;
    *inputs = *(const gr_tensor *)user;
    return GR_OK;
}

static void add_int8_configuration(subject *made, const char *name)
{
    gr_error error;
    assert_ok(gri_add_exact_configuration(&made->numbering, name, made->configurations, &error),
              error);
    gri_configuration *added =
        &made->configurations->list.items[made->configurations->list.count - 1];
    for (size_t i = 0; i < added->lines.count; i++)
        for (int op = 0; op < added->lines.items[i].setting_count; op++)
            added->lines.items[i].settings[op].knob.kind = GRI_IN_INT8;
}

static void calibrate(subject *made, gr_node *last)
{
    gr_error error;
    gr_runtime *runtime;
    add_result(made->root, last, "y");
    assert_ok(gr_runtime_create(0, NULL, &runtime, &error), error);
    assert_ok(gri_number_graph(made->graph, &made->arena, &made->numbering, &error), error);
    assert_ok(gri_configurations_create("made", &made->configurations, &error), error);
    assert_ok(gri_calibrate(runtime, made->graph, &made->numbering,
                            &(gri_calibration_samples){2, 1, fetch, made->input},
                            made->configurations, &error),
              error);
    gr_runtime_destroy(runtime);
    add_int8_configuration(made, "int8");
    made->options = (gr_compile_options){sizeof made->options, .strict = true,
                                         .configurations = made->configurations};
}

static void end(subject *made)
{
    gr_configurations_destroy(made->configurations);
    gri_arena_free(&made->arena);
    gr_tensor_destroy(made->input);
    gr_graph_destroy(made->graph);
}

/* Runs it, and checks that the portable kernels give the same bytes. */
static fixture run_int8(const subject *made)
{
    gr_error error;
    gr_runtime *runtime;
    gr_runtime_options options = {sizeof options, .instruction_set = "portable"};
    assert_ok(gr_runtime_create(0, &options, &runtime, &error), error);
    fixture portable = fixture_on(runtime, made->graph, &made->options);
    fixture tuned = fixture_start(made->graph, 2, &made->options);
    fixture_run(&portable, made->input, 1);
    fixture_run(&tuned, made->input, 1);
    gr_tensor output = fixture_output(&tuned, 0);
    assert_floats_near(output.data, fixture_output(&portable, 0).data, gr_tensor_count(&output),
                       count_kernels(&tuned, "conv") > 0 ? 0.05 : 0);
    fixture_stop(&portable);
    gr_runtime_destroy(runtime);
    return tuned;
}

/* No output is further from the exact one than that share of the largest. */
static void assert_near_exact(const subject *made, const fixture *running, double share)
{
    fixture exact = fixture_start(made->graph, 0, NULL);
    fixture_run(&exact, made->input, 1);
    gr_tensor expected = fixture_output(&exact, 0);
    const float *wanted = expected.data;
    const float *got = fixture_output(running, 0).data;
    double largest = 0;
    for (size_t i = 0; i < gr_tensor_count(&expected); i++)
        largest = fmax(largest, fabsf(wanted[i]));
    for (size_t i = 0; i < gr_tensor_count(&expected); i++)
        if (!(fabs((double)got[i] - wanted[i]) <= share * largest))
            stop_test(__FILE__, __LINE__, "%zu is %g, not %g", i, got[i], wanted[i]);
    fixture_stop(&exact);
}

static gr_node *add_weights(subject *made, float most, const int64_t *shape, int rank)
{
    return add_random(made->root, &made->seed, -most, most, shape, rank);
}

static gr_node *add_conv(subject *made, gr_node *from, int64_t inputs, int64_t outputs)
{
    gr_node *conv = add_op(made->root, NULL, "Conv", from,
                           add_weights(made, 0.3F, GR_INTS(outputs, inputs, 3, 3)),
                           add_weights(made, 0.3F, GR_INTS(outputs)));
    gr_set_ints(conv, "pads", GR_INTS(1, 1, 1, 1));
    return conv;
}

static gr_node *add_norm(subject *made, gr_node *from, int64_t channels)
{
    return add_op(made->root, "norm", "BatchNormalization", from,
                  add_weights(made, 2, GR_INTS(channels)), add_weights(made, 1, GR_INTS(channels)),
                  add_weights(made, 1, GR_INTS(channels)),
                  add_random(made->root, &made->seed, 0.5F, 2, GR_INTS(channels)));
}

static void assert_conversions(const fixture *running, size_t each_way)
{
    assert_int_equal(count_kernels(running, "quantize"), each_way);
    assert_int_equal(count_kernels(running, "dequantize"), each_way);
}

/* ---- The arithmetic of docs/approximation.md, written plainly. */

typedef struct layer {
    int inputs; /* of a group */
    int outputs;
    int groups;
    int side; /* of the filter */
    int stride;
} layer;

enum {
    SIDE = 9
};

static double scale_of(gri_value_range range)
{
    return (float)(((double)range.high - range.low) / 255);
}

static double steps_of(double real, gri_value_range range)
{
    double zero_point = nearbyint(-range.low / scale_of(range));
    return fmin(fmax(nearbyint(real / scale_of(range)) + zero_point, 0), 255) - zero_point;
}

static double weight_step(layer shape, const float *filter)
{
    bool is_depthwise = shape.groups > 1 && shape.inputs == 1;
    int taps = shape.side * shape.side;
    int segment = shape.inputs * (shape.groups == 1 ? shape.side : 1);
    double sums[64][2][2] = {{{0}}};
    double heaviest = 0;
    double largest = 0;
    for (int k = 0; k < taps * shape.inputs; k++) {
        float weight = filter[k % shape.inputs * taps + k / shape.inputs];
        int place = is_depthwise ? 0 : k / segment * ((segment + 3) / 4 * 4) + k % segment;
        heaviest = fmax(heaviest, sums[place / 16][place % 4 / 2][weight < 0] += fabsf(weight));
        largest = fmax(largest, fabsf(weight));
    }
    return is_depthwise && taps != 9 ? largest / 127 : heaviest / (taps > 1 ? 120 : 123.5);
}

/* A weight is rounded up if its fraction is among the largest, as many as the window's sum needs.
 */
static double weight_in_steps(const float *window, int taps, int tap, double step)
{
    double own = floor(window[tap] / step);
    double fractions = 0;
    int larger = 0;
    for (int i = 0; i < taps; i++) {
        double fraction = window[i] / step - floor(window[i] / step);
        fractions += fraction;
        larger += i != tap && fraction > window[tap] / step - own;
    }
    return own + (larger < nearbyint(fractions));
}

static double plain_pixel(layer shape, const float *image, const float *filter, int top, int left,
                          gri_value_range range)
{
    double step = weight_step(shape, filter);
    int taps = shape.side * shape.side;
    double sum = 0;
    for (int i = 0; i < shape.inputs; i++, filter += taps)
        for (int y = top, tap = 0; y < top + shape.side; y++)
            for (int x = left; x < left + shape.side; x++, tap++)
                if (y >= 0 && y < SIDE && x >= 0 && x < SIDE)
                    sum += steps_of(image[(i * SIDE + y) * SIDE + x], range) *
                           weight_in_steps(filter, taps, tap, step);
    return sum * step * scale_of(range);
}

static void try_layer(layer shape, uint64_t seed)
{
    subject made = begin(seed, GR_INTS(1, (int64_t)shape.inputs * shape.groups, SIDE, SIDE));
    gr_node *weights =
        add_weights(&made, 1, GR_INTS(shape.outputs, shape.inputs, shape.side, shape.side));
    gr_node *conv = add_op(made.root, NULL, "Conv", made.source, weights);
    int pad = shape.side / 2;
    gr_set_ints(conv, "pads", GR_INTS(pad, pad, pad, pad));
    gr_set_ints(conv, "strides", GR_INTS(shape.stride, shape.stride));
    gr_set_int(conv, "group", shape.groups);
    calibrate(&made, conv);
    const gri_calibration *ranges = gri_find_calibration(made.configurations, 1);
    fixture running = run_int8(&made);
    assert_int_equal(count_kernels(&running, "int8.conv"), 1);
    gr_tensor output = fixture_output(&running, 0);
    int side = (int)output.shape[2];
    for (int i = 0; i < shape.outputs * side * side; i++) {
        size_t channel = (size_t)(i / side / side);
        size_t first = channel / (size_t)(shape.outputs / shape.groups) * (size_t)shape.inputs;
        double real = plain_pixel(shape, (const float *)made.input->data + first * SIDE * SIDE,
                                  (const float *)weights->constant->tensor.data +
                                      channel * (size_t)(shape.inputs * shape.side * shape.side),
                                  i / side % side * shape.stride - pad,
                                  i % side * shape.stride - pad, ranges->inputs[0]);
        /* Only a tie, to within float32's precision, may go either way. */
        double got = nearbyint(((const float *)output.data)[i] / scale_of(ranges->output));
        require(got == steps_of(real * (1 - 1e-6), ranges->output) ||
                got == steps_of(real * (1 + 1e-6), ranges->output));
    }
    fixture_stop(&running);
    end(&made);
}

TEST(convolutions_match_plain_quantised_arithmetic)
{
    static const layer layers[] = {
        {1, 16, 1, 3, 1}, {3, 5, 1, 5, 2},   {16, 16, 1, 3, 1}, {24, 33, 1, 1, 1},
        {18, 8, 1, 1, 2}, {6, 12, 3, 3, 1},  {1, 16, 16, 3, 2}, {1, 45, 45, 3, 1},
        {1, 14, 7, 3, 1}, {1, 20, 20, 5, 1}, {64, 1, 1, 3, 2},
    };
    for (size_t i = 0; i < GRI_COUNT(layers); i++)
        try_layer(layers[i], i);
}

/* ---- Neighbours */

static gr_node *add_network(subject *made)
{
    gr_node *root = made->root;
    gr_node *stem =
        add_op(root, NULL, "Relu", add_norm(made, add_conv(made, made->source, 3, 8), 8));
    gr_node *sum = add_op(root, NULL, "Add", add_conv(made, stem, 8, 8), stem);
    gr_node *clip =
        add_op(root, NULL, "Clip", sum, add_random(root, &made->seed, -1, -0.5F, NULL, 0),
               add_random(root, &made->seed, 3, 4, NULL, 0));
    gr_node *pool = add_op(root, NULL, "MaxPool", clip);
    gr_set_ints(pool, "kernel_shape", GR_INTS(2, 2));
    gr_node *both = add_op(root, NULL, "Concat", pool, add_conv(made, pool, 8, 4));
    gr_set_int(both, "axis", 1);
    gr_node *flat = add_op(root, NULL, "Flatten", add_op(root, NULL, "GlobalAveragePool", both));
    gr_node *product = add_op(root, NULL, "MatMul", flat, add_weights(made, 1, GR_INTS(12, 7)));
    gr_node *biased = add_op(root, NULL, "Add", add_weights(made, 1, GR_INTS(7)), product);
    gr_node *gemm = add_op(root, NULL, "Gemm", biased, add_weights(made, 1, GR_INTS(5, 7)),
                           add_weights(made, 1, GR_INTS(1, 5)));
    gr_set_int(gemm, "transB", 1);
    gr_set_float(gemm, "alpha", -0.5F);
    gr_set_float(gemm, "beta", 3);
    return gemm;
}

TEST(neighbours_in_int8_have_no_conversions_between_them)
{
    subject made = begin(1, GR_INTS(2, 3, 8, 8));
    calibrate(&made, add_network(&made));
    fixture running = run_int8(&made);
    assert_conversions(&running, 1);
    assert_int_equal(running.report->float_node_count, 0);
    assert_int_equal(count_kernels(&running, "int8.conv"), 3);
    assert_int_equal(count_kernels(&running, "int8.gemm"), 2);
    assert_int_equal(count_kernels(&running, "int8.binary"), 1);
    assert_near_exact(&made, &running, 0.04);
    fixture_stop(&running);
    end(&made);
}

TEST(any_mix_of_int8_and_float_layers_stays_near_the_exact_result)
{
    subject made = begin(2, GR_INTS(2, 3, 8, 8));
    calibrate(&made, add_network(&made));
    made.options.strict = false;
    gri_configuration *mix = made.configurations->list.items;
    for (int trial = 0; trial < affordable(60); trial++) {
        for (size_t i = 0; i < mix->lines.count; i++)
            for (int op = 0; op < mix->lines.items[i].setting_count; op++)
                mix->lines.items[i].settings[op].knob.kind =
                    random_between(&made.seed, 0, 1) ? GRI_IN_INT8 : GRI_WHOLE;
        fixture running = fixture_start(made.graph, 0, &made.options);
        fixture_run(&running, made.input, 1);
        assert_near_exact(&made, &running, 0.05);
        fixture_stop(&running);
    }
    end(&made);
}

TEST(a_float_layer_between_int8_ones_stays_in_float)
{
    subject made = begin(3, GR_INTS(1, 4, 6, 6));
    calibrate(&made,
              add_conv(&made, add_conv(&made, add_conv(&made, made.source, 4, 4), 4, 4), 4, 4));
    made.configurations->list.items[0].lines.items[1].settings[0].knob.kind = GRI_WHOLE;
    fixture running = run_int8(&made);
    assert_conversions(&running, 2);
    assert_int_equal(count_kernels(&running, "int8.conv"), 2);
    assert_int_equal(count_kernels(&running, "conv"), 1);
    assert_near_exact(&made, &running, 0.04);
    fixture_stop(&running);
    end(&made);
}

TEST(a_bias_and_a_normalisation_are_folded_into_the_convolution)
{
    subject made = begin(4, GR_INTS(1, 4, 6, 6));
    gr_node *biased = add_op(made.root, NULL, "Add", add_conv(&made, made.source, 4, 6),
                             add_weights(&made, 1, GR_INTS(6, 1, 1)));
    calibrate(&made, add_norm(&made, biased, 6));
    fixture running = run_int8(&made);
    assert_int_equal(count_kernels(&running, "int8.conv"), 1);
    assert_int_equal(count_kernels(&running, "int8.binary"), 0);
    assert_int_equal(running.report->float_node_count, 0);
    bool is_named = false;
    for (size_t i = 0; i < running.report->step_count; i++)
        for (size_t j = 0; j < running.report->steps[i].node_count; j++)
            is_named |= strcmp(running.report->steps[i].nodes[j].name, "norm") == 0;
    assert_true(is_named);
    assert_near_exact(&made, &running, 0.03);
    fixture_stop(&running);
    end(&made);
}

TEST(a_constant_that_is_no_bias_is_added_in_int8)
{
    subject made = begin(5, GR_INTS(1, 4, 6, 6));
    calibrate(&made, add_op(made.root, NULL, "Add", add_conv(&made, made.source, 4, 6),
                            add_weights(&made, 5, GR_INTS(6))));
    fixture running = run_int8(&made);
    assert_int_equal(count_kernels(&running, "int8.binary"), 1);
    assert_near_exact(&made, &running, 0.02);
    fixture_stop(&running);
    end(&made);
}

TEST(plans_share_their_rounded_weights)
{
    subject made = begin(6, GR_INTS(1, 4, 6, 6));
    gr_node *conv = add_conv(&made, made.source, 4, 6);
    calibrate(&made, conv);
    gri_blob *floats = conv->sources.items[1].node->constant->blob;
    fixture first = fixture_start(made.graph, 0, &made.options);
    const struct gri_derivation *latest = floats->derivations;
    add_int8_configuration(&made, "again");
    fixture second = fixture_start(made.graph, 0, &made.options);
    assert_ptr_equal(floats->derivations, latest);
    assert_non_null(latest);
    fixture_stop(&first);
    fixture_stop(&second);
    end(&made);
}

TEST(the_last_variant_may_consume_the_graph)
{
    subject made = begin(7, GR_INTS(1, 32, 6, 6));
    calibrate(&made, add_norm(&made, add_conv(&made, made.source, 32, 32), 32));
    fixture kept = run_int8(&made);
    gr_tensor expected = fixture_output(&kept, 0);
    add_int8_configuration(&made, "again");
    gr_error error;
    fixture running = {0};
    assert_ok(
        gr_compile_and_destroy(kept.runtime, made.graph, &made.options, &running.plan, &error),
        error);
    made.graph = NULL;
    assert_ok(gr_run_create(running.plan, &running.run, &error), error);
    for (int i = 0; i < 2; i++) {
        gr_launch_options options = {sizeof options, .variant = gr_plan_variant(running.plan, i)};
        assert_ok(gr_launch(running.run, made.input, 1, &options, &error), error);
        assert_ok(gr_wait(running.run, &error), error);
        assert_memory_equal(fixture_output(&running, 0).data, expected.data,
                            gr_tensor_bytes(&expected));
    }
    fixture_stop(&running);
    fixture_stop(&kept);
    end(&made);
}

/* ---- Edges */

static void try_magnitudes(float input, float weights, float bias, double share)
{
    subject made = begin(8, GR_INTS(1, 4, 5, 5));
    for (size_t i = 0; i < gr_tensor_count(made.input); i++)
        ((float *)made.input->data)[i] *= input;
    calibrate(&made, add_op(made.root, NULL, "Conv", made.source,
                            add_weights(&made, weights, GR_INTS(6, 4, 3, 3)),
                            add_weights(&made, bias, GR_INTS(6))));
    fixture running = run_int8(&made);
    assert_int_equal(count_kernels(&running, "int8.conv"), 1);
    assert_near_exact(&made, &running, share);
    fixture_stop(&running);
    end(&made);
}

TEST(degenerate_inputs_and_weights_stay_in_int8_and_near)
{
    try_magnitudes(0, 1, 1, 0.01);
    try_magnitudes(0, 1, 0, 0);
    try_magnitudes(1, 0, 1, 0.01);
    try_magnitudes(1, 0, 0, 0);
    try_magnitudes(1e-12F, 1, 0, 0.03);
    try_magnitudes(1e-30F, 1, 1, 0.01);
    try_magnitudes(1e-40F, 1e-30F, 1e10F, 0.01);
    try_magnitudes(1, 1e-20F, 100, 0.01);
    try_magnitudes(1e36F, 1, 1, 0.03);
    try_magnitudes(1e30F, 1e-30F, 1, 0.03);
    try_magnitudes(1e-30F, 1e30F, 1, 0.03);
}

TEST(any_stored_ranges_give_the_same_finite_results_everywhere)
{
    static const gri_value_range ranges[] = {
        {0, 0}, {1, 1}, {-3, -2}, {0, 1e-44F}, {-FLT_MAX, FLT_MAX}, {0, FLT_MAX}, {-FLT_MAX, 0}};
    subject made = begin(9, GR_INTS(1, 4, 5, 5));
    calibrate(&made, add_conv(&made, made.source, 4, 6));
    gri_calibration *stored = &made.configurations->ranges.items[0].calibration;
    for (size_t i = 0; i < GRI_COUNT(ranges) * GRI_COUNT(ranges); i++) {
        stored->inputs[0] = ranges[i / GRI_COUNT(ranges)];
        stored->output = ranges[i % GRI_COUNT(ranges)];
        fixture running = run_int8(&made);
        gr_tensor output = fixture_output(&running, 0);
        for (size_t j = 0; j < gr_tensor_count(&output); j++)
            require(isfinite(((const float *)output.data)[j]));
        fixture_stop(&running);
    }
    end(&made);
}

static void assert_stays_exact(subject *made, gr_node *node, const char *cause)
{
    calibrate(made, node);
    assert_int_equal(made->configurations->ranges.count, 0);
    gri_range_line line = {1, {{{-1, 1}}, {-1, 1}}};
    require(GRI_PUSH(&made->configurations->arena, &made->configurations->ranges, line));
    made->options.strict = false;
    fixture running = fixture_start(made->graph, 0, &made->options);
    fixture_run(&running, made->input, 1);
    require(gr_plan_warning(running.plan, 0) && strstr(gr_plan_warning(running.plan, 0), cause));
    assert_false(running.report->is_quantized);
    fixture_stop(&running);
    made->options.strict = true;
    assert_refused(made->graph, &made->options, GR_UNSUPPORTED, cause);
    made->graph = NULL;
    end(made);
}

TEST(what_cannot_be_in_int8_has_no_range_and_says_why)
{
    subject made = begin(10, GR_INTS(4, 4));
    assert_stays_exact(&made, add_op(made.root, NULL, "MatMul", made.source, made.source),
                       "not float constants");
    made = begin(10, GR_INTS(4, 4));
    assert_stays_exact(&made, add_norm(&made, made.source, 4), "cannot be folded");
    made = begin(10, GR_INTS(4, 4));
    gr_node *integers = add_op(made.root, NULL, "Cast", made.source);
    gr_set_int(integers, "to", GR_INT32);
    assert_stays_exact(&made, add_op(made.root, NULL, "Add", integers, integers), "float32");
    made = begin(10, GR_INTS(4, 4));
    gr_node *infinite = add_weights(&made, 1, GR_INTS(4, 4));
    *(float *)infinite->constant->tensor.data = INFINITY;
    assert_stays_exact(&made, add_op(made.root, NULL, "MatMul", made.source, infinite),
                       "not finite");
}

/* ---- Calibration */

TEST(a_value_has_one_range_wherever_it_appears)
{
    subject made = begin(11, GR_INTS(1, 4, 6, 6));
    gr_node *relu = add_op(made.root, NULL, "Relu", made.source);
    calibrate(&made, add_op(made.root, NULL, "Add", add_conv(&made, relu, 4, 4), relu));
    const gri_range_line *lines = made.configurations->ranges.items;
    assert_int_equal(made.configurations->ranges.count, 3);
    gri_value_range range = lines[0].calibration.output;
    float largest = 0;
    for (size_t i = 0; i < gr_tensor_count(made.input); i++)
        largest = fmaxf(largest, ((const float *)made.input->data)[i]);
    assert_true(range.low == 0 && range.high == largest);
    assert_memory_equal(&lines[1].calibration.inputs[0], &range, sizeof range);
    assert_memory_equal(&lines[2].calibration.inputs[1], &range, sizeof range);
    assert_true(made.configurations->model_hash == gri_hash_model(made.graph, &made.numbering));
    end(&made);
}

static gri_value_range range_with_outliers(const char *op)
{
    subject made = begin(12, GR_INTS(100, 1000));
    float *elements = made.input->data;
    elements[5] = 1e9F;
    elements[500] = -300;
    elements[5000] = INFINITY;
    elements[50000] = NAN;
    calibrate(&made, add_op(made.root, NULL, op, made.source));
    gri_value_range range = made.configurations->ranges.items[0].calibration.inputs[0];
    end(&made);
    return range;
}

TEST(rare_outliers_do_not_stretch_a_range_unless_they_are_scores)
{
    gri_value_range range = range_with_outliers("Tanh");
    assert_true(range.low == -1 && range.high == 1);
    range = range_with_outliers("Softmax");
    assert_true(range.low == -300 && range.high == 1e9F);
}

TEST(a_bias_in_fp16_gives_way_to_its_convolution_in_int8)
{
    subject made = begin(11, GR_INTS(1, 4, 6, 6));
    calibrate(&made, add_conv(&made, made.source, 4, 4));
    fixture plain = run_int8(&made);
    made.configurations->list.items[0].lines.items[0].settings[1].knob =
        (gri_knob){.is_half = true};
    made.options.strict = false;
    fixture mixed = run_int8(&made);
    gr_tensor expected = fixture_output(&plain, 0);
    assert_memory_equal(fixture_output(&mixed, 0).data, expected.data, gr_tensor_bytes(&expected));
    const char *warning = gr_plan_warning(mixed.plan, 0);
    require(warning && strstr(warning, "does not add its bias in fp16"));
    made.options.strict = true;
    gr_plan *plan;
    gr_error error;
    assert_fails(gr_compile(mixed.runtime, made.graph, &made.options, &plan, &error), error,
                 GR_UNSUPPORTED, "it is in int8");
    fixture_stop(&plain);
    fixture_stop(&mixed);
    end(&made);
}

TEST(an_op_in_a_map_is_not_calibrated_but_takes_a_given_range)
{
    subject made = begin(12, GR_INTS(3, 8));
    gr_node *map = gr_make_map(gr_create_internal_node(made.root, "each"));
    add_result(map, add_op(map, NULL, "Tanh", add_source(map, "item", GR_INTS(1, 8))), "out");
    gr_create_edge(made.source, map, GR_ALL_TO_ALL, 0, 0);
    calibrate(&made, map);
    assert_int_equal(made.configurations->ranges.count, 0);
    gri_range_line line = {1, {{{-4, 4}}, {-1, 1}}};
    require(GRI_PUSH(&made.configurations->arena, &made.configurations->ranges, line));
    fixture running = run_int8(&made);
    assert_near_exact(&made, &running, 0.04);
    const float *output = fixture_output(&running, 0).data;
    for (int i = 0; i < 3 * 8; i++)
        assert_true(fabs(remainder(output[i] * 127.5, 1)) < 1e-3);
    fixture_stop(&running);
    end(&made);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(convolutions_match_plain_quantised_arithmetic),
        cmocka_unit_test(neighbours_in_int8_have_no_conversions_between_them),
        cmocka_unit_test(any_mix_of_int8_and_float_layers_stays_near_the_exact_result),
        cmocka_unit_test(a_float_layer_between_int8_ones_stays_in_float),
        cmocka_unit_test(a_bias_and_a_normalisation_are_folded_into_the_convolution),
        cmocka_unit_test(a_constant_that_is_no_bias_is_added_in_int8),
        cmocka_unit_test(plans_share_their_rounded_weights),
        cmocka_unit_test(the_last_variant_may_consume_the_graph),
        cmocka_unit_test(degenerate_inputs_and_weights_stay_in_int8_and_near),
        cmocka_unit_test(any_stored_ranges_give_the_same_finite_results_everywhere),
        cmocka_unit_test(what_cannot_be_in_int8_has_no_range_and_says_why),
        cmocka_unit_test(a_value_has_one_range_wherever_it_appears),
        cmocka_unit_test(rare_outliers_do_not_stretch_a_range_unless_they_are_scores),
        cmocka_unit_test(a_bias_in_fp16_gives_way_to_its_convolution_in_int8),
        cmocka_unit_test(an_op_in_a_map_is_not_calibrated_but_takes_a_given_range),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
