/* Spelt-out ops become one step, and near misses keep their meaning. */
#include "support/sketch.h"

#include "base/error.h"
#include "plan/report.h"

#include <math.h>

static source shuffle(sketch *draft, const char **kernel)
{
    gr_tensor shape = pick_shape(draft, 4, 14);
    int64_t groups = pick(draft, 2, 4);
    int64_t members = pick(draft, 2, 40);
    shape.shape[1] = groups * members;
    bool misses = pick(draft, 0, 3) == 0;
    /* Floats that are channels last are left in pieces. */
    *kernel = misses || draft->type == GR_FLOAT32 ? NULL : "shuffle";
    draft->shunned = misses ? "shuffle" : "transpose";
    source grouped =
        APPLY(draft, "Reshape", random_input(draft, &shape),
              integers(draft, GR_INTS(shape.shape[0], groups, members, shape.shape[2], -1)));
    source swapped = misses ? transposed(draft, grouped, GR_INTS(0, 2, 1, 4, 3))
                            : transposed(draft, grouped, GR_INTS(0, 2, 1, 3, 4));
    return APPLY(draft, "Reshape", swapped, integers(draft, shape.shape, shape.rank));
}

/* A spelling, in which one of the numbers may be wrong. */
typedef struct spelling {
    sketch *draft;
    int until_mistake; /* counts down the numbers; negative for no mistake */
} spelling;

static spelling start_spelling(sketch *draft)
{
    return (spelling){draft, pick(draft, 0, 2) ? -1 : pick(draft, 0, 3)};
}

static source number(spelling *words, double value)
{
    return scalar(words->draft, (float)(words->until_mistake-- == 0 ? value * 1.01 + 0.01 : value));
}

static source times(spelling *words, source x, double factor)
{
    return pick(words->draft, 0, 1) ? in_either_order(words->draft, "Mul", x, number(words, factor))
                                    : APPLY(words->draft, "Div", x, number(words, 1 / factor));
}

static source plus(spelling *words, source x, double term)
{
    return in_either_order(words->draft, "Add", x, number(words, term));
}

/* x * gate * factor, grouped in any way. */
static source gated(spelling *words, source x, source gate, double factor)
{
    int grouping = pick(words->draft, 0, 2);
    if (grouping == 0)
        return times(words, in_either_order(words->draft, "Mul", x, gate), factor);
    source scaled = times(words, grouping == 1 ? x : gate, factor);
    return in_either_order(words->draft, "Mul", scaled, grouping == 1 ? gate : x);
}

static source spell_swish(spelling *words, source x)
{
    source argument = pick(words->draft, 0, 1) ? x : times(words, x, 1.702);
    return in_either_order(words->draft, "Mul", x, APPLY(words->draft, "Sigmoid", argument));
}

static source spell_gelu(spelling *words, source x)
{
    sketch *draft = words->draft;
    if (pick(draft, 0, 3))
        return gated(words, x, plus(words, APPLY(draft, "Erf", times(words, x, M_SQRT1_2)), 1),
                     0.5);
    source tail = APPLY(draft, "Erf", times(words, APPLY(draft, "Neg", x), M_SQRT1_2));
    return gated(words, x, APPLY(draft, "Sub", number(words, 1), tail), 0.5);
}

static source spell_gelu_by_tanh(spelling *words, source x)
{
    sketch *draft = words->draft;
    int form = pick(draft, 0, 2);
    source argument;
    if (form == 0) {
        source square = APPLY(draft, "Mul", times(words, x, 0.044715), x);
        argument = gated(words, x, plus(words, square, 1), sqrt(M_2_PI));
    } else {
        source cube = form == 1 ? APPLY(draft, "Pow", x, scalar(draft, 3))
                                : in_either_order(draft, "Mul", APPLY(draft, "Mul", x, x), x);
        source sum = in_either_order(draft, "Add", x, times(words, cube, 0.044715));
        argument = times(words, sum, sqrt(M_2_PI));
    }
    return gated(words, x, plus(words, APPLY(draft, "Tanh", argument), 1), 0.5);
}

