/* Ops of other opsets keep their meaning. */
#include "formats/single_node.h"
#include "graph/graph.h"

#include <math.h>

static const gr_tensor matrix = {(float[]){1, 2, 3, 4, 5, 6}, GR_FLOAT32, 2, {2, 3}};

static gr_tensor matrix_as(const int64_t *shape, int rank)
{
    return gr_tensor_wrap(matrix.data, GR_FLOAT32, shape, rank);
}

TEST(clip_takes_either_bound_from_an_attribute)
{
    single clip = single_node(10, "Clip", "x");
    set_float(clip.node, "max", 4.5F);
    assert_gives(clip, matrix, gr_tensor_wrap(FLOATS(1, 2, 3, 4, 4.5F, 4.5F), GR_INTS(2, 3)));
    set_float(clip.node, "min", 2);
    assert_gives(clip, matrix, gr_tensor_wrap(FLOATS(2, 2, 3, 4, 4.5F, 4.5F), GR_INTS(2, 3)));
}

TEST(a_float_attribute_takes_the_type_of_the_data)
{
    single clip = single_node(6, "Clip", "x");
    clip.model->graph->inputs[0]->type->tensor->type = GR_FLOAT64;
    set_float(clip.node, "min", 0.5F);
    assert_gives(clip, gr_tensor_wrap((double[]){0.1, 0.7}, GR_FLOAT64, GR_INTS(2)),
                 gr_tensor_wrap((double[]){0.5, 0.7}, GR_FLOAT64, GR_INTS(2)));
}

TEST(each_float_attribute_takes_its_own_node_s_type_in_a_model_of_several)
{
    GriOnnx__Model *model = new_model(10);
    add_input(model, "x", GR_FLOAT32, "2");
    set_float(add_node(model, "Clip", "x", "single"), "max", 3);
    set_int(add_node(model, "Cast", "single", "wide"), "to", GR_FLOAT64);
    GriOnnx__Node *pad = add_node(model, "Pad", "wide", "double");
    set_ints(pad, "pads", GR_INTS(1, 0));
    set_float(pad, "value", 0.1F);
    set_int(add_node(model, "Cast", "double", "narrow"), "to", GR_FLOAT16);
    GriOnnx__Node *clip = add_node(model, "Clip", "narrow", "clipped");
    set_float(clip, "min", 0.5F);
    set_float(clip, "max", 1e30F);
    pad = add_node(model, "Pad", "clipped", "half");
    set_ints(pad, "pads", GR_INTS(0, 1));
    set_float(pad, "value", -2);
    add_output(model, "single");
    add_output(model, "double");
    add_output(model, "half");

    gr_tensor x = gr_tensor_wrap(FLOATS(1, 4), GR_INTS(2));
    const gr_tensor *outputs = run_graph(load_graph(save_model(model, "model.onnx")), &x, 1, NULL);
    assert_tensor(&outputs[0], gr_tensor_wrap(FLOATS(1, 3), GR_INTS(2)));
    assert_tensor(&outputs[1], gr_tensor_wrap((double[]){0.1F, 1, 3}, GR_FLOAT64, GR_INTS(3)));
    static const uint16_t halves[] = {0x3800, 0x3c00, 0x4200, 0xc000}; /* 0.5, 1, 3, -2 */
    assert_tensor(&outputs[2], gr_tensor_wrap(halves, GR_FLOAT16, GR_INTS(4)));
}

TEST(slice_takes_its_ranges_from_attributes)
{
    single slice = single_node(9, "Slice", "x");
    set_ints(slice.node, "starts", GR_INTS(1));
    set_ints(slice.node, "ends", GR_INTS(INT64_MAX));
    assert_gives(slice, matrix, gr_tensor_wrap(FLOATS(4, 5, 6), GR_INTS(1, 3)));
    set_ints(slice.node, "axes", GR_INTS(1));
    assert_gives(slice, matrix, gr_tensor_wrap(FLOATS(2, 3, 5, 6), GR_INTS(2, 2)));
}

