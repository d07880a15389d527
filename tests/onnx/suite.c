/* ONNX's own test suite, through `graphrun check`. The argument is the absolute path of a folder
 * that scripts/write_onnx_suite.py wrote; without one, the suite is Debian's libonnx-testdata. */
#include "apps/spawn.h"
#include "onnx/scope.h"

#include <fnmatch.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct suite {
    const char *folder;
    size_t least_in_scope;
    /* Cases whose stored answer we dispute, and must differ from. Ends with NULL. */
    const char *const *disputed;
} suite;

static const char *const disputed_in_debian[] = {
    /* The specification's formula puts the last output on the last input. These answers use the
     * output's length before it is rounded down; ONNX has since corrected them. */
    "test_resize_downsample_scales_cubic_align_corners",
    "test_resize_downsample_scales_linear_align_corners",
    NULL,
};

static const char *const disputed_in_newest[] = {
    /* The pool has no pads, yet the answer counts the overhang of ceil_mode as padding. */
    "test_averagepool_3d_dilations_large_count_include_pad_is_1_ceil_mode_is_True",
    NULL,
};

static suite tested = {"/usr/share/libonnx-testdata/data", 817, disputed_in_debian};

typedef enum outcome {
    PASSED,
    REFUSED,
    ANSWERED_WRONGLY
} outcome;

/* The cases' folders. */
static glob_t find_cases(void)
{
    char *pattern;
    glob_t cases;
    require(asprintf(&pattern, "%s/*/*/model.onnx", tested.folder) > 0);
    if (glob(pattern, 0, NULL, &cases) != 0)
        stop_test(__FILE__, __LINE__, "there is no %s", pattern);
    free(pattern);
    for (size_t i = 0; i < cases.gl_pathc; i++)
        *strrchr(cases.gl_pathv[i], '/') = '\0';
    return cases;
}

static scope scope_of_case(const char *folder)
{
    char *path;
    require(asprintf(&path, "%s/model.onnx", folder) > 0);
    scope found = scope_of_model(path);
    free(path);
    return found;
}

static bool is_disputed(const char *folder)
{
    for (const char *const *name = tested.disputed; *name; name++)
        if (strcmp(basename(folder), *name) == 0)
            return true;
    return false;
}

/* Leaves a line for each case in `printed`. The status is 1, as every suite has cases to refuse. */
static void check_all(const glob_t *cases, const char *hint)
{
    const char *command[] = {GRAPHRUN, "check", "--threads", "2", "--hint", hint};
    size_t length = sizeof command / sizeof *command;
    const char **words = calloc(length + cases->gl_pathc + 1, sizeof *words);
    require(words);
    memcpy(words, command, sizeof command);
    memcpy(words + length, cases->gl_pathv, cases->gl_pathc * sizeof *words);
    spawn(1, words, __FILE__, __LINE__);
    free(words);
}

static outcome read_outcome(const char *line, const char *folder)
{
    require(line && strstr(line, folder));
    if (strncmp(line, "ok ", 3) == 0)
        return PASSED;
    return fnmatch("FAIL *: test_data_set_+([0-9]): output '*", line, FNM_EXTMATCH) == 0
               ? ANSWERED_WRONGLY
               : REFUSED;
}

/* What is wrong with that outcome, or NULL. */
static const char *judge(const char *folder, scope found, outcome seen)
{
    if (is_disputed(folder))
        return seen == ANSWERED_WRONGLY ? NULL : "should differ from its disputed answer";
    if (found == IN_SCOPE)
        return seen == PASSED ? NULL : "should pass";
    return seen == ANSWERED_WRONGLY ? "should be refused" : NULL;
}

static void check_suite(const char *hint)
{
    glob_t cases = find_cases();
    check_all(&cases, hint);
    size_t counts[SCOPE_COUNT] = {0};
    size_t passed = 0;
    size_t faults = 0;
    char *rest = printed;
    for (size_t i = 0; i < cases.gl_pathc; i++) {
        const char *folder = cases.gl_pathv[i];
        const char *line = strsep(&rest, "\n");
        scope found = scope_of_case(folder);
        outcome seen = read_outcome(line, folder);
        const char *fault = judge(folder, found, seen);
        if (fault)
            print_error("%s: %s\n", fault, line);
        faults += fault != NULL;
        passed += found == IN_SCOPE && seen == PASSED;
        counts[found]++;
    }
    print_message(
        "%zu cases: %zu in scope, of which %zu pass; %zu have other ops, %zu other types, "
        "and %zu train\n",
        cases.gl_pathc, counts[IN_SCOPE], passed, counts[OTHER_OP], counts[OTHER_TYPE],
        counts[TRAINING]);
    globfree(&cases);
    assert_int_equal(faults, 0);
    assert_in_range(counts[IN_SCOPE], tested.least_in_scope, SIZE_MAX);
}

TEST(cases_in_scope_pass_and_no_other_gets_a_wrong_answer)
{
    check_suite("cpu");
}

TEST(the_same_holds_on_the_reference_back_end)
{
    check_suite("reference");
}

int main(int argc, char **argv)
{
    if (argc > 1)
        tested = (suite){argv[1], 1324, disputed_in_newest};
    const struct CMUnitTest tests[] = {
        IN_FOLDER(cases_in_scope_pass_and_no_other_gets_a_wrong_answer),
        IN_FOLDER(the_same_holds_on_the_reference_back_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