static source spell_hard(spelling *words, source x)
{
    sketch *draft = words->draft;
    if (pick(draft, 0, 2) == 0) {
        source gate = APPLY(draft, "HardSigmoid", x);
        gr_set_float(gate.node, "alpha", words->until_mistake-- == 0 ? 0.2F : 1.0F / 6);
        return in_either_order(draft, "Mul", x, gate);
    }
    source shifted = plus(words, x, 3);
    source low = number(words, 0);
    source gate = APPLY(draft, "Clip", shifted, low, number(words, 6));
    return pick(draft, 0, 2) ? gated(words, x, gate, 1.0 / 6) : times(words, gate, 1.0 / 6);
}

static source spell_mish(spelling *words, source x)
{
    sketch *draft = words->draft;
    source soft = words->until_mistake-- == 0 ? x : APPLY(draft, "Softplus", x);
    return in_either_order(draft, "Mul", x, APPLY(draft, "Tanh", soft));
}

/* It follows a product, whose epilogue it must join. */
static source activation(sketch *draft, const char **kernel)
{
    static source (*const spellers[])(spelling *, source) = {
        spell_swish, spell_gelu, spell_gelu_by_tanh, spell_hard, spell_mish};
    *kernel = "gemm";
    spelling words = start_spelling(draft);
    draft->steps = words.until_mistake < 0;
    int64_t columns = pick(draft, 1, 150);
    source x = dense_input(draft, SHAPE(pick(draft, 1, 9), 40));
    x = APPLY(draft, "MatMul", x, random_constant(draft, SHAPE(40, columns)));
    x = in_either_order(draft, "Add", x, random_constant(draft, SHAPE(columns)));
    return spellers[pick(draft, 0, GRI_COUNT(spellers) - 1)](&words, x);
}

/* The gate is read elsewhere too, or gates another value. */
static source shared_gate(sketch *draft, const char **kernel)
{
    *kernel = "binary";
    gr_tensor shape = pick_shape(draft, 3, 9);
    source x = random_input(draft, &shape);
    source gate = APPLY(draft, "Sigmoid", x);
    if (pick(draft, 0, 1))
        return in_either_order(draft, "Mul", random_input(draft, &shape), gate);
    return APPLY(draft, "Sub", in_either_order(draft, "Mul", x, gate), gate);
}

static source mean_of(sketch *draft, source x, int first, int end)
{
    int64_t axes[GR_MAX_RANK];
    for (int axis = first; axis < end; axis++)
        axes[axis - first] = axis;
    return APPLY(draft, "ReduceMean", x, integers(draft, axes, end - first));
}

static source over_root(sketch *draft, source x, source variance)
{
    int form = pick(draft, 0, 3);
    if (form == 0)
        return in_either_order(draft, "Mul", x,
                               APPLY(draft, "Pow", variance, scalar(draft, -0.5F)));
    source root = APPLY(draft, "Sqrt", variance);
    if (form == 1)
        return APPLY(draft, "Div", x, root);
    return in_either_order(draft, "Mul", x,
                           form == 2 ? APPLY(draft, "Reciprocal", root)
                                     : APPLY(draft, "Div", scalar(draft, 1), root));
}

static source variance_of(sketch *draft, source centred, int first, int end)
{
    source squares = pick(draft, 0, 1) ? APPLY(draft, "Mul", centred, centred)
                                       : APPLY(draft, "Pow", centred, scalar(draft, 2));
    return in_either_order(draft, "Add", mean_of(draft, squares, first, end), scalar(draft, 0.1F));
}

enum {
    OTHER_AXES = 1,
    OTHER_MEAN,
    SCALE_PER_ROW,
    READ_ELSEWHERE,
};