TEST(pad_takes_its_pads_and_value_from_attributes)
{
    single pad = single_node(10, "Pad", "x");
    set_ints(pad.node, "pads", GR_INTS(0, 1, 0, 0));
    assert_gives(pad, matrix, gr_tensor_wrap(FLOATS(0, 1, 2, 3, 0, 4, 5, 6), GR_INTS(2, 4)));
    set_float(pad.node, "value", 9);
    assert_gives(pad, matrix, gr_tensor_wrap(FLOATS(9, 1, 2, 3, 9, 4, 5, 6), GR_INTS(2, 4)));
}

TEST(views_take_their_axes_and_shapes_from_attributes)
{
    single view = single_node(12, "Unsqueeze", "x");
    set_ints(view.node, "axes", GR_INTS(0, -1));
    assert_gives(view, matrix, matrix_as(GR_INTS(1, 2, 3, 1)));
    view = single_node(12, "Squeeze", "x");
    set_ints(view.node, "axes", GR_INTS(0));
    assert_gives(view, matrix_as(GR_INTS(1, 6, 1)), matrix_as(GR_INTS(6, 1)));
    view.node->attributes[0]->n_integers = 0;
    assert_gives(view, matrix_as(GR_INTS(1, 6, 1)), matrix_as(GR_INTS(6)));
    view = single_node(4, "Reshape", "x");
    set_ints(view.node, "shape", GR_INTS(0, 1, -1));
    set_ints(view.node, "consumed_inputs", GR_INTS(0));
    assert_gives(view, matrix, matrix_as(GR_INTS(2, 1, 3)));
}

TEST(reductions_take_their_axes_from_an_attribute_until_each_changed)
{
    static const struct {
        const char *op;
        int last_opset;
        float rows[2];
    } cases[] = {{"ReduceSum", 12, {6, 15}}, {"ReduceMean", 17, {2, 5}}, {"ReduceMax", 17, {3, 6}}};
    for (size_t i = 0; i < GRI_COUNT(cases); i++) {
        single reduce = single_node(cases[i].last_opset, cases[i].op, "x");
        set_ints(reduce.node, "axes", GR_INTS(1));
        assert_gives(reduce, matrix, gr_tensor_wrap(cases[i].rows, GR_FLOAT32, GR_INTS(2, 1)));
        reduce.model->opsets[0]->version++;
        reduce.model->graph->n_inputs = 0;
        add_input(reduce.model, "x", GR_FLOAT32, "2,3");
        assert_compiling_fails(load_graph(save_model(reduce.model, "model.onnx")), "axes");
    }
}

TEST(old_dropout_passes_its_input_on_and_has_a_mask_of_its_type)
{
    single dropout = single_node(6, "Dropout", "x");
    dropout.node->outputs = (char *[]){"y", "mask"};
    dropout.node->n_outputs = 2;
    set_int(dropout.node, "is_test", 1);
    set_float(dropout.node, "ratio", 0.5F);
    assert_gives(dropout, matrix, matrix);
    dropout.node->outputs = (char *[]){"kept", "y"};
    assert_gives(dropout, matrix, gr_tensor_wrap(FLOATS(1, 1, 1, 1, 1, 1), GR_INTS(2, 3)));
}

TEST(softmax_before_13_spans_every_axis_from_its_own)
{
    /* The exponentials are 1, 3, 2, 2. */
    gr_tensor input = gr_tensor_wrap(FLOATS(0, logf(3), logf(2), logf(2)), GR_INTS(1, 2, 2));
    single softmax = single_node(12, "Softmax", "x");
    assert_gives(softmax, input,
                 gr_tensor_wrap(FLOATS(0.125F, 0.375F, 0.25F, 0.25F), GR_INTS(1, 2, 2)));

    gr_tensor by_rows = gr_tensor_wrap(FLOATS(0.25F, 0.75F, 0.5F, 0.5F), GR_INTS(1, 2, 2));
    assert_gives(single_node(13, "Softmax", "x"), input, by_rows);
    set_int(softmax.node, "axis", 2);
    assert_gives(softmax, input, by_rows);
    softmax.node->attributes[0]->integer = -1;
    assert_gives(softmax, input, by_rows);
    assert_int_equal(gr_root(load_graph("model.onnx"))->children.count, 1);
}

