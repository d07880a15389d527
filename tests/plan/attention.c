/* Attention becomes one step, however its heads are cut and its scores scaled and masked. */
#include "support/sketch.h"

#include "base/error.h"

#include <float.h>
#include <math.h>

typedef struct heads {
    int64_t batch;
    int64_t count;
    int64_t queries;
    int64_t keys;
    int64_t depth;
    int64_t value_depth;
    source operands[3]; /* queries, transposed keys and values */
} heads;

static heads pick_heads(sketch *draft)
{
    heads drawn = {.batch = pick(draft, 1, 2)};
    drawn.count = pick(draft, 1, 3);
    drawn.queries = pick(draft, 4, pick(draft, 0, 3) ? 20 : 140);
    drawn.keys = pick(draft, 1, drawn.queries > 20 || pick(draft, 0, 1) ? 30 : 900);
    drawn.depth = pick(draft, 1, 20);
    drawn.value_depth = pick(draft, 1, 20);
    return drawn;
}

/* Each operand is [batch, tokens, heads * depth], or is channels first; keys may serve all heads.
 */
static void cut_separately(sketch *draft, heads *drawn)
{
    for (int i = 0; i < 3; i++) {
        int64_t tokens = i == 0 ? drawn->queries : drawn->keys;
        int64_t depth = i == 2 ? drawn->value_depth : drawn->depth;
        int64_t count = i == 0 || pick(draft, 0, 3) ? drawn->count : 1;
        source x;
        if (pick(draft, 0, 3) == 0) {
            x = dense_input(draft, SHAPE(drawn->batch, count, depth, tokens));
            drawn->operands[i] = i == 1 ? x : transposed(draft, x, GR_INTS(0, 1, 3, 2));
            continue;
        }
        x = dense_input(draft, SHAPE(drawn->batch, tokens, count * depth));
        x = APPLY(draft, "Reshape", x, integers(draft, GR_INTS(0, 0, count, depth)));
        drawn->operands[i] = i == 1 ? transposed(draft, x, GR_INTS(0, 2, 3, 1))
                                    : transposed(draft, x, GR_INTS(0, 2, 1, 3));
    }
}

static void cut_from_one(sketch *draft, heads *drawn)
{
    drawn->keys = drawn->queries;
    drawn->value_depth = drawn->depth;
    source x =
        dense_input(draft, SHAPE(drawn->batch, drawn->keys, 3 * drawn->count * drawn->depth));
    x = APPLY(draft, "Reshape", x, integers(draft, GR_INTS(0, 0, 3, drawn->count, -1)));
    x = transposed(draft, x, GR_INTS(2, 0, 3, 1, 4));
    int form = pick(draft, 0, 2);
    source first_axis = integers(draft, GR_INTS(0));
    source split = APPLY(draft, "Split", x, integers(draft, GR_INTS(1, 1, 1)));
    for (int64_t i = 0; i < 3; i++) {
        source part = {split.node, .output = (int)i};
        if (form == 1)
            part = APPLY(draft, "Slice", x, integers(draft, GR_INTS(i)),
                         integers(draft, GR_INTS(i + 1)));
        if (form == 2)
            part = APPLY(draft, "Gather", x, integers(draft, GR_INTS(i - 3)));
        drawn->operands[i] = APPLY(draft, "Squeeze", part, first_axis);
    }
    drawn->operands[1] = transposed(draft, drawn->operands[1], GR_INTS(0, 1, 3, 2));
}

static source perhaps_scaled(sketch *draft, source x)
{
    int form = pick(draft, 0, 2);
    if (form == 0)
        return x;
    return form == 1 ? APPLY(draft, "Div", x, scalar(draft, 1.25F))
                     : in_either_order(draft, "Mul", x, scalar(draft, 1.5F));
}

static float pick_exclusion(sketch *draft)
{
    static const float exclusions[] = {-INFINITY, -FLT_MAX, -10};
    return exclusions[pick(draft, 0, 2)];
}

/* It often leaves out long stretches, or everything. */
static source added_mask(sketch *draft, const gr_tensor *shape)
{
    gr_tensor *mask = random_tensor(&draft->seed, shape->shape, shape->rank);
    float exclusion = pick_exclusion(draft);
    int stretch = pick(draft, 0, 1) ? 2 : 500;
    bool excludes = pick(draft, 0, 1);
    for (size_t i = 0; i < gr_tensor_count(mask); i++) {
        excludes ^= pick(draft, 0, stretch) == 0;
        if (excludes)
            ((float *)mask->data)[i] = exclusion;
    }
    source result = constant_of(draft, mask);
    gr_tensor_destroy(mask);
    return result;
}

static source masked(sketch *draft, source scores, const gr_tensor *full)
{
    gr_tensor shape = narrow(draft, full, 1);
    if (pick(draft, 0, 1))
        return in_either_order(draft, "Add", scores, added_mask(draft, &shape));
    source condition = random_condition(draft, &shape);
    source fill = scalar(draft, pick_exclusion(draft));
    return pick(draft, 0, 1) ? APPLY(draft, "Where", condition, scores, fill)
                             : APPLY(draft, "Where", condition, fill, scores);
}

