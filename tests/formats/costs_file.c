/* The file of measured costs. */
#include "formats/sandbox.h"

#include "stores/costs.h"

#include <string.h>

#define COSTS(devices) "{'graphrun_costs': 1, 'devices': [" devices "]}"
#define TIMES(times) COSTS("{'name': 'cpu', 'description': 'any', 'nanoseconds': " times "}")

static const gri_device_identity npu = {"npu", "model \"Å\""};

static void assert_refused_as(const char *text, gr_status expected, const char *message)
{
    gr_costs *costs;
    gr_error error;
    assert_fails(gr_costs_load(write_json("c.json", text), &costs, &error), error, expected,
                 message);
    assert_memory_equal(error.message, "c.json: ", 8);
    assert_null(costs);
}

#define assert_invalid(text, message) assert_refused_as((text), GR_INVALID, (message))

TEST(format_1_is_read)
{
    gr_costs *costs;
    gr_error error;
    write_json(
        "c.json",
        "\xef\xbb\xbf" COSTS(
            "{'name': 'cpu', 'description': 'a', 'nanoseconds': {'Relu': 12, 'Conv': 3.5e6}},\r\n"
            "{'name': 'cpu', 'description': 'b', 'nanoseconds': {'Relu': 7}}"));
    assert_ok(gr_costs_load("c.json", &costs, &error), error);
    assert_int_equal(gr_costs_count(costs), 3);
    assert_true(gri_costs_find(costs, (gri_device_identity){"cpu", "a"}, "Conv")->nanoseconds ==
                3500000);
    assert_true(gri_costs_find(costs, (gri_device_identity){"cpu", "b"}, "Relu")->nanoseconds == 7);
    assert_null(gri_costs_find(costs, (gri_device_identity){"cpu", "b"}, "Conv"));
    gr_costs_destroy(costs);
}

TEST(times_come_back_exactly_and_failures_are_not_saved)
{
    gr_costs *saved;
    gr_costs *loaded;
    gr_error error;
    assert_ok(gr_costs_create(&saved, &error), error);
    require(gri_costs_add(saved, npu, (gri_cost){"long", 123456789012.3}));
    require(gri_costs_add(saved, npu, (gri_cost){"broken", .failure = "it broke"}));
    assert_true(gri_costs_add(saved, npu, (gri_cost){"long", 5})->nanoseconds == 123456789012);
    assert_int_equal(gr_costs_count(saved), 1);
    assert_ok(gr_costs_save(saved, "first.json", &error), error);
    assert_ok(gr_costs_load("first.json", &loaded, &error), error);
    assert_true(gri_costs_find(loaded, npu, "long")->nanoseconds == 123456789012);
    assert_null(gri_costs_find(loaded, npu, "broken"));
    assert_ok(gr_costs_save(loaded, "second.json", &error), error);
    assert_string_equal(read_bytes("first.json", NULL), read_bytes("second.json", NULL));
    assert_fails(gr_costs_save(saved, "absent/c.json", &error), error, GR_SYSTEM, "absent/c.json");
    assert_fails(gr_costs_save(NULL, "c.json", &error), error, GR_INVALID, "NULL");
    gr_costs_destroy(saved);
    gr_costs_destroy(loaded);
}

TEST(a_file_of_another_sort_is_named_for_what_it_is)
{
    assert_invalid("", "it is empty, not a file of costs");
    assert_invalid("\xff\xfe{", "it is UTF-16 text");
    assert_invalid("costs", "something other than JSON");
    assert_invalid("{'graphrun': 1}", "it is not a file of costs");
    assert_invalid("{'graphrun_costs': '1'}", "must be the number 1, not \"1\"");
    assert_refused_as("{'graphrun_costs': 2, 'more': 0}", GR_UNSUPPORTED,
                      "format 2, from a later release");
}

TEST(a_wrong_entry_is_pointed_out)
{
    assert_invalid("{'graphrun_costs': 1, 'device': []}", "did you mean 'devices'?");
    assert_invalid(COSTS("{'name': 'cpu'}"), "devices[0]: the key 'description' is missing");
    assert_invalid(COSTS("{'name': 'cpu', 'description': 'a'}"), "'nanoseconds' is missing");
    assert_invalid(TIMES("[1]"), "'nanoseconds' must be an object, not a list");
    assert_invalid(TIMES("{'Relu': -1}"),
                   "the time of 'Relu' must be a number from 0 to 1e+15, not -1");
    assert_invalid(TIMES("{'Relu': 1e999}"), "the time of 'Relu' must be a number");
    assert_invalid(TIMES("{'Relu': '1'}"), "not \"1\"");
    assert_invalid(TIMES("{'Relu': 1, 'Relu': 2}"), "the time of 'Relu' is given twice");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(format_1_is_read),
        SANDBOXED(times_come_back_exactly_and_failures_are_not_saved),
        SANDBOXED(a_file_of_another_sort_is_named_for_what_it_is),
        SANDBOXED(a_wrong_entry_is_pointed_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