TEST(old_broadcasting_lines_up_at_its_axis_or_else_at_the_end)
{
    gr_tensor input = gr_tensor_wrap(FLOATS(1, 2, 3, 4), GR_INTS(1, 2, 2));
    single add = single_node(6, "Add", "x,w");
    add_weight(add.model, "w", gr_tensor_wrap(FLOATS(10, 20), GR_INTS(2)));
    set_int(add.node, "broadcast", 1);
    assert_gives(add, input, gr_tensor_wrap(FLOATS(11, 22, 13, 24), GR_INTS(1, 2, 2)));
    set_int(add.node, "axis", 1);
    assert_gives(add, input, gr_tensor_wrap(FLOATS(11, 12, 23, 24), GR_INTS(1, 2, 2)));
}

TEST(powers_and_comparisons_had_the_old_broadcasting_too)
{
    single one = single_node(6, "Pow", "x,w");
    add_weight(one.model, "w", gr_tensor_wrap(FLOATS(2, 1), GR_INTS(2)));
    set_int(one.node, "broadcast", 1);
    set_int(one.node, "axis", 0);
    assert_gives(one, matrix, gr_tensor_wrap(FLOATS(1, 4, 9, 4, 5, 6), GR_INTS(2, 3)));
    one.node->op = "Greater";
    assert_gives(one, matrix, gr_tensor_wrap((bool[]){0, 0, 1, 1, 1, 1}, GR_BOOL, GR_INTS(2, 3)));
}

TEST(old_prelu_has_a_slope_for_each_channel)
{
    gr_tensor input = gr_tensor_wrap(FLOATS(-1, -2, -3, 4), GR_INTS(1, 2, 2));
    gr_tensor slopes[] = {gr_tensor_wrap(FLOATS(2, 3), GR_INTS(2)),
                          gr_tensor_wrap(FLOATS(2, 3), GR_INTS(2, 1)),
                          gr_tensor_wrap(FLOATS(2, 3), GR_INTS(1, 2, 1))};
    for (size_t i = 0; i < GRI_COUNT(slopes); i++) {
        single prelu = single_node(6, "PRelu", "x,slope");
        add_weight(prelu.model, "slope", slopes[i]);
        assert_gives(prelu, input, gr_tensor_wrap(FLOATS(-2, -4, -9, 4), GR_INTS(1, 2, 2)));
    }
}

TEST(the_first_selu_has_shorter_constants)
{
    single selu = single_node(5, "Selu", "x");
    assert_gives(selu, gr_tensor_wrap(FLOATS(-100), NULL, 0),
                 gr_tensor_wrap(FLOATS(-1.6732F * 1.0507F), NULL, 0));
}

TEST(old_split_takes_its_sizes_from_an_attribute_or_its_outputs)
{
    for (int opset = 2; opset < 18; opset += 5) {
        single split = single_node(opset, "Split", "x");
        split.node->outputs = (char *[]){"first", "y", "last"};
        split.node->n_outputs = 3;
        set_int(split.node, "axis", 1);
        assert_gives(split, matrix, gr_tensor_wrap(FLOATS(2, 5), GR_INTS(2, 1)));
        set_ints(split.node, "split", GR_INTS(0, 2, 1));
        if (opset < 13)
            assert_gives(split, matrix, gr_tensor_wrap(FLOATS(1, 2, 4, 5), GR_INTS(2, 2)));
    }
}

TEST(old_top_k_takes_its_count_from_an_attribute)
{
    single top = single_node(9, "TopK", "x");
    set_int(top.node, "k", 2);
    assert_gives(top, matrix, gr_tensor_wrap(FLOATS(3, 2, 6, 5), GR_INTS(2, 2)));
}