static source scores_of(sketch *draft, heads *drawn, gr_tensor *shape)
{
    (pick(draft, 0, 1) ? cut_separately : cut_from_one)(draft, drawn);
    *shape = *SHAPE(drawn->batch, drawn->count, drawn->queries, drawn->keys);
    source queries = perhaps_scaled(draft, drawn->operands[0]);
    return perhaps_scaled(
        draft, APPLY(draft, "MatMul", queries, perhaps_scaled(draft, drawn->operands[1])));
}

static source attention(sketch *draft, const char **kernel)
{
    *kernel = "attention";
    draft->steps = 1;
    heads drawn = pick_heads(draft);
    gr_tensor shape;
    source x = scores_of(draft, &drawn, &shape);
    for (int masks = pick(draft, 0, 2); masks > 0; masks--)
        x = masked(draft, x, &shape);
    int form = pick(draft, 0, 3);
    if (form == 0)
        x = APPLY(draft, "Reshape", x, integers(draft, GR_INTS(-1, drawn.keys)));
    x = APPLY(draft, "Softmax", x);
    if (form == 0)
        x = APPLY(draft, "Reshape", x, integers(draft, shape.shape, shape.rank));
    if (form == 1)
        x = APPLY(draft, "Where", APPLY(draft, "IsNaN", x), scalar(draft, 0), x);
    x = APPLY(draft, "MatMul", x, drawn.operands[2]);
    return pick(draft, 0, 2) ? transposed(draft, x, GR_INTS(0, 2, 1, 3)) : x;
}

/* With the guard, a query that has NaN among its scores gives zeros. */
static source guarded_attention(sketch *draft, const char **kernel)
{
    *kernel = "attention";
    static const float mask[5][1] = {{0}, {NAN}, {0}, {0}, {NAN}};
    gr_tensor poison = gr_tensor_wrap(mask, GR_FLOAT32, GR_INTS(5, 1));
    source queries = dense_input(draft, SHAPE(5, 3));
    source x = APPLY(draft, "MatMul", queries, dense_input(draft, SHAPE(3, 7)));
    x = APPLY(draft, "Softmax", APPLY(draft, "Add", x, input_of(draft, &poison)));
    x = APPLY(draft, "Where", APPLY(draft, "IsNaN", x), scalar(draft, 0), x);
    return APPLY(draft, "MatMul", x, dense_input(draft, SHAPE(7, 4)));
}

/* Heads that are joined in an order which no strides describe. */
static source tangled_operand(sketch *draft, const char **kernel)
{
    *kernel = "attention";
    source operands[3];
    for (int i = 0; i < 3; i++) {
        source x = dense_input(draft, SHAPE(2, 3, 4, 6));
        x = pick(draft, 0, 1) ? transposed(draft, x, GR_INTS(1, 3, 0, 2))
                              : transposed(draft, x, GR_INTS(3, 2, 1, 0));
        operands[i] = APPLY(draft, "Reshape", x, integers(draft, GR_INTS(4, 6, 6)));
    }
    source weights = APPLY(draft, "Softmax", APPLY(draft, "MatMul", operands[0], operands[1]));
    return transposed(draft, APPLY(draft, "MatMul", weights, operands[2]), GR_INTS(2, 0, 1));
}

static source near_miss(sketch *draft, const char **kernel)
{
    *kernel = "softmax";
    source x = APPLY(draft, "MatMul", dense_input(draft, SHAPE(2, 2, 6, 6)),
                     random_constant(draft, SHAPE(6, 6)));
    int miss = pick(draft, 0, 3);
    if (miss == 0)
        x = APPLY(draft, "Mul", APPLY(draft, "Add", x, random_constant(draft, SHAPE(6, 6))),
                  scalar(draft, 2));
    if (miss == 1)
        x = APPLY(draft, "Add", x, random_constant(draft, SHAPE(3, 1, 1, 1, 6)));
    source weights = APPLY(draft, "Softmax", x);
    gr_set_int(weights.node, "axis", miss == 2 ? -2 : -1);
    source values = dense_input(draft, SHAPE(2, 6, 6));
    x = APPLY(draft, "MatMul", weights, values);
    return miss == 3 ? APPLY(draft, "Add", x, weights) : x;
}

MATCHES_THE_REFERENCE(attention, 200, 5e-6)
MATCHES_THE_REFERENCE(guarded_attention, 1, 1e-6)
MATCHES_THE_REFERENCE(tangled_operand, 8, 1e-6)
MATCHES_THE_REFERENCE(near_miss, 16, 2e-6)

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(attention_matches_the_reference),
        cmocka_unit_test(guarded_attention_matches_the_reference),
        cmocka_unit_test(tangled_operand_matches_the_reference),
        cmocka_unit_test(near_miss_matches_the_reference),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
