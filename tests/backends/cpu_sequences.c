/* The `cpu` back end against the reference, on recurrent layers and Einsum. */
#include "support/sketch.h"

#include "base/error.h"
#include "nodes/recurrent.h"

#include <string.h>

/* Small enough that the gates neither saturate nor magnify a rounding error. */
static source small_weights(sketch *draft, const gr_tensor *shape)
{
    source weights = random_operand(draft, shape);
    return APPLY(draft, "Mul", weights, scalar(draft, 0.125F));
}

static source recurrent(sketch *draft, const char *op, int64_t gates)
{
    static const char *const directions[] = {"forward", "reverse", "bidirectional"};
    int direction = pick(draft, 0, 2);
    int64_t ways = direction == 2 ? 2 : 1;
    int64_t steps = pick(draft, 1, 7);
    int64_t batch = pick(draft, 0, 1) ? 1 : pick(draft, 2, 19);
    int64_t inputs = pick(draft, 1, 20);
    int64_t size = pick(draft, 1, 75);
    bool batch_first = pick(draft, 0, 1);
    const gr_tensor *state = batch_first ? SHAPE(batch, ways, size) : SHAPE(ways, batch, size);
    source operands[GRI_RNN_CELL + 1];
    operands[GRI_RNN_X] = random_input(draft, batch_first ? SHAPE(batch, steps, inputs)
                                                          : SHAPE(steps, batch, inputs));
    operands[GRI_RNN_W] = random_operand(draft, SHAPE(ways, gates * size, inputs));
    operands[GRI_RNN_R] = small_weights(draft, SHAPE(ways, gates * size, size));
    operands[GRI_RNN_B] =
        pick(draft, 0, 3) ? random_operand(draft, SHAPE(ways, 2 * gates * size)) : UNCONNECTED;
    operands[GRI_RNN_LENGTHS] = UNCONNECTED;
    for (size_t port = GRI_RNN_HIDDEN; port <= GRI_RNN_CELL; port++)
        operands[port] = pick(draft, 0, 1) ? random_operand(draft, state) : UNCONNECTED;
    source result = apply(draft, op, operands, GRI_COUNT(operands) - (gates == 3));
    gr_set_string(result.node, "direction", directions[direction]);
    gr_set_int(result.node, "hidden_size", size);
    gr_set_int(result.node, "layout", batch_first);
    result.output = pick(draft, 0, (int)gates - 2);
    return result;
}

static source lstm(sketch *draft, const char **kernel)
{
    *kernel = "lstm";
    return recurrent(draft, "LSTM", 4);
}

static source gru(sketch *draft, const char **kernel)
{
    *kernel = "gru";
    source result = recurrent(draft, "GRU", 3);
    gr_set_int(result.node, "linear_before_reset", pick(draft, 0, 1));
    return result;
}

static source einsum(sketch *draft, const char **kernel)
{
    static const char *const equations[] = {
        "ab,bc->ac",       "ab,cb->ca",      "abc,acd->abd",  "abcd,abed->abce", "acbd,aebd->abce",
        "abce,aebd->acbd", "abcd,cde->abe",  "a,b->ab",       "a,a->",           "ab,ab->ba",
        "aab,bc->ac",      "abc,abde->acde", "abcd,eb->aecd", ",ab->ba",
    };
    *kernel = "gemm";
    const char *equation = pick_name(draft, equations, GRI_COUNT(equations));
    gr_tensor extents = pick_shape(draft, 5, 14);
    source operands[2];
    const char *label = equation;
    for (size_t i = 0; i < GRI_COUNT(operands); i++, label++) {
        gr_tensor shape = {.type = GR_FLOAT32};
        for (; !strchr(",-", *label); label++)
            shape.shape[shape.rank++] = extents.shape[*label - 'a'];
        operands[i] = (i == 0 ? random_input : random_operand)(draft, &shape);
    }
    source result = apply(draft, "Einsum", operands, GRI_COUNT(operands));
    gr_set_string(result.node, "equation", equation);
    return result;
}

MATCHES_THE_REFERENCE(lstm, 60, 1e-5)
MATCHES_THE_REFERENCE(gru, 80, 1e-5)
MATCHES_THE_REFERENCE(einsum, 150, 2e-5)

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lstm_matches_the_reference),
        cmocka_unit_test(gru_matches_the_reference),
        cmocka_unit_test(einsum_matches_the_reference),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