TEST(a_negative_index_chooses_no_class_before_11)
{
    gr_tensor indices = gr_tensor_wrap(FLOATS(1, -1), GR_INTS(2));
    single hot = single_node(10, "OneHot", "x,depth,values");
    add_weight(hot.model, "depth", gr_tensor_wrap(INT64S(2), GR_INTS(1)));
    add_weight(hot.model, "values", gr_tensor_wrap(FLOATS(5, 7), GR_INTS(2)));
    assert_gives(hot, indices, gr_tensor_wrap(FLOATS(5, 7, 5, 5), GR_INTS(2, 2)));
    hot.model->opsets[0]->version++;
    assert_gives(hot, indices, gr_tensor_wrap(FLOATS(5, 7, 5, 7), GR_INTS(2, 2)));
}

TEST(group_normalization_before_21_has_weights_by_group)
{
    single norm = single_node(18, "GroupNormalization", "x,scale,bias");
    add_weight(norm.model, "scale", gr_tensor_wrap(FLOATS(2, 3), GR_INTS(2)));
    add_weight(norm.model, "bias", gr_tensor_wrap(FLOATS(10, 20), GR_INTS(2)));
    set_int(norm.node, "num_groups", 2);
    set_float(norm.node, "epsilon", 0);
    assert_gives(norm, gr_tensor_wrap(FLOATS(1, 3, 8, 4), GR_INTS(1, 4, 1)),
                 gr_tensor_wrap(FLOATS(8, 12, 23, 17), GR_INTS(1, 4, 1)));
}

TEST(old_recurrent_ops_may_ask_for_their_sequence)
{
    /* The update gate is a half, and the candidate is tanh(x). */
    single gru = single_node(6, "GRU", "x,w,r");
    add_weight(gru.model, "w", gr_tensor_wrap(FLOATS(0, 0, 1), GR_INTS(1, 3, 1)));
    add_weight(gru.model, "r", gr_tensor_wrap(FLOATS(0, 0, 0), GR_INTS(1, 3, 1)));
    set_int(gru.node, "hidden_size", 1);
    set_int(gru.node, "output_sequence", 1);
    assert_gives(gru, gr_tensor_wrap(FLOATS(1), GR_INTS(1, 1, 1)),
                 gr_tensor_wrap(FLOATS(tanhf(1) / 2), GR_INTS(1, 1, 1, 1)));
}

TEST(old_gemm_broadcasts_its_bias)
{
    single gemm = single_node(6, "Gemm", "x,w,b");
    add_weight(gemm.model, "w", gr_tensor_wrap(FLOATS(1, 1, 1), GR_INTS(3, 1)));
    add_weight(gemm.model, "b", gr_tensor_wrap(FLOATS(100), GR_INTS(1)));
    set_int(gemm.node, "broadcast", 1);
    assert_gives(gemm, matrix, gr_tensor_wrap(FLOATS(106, 115), GR_INTS(2, 1)));
}

TEST(old_concat_joins_axis_1_by_default)
{
    assert_gives(single_node(3, "Concat", "x,x"), gr_tensor_wrap(FLOATS(1, 2), GR_INTS(2, 1)),
                 gr_tensor_wrap(FLOATS(1, 1, 2, 2), GR_INTS(2, 2)));
}

/* y = scale * (x - 1) / 2 + 1, with parameters of the given shape. */
static single normalization(int opset, const int64_t *shape, int rank)
{
    single norm = single_node(opset, "BatchNormalization", "x,scale,one,one,four");
    add_weight(norm.model, "scale", gr_tensor_wrap(FLOATS(2, 4, 6, 8), shape, rank));
    add_weight(norm.model, "one", gr_tensor_wrap(FLOATS(1, 1, 1, 1), shape, rank));
    add_weight(norm.model, "four", gr_tensor_wrap(FLOATS(4, 4, 4, 4), shape, rank));
    set_float(norm.node, "epsilon", 0);
    return norm;
}

