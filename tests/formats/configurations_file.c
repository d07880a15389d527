/* Reading and writing HPVM's configuration files. */
#include "sandbox.h"

#include "stores/configurations.h"

#include <stdio.h>
#include <string.h>

#define BLOCK(lines) "0\n+++++\nc 1 1 90 0\n" lines "\n-----\n"
#define VERSION "graphrun 1 model 00000000000000ff\n"

static const char tidy[] = "12.5\n"
                           "+++++\n"
                           "exact 1 1 91 0\n"
                           "1 cpu conv fp32 1 add fp32 1 relu fp32 1 pool_max fp32 1\n"
                           "2 cpu softmax fp32 1\n"
                           "-----\n"
                           "+++++\n"
                           "quick#2 1.4 1.3 91.25 -0.25\n"
                           "1 cpu conv perf_fp16 158 add fp16 1 relu fp32 1 pool_max red_samp 43\n"
                           "2 gpu softmax fp16 1\n"
                           "-----\n";

static gr_error error;

static gr_configurations *load(const char *text)
{
    gr_configurations *loaded;
    write_text("c.txt", text);
    assert_ok(gr_configurations_load("c.txt", &loaded, &error), error);
    return loaded;
}

static void assert_saved_as(const char *text, const char *expected)
{
    gr_configurations *loaded = load(text);
    assert_ok(gr_configurations_save(loaded, "saved.txt", &error), error);
    gr_configurations_destroy(loaded);
    assert_string_equal(read_bytes("saved.txt", NULL), expected);
}

static void assert_file_refused(gr_status expected, const char *message)
{
    gr_configurations *loaded;
    assert_fails(gr_configurations_load("c.txt", &loaded, &error), error, expected, message);
    assert_null(loaded);
    assert_memory_equal(error.message, "c.txt: ", 7);
}

TEST(headers_and_knobs_are_read)
{
    gr_configurations *loaded = load(tidy);
    gr_configuration quick = {sizeof quick};
    assert_false(gr_configurations_entry(loaded, 2, &quick));
    assert_false(gr_configurations_entry(loaded, -1, &quick));
    require(gr_configurations_entry(loaded, 1, &quick));
    assert_string_equal(quick.name, "quick#2");
    assert_true(quick.speedup == 1.4 && quick.energy_gain == 1.3);
    assert_true(quick.accuracy == 91.25 && quick.loss == -0.25);
    const gri_node_line *lines = loaded->list.items[1].lines.items;
    gri_knob knob = lines[0].settings[0].knob;
    assert_true(knob.kind == GRI_PERFORATE_ROWS && knob.rate == 3 && knob.offset == 0);
    assert_true(knob.is_half && !lines[0].is_on_gpu && lines[1].is_on_gpu);
    assert_int_equal(lines[0].settings[3].knob.kept_percent, 60);
    gr_configurations_destroy(loaded);
}

TEST(a_file_is_written_as_it_was_read)
{
    assert_saved_as(tidy, tidy);
    const char *calibrated = "1\n" VERSION "range 1 in -1 0.100000001 out 0 6\n"
                             "range 3 in 0 1 in -2 2 out -2 3\n"
                             "+++++\nc 2 1 90 0\n1 cpu conv int8 1\n-----\n";
    assert_saved_as(calibrated, calibrated);
}

TEST(a_file_as_people_edit_it_means_the_same)
{
    assert_saved_as("\xEF\xBB\xBF# Tuned on the board\r\n\r\n 12.50 \r\n++++++\r\n\r\n"
                    "exact\t1.0\t1.0\t91.0\t0.0\r\n"
                    "  1  cpu  conv fp32 11  add fp32 1\trelu fp32 1 pool_max fp32 1 \r\n"
                    "2 cpu softmax fp32 1 # the last\r\n---\r\n \t\r\n+++++\r\n"
                    "quick#2 1.4e0 1.3 91.25 -.25\r"
                    "1 cpu conv perf 158 add fp16 12 relu fp32 1 pool_max red_samp 43\n"
                    "2 gpu softmax fp16 11\n-----",
                    tidy);
}

TEST(the_baseline_time_may_be_missing)
{
    assert_saved_as("+++++\nc 1 1 90 0\n1 cpu add fp32 1\n-----", BLOCK("1 cpu add fp32 1"));
}

