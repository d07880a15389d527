/* Saving traces. cJSON reads the files back. */
#include "formats/sandbox.h"
#include "support/graphs.h"

#include <cJSON.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static gr_status nothing(gr_call *call)
{
    (void)call;
    return GR_OK;
}

/* A trace of two launches of one node, whose function is "work". */
static gr_trace *record(const char *name, int64_t tiles, int threads, size_t capacity)
{
    gr_graph *graph = gr_graph_create();
    gr_function work = {sizeof work, "work", nothing, .grain = 1};
    gr_set_instances(gr_create_function_node(gr_root(graph), name, &work), &tiles, 1);
    gr_trace *trace;
    gr_error error;
    assert_ok(gr_trace_create(capacity, &trace, &error), error);
    fixture running = fixture_start(graph, threads, NULL);
    for (int launch = 0; launch < 2; launch++) {
        gr_launch_options options = {sizeof options, .priority = launch - 3, .trace = trace};
        assert_ok(gr_launch(running.run, NULL, 0, &options, &error), error);
        assert_ok(gr_wait(running.run, &error), error);
    }
    fixture_stop(&running);
    gr_graph_destroy(graph);
    return trace;
}

static cJSON *save_and_parse(const gr_trace *trace)
{
    gr_error error;
    assert_ok(gr_trace_save(trace, "trace.json", &error), error);
    cJSON *document = cJSON_ParseWithOpts(read_bytes("trace.json", NULL), NULL, true);
    require(document);
    return document;
}

static const cJSON *get(const cJSON *object, const char *key)
{
    const cJSON *item = cJSON_GetObjectItemCaseSensitive(object, key);
    require(item);
    return item;
}

static int64_t integer(const cJSON *object, const char *key)
{
    return (int64_t)get(object, key)->valuedouble;
}

static int64_t nanoseconds(const cJSON *object, const char *key)
{
    return llround(get(object, key)->valuedouble * 1000);
}

/* The first event from `item` on that has this phase, or NULL. */
static const cJSON *find(const cJSON *item, const char *phase)
{
    while (item && strcmp(get(item, "ph")->valuestring, phase) != 0)
        item = item->next;
    return item;
}

static const char *track_name(const cJSON *first, const cJSON *tile)
{
    for (const cJSON *item = find(first, "M"); item; item = find(item->next, "M"))
        if (strcmp(get(item, "name")->valuestring, "thread_name") == 0 &&
            integer(item, "pid") == integer(tile, "pid") &&
            integer(item, "tid") == integer(tile, "tid"))
            return get(get(item, "args"), "name")->valuestring;
    return "";
}

TEST(each_tile_is_a_complete_event_on_the_track_of_its_slot)
{
    gr_trace *trace = record("node", 500, 3, 10000);
    cJSON *document = save_and_parse(trace);
    gr_event event = {.size = sizeof event};
    uint64_t origin = UINT64_MAX;
    size_t count = 0;
    while (gr_trace_event(trace, count, &event)) {
        origin = event.start < origin ? event.start : origin;
        count++;
    }
    assert_true(count >= 1000);

    const cJSON *first = get(document, "traceEvents")->child;
    const cJSON *tile = find(first, "X");
    for (size_t i = 0; gr_trace_event(trace, i, &event); i++, tile = find(tile->next, "X")) {
        require(tile);
        char slot[20];
        snprintf(slot, sizeof slot, "slot %u", event.slot);
        assert_string_equal(track_name(first, tile), slot);
        assert_string_equal(get(tile, "name")->valuestring, "node");
        assert_int_equal(nanoseconds(tile, "ts"), event.start - origin);
        assert_int_equal(nanoseconds(tile, "dur"), event.end - event.start);
        const cJSON *args = get(tile, "args");
        assert_string_equal(get(args, "op")->valuestring, event.op);
        assert_string_equal(get(args, "kernel")->valuestring, event.kernel);
        assert_int_equal(integer(args, "tile"), event.tile);
        assert_int_equal(integer(args, "launch"), event.launch);
        assert_int_equal(integer(args, "priority"), (int64_t)event.launch - 3);
    }
    assert_null(tile);
    assert_null(find(first, "i"));
    cJSON_Delete(document);
    gr_trace_destroy(trace);
}