TEST(old_batch_normalization_works_by_channel_or_by_element)
{
    gr_tensor input = gr_tensor_wrap(FLOATS(2, 3, 4, 5), GR_INTS(1, 2, 2));
    single norm = normalization(6, GR_INTS(2));
    set_int(norm.node, "is_test", 1);
    set_int(norm.node, "spatial", 1);
    assert_gives(norm, input, gr_tensor_wrap(FLOATS(2, 3, 7, 9), GR_INTS(1, 2, 2)));
    norm = normalization(8, GR_INTS(2, 2));
    set_int(norm.node, "spatial", 0);
    assert_gives(norm, input, gr_tensor_wrap(FLOATS(2, 5, 10, 17), GR_INTS(1, 2, 2)));
}

TEST(opsets_from_1_to_the_newest_known_are_read)
{
    assert_gives(single_node(29, "Abs", "x"), matrix, matrix);
    assert_refused(single_node(30, "Abs", "x"), GR_UNSUPPORTED, "its opset is 30");
    single oldest = single_node(1, "Abs", "x");
    oldest.model->opsets[0]->domain = "com.example";
    assert_refused(oldest, GR_INVALID, "no opset for ONNX's own ops");
    oldest.model->n_opsets = 0;
    oldest.model->ir_version = 2;
    assert_gives(oldest, matrix, matrix);
}

TEST(what_cannot_be_translated_is_explained)
{
    assert_refused(single_node(5, "Cast", "x"), GR_UNSUPPORTED,
                   "(Cast): this op is supported from opset 6, but the model's is 5");
    assert_refused(single_node(5, "Tile", "x,x,x"), GR_UNSUPPORTED, "supported from opset 6");
    assert_refused(single_node(11, "Softmax", ""), GR_INVALID, "input 0 is not connected");
    single norm = normalization(9, GR_INTS(2));
    norm.node->outputs = (char *[]){"y", "mean"};
    norm.node->n_outputs = 2;
    assert_refused(norm, GR_UNSUPPORTED, "training mode");
    single clip = single_node(6, "Clip", "x,x");
    set_float(clip.node, "min", 0);
    assert_refused(clip, GR_INVALID, "'min' is given both as an attribute and as input 1");
    single squeeze = single_node(11, "Squeeze", "x");
    set_int(squeeze.node, "axes", 0);
    assert_refused(squeeze, GR_INVALID, "attribute 'axes' must be a list of integers");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(clip_takes_either_bound_from_an_attribute),
        SANDBOXED(a_float_attribute_takes_the_type_of_the_data),
        SANDBOXED(each_float_attribute_takes_its_own_node_s_type_in_a_model_of_several),
        SANDBOXED(slice_takes_its_ranges_from_attributes),
        SANDBOXED(pad_takes_its_pads_and_value_from_attributes),
        SANDBOXED(views_take_their_axes_and_shapes_from_attributes),
        SANDBOXED(reductions_take_their_axes_from_an_attribute_until_each_changed),
        SANDBOXED(old_dropout_passes_its_input_on_and_has_a_mask_of_its_type),
        SANDBOXED(softmax_before_13_spans_every_axis_from_its_own),
        SANDBOXED(old_broadcasting_lines_up_at_its_axis_or_else_at_the_end),
        SANDBOXED(powers_and_comparisons_had_the_old_broadcasting_too),
        SANDBOXED(old_prelu_has_a_slope_for_each_channel),
        SANDBOXED(the_first_selu_has_shorter_constants),
        SANDBOXED(old_split_takes_its_sizes_from_an_attribute_or_its_outputs),
        SANDBOXED(old_top_k_takes_its_count_from_an_attribute),
        SANDBOXED(a_negative_index_chooses_no_class_before_11),
        SANDBOXED(group_normalization_before_21_has_weights_by_group),
        SANDBOXED(old_recurrent_ops_may_ask_for_their_sequence),
        SANDBOXED(old_gemm_broadcasts_its_bias),
        SANDBOXED(old_concat_joins_axis_1_by_default),
        SANDBOXED(old_batch_normalization_works_by_channel_or_by_element),
        SANDBOXED(opsets_from_1_to_the_newest_known_are_read),
        SANDBOXED(what_cannot_be_translated_is_explained),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
