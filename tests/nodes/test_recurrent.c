/* LSTM and GRU. With Affine, the identity, for every function, a cell is plain arithmetic. */
#include "nodes/harness.h"

#define PLAIN_LSTM "LSTM activations=[Affine,Affine,Affine]"
#define PLAIN_GRU "GRU activations=[Affine,Affine]"

TEST(the_default_functions_are_sigmoid_and_tanh)
{
    /* c = sigmoid(1) tanh(4), and h = sigmoid(2) tanh(c). */
    assert_gives("LSTM", INPUTS("[1,1,1] 1", "[1,4,1] 1 2 3 4", "[1,4,1] .."),
                 "[1,1,1,1] 0.549100243", "[1,1,1] 0.549100243", "[1,1,1] 0.730568257");
    /* h = (1 - sigmoid(1)) tanh(3). */
    assert_gives("GRU", INPUTS("[1,1,1] 1", "[1,3,1] 1 2 3", "[1,3,1] .."), "[1,1,1,1] 0.26761144");
}

TEST(lstm_gates_lie_in_the_order_input_output_forget_cell)
{
    /* The gates are 2, 3, 5 and 7. */
    const char *const *inputs = INPUTS("[1,1,1] 1", "[1,4,1] 1 1 1 1", "[1,4,1] 0 1 1 2",
                                       "[1,8] 1 0 0 1 0 0 2 1", "", "[1,1,1] 2", "[1,1,1] 10");
    assert_gives(PLAIN_LSTM, inputs, "[1,1,1,1] 192", "[1,1,1] 192", "[1,1,1] 64");
    assert_gives(PLAIN_LSTM " input_forget=1", inputs, "[1,1,1,1] 12");
    assert_gives(PLAIN_LSTM " clip=4", inputs, "[1,1,1,1] 144");
}

TEST(only_the_output_peephole_sees_the_new_cell)
{
    /* i = 2, f = 6, c = 6 * 2 + 2 * 1, and o = 2 c. */
    assert_gives(PLAIN_LSTM,
                 INPUTS("[1,1,1] 1", "[1,4,1] 0 0 0 1", "[1,4,1] ..", "", "", "", "[1,1,1] 2",
                        "[1,3] 1 2 3"),
                 "[1,1,1,1] 392");
}

TEST(gru_resets_before_or_after_its_product)
{
    /* z = 0.5 and r = 2, so the candidate is 1 + 3 * (2 * 4) + 5, or 1 + 2 * (3 * 4 + 5). */
    const char *const *inputs = INPUTS("[1,1,1] 1", "[1,3,1] 0.5 2 1", "[1,3,1] 0 0 3",
                                       "[1,6] 0 0 0 0 0 5", "", "[1,1,1] 4");
    assert_gives(PLAIN_GRU, inputs, "[1,1,1,1] 17");
    assert_gives(PLAIN_GRU " linear_before_reset=1", inputs, "[1,1,1,1] 19.5");
}

/* With these, h becomes 10 h + x. */
#define DIGITS "[1,3,1] 0 0 1", "[1,3,1] 0 0 10", "[1,6] 0 1 0 0 0 0"

TEST(a_sequence_runs_either_way_within_its_length)
{
    const char *const *inputs = INPUTS("[3,2,1] 1 4 2 5 3 6", DIGITS, "int32 [2] 3 2");
    assert_gives(PLAIN_GRU, inputs, "[3,1,2,1] 1 4 12 45 123 0", "[1,2,1] 123 45");
    assert_gives(PLAIN_GRU " direction=reverse", inputs, "[3,1,2,1] 321 54 32 5 3 0",
                 "[1,2,1] 321 54");
    assert_gives(PLAIN_GRU, INPUTS("[1,1,1] 1", DIGITS, "int32 [1] 0", "[1,1,1] 7"), "[1,1,1,1] 0",
                 "[1,1,1] 0");
    assert_invalid("GRU", INPUTS("[1,1,1] 1", DIGITS, "int32 [1] 2"),
                   "is 2, but must be from 0 to 1");
}

TEST(both_directions_can_have_the_batch_first)
{
    assert_gives("GRU direction=bidirectional layout=1 activations=[Relu,Relu,Relu,Relu]",
                 INPUTS("[2,2,1] 1 2 3 4", "[2,3,1] 0 0 1 0 0 1", "[2,3,1] 0 0 10 0 0 100",
                        "[2,6] 0 1 0 0 0 0 0 1 0 0 0 0", "", "[2,2,1] 0 5 0 0"),
                 "[2,2,2,1] 1 50201 12 502 3 403 34 4", "[2,2,1] 12 50201 34 403");
}

TEST(alphas_and_betas_go_to_the_functions_that_take_them)
{
    const char *const *inputs = INPUTS("[1,1,1] -2", DIGITS);
    assert_gives("GRU activations=[Relu,LeakyRelu] activation_alpha=[3]", inputs, "[1,1,1,1] -6");
    assert_gives("GRU activations=[Elu,Affine] activation_alpha=[9,3] activation_beta=[1]", inputs,
                 "[1,1,1,1] -5");
    assert_gives("GRU activations=[HardSigmoid,Softsign]", inputs, "[1,1,1,1] -0.33333333");
    assert_gives("GRU activations=[Relu,ThresholdedRelu] activation_alpha=[-3]", inputs,
                 "[1,1,1,1] -2");
    assert_gives("GRU activations=[Relu,ScaledTanh] activation_alpha=[2] activation_beta=[0.5]",
                 inputs, "[1,1,1,1] -1.52318831");
    assert_gives("GRU activations=[Relu,Softplus]", inputs, "[1,1,1,1] 0.126928011");
    assert_gives("GRU activations=[Relu,Elu]", inputs, "[1,1,1,1] -0.864664717");
}

TEST(operands_and_attributes_that_do_not_fit_are_refused)
{
    const char *const *inputs = INPUTS("[1,1,1]", DIGITS);
    assert_invalid("GRU hidden_size=2", inputs, "'hidden_size' is 2, but input 2 (R)");
    assert_invalid("GRU direction=bidirectional", inputs, "its shape must be [2, 3, 1]");
    assert_invalid("GRU activations=[Relu]", inputs, "has length 1, but needs 2");
    assert_invalid("GRU activations=[Relu,Gelu]", inputs, "holds 'Gelu'");
    assert_invalid("GRU activation_alpha=[1]", inputs, "the activations take 0");
    assert_invalid("GRU clip=-1", inputs, "must be positive");
    assert_invalid("GRU", INPUTS("[1,1,2]", DIGITS), "its shape must be [1, 3, 2]");
    assert_invalid("GRU", INPUTS("[1,2,1]", DIGITS, "", "[1,1,1]"), "its shape must be [1, 2, 1]");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_default_functions_are_sigmoid_and_tanh),
        cmocka_unit_test(lstm_gates_lie_in_the_order_input_output_forget_cell),
        cmocka_unit_test(only_the_output_peephole_sees_the_new_cell),
        cmocka_unit_test(gru_resets_before_or_after_its_product),
        cmocka_unit_test(a_sequence_runs_either_way_within_its_length),
        cmocka_unit_test(both_directions_can_have_the_batch_first),
        cmocka_unit_test(alphas_and_betas_go_to_the_functions_that_take_them),
        cmocka_unit_test(operands_and_attributes_that_do_not_fit_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
