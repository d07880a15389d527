/* The `cpu` back end against the reference, on the ops that move and resample elements. */
#include "support/sketch.h"

#include "base/error.h"

/* Floats that are cut or joined only along the channels may be left in pieces, with no step. */
static const char *unless_in_pieces(const sketch *draft, bool only_channels, const char *kernel)
{
    return only_channels && draft->type == GR_FLOAT32 ? NULL : kernel;
}

static source concat(sketch *draft, const char **kernel)
{
    gr_tensor shape = pick_any_shape(draft, 1);
    int axis = shape.rank > 1 && pick(draft, 0, 1) ? 1 : pick(draft, 0, shape.rank - 1);
    *kernel = unless_in_pieces(draft, axis == 1, "concat");
    source operands[4] = {random_input(draft, &shape)};
    size_t count = (size_t)pick(draft, 1, GRI_COUNT(operands));
    for (size_t i = 1; i < count; i++) {
        shape.shape[axis] = pick(draft, 1, 20);
        operands[i] = random_operand(draft, &shape);
    }
    source result = apply(draft, "Concat", operands, count);
    gr_set_int(result.node, "axis", axis);
    return result;
}

/* It may be a view, and so have no step. */
static source transpose(sketch *draft, const char **kernel)
{
    *kernel = NULL;
    gr_tensor shape = pick_any_shape(draft, 1);
    int64_t order[GR_MAX_RANK] = {0};
    for (int axis = 1; axis < shape.rank; axis++) {
        int other = pick(draft, 0, axis);
        order[axis] = order[other];
        order[other] = axis;
    }
    source result = APPLY(draft, "Transpose", random_input(draft, &shape));
    gr_set_ints(result.node, "perm", order, shape.rank);
    return pick(draft, 0, 1) ? result : APPLY(draft, "Max", result, scalar(draft, 0));
}

static source slice(sketch *draft, const char **kernel)
{
    bool keeps_other_axes = true;
    gr_tensor shape = pick_any_shape(draft, 1);
    int64_t lists[4][GR_MAX_RANK]; /* starts, ends, axes and steps */
    for (int axis = 0; axis < shape.rank; axis++) {
        int extent = (int)shape.shape[axis];
        bool whole = pick(draft, 0, 1);
        lists[0][axis] = whole ? 0 : pick(draft, 0, extent - 1);
        lists[1][axis] = whole ? extent : pick(draft, (int)lists[0][axis] + 1, extent);
        lists[2][axis] = axis;
        lists[3][axis] = pick(draft, 0, 2) ? 1 : pick(draft, 2, 3);
        bool is_kept =
            lists[1][axis] - lists[0][axis] == extent && (lists[3][axis] == 1 || extent == 1);
        keeps_other_axes &= axis == 1 || is_kept;
    }
    *kernel = unless_in_pieces(draft, keeps_other_axes, "slice");
    source operands[5] = {random_input(draft, &shape)};
    for (size_t i = 0; i < GRI_COUNT(lists); i++)
        operands[1 + i] = integers(draft, lists[i], shape.rank);
    return apply(draft, "Slice", operands, GRI_COUNT(operands));
}

static source split(sketch *draft, const char **kernel)
{
    gr_tensor shape = pick_any_shape(draft, 1);
    int axis = shape.rank > 1 && pick(draft, 0, 1) ? 1 : pick(draft, 0, shape.rank - 1);
    int64_t sizes[3];
    *kernel = unless_in_pieces(draft, axis == 1, "slice");
    shape.shape[axis] = 0;
    for (size_t i = 0; i < GRI_COUNT(sizes); i++) {
        sizes[i] = pick(draft, 1, 12);
        shape.shape[axis] += sizes[i];
    }
    source input = random_input(draft, &shape);
    source result = APPLY(draft, "Split", input, integers(draft, sizes, GRI_COUNT(sizes)));
    gr_set_int(result.node, "axis", axis);
    result.output = pick(draft, 0, GRI_COUNT(sizes) - 1);
    return result;
}

