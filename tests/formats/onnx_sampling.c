/* Upsample, Resize and GridSample of older opsets keep their meaning. */
#include "formats/single_node.h"
#include "graph/graph.h"

static gr_tensor image(const float *pixels, gr_type type, int64_t height, int64_t width)
{
    return gr_tensor_wrap(pixels, type, GR_INTS(1, 1, height, width));
}

static const gr_tensor row = {(float[]){1, 2, 3, 4}, GR_FLOAT32, 4, {1, 1, 1, 4}};
static const gr_tensor pair = {(float[]){1, 3}, GR_FLOAT32, 4, {1, 1, 1, 2}};

static single scaling(int opset, const char *op, const char *inputs, float height, float width)
{
    single one = single_node(opset, op, inputs);
    add_weight(one.model, "scales", gr_tensor_wrap(FLOATS(1, 1, height, width), GR_INTS(4)));
    add_weight(one.model, "roi", gr_tensor_wrap(FLOATS(0), GR_INTS(0)));
    return one;
}

TEST(upsample_samples_from_the_corner_wherever_its_scales_are)
{
    single forms[] = {single_node(6, "Upsample", "x"), single_node(7, "Upsample", "x"),
                      scaling(9, "Upsample", "x,scales", 1, 2.5F),
                      scaling(10, "Resize", "x,scales", 1, 2.5F)};
    set_float(forms[0].node, "height_scale", 1);
    set_float(forms[0].node, "width_scale", 2.5F);
    set_floats(forms[1].node, "scales", (float[]){1, 1, 1, 2.5F}, 4);
    for (size_t i = 0; i < GRI_COUNT(forms); i++) {
        assert_gives(forms[i], pair, image(FLOATS(1, 1, 1, 3, 3), 1, 5));
        set_string(forms[i].node, "mode", i == 0 ? "bilinear" : "linear");
        assert_gives(forms[i], pair, image(FLOATS(1, 1.8F, 2.6F, 3, 3), 1, 5));
    }
}

TEST(the_first_resize_rounds_down_to_grow_and_up_to_shrink)
{
    gr_tensor square = image(FLOATS(1, 2, 3, 4, 5, 6, 7, 8), 2, 4);
    single resize = scaling(10, "Resize", "x,scales", 1.5F, 0.6F);
    assert_gives(resize, square, image(FLOATS(1, 3, 1, 3, 5, 7), 3, 2));

    resize = scaling(10, "Resize", "x,computed", 1.5F, 0.6F);
    add_node(resize.model, "Abs", "scales", "computed");
    assert_gives(resize, square, image(FLOATS(1, 3, 1, 3, 5, 7), 3, 2));

    /* Its two constants, and a single pass. */
    resize = scaling(10, "Resize", "x,scales", 2, 2);
    assert_int_equal(gr_root(load_graph(save_model(resize.model, "model")))->children.count, 3);
}

TEST(tensorflow_s_pixel_centres_are_half_a_pixel_on)
{
    /* The coordinates are 2/3, 2 and 10/3. */
    single resize = scaling(11, "Resize", "x,roi,scales", 1, 0.75F);
    set_string(resize.node, "coordinate_transformation_mode", "tf_half_pixel_for_nn");
    assert_gives(resize, row, image(FLOATS(2, 3, 4), 1, 3));
    set_string(resize.node, "nearest_mode", "floor");
    assert_gives(resize, row, image(FLOATS(1, 3, 4), 1, 3));
    set_string(resize.node, "mode", "linear");
    assert_refused(resize, GR_UNSUPPORTED, "not in 'linear' with 'floor'");
}

TEST(resize_11_takes_sizes_after_an_empty_region_and_empty_scales)
{
    single resize = scaling(11, "Resize", "x,roi,roi,sizes", 1, 1);
    add_weight(resize.model, "sizes", gr_tensor_wrap(INT64S(1, 1, 1, 4), GR_INTS(4)));
    set_string(resize.node, "mode", "linear");
    assert_gives(resize, pair, image(FLOATS(1, 1.5F, 2.5F, 3), 1, 4));
}

TEST(grid_sample_before_20_has_longer_names_for_its_modes)
{
    /* A quarter of the way from the second pixel to the third; the cubic is Keys's with -0.75. */
    static const struct {
        const char *mode;
        float value;
    } cases[] = {{"bilinear", 2.25F}, {"nearest", 2}, {"bicubic", 2.296875F}};
    for (size_t i = 0; i < GRI_COUNT(cases); i++) {
        single sample = single_node(16, "GridSample", "x,grid");
        add_weight(sample.model, "grid", image(FLOATS(-0.125F, 0), 1, 2));
        set_string(sample.node, "mode", cases[i].mode);
        assert_gives(sample, row, image(FLOATS(cases[i].value), 1, 1));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(upsample_samples_from_the_corner_wherever_its_scales_are),
        SANDBOXED(the_first_resize_rounds_down_to_grow_and_up_to_shrink),
        SANDBOXED(tensorflow_s_pixel_centres_are_half_a_pixel_on),
        SANDBOXED(resize_11_takes_sizes_after_an_empty_region_and_empty_scales),
        SANDBOXED(grid_sample_before_20_has_longer_names_for_its_modes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
