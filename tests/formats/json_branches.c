/* If in a graph.json. */
#include "formats/model_writer.h"

#define NEGATING                                                                                   \
    "{'inputs': [{'name': 'v'}], 'nodes': [{'name': 'n', 'op': 'Neg', 'inputs': ['v']}],"          \
    " 'outputs': [{'name': 'same', 'from': 'v'}, {'name': 'result', 'from': 'n'}]}"
#define CONSTANT                                                                                   \
    "{'constants': [{'name': 'k', 'value': [7, 8]}],"                                              \
    " 'outputs': [{'name': 'other', 'from': 'k'}, {'name': 'result', 'from': 'k'}]}"
#define CHOOSING(members, from)                                                                    \
    write_json("graph.json",                                                                       \
               GRAPH("'inputs': [{'name': 'c'}, {'name': 'x'}],"                                   \
                     "'nodes': [{'name': 'choice', 'inputs': ['c', 'x'], " members "}],"           \
                     "'outputs': [{'name': 'y', 'from': '" from "'}]"))
#define BOTH "'op': 'If', 'then': " NEGATING ", 'else': " CONSTANT

static void assert_gives(const char *path, bool condition, float first, float second)
{
    gr_tensor inputs[] = {{&condition, GR_BOOL}, gr_tensor_wrap(FLOATS(3, -4), GR_INTS(2))};
    assert_tensor(run_graph(load_graph(path), inputs, 2, NULL),
                  gr_tensor_wrap(FLOATS(first, second), GR_INTS(2)));
}

TEST(the_first_input_chooses_the_branch_that_gets_the_others)
{
    assert_gives(CHOOSING(BOTH, "choice:1"), true, -3, 4);
    assert_gives("graph.json", false, 7, 8);
    assert_gives(CHOOSING(BOTH, "choice"), true, 3, -4);
}

TEST(an_output_has_the_name_on_which_the_branches_agree)
{
    assert_gives(CHOOSING(BOTH, "choice:result"), true, -3, 4);
    assert_graph_refused(CHOOSING(BOTH, "choice:same"), GR_INVALID, "has no output 'same'");
    assert_graph_refused(CHOOSING(BOTH, "choice:2"), GR_INVALID, "has no output '2'");
}

TEST(a_branch_may_be_a_file)
{
    GriOnnx__Model *model = new_model(13);
    add_input(model, "x", GR_FLOAT32, "2");
    add_node(model, "Abs", "x", "y");
    add_output(model, "y");
    save_model(model, "abs.onnx");
    assert_gives(CHOOSING("'op': 'If', 'then': 'abs.onnx', 'else': " CONSTANT, "choice"), true, 3,
                 4);
    assert_loading_survives_no_memory("graph.json");
}

TEST(branches_belong_to_if_and_come_in_pairs)
{
    assert_graph_refused(CHOOSING("'op': 'If', 'then': " NEGATING, "choice"), GR_INVALID,
                         "node 'choice': an If needs both 'then' and 'else'");
    assert_graph_refused(CHOOSING("'op': 'Add', 'else': " NEGATING, "choice"), GR_INVALID,
                         "only the op If has 'then' and 'else'");
    assert_graph_refused(CHOOSING("'op': 'If', 'then': 1, 'else': {}", "choice"), GR_INVALID,
                         "node 'choice/then': it must be an object, not 1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(the_first_input_chooses_the_branch_that_gets_the_others),
        SANDBOXED(an_output_has_the_name_on_which_the_branches_agree),
        SANDBOXED(a_branch_may_be_a_file),
        SANDBOXED(branches_belong_to_if_and_come_in_pairs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
