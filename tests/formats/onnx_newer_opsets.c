/* What the opsets after 24 add. */
#include "formats/single_node.h"

#include <math.h>

static const float counting[] = {1, 2, 3, 4, 5, 6, 7, 8};

static gr_tensor counting_as(const int64_t *shape, int rank)
{
    return gr_tensor_wrap(counting, GR_FLOAT32, shape, rank);
}

/* Each vector (a, b) becomes (a, b, a + b). */
static single gemm(const char *inputs)
{
    single one = single_node(29, "Gemm", inputs);
    add_weight(one.model, "w", gr_tensor_wrap(FLOATS(1, 0, 1, 0, 1, 1), GR_INTS(2, 3)));
    add_weight(one.model, "wt", gr_tensor_wrap(FLOATS(1, 0, 0, 1, 1, 1), GR_INTS(3, 2)));
    add_weight(one.model, "row", gr_tensor_wrap(FLOATS(10, 20, 30), GR_INTS(3)));
    add_weight(one.model, "deep", gr_tensor_wrap(FLOATS(100, 200), GR_INTS(2, 1, 1)));
    add_weight(one.model, "infinite", gr_tensor_wrap(FLOATS(INFINITY), NULL, 0));
    return one;
}

TEST(gemm_keeps_the_leading_axes_of_any_rank)
{
    assert_gives(gemm("x,w"), counting_as(GR_INTS(2)), gr_tensor_wrap(FLOATS(1, 2, 3), GR_INTS(3)));
    assert_gives(gemm("x,w,row"), counting_as(GR_INTS(2, 2)),
                 gr_tensor_wrap(FLOATS(11, 22, 33, 13, 24, 37), GR_INTS(2, 3)));
    single one = gemm("x,wt,deep");
    set_int(one.node, "transB", 1);
    assert_gives(one, counting_as(GR_INTS(2, 2, 2)),
                 gr_tensor_wrap(FLOATS(101, 102, 103, 103, 104, 107, 205, 206, 211, 207, 208, 215),
                                GR_INTS(2, 2, 3)));
}

TEST(gemm_swaps_the_last_two_axes_if_there_are_two)
{
    single one = gemm("x,w");
    set_int(one.node, "transA", 1);
    assert_gives(one, counting_as(GR_INTS(2)), gr_tensor_wrap(FLOATS(1, 2, 3), GR_INTS(3)));
    assert_gives(one, counting_as(GR_INTS(1, 2, 3)),
                 gr_tensor_wrap(FLOATS(1, 4, 5, 2, 5, 7, 3, 6, 9), GR_INTS(1, 3, 3)));
}

TEST(gemm_does_not_read_a_bias_whose_factor_is_0)
{
    single one = gemm("x,w,infinite");
    set_float(one.node, "beta", 0);
    assert_gives(one, counting_as(GR_INTS(2)), gr_tensor_wrap(FLOATS(1, 2, 3), GR_INTS(3)));
}

TEST(space_to_depth_has_two_orders)
{
    gr_tensor input = counting_as(GR_INTS(1, 2, 2, 2));
    single one = single_node(28, "SpaceToDepth", "x");
    set_int(one.node, "blocksize", 2);
    set_string(one.node, "mode", "DCR");
    assert_gives(one, input, gr_tensor_wrap(FLOATS(1, 5, 2, 6, 3, 7, 4, 8), GR_INTS(1, 8, 1, 1)));
    one.node->attributes[1]->text = "CRD";
    assert_gives(one, input, counting_as(GR_INTS(1, 8, 1, 1)));
    one.node->attributes[1]->text = "RGB";
    assert_refused(one, GR_INVALID, "must be DCR or CRD, not 'RGB'");
}

TEST(range_may_state_its_precision)
{
    single one = single_node(27, "Range", "x,limit,x");
    add_weight(one.model, "limit", gr_tensor_wrap(FLOATS(4), NULL, 0));
    set_int(one.node, "stash_type", GR_FLOAT32);
    assert_gives(one, counting_as(NULL, 0), counting_as(GR_INTS(3)));
    one.node->attributes[0]->integer = GR_INT8;
    assert_refused(one, GR_UNSUPPORTED, "'stash_type' is 3");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(gemm_keeps_the_leading_axes_of_any_rank),
        SANDBOXED(gemm_swaps_the_last_two_axes_if_there_are_two),
        SANDBOXED(gemm_does_not_read_a_bias_whose_factor_is_0),
        SANDBOXED(space_to_depth_has_two_orders),
        SANDBOXED(range_may_state_its_precision),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