TEST(lost_events_are_counted_even_if_none_was_kept)
{
    for (size_t capacity = 0; capacity < 2; capacity++) {
        gr_trace *trace = record("node", 1, 0, capacity);
        cJSON *document = save_and_parse(trace);
        const cJSON *note = find(get(document, "traceEvents")->child, "i");
        assert_int_equal(integer(get(note, "args"), "lost_events"), 2 - capacity);
        cJSON_Delete(document);
        gr_trace_destroy(trace);
    }
}

static void assert_name_saved_as(const char *name, const char *expected)
{
    gr_trace *trace = record(name, 1, 0, 1);
    cJSON *document = save_and_parse(trace);
    const cJSON *tile = find(get(document, "traceEvents")->child, "X");
    assert_string_equal(get(tile, "name")->valuestring, expected);
    /* cJSON would let these through. */
    for (const char *c = read_bytes("trace.json", NULL); *c; c++)
        require((unsigned char)*c >= ' ' || (*c == '\n' && (c[1] == '{' || c[1] == ']' || !c[1])));
    cJSON_Delete(document);
    gr_trace_destroy(trace);
}

TEST(a_name_of_any_length_and_script_is_kept)
{
    static const char *const names[] = {
        "\"a\"\\\n\t\x01\x1f\x7f%s/",
        "\xc2\x80 \xdf\xbf \xe0\xa0\x80 \xed\x9f\xbf \xef\xbf\xbf \xf0\x90\x80\x80 "
        "\xf4\x8f\xbf\xbf",
    };
    for (size_t i = 0; i < GRI_COUNT(names); i++)
        assert_name_saved_as(names[i], names[i]);
    char *longest = memset(SANDBOX_NEW(char, 100001), 'n', 100000);
    assert_name_saved_as(longest, longest);
}

#define REPLACED "\xef\xbf\xbd"

TEST(bytes_that_are_not_utf_8_are_replaced)
{
    assert_name_saved_as("caf\xe9 \x80", "caf" REPLACED " " REPLACED);
    assert_name_saved_as("\xe2\x82\"\xe2", REPLACED REPLACED "\"" REPLACED);
    assert_name_saved_as("\xc1\xbf", REPLACED REPLACED);
    assert_name_saved_as("\xe0\x9f\xbf", REPLACED REPLACED REPLACED);
    assert_name_saved_as("\xed\xa0\x80", REPLACED REPLACED REPLACED);
    assert_name_saved_as("\xf0\x8f\xbf\xbf", REPLACED REPLACED REPLACED REPLACED);
    assert_name_saved_as("\xf4\x90\x80\x80", REPLACED REPLACED REPLACED REPLACED);
    assert_name_saved_as("\xf5\x80\x80\x80", REPLACED REPLACED REPLACED REPLACED);
}

TEST(a_failure_to_write_is_reported)
{
    gr_trace *trace = record("node", 500, 0, 1000);
    gr_error error;
    assert_fails(gr_trace_save(trace, "absent/trace.json", &error), error, GR_SYSTEM,
                 "absent/trace.json: cannot write it: no such file");
    assert_fails(gr_trace_save(NULL, "trace.json", &error), error, GR_INVALID, "trace is NULL");
    gr_trace_destroy(trace);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(each_tile_is_a_complete_event_on_the_track_of_its_slot),
        SANDBOXED(lost_events_are_counted_even_if_none_was_kept),
        SANDBOXED(a_name_of_any_length_and_script_is_kept),
        SANDBOXED(bytes_that_are_not_utf_8_are_replaced),
        SANDBOXED(a_failure_to_write_is_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
