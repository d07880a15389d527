/* The libuv host accounts for every frame, and classifies those that it does not drop. How many it
 * drops depends on the machine, but never the first two or the last two. */
#include "apps/spawn.h"
#include "support/graphs.h"

#include <stdio.h>
#include <string.h>

#define PROGRAM "build/examples/camera"

enum {
    FRAMES = 50,
    PIXELS = 28 * 28,
};

typedef struct verdict {
    int class; /* or -1 for a frame that must fail */
    float score;
} verdict;

/* Saves a faint, grey copy of a sample, and returns the reference ops' score for the original. */
static verdict save_faded(const char *name, int class)
{
    char path[100];
    snprintf(path, sizeof path, "examples/classifier/samples/%s", name);
    gr_tensor *sample;
    gr_graph *graph;
    gr_error error;
    assert_ok(gr_tensor_load(path, &sample, &error), error);
    assert_ok(gr_graph_load(CLASSIFIER, NULL, &graph, &error), error);
    gr_compile_options options = {sizeof options, sample, 1, .hint = "reference"};
    fixture model = fixture_start(graph, 0, &options);
    fixture_run(&model, sample, 1);
    verdict expected = {class, ((const float *)fixture_output(&model, 0).data)[class]};

    float *pixels = sample->data;
    for (int i = 0; i < PIXELS; i++)
        pixels[i] = 100 + 20 * pixels[i];
    save_tensor(name, pixels, GR_FLOAT32, sample->shape, sample->rank);
    fixture_stop(&model);
    gr_graph_destroy(graph);
    gr_tensor_destroy(sample);
    return expected;
}

static const char *next_line(char **rest)
{
    const char *line = strsep(rest, "\n");
    require(line);
    return line;
}

static void check_frame(const char *line, int number, verdict expected, gr_counters *tally)
{
    char start[40];
    int length = snprintf(start, sizeof start, "frame %d: ", number);
    require(strncmp(line, start, (size_t)length) == 0);
    verdict found;
    if (strstr(line, "dropped")) {
        assert_in_range(number, 2, FRAMES - 3);
        tally->dropped++;
    } else if (expected.class < 0) {
        assert_string_equal(line + length, "node 'preprocess' (stretch): every pixel is 0");
        tally->failed++;
    } else {
        require(sscanf(line + length, "class %d scores %f", &found.class, &found.score) == 2);
        assert_int_equal(found.class, expected.class);
        assert_floats_near(&found.score, &expected.score, 1, 2e-4);
        tally->done++;
        tally->missed_deadlines += strstr(line, "late") != NULL;
    }
}

static void check_report(const verdict *expected, int count)
{
    assert_string_equal(complaints, "");
    char *rest = printed;
    gr_counters tally = {0};
    for (int number = 0; number < FRAMES; number++)
        check_frame(next_line(&rest), number, expected[number % count], &tally);

    char counters[100];
    snprintf(counters, sizeof counters, "camera: %d done, %d failed, %d dropped, ", (int)tally.done,
             (int)tally.failed, (int)tally.dropped);
    const char *summary = next_line(&rest);
    assert_contains(summary, counters);
    /* A frame that failed or was dropped may have been late too. */
    int missed = 0;
    require(sscanf(summary + strlen(counters), "%d missed", &missed) == 1);
    assert_in_range(missed, tally.missed_deadlines,
                    tally.missed_deadlines + tally.failed + tally.dropped);
    const char *background = next_line(&rest);
    int batches = 0;
    require(sscanf(background, "background: %d", &batches) == 1 && batches > 0);
    assert_contains(background, " done, 0 failed, 0 dropped, 0 missed");
}

TEST(faded_frames_score_as_their_originals_do)
{
    verdict expected[] = {save_faded("bag.npy", 8), save_faded("sneaker.npy", 7),
                          save_faded("dress.npy", 3), save_faded("trouser.npy", 1)};
    expect_exit(0, PROGRAM, CLASSIFIER, "bag.npy", "sneaker.npy", "dress.npy", "trouser.npy");
    check_report(expected, 4);
}

TEST(a_frame_that_fails_is_reported_and_the_rest_go_on)
{
    static const float black[PIXELS];
    save_tensor("black.npy", black, GR_FLOAT32, GR_INTS(1, 1, 28, 28));
    verdict expected[] = {{-1}, save_faded("pullover.npy", 2)};
    expect_exit(0, PROGRAM, CLASSIFIER, "black.npy", "pullover.npy");
    check_report(expected, 2);
}

TEST(bad_input_ends_the_program_with_its_cause)
{
    save_tensor("small.npy", FLOATS(1, 2), GR_FLOAT32, GR_INTS(2));
    expect_exit(1, PROGRAM, "absent.onnx", "small.npy");
    assert_contains(complaints, "absent.onnx");
    expect_exit(1, PROGRAM, CLASSIFIER, "absent.npy");
    assert_contains(complaints, "absent.npy");
    expect_exit(1, PROGRAM, CLASSIFIER, "examples/classifier/samples/bag.npy", "small.npy");
    assert_contains(complaints, "[1, 1, 28, 28]");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_FOLDER(faded_frames_score_as_their_originals_do),
        IN_FOLDER(a_frame_that_fails_is_reported_and_the_rest_go_on),
        IN_FOLDER(bad_input_ends_the_program_with_its_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