static source pad(sketch *draft, const char **kernel)
{
    static const char *const modes[] = {"constant", "reflect", "edge", "wrap"};
    *kernel = "pad";
    gr_tensor shape = pick_any_shape(draft, 1);
    bool lists_axes = pick(draft, 0, 1);
    int count = lists_axes ? pick(draft, 1, shape.rank) : shape.rank;
    int64_t axes[GR_MAX_RANK];
    int64_t pads[2 * GR_MAX_RANK];
    for (int i = 0; i < count; i++) {
        int most = pick(draft, 0, 1) ? 4 : 0;
        axes[i] = -1 - i;
        pads[i] = pick(draft, 0, most);
        pads[count + i] = pick(draft, 0, most);
    }
    source operands[4] = {random_input(draft, &shape)};
    operands[1] = integers(draft, pads, 2 * count);
    operands[2] = pick(draft, 0, 1) ? scalar(draft, 7) : UNCONNECTED;
    operands[3] = lists_axes ? integers(draft, axes, count) : UNCONNECTED;
    source result = apply(draft, "Pad", operands, GRI_COUNT(operands));
    gr_set_string(result.node, "mode", pick_name(draft, modes, GRI_COUNT(modes)));
    return result;
}

static source resized(sketch *draft, const char *mode)
{
    static const char *const coordinates[] = {"half_pixel", "pytorch_half_pixel", "align_corners",
                                              "asymmetric", "half_pixel_symmetric"};
    static const int most_extent[] = {1, 300, 70, 30, 16, 7};
    int rank = pick(draft, 0, 1) ? 4 : pick(draft, 1, 5);
    gr_tensor shape = pick_shape(draft, rank, most_extent[rank]);
    int first = rank > 2 && pick(draft, 0, 2) ? 2 : pick(draft, 0, rank - 1);
    if (first == 2)
        shape.shape[1] = pick(draft, 1, 80);
    gr_tensor sizes = shape;
    for (int axis = first; axis < rank && axis < first + 3; axis++)
        sizes.shape[axis] = pick(draft, 1, 2 * (int)shape.shape[axis] + 1);
    source input = random_input(draft, &shape);
    source result =
        APPLY(draft, "Resize", input, UNCONNECTED, UNCONNECTED, integers(draft, sizes.shape, rank));
    gr_set_string(result.node, "mode", mode);
    gr_set_string(result.node, "coordinate_transformation_mode",
                  pick_name(draft, coordinates, GRI_COUNT(coordinates)));
    return result;
}

static source nearest(sketch *draft, const char **kernel)
{
    *kernel = "resize";
    return resized(draft, "nearest");
}

static source interpolation(sketch *draft, const char **kernel)
{
    *kernel = "resize";
    source result = resized(draft, pick(draft, 0, 2) ? "linear" : "cubic");
    gr_set_int(result.node, "antialias", pick(draft, 0, 2) == 0);
    return result;
}

MATCHES_THE_REFERENCE(concat, 60, 0)
MATCHES_THE_REFERENCE(transpose, 200, 0)
MATCHES_THE_REFERENCE(slice, 150, 0)
MATCHES_THE_REFERENCE(split, 60, 0)
MATCHES_THE_REFERENCE(pad, 100, 0)
MATCHES_THE_REFERENCE(nearest, 60, 0)
MATCHES_THE_REFERENCE(interpolation, 80, 2e-6)
IS_EXACT_IN_8_BITS(concat, 20)
IS_EXACT_IN_8_BITS(transpose, 50)
IS_EXACT_IN_8_BITS(slice, 30)
IS_EXACT_IN_8_BITS(split, 16)
IS_EXACT_IN_8_BITS(pad, 30)
IS_EXACT_IN_8_BITS(nearest, 20)

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(concat_matches_the_reference),
        cmocka_unit_test(transpose_matches_the_reference),
        cmocka_unit_test(slice_matches_the_reference),
        cmocka_unit_test(split_matches_the_reference),
        cmocka_unit_test(pad_matches_the_reference),
        cmocka_unit_test(nearest_matches_the_reference),
        cmocka_unit_test(interpolation_matches_the_reference),
        cmocka_unit_test(concat_is_exact_in_8_bits),
        cmocka_unit_test(transpose_is_exact_in_8_bits),
        cmocka_unit_test(slice_is_exact_in_8_bits),
        cmocka_unit_test(split_is_exact_in_8_bits),
        cmocka_unit_test(pad_is_exact_in_8_bits),
        cmocka_unit_test(nearest_is_exact_in_8_bits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
