/* graphrun bench: what it reports, and the inputs that it makes up. */
#include "apps/spawn.h"

#include "base/error.h"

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

TEST(an_input_that_decides_a_shape_needs_a_file)
{
    write_reshape_graph();
    refuses(2, "input 'shape' decides a shape", "bench", "reshape.json");
    refuses(2, "only for the timed model", "bench", REFERENCE_GRAPH, "--beside", "reshape.json");
    save_tensor("shape.npy", (int64_t[]){2, 3}, GR_INT64, GR_INTS(2));
    succeeds("bench", "reshape.json", "-i", "shape=shape.npy", "--runs", "1");
    succeeds("inspect", "reshape.json", "--json");
    assert_contains(printed, "\"outputs\":[{\"name\":\"y\",\"type\":null,\"shape\":null}]");
}

TEST(a_rate_that_cannot_be_kept_misses_every_deadline_and_shows_the_backlog)
{
    succeeds("bench", CLASSIFIER, "--json", "--runs", "50", "--rate", "1e9");
    cJSON *result = printed_json();
    assert_true(number_in(result, "rate_hz") == 1e9 && number_in(result, "missed_deadlines") == 50);
    /* All are due at once, so each waits for those before it. */
    assert_true(number_in(result, "min_ms") < number_in(result, "median_ms"));
    assert_true(number_in(result, "median_ms") < number_in(result, "p99_ms"));
    cJSON_Delete(result);
}

TEST(no_run_starts_before_it_is_due)
{
    uint64_t start = gr_now();
    succeeds("bench", REFERENCE_GRAPH, "--runs", "4", "--rate", "12.5");
    assert_true(gr_now() - start >= 240000000);
    assert_contains(printed, "at 12.5 Hz, ");
}

TEST(a_rate_is_a_positive_number)
{
    static const char *const wrong[] = {"0", "-30", "30Hz", "nan", "inf"};
    for (size_t i = 0; i < GRI_COUNT(wrong); i++)
        refuses(2, "--rate takes a number from 0.1 to", "bench", CLASSIFIER, "--rate", wrong[i]);
}

TEST(a_model_beside_is_counted_and_gets_none_of_the_files)
{
    write_sum_graph();
    static const char *const threads[] = {"0", "1", "3"};
    for (size_t i = 0; i < GRI_COUNT(threads); i++) {
        succeeds("bench", "sum.json", "-i", "a.npy", "-o", "sum.npy", "--json", "--runs", "5",
                 "--rate", "25", "--beside", REFERENCE_GRAPH, "--threads", threads[i]);
        cJSON *result = printed_json();
        assert_true(number_in(result, "beside_per_s") > 0);
        assert_file_holds("sum.npy", FLOATS(11, -30, 33), 3);
        cJSON_Delete(result);
    }
    refuses(1, "--beside: absent.onnx", "bench", REFERENCE_GRAPH, "--beside", "absent.onnx");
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
        IN_FOLDER(an_input_that_decides_a_shape_needs_a_file),
        IN_FOLDER(a_rate_that_cannot_be_kept_misses_every_deadline_and_shows_the_backlog),
        IN_FOLDER(no_run_starts_before_it_is_due),
        IN_FOLDER(a_rate_is_a_positive_number),
        IN_FOLDER(a_model_beside_is_counted_and_gets_none_of_the_files),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
