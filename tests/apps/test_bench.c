/* graphrun bench: what it reports, and the inputs that it makes up. */
#include "apps/spawn.h"

#include <sys/mman.h>

TEST(json_has_the_figures_in_their_order)
{
    succeeds("bench", REFERENCE_GRAPH, "--json", "--runs", "200", "--threads", "0");
    cJSON *result = printed_json();
    assert_true(number_in(result, "runs") == 200 && number_in(result, "threads") == 0);
    assert_true(0 < number_in(result, "min_ms"));
    assert_true(number_in(result, "min_ms") <= number_in(result, "median_ms"));
    assert_true(number_in(result, "median_ms") <= number_in(result, "p99_ms"));
    assert_true(number_in(result, "load_ms") > 0);
    assert_true(number_in(result, "peak_rss_bytes") > 1 << 20);
    assert_string_equal(complaints, "");
    cJSON_Delete(result);
}

TEST(one_run_is_its_own_median)
{
    succeeds("bench", REFERENCE_GRAPH, "--json", "--runs", "1");
    cJSON *result = printed_json();
    assert_true(number_in(result, "median_ms") == number_in(result, "min_ms"));
    assert_true(number_in(result, "p99_ms") == number_in(result, "min_ms"));
    cJSON_Delete(result);
}

TEST(peak_memory_is_not_that_of_the_parent)
{
    size_t bytes = (size_t)256 << 20;
    void *ballast = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    require(ballast != MAP_FAILED);
    succeeds("bench", REFERENCE_GRAPH, "--json", "--runs", "1", "--threads", "1");
    munmap(ballast, bytes);
    cJSON *result = printed_json();
    assert_true(number_in(result, "peak_rss_bytes") < (double)bytes);
    cJSON_Delete(result);
}

TEST(a_missing_input_is_random_but_the_same_each_time)
{
    write_sum_graph();
    succeeds("bench", "sum.json", "--runs", "2", "--threads", "1", "-o", "first.npy");
    assert_contains(printed, "2 runs on 1 thread ");
    assert_contains(complaints, "input 'a' is [?, 3]; taking it as [1, 3]");

    gr_tensor *first;
    gr_error error;
    assert_ok(gr_tensor_load("first.npy", &first, &error), error);
    const float *sum = first->data;
    for (int i = 0; i < 3; i++) {
        float random = sum[i] - 10 * (float)(i + 1);
        assert_true(random >= -1 && random <= 1 && random != 0);
    }
    succeeds("bench", "sum.json", "--runs", "3", "-o", "second.npy");
    assert_file_holds("second.npy", sum, 3);
    gr_tensor_destroy(first);
}

TEST(a_given_input_is_used)
{
    write_sum_graph();
    succeeds("bench", "sum.json", "--runs", "2", "-i", "a.npy", "-o", "sum.npy");
    assert_file_holds("sum.npy", FLOATS(11, -30, 33), 3);
    assert_string_equal(complaints, "");
}

TEST(an_input_of_unknown_rank_needs_a_file)
{
    write_graph("g.json", "{'graphrun': 1, 'inputs': [{'name': 'x', 'type': 'float32'}],"
                          " 'nodes': [{'name': 'n', 'op': 'Relu', 'inputs': ['x']}],"
                          " 'outputs': [{'name': 'y', 'from': 'n'}]}");
    refuses(2, "input 'x' (float32 [...]) needs a file", "bench", "g.json");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_FOLDER(json_has_the_figures_in_their_order),
        IN_FOLDER(one_run_is_its_own_median),
        IN_FOLDER(peak_memory_is_not_that_of_the_parent),
        IN_FOLDER(a_missing_input_is_random_but_the_same_each_time),
        IN_FOLDER(a_given_input_is_used),
        IN_FOLDER(an_input_of_unknown_rank_needs_a_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
