/* --config, --use, --template and --max-loss. */
#include "spawn.h"

#include <string.h>

#define CONFIGURED REFERENCE_GRAPH, "--config", "c.txt"

static void write_front(void)
{
    write_text("c.txt", "0.0\n+++++\nexact 1 1 90 0\n-----\n"
                        "+++++\nqu\xFFick 2 1 89.5 0.5\n1 cpu group_conv perf 123\n-----\n"
                        "+++++\nrough 3 1 80 10\n1 cpu group_conv samp 231\n-----");
}

TEST(the_template_names_every_node_and_fits_its_model)
{
    succeeds("inspect", REFERENCE_GRAPH, "--template");
    assert_string_equal(printed, "0\n+++++\nexact 1 1 0 0\n1 cpu group_conv fp32 1\n"
                                 "2 cpu pool_max fp32 1\n3 cpu softmax fp32 1\n-----\n");
    succeeds("inspect", CLASSIFIER, "--template");
    assert_contains(printed, "\n45 cpu mul fp32 1 add fp32 1\n");
    write_text("c.txt", printed);
    succeeds("inspect", CLASSIFIER, "--config", "c.txt", "--strict");
    refuses(1, "c.txt: line 4: node 1 is 'conv add relu' here, but 'group_conv'", CONFIGURED);
    write_identity_of("float32", "[3]");
    refuses(1, "no op that a configuration can name", "inspect", "g.json", "--template");
}

TEST(inspect_lists_the_configurations_and_compiles_one)
{
    write_front();
    succeeds("inspect", CONFIGURED);
    assert_contains(printed, "1.00     90.00    0.00  exact (shown above)\n");
    assert_null(strstr(printed, "variant"));
    succeeds("inspect", CONFIGURED, "--use", "rough", "--json");
    cJSON *root = printed_json();
    const cJSON *rough = cJSON_GetArrayItem(cJSON_GetObjectItem(root, "configurations"), 2);
    assert_true(number_in(rough, "loss") == 10 && cJSON_IsTrue(cJSON_GetObjectItem(rough, "used")));
    assert_int_equal(cJSON_GetArraySize(cJSON_GetObjectItem(root, "variants")), 1);
    cJSON_Delete(root);
}

TEST(bench_moves_within_the_loss_limit_at_a_rate_that_cannot_be_met)
{
    write_front();
    succeeds("bench", CONFIGURED, "--rate", "1e9", "--runs", "20", "--max-loss", "1", "--json");
    assert_contains(printed, "{\"exact\":2,\"qu?ick\":18,\"rough\":0}");
    assert_contains(printed, "\"missed_deadlines\":20,\"switches\":1");
    succeeds("bench", CONFIGURED, "--rate", "1e9", "--runs", "20", "--max-loss", "10", "-o",
             "y.npy");
    assert_contains(printed, "variant rough made 18 runs\n");
    assert_contains(printed, "0.0% of deadlines met, with 1 change of configuration\n");
}

TEST(flags_that_do_not_go_together_are_refused)
{
    write_front();
    refuses(2, "--use needs --config", REFERENCE_GRAPH, "--use", "exact");
    refuses(2, "no configuration 'fast', only 'exact'", CONFIGURED, "--use", "fast");
    refuses(2, "--max-loss needs --rate and --config", "bench", CONFIGURED, "--max-loss", "1");
    refuses(2, "cannot go with --use", "bench", CONFIGURED, "--max-loss", "1", "--use", "rough");
    refuses(2, "--template cannot go with", "inspect", CONFIGURED, "--template");
    refuses(2, "'graphrun export' does not take --config", "export", CONFIGURED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_FOLDER(the_template_names_every_node_and_fits_its_model),
        IN_FOLDER(inspect_lists_the_configurations_and_compiles_one),
        IN_FOLDER(bench_moves_within_the_loss_limit_at_a_rate_that_cannot_be_met),
        IN_FOLDER(flags_that_do_not_go_together_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
