/* What the commands say of a plan with several variants. */
#include "apps/spawn.h"

#include <stdlib.h>

#define MOVABLE "--hint", "cpu_gpu", "--plugin", "build/tests/test_device_plugin.so"

static const char *text_in(const cJSON *object, const char *key)
{
    return cJSON_GetStringValue(cJSON_GetObjectItem(object, key));
}

TEST(inspect_lists_each_variant_with_its_steps)
{
    succeeds("inspect", REFERENCE_GRAPH, MOVABLE);
    assert_contains(printed, "variant cpu\nstep");
    assert_contains(printed, "variant test\nstep");
    succeeds("inspect", REFERENCE_GRAPH, MOVABLE, "--dot");
    assert_contains(printed, "label=\"variant test\"");
    succeeds("inspect", REFERENCE_GRAPH, MOVABLE, "--json");
    cJSON *root = printed_json();
    const cJSON *variants = cJSON_GetObjectItem(root, "variants");
    const cJSON *last = cJSON_GetArrayItem(variants, cJSON_GetArraySize(variants) - 1);
    assert_string_equal(text_in(cJSON_GetArrayItem(variants, 0), "name"), "cpu");
    assert_string_equal(text_in(last, "name"), "test");
    assert_string_equal(
        text_in(cJSON_GetArrayItem(cJSON_GetObjectItem(last, "steps"), 0), "backend"), "test");
    cJSON_Delete(root);
}

TEST(bench_counts_the_runs_of_each_variant)
{
    succeeds("bench", REFERENCE_GRAPH, MOVABLE, "--runs", "7", "--profile");
    assert_contains(printed, "variant test made ");
    succeeds("bench", REFERENCE_GRAPH, MOVABLE, "--runs", "7", "--json");
    cJSON *root = printed_json();
    double runs = 0;
    for (const cJSON *each = cJSON_GetObjectItem(root, "variant_runs")->child; each;
         each = each->next)
        runs += each->valuedouble;
    assert_true(runs == 7);
    cJSON_Delete(root);
}

int main(void)
{
    setenv("OCL_ICD_VENDORS", "absent", true); /* a real GPU would meet the hints */
    const struct CMUnitTest tests[] = {
        IN_FOLDER(inspect_lists_each_variant_with_its_steps),
        IN_FOLDER(bench_counts_the_runs_of_each_variant),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