static source norm(sketch *draft, const char **kernel)
{
    gr_tensor shape = *SHAPE(pick(draft, 2, 4), pick(draft, 2, 30), pick(draft, 2, 70));
    int miss = pick(draft, 0, 2) ? 0 : pick(draft, OTHER_AXES, READ_ELSEWHERE);
    int axis = miss == OTHER_AXES ? 1 : pick(draft, 1, 2);
    int end = miss == OTHER_AXES ? 2 : 3;
    bool centres = pick(draft, 0, 2);
    gr_tensor row = gr_tensor_wrap(NULL, GR_FLOAT32, shape.shape + axis, 3 - axis);
    *kernel = miss ? NULL : centres ? "layer_norm" : "rms_norm";
    draft->steps = !miss;

    source x = dense_input(draft, &shape);
    source mean = mean_of(draft, x, miss == OTHER_MEAN ? axis - 1 : axis, end);
    source centred = centres ? APPLY(draft, "Sub", x, mean) : x;
    source variance = variance_of(draft, centred, axis, end);
    source scale =
        random_constant(draft, miss == SCALE_PER_ROW ? SHAPE(shape.shape[0], 1, 1) : &row);
    source bias = random_constant(draft, &row);
    source result;
    if (centres && pick(draft, 0, 2) == 0) {
        source inverse = APPLY(draft, "Reciprocal", APPLY(draft, "Sqrt", variance));
        source factor = in_either_order(draft, "Mul", inverse, scale);
        source shift = APPLY(draft, "Sub", bias, in_either_order(draft, "Mul", mean, factor));
        result = in_either_order(draft, "Add", shift, in_either_order(draft, "Mul", x, factor));
    } else {
        source numerator = centres && pick(draft, 0, 1) ? APPLY(draft, "Sub", x, mean) : centred;
        result = over_root(draft, numerator, variance);
        result = pick(draft, 0, 3) ? in_either_order(draft, "Mul", result, scale) : result;
        result =
            centres && pick(draft, 0, 2) ? in_either_order(draft, "Add", result, bias) : result;
    }
    return miss == READ_ELSEWHERE ? APPLY(draft, "Add", result, variance) : result;
}

/* The pixels of a convolution become a sequence where they lie. */
static source patches(sketch *draft, const char **kernel)
{
    (void)kernel;
    int64_t channels = pick(draft, 2, 20);
    source image = dense_input(draft, SHAPE(2, 3, pick(draft, 2, 9), pick(draft, 2, 9)));
    source x = APPLY(draft, "Conv", image, random_constant(draft, SHAPE(channels, 3, 1, 1)));
    x = APPLY(draft, "Reshape", x, integers(draft, GR_INTS(2, channels, -1)));
    draft->steps = 1;
    draft->most_conversions = 1;
    return transposed(draft, x, GR_INTS(0, 2, 1));
}

static source pick_row(sketch *draft, source x, int64_t row)
{
    if (pick(draft, 0, 1))
        return APPLY(draft, "Slice", x, integers(draft, GR_INTS(row)),
                     integers(draft, GR_INTS(row + 1)), integers(draft, GR_INTS(1)));
    source picked = APPLY(draft, "Gather", x, integers(draft, GR_INTS(row)));
    gr_set_int(picked.node, "axis", 1);
    return picked;
}

