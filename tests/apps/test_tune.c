/* graphrun tune: its files, its flags and what it says. These graphs have no knobs, so nothing
 * depends on timing; tests/tune has the search. */
#include "apps/spawn.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    COUNT = 40,
    CLASSES = 3,
};

#define TUNING(graph) "tune", graph, "--max-loss", "1", "--time", "10000", "--samples"
#define TUNE_IDENTITY TUNING("g.json"), "x.npy", "-o", "out.conf"

/* Sample i has its top score at i % CLASSES. */
static void write_samples(const int64_t *shape, int rank)
{
    double scores[COUNT][CLASSES] = {0};
    for (int i = 0; i < COUNT; i++)
        scores[i][i % CLASSES] = 1;
    save_tensor("x.npy", scores, GR_FLOAT64, shape, rank);
}

static void write_classifier(void)
{
    write_identity_of("float32", "[1, 3]");
    write_samples((int64_t[]){COUNT, CLASSES}, 2);
}

static void write_labels(int shift)
{
    int16_t labels[COUNT];
    for (int i = 0; i < COUNT; i++)
        labels[i] = (int16_t)((i + shift) % CLASSES);
    save_tensor("y.npy", labels, GR_INT16, (int64_t[]){COUNT}, 1);
}

TEST(a_graph_without_knobs_gets_the_exact_configuration_and_a_plot)
{
    write_classifier();
    succeeds(TUNE_IDENTITY);
    assert_contains(complaints, "no op that a knob applies to");
    assert_contains(printed, "agreement with the exact top class, on 20 samples");
    char *plot = read_text("out.svg");
    assert_contains(plot, ">exact</text>");
    free(plot);
    succeeds("bench", "g.json", "--runs", "1", "--config", "out.conf", "--use", "exact");
    succeeds(TUNE_IDENTITY, "--agreement", "values");
    assert_contains(printed, "agreement with the exact values");
}

TEST(labels_are_numbers_or_one_hot_rows)
{
    write_classifier();
    write_labels(0);
    succeeds(TUNE_IDENTITY, "--labels", "y.npy");
    assert_contains(printed, " 100.00%");
    write_labels(1);
    succeeds(TUNE_IDENTITY, "--labels", "y.npy");
    assert_contains(printed, " 0.00%");
    succeeds(TUNE_IDENTITY, "--labels", "x.npy");
    assert_contains(printed, " 100.00%");
}

TEST(samples_fit_any_batch_axis)
{
    static const char *const shapes[] = {"[3]", "[1, 3]", "['batch', 3]", "[7, 3]",
                                         "['batch', 1, 3, 1]"};
    write_labels(0);
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) {
        write_identity_of("float32", shapes[i]);
        write_samples((int64_t[]){COUNT, CLASSES}, 2);
        succeeds(TUNE_IDENTITY, "--labels", "y.npy");
        assert_contains(printed, " 100.00%");
    }
    write_identity_of("float32", "[1, 3]");
    write_samples((int64_t[]){COUNT, 1, CLASSES}, 3);
    succeeds(TUNE_IDENTITY, "--labels", "y.npy");
    assert_contains(printed, " 100.00%");
}

TEST(several_inputs_need_as_many_samples_each)
{
    write_sum_graph();
    write_samples((int64_t[]){COUNT, CLASSES}, 2);
    succeeds(TUNING("sum.json"), "x.npy", "-o", "out.conf");
    succeeds(TUNING("sum.json"), "b=x.npy", "--samples", "a=x.npy", "-o", "out.conf");
    refuses(1, "a.npy: it has 1 sample, but the file before it has 40", TUNING("sum.json"),
            "a=x.npy", "--samples", "b=a.npy", "-o", "out.conf");
    refuses(2, "input 'a' needs --samples too", TUNING("sum.json"), "b=x.npy", "-o", "out.conf");
}

TEST(bad_samples_are_refused)
{
    write_classifier();
    write_samples((int64_t[]){COUNT, 2}, 2);
    refuses(1, "x.npy: its shape is [40, 2]", TUNE_IDENTITY);
    write_samples((int64_t[]){5, CLASSES}, 2);
    refuses(1, "at least 20 samples", TUNE_IDENTITY);
    float values[COUNT][CLASSES] = {[7][2] = NAN};
    save_tensor("x.npy", values, GR_FLOAT32, (int64_t[]){COUNT, CLASSES}, 2);
    refuses(1, "element [7, 2] is nan", TUNE_IDENTITY);
    assert_int_not_equal(access("out.conf", F_OK), 0);
}

TEST(bad_labels_are_refused)
{
    write_classifier();
    uint8_t labels[COUNT * CLASSES] = {[4] = 3};
    save_tensor("y.npy", labels, GR_UINT8, (int64_t[]){COUNT - 1}, 1);
    refuses(1, "there are 40 samples to label", TUNE_IDENTITY, "--labels", "y.npy");
    save_tensor("y.npy", labels, GR_UINT8, (int64_t[]){COUNT}, 1);
    refuses(1, "sample 4 is 3, but the model's classes are 0 to 2", TUNE_IDENTITY, "--labels",
            "y.npy");
    save_tensor("y.npy", labels, GR_UINT8, (int64_t[]){COUNT, CLASSES}, 2);
    refuses(1, "row 0 is not one-hot", TUNE_IDENTITY, "--labels", "y.npy");
    float halves[COUNT] = {0.5f};
    save_tensor("y.npy", halves, GR_FLOAT32, (int64_t[]){COUNT}, 1);
    refuses(1, "label 0 is 0.5", TUNE_IDENTITY, "--labels", "y.npy");
}

TEST(a_wrong_call_is_found_before_the_samples_are_read)
{
    write_classifier();
    refuses(2, "tune needs --samples, --max-loss and -o", "tune", "g.json", "--samples", "x.npy");
    refuses(1, "no/out.conf: cannot write it", TUNING("g.json"), "missing.npy", "-o",
            "no/out.conf");
    refuses(2, "would overwrite an input", TUNING("g.json"), "x.npy", "-o", "x.npy");
    refuses(2, "takes class or values", TUNE_IDENTITY, "--agreement", "top5");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_FOLDER(a_graph_without_knobs_gets_the_exact_configuration_and_a_plot),
        IN_FOLDER(labels_are_numbers_or_one_hot_rows),
        IN_FOLDER(samples_fit_any_batch_axis),
        IN_FOLDER(several_inputs_need_as_many_samples_each),
        IN_FOLDER(bad_samples_are_refused),
        IN_FOLDER(bad_labels_are_refused),
        IN_FOLDER(a_wrong_call_is_found_before_the_samples_are_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