TEST(every_knob_number_is_written_back_and_no_other_is_taken)
{
    static const struct {
        const char *op;
        const char *kind;
        int first;
        int last;
    } series[] = {{"conv", "perf", 121, 138},
                  {"conv", "perf_fp16", 151, 168},
                  {"group_conv", "samp", 231, 239},
                  {"conv", "samp_fp16", 261, 269},
                  {"pool_mean", "red_samp", 41, 46}};
    for (size_t i = 0; i < GRI_COUNT(series); i++)
        for (int number = series[i].first - 1; number <= series[i].last + 1; number++) {
            char text[100];
            snprintf(text, sizeof text, BLOCK("1 cpu %s %s %d"), series[i].op, series[i].kind,
                     number);
            write_text("c.txt", text);
            if (number < series[i].first || number > series[i].last)
                assert_file_refused(GR_INVALID, "takes a number from");
            else
                assert_saved_as(text, text);
        }
}

TEST(a_fault_is_told_with_its_line)
{
    static const char *const cases[][2] = {
        {"", "it is empty"},
        {"12.5\n", "it has no configuration"},
        {"1\r\n2\r\n", "line 2: expected '+++++', not '2'"},
        {"1,5\n", "line 1: the baseline time must be a number with a decimal point"},
        {"+++++\nc 1 1 90 0\n1 cpu add fp32 1\n", "it may be cut short"},
        {"+++++\nc 1 1 90 0\n+++++\n", "line 3: the configuration before has no '-----'"},
        {"+++++\nmy best 1 1 90 0\n-----", "line 2: expected a name with no spaces"},
        {"+++++\nc 0 1 90 0\n-----", "line 2: the speed-up must be above 0"},
        {"+++++\nc 1 1 90 nan\n-----", "line 2: the loss must be a number"},
        {BLOCK("") "+++++\nc 2 1 90 0\n-----", "line 7: there is a configuration 'c' already"},
        {BLOCK("0 cpu add fp32 1"), "line 4: a node's id must be a whole number from 1"},
        {BLOCK("1 cpu add fp32 1\n1 cpu add fp32 1"), "line 5: node 1 has a line already"},
        {BLOCK("1 npu add fp32 1"), "line 4: the device must be 'cpu' or 'gpu', not 'npu'"},
        {BLOCK("1 cpu add fp32"), "line 4: expected an id, a device"},
        {BLOCK("1 cpu cnov fp32 1"), "line 4: 'cnov' is not one of HPVM's ops"},
        {BLOCK("1 cpu conv pref 121"), "line 4: 'pref' is not a kind of knob"},
        {BLOCK("1 cpu relu perf 121"), "line 4: 'perf' is for convolutions, not for 'relu'"},
        {BLOCK("1 cpu conv red_samp 41"), "line 4: 'red_samp' is for pools"},
        {"range 1 in 0 1 out 0 1\n", "line 1: a range must come after"},
        {"graphrun 1 model ff\n", "line 1: a file has one line 'graphrun 1 model HASH'"},
        {VERSION "range 1 in 1 0 out 0 1\n", "line 2: 1 to 0 is not a range"},
        {VERSION "range\n", "line 2: expected 'range OP"},
        {VERSION "range 2 in 0 1 out 0 1\nrange 2 in 0 1 out 0 1\n", "line 3: ranges go by rising"},
    };
    for (size_t i = 0; i < GRI_COUNT(cases); i++) {
        write_text("c.txt", cases[i][0]);
        assert_file_refused(GR_INVALID, cases[i][1]);
    }
}

TEST(a_later_format_and_utf16_are_named)
{
    write_text("c.txt", "graphrun 2 anything at all\n");
    assert_file_refused(GR_UNSUPPORTED, "format 2, from a later release");
    write_bytes("c.txt", "\xFF\xFE+\0+\0+\0", 8);
    assert_file_refused(GR_INVALID, "UTF-16");
}

TEST(too_many_configurations_are_refused)
{
    FILE *file = fopen("c.txt", "w");
    require(file);
    for (int i = 0; i <= GRI_MAX_CONFIGURATIONS; i++)
        fprintf(file, "+++++\nc%d 1 1 90 0\n-----\n", i);
    fclose(file);
    assert_file_refused(GR_OVER_LIMIT, "over 1024 configurations");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(headers_and_knobs_are_read),
        SANDBOXED(a_file_is_written_as_it_was_read),
        SANDBOXED(a_file_as_people_edit_it_means_the_same),
        SANDBOXED(the_baseline_time_may_be_missing),
        SANDBOXED(every_knob_number_is_written_back_and_no_other_is_taken),
        SANDBOXED(a_fault_is_told_with_its_line),
        SANDBOXED(a_later_format_and_utf16_are_named),
        SANDBOXED(too_many_configurations_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