/* One token of a block's result is read, and perhaps another of an inner value, or all of that. */
static source one_row(sketch *draft, const char **kernel)
{
    int64_t tokens = pick(draft, 3, 9);
    int64_t width = pick(draft, 2, 20);
    gr_tensor shape = *SHAPE(pick(draft, 1, 2), tokens, width);
    gr_tensor terms = narrow(draft, &shape, 0);
    source x = random_input(draft, &shape);
    int axis = pick(draft, 0, 3) ? 2 : 1;
    gr_tensor scales = gr_tensor_wrap(NULL, GR_FLOAT32, shape.shape + axis, 3 - axis);
    source inner = APPLY(draft, "LayerNormalization", x, random_constant(draft, &scales));
    gr_set_int(inner.node, "axis", axis);
    gr_set_float(inner.node, "epsilon", 0.1F);
    inner = APPLY(draft, "Gelu",
                  APPLY(draft, "MatMul", inner, random_operand(draft, SHAPE(width, width))));
    source y = in_either_order(draft, "Mul", inner, random_operand(draft, &terms));
    y = in_either_order(draft, "Add", x, y);
    int64_t row = pick(draft, 0, 1) ? -2 : pick(draft, 0, (int)tokens - 1);
    int other = pick(draft, 0, 3);
    *kernel = "slice";
    /* A Gather that is not narrowed away would fall back on the reference, and fail the check. */
    y = pick_row(draft, y, row);
    if (other == 0)
        return y;
    if (other == 1)
        return APPLY(draft, "Add", y, pick_row(draft, inner, row));
    if (other == 2)
        inner = APPLY(draft, "Slice", inner, integers(draft, GR_INTS(0)),
                      integers(draft, GR_INTS(1)), integers(draft, GR_INTS(1)));
    return APPLY(draft, "Add", y, inner);
}

static const char *const swish_hints[][3] = {{NULL, NULL, "Swish"},
                                             {"reference", "reference", "Mul"},
                                             {"reference", "cpu", "Mul"},
                                             {"cpu", NULL, "Mul"}};

/* The op of the last step of x * Sigmoid(x). */
static void expect_last_op(const char *const hints_and_op[3], const char *kept)
{
    sketch draft = {.graph = gr_graph_create(), .type = GR_FLOAT32};
    source x = {.input = gr_add_input(gr_root(draft.graph), "x", GR_FLOAT32, GR_INTS(5))};
    source nodes[2] = {APPLY(&draft, "Sigmoid", x)};
    nodes[1] = APPLY(&draft, "Mul", x, nodes[0]);
    for (size_t i = 0; i < 2; i++)
        if (hints_and_op[i])
            gr_set_hint(nodes[i].node, hints_and_op[i]);
    gr_bind_output(nodes[1].node, 0, gr_add_output(gr_root(draft.graph), "y"));
    gr_error error;
    gr_runtime *runtime;
    gr_plan *plan;
    gr_compile_options options = {
        .size = sizeof options, .keep = &kept, .keep_count = kept != NULL};
    assert_ok(gr_runtime_create(0, NULL, &runtime, &error), error);
    assert_ok(gr_compile(runtime, draft.graph, &options, &plan, &error), error);
    const gri_plan_report *report = gri_plan_describe(plan);
    const gri_step_report *last = &report->steps[report->step_count - 1];
    assert_string_equal(last->nodes[0].op, hints_and_op[2]);
    assert_int_equal(report->step_count + last->node_count, 3);
    gr_plan_destroy(plan);
    gr_runtime_destroy(runtime);
    gr_graph_destroy(draft.graph);
}

TEST(idioms_stop_at_hints_and_kept_values)
{
    for (size_t i = 0; i < GRI_COUNT(swish_hints); i++)
        expect_last_op(swish_hints[i], NULL);
    expect_last_op((const char *[]){NULL, NULL, "Mul"}, "node0");
}

MATCHES_THE_REFERENCE(activation, 300, 5e-6)
MATCHES_THE_REFERENCE(shared_gate, 10, 1e-6)
MATCHES_THE_REFERENCE(norm, 150, 5e-6)
MATCHES_THE_REFERENCE(one_row, 80, 5e-6)
MATCHES_THE_REFERENCE(patches, 5, 1e-6)
MATCHES_THE_REFERENCE(shuffle, 30, 0)
IS_EXACT_IN_8_BITS(shuffle, 10)

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(idioms_stop_at_hints_and_kept_values),
        cmocka_unit_test(activation_matches_the_reference),
        cmocka_unit_test(shared_gate_matches_the_reference),
        cmocka_unit_test(norm_matches_the_reference),
        cmocka_unit_test(one_row_matches_the_reference),
        cmocka_unit_test(patches_matches_the_reference),
        cmocka_unit_test(shuffle_matches_the_reference),
        cmocka_unit_test(shuffle_is_exact_in_8_bits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
