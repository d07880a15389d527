/* A file that is past a limit is refused before it has taken the memory. */
#include "formats/model_writer.h"
#include "support/ledger.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    KIB = 1 << 10,
    MIB = 1 << 20,
    SMALL = 64 * KIB,    /* what loading a few nodes may take */
    STRUCTURE = 34 * MIB /* what reading may take beyond the limit, and a chunk of each arena */
};

static void assert_refused_within(const char *path, const char *text, size_t most_bytes)
{
    ledger books = {0};
    gr_allocator allocator = ledger_allocator(&books);
    loading_options()->allocator = &allocator;
    assert_graph_refused(path, GR_OVER_LIMIT, text);
    loading_options()->allocator = NULL;
    assert_in_range(books.peak_bytes, 0, most_bytes);
    assert_int_equal(books.outstanding, 0);
}

/* A file of zeros, which takes no room on the disk. */
static void write_hole(const char *path, off_t bytes)
{
    write_text(path, "");
    require(truncate(path, bytes) == 0);
}

TEST(a_file_over_the_limit_is_not_read)
{
    loading_options()->max_file_bytes = MIB;
    write_hole("large", MIB + 1);
    assert_refused_within("large", "1048577 bytes, which is over the file limit of 1048576", SMALL);
    write_json("graph.json", GRAPH("'nodes': [{'name': 'n', 'model': 'large'}]"));
    assert_refused_within("graph.json", "large: it has 1048577 bytes", SMALL);
    write_json("graph.json", GRAPH("'constants': [{'name': 'c', 'file': 'large'}]"));
    assert_refused_within("graph.json", "large: it has 1048577 bytes", SMALL);
}

TEST(a_constant_past_the_node_limit_is_refused)
{
    loading_options()->max_nodes = 2;
    write_json("graph.json", GRAPH("'constants': [{'name': 'a', 'value': 1},"
                                   " {'name': 'b', 'value': 1}, {'name': 'c', 'value': 1}]"));
    assert_graph_refused("graph.json", GR_OVER_LIMIT, "over 2 nodes");
}

static gr_status load_from_pipe(const char *text, gr_error *error)
{
    int ends[2];
    require(pipe(ends) == 0 && write(ends[1], text, strlen(text)) == (ssize_t)strlen(text));
    close(ends[1]);
    char path[32];
    snprintf(path, sizeof path, "/dev/fd/%d", ends[0]);
    gr_graph *graph;
    gr_status status = gr_graph_load(path, loading_options(), &graph, error);
    gr_graph_destroy(graph);
    close(ends[0]);
    return status;
}

TEST(a_file_or_a_pipe_may_reach_the_limit_but_not_pass_it)
{
    static const char text[] = "{\"graphrun\": 1}";
    gr_error error;
    loading_options()->max_file_bytes = strlen(text);
    load_graph(write_json("graph.json", text));
    assert_ok(load_from_pipe(text, &error), error);
    loading_options()->max_file_bytes--;
    assert_fails(load_from_pipe(text, &error), error, GR_OVER_LIMIT,
                 "it has not ended at the file limit of 14 bytes");
}

#define HUGE_TENSOR "'value': 1, 'shape': [65536, 1024]"

TEST(a_filled_value_is_refused_before_it_is_made)
{
    static const char *const graphs[] = {
        GRAPH("'constants': [{'name': 'c', " HUGE_TENSOR "}]"),
        GRAPH("'inputs': [{'name': 'x', " HUGE_TENSOR "}]"),
        GRAPH("'nodes': [{'name': 'n', 'op': 'Constant', 'attributes': {'value': {" HUGE_TENSOR
              "}}}]"),
        GRAPH("'nodes': [{'name': 'n', 'op': 'Neg', 'inputs': [{'from': 'n', 'delay': {" HUGE_TENSOR
              "}}]}]"),
    };
    loading_options()->max_memory_bytes = MIB;
    for (size_t i = 0; i < GRI_COUNT(graphs); i++)
        assert_refused_within(write_json("graph.json", graphs[i]), "268435456 bytes for a constant",
                              SMALL);
}

TEST(external_weights_count_each_time_that_they_are_named)
{
    write_hole("weights", MIB);
    GriOnnx__Model *model = new_model(13);
    for (char name[] = "a"; name[0] <= 'z'; name[0]++)
        store_externally(add_weight(model, name, gr_tensor_wrap(NULL, GR_UINT8, GR_INTS(MIB))),
                         "weights");
    loading_options()->max_memory_bytes = (uint64_t)2 * MIB;
    assert_refused_within(save_model(model, "model"), "weight 'c': 1048576 bytes for a constant",
                          2 * MIB + SMALL);
}

TEST(typed_elements_are_refused_before_they_are_decoded)
{
    /* A tensor that is one packed list of 8 Mi zeros, a byte each, as a model's one weight. */
    static const char start[] =
        "\x08\x08\x3a\x8a\x80\x80\x04\x2a\x85\x80\x80\x04\x3a\x80\x80\x80\x04";
    write_bytes("model", start, sizeof start - 1);
    require(truncate("model", (off_t)sizeof start - 1 + (off_t)8 * MIB) == 0);
    loading_options()->max_memory_bytes = MIB;
    assert_refused_within("model", "over the memory limit of 1048576", 8 * MIB + SMALL);
}

TEST(many_empty_items_are_held_to_the_memory_limit)
{
    char *text = SANDBOX_NEW(char, (size_t)2 * MIB);
    loading_options()->max_memory_bytes = MIB;
    for (size_t i = 0; i < MIB; i++)
        text[2 * i] = '\x42'; /* an opset with no fields */
    write_bytes("model", text, (size_t)2 * MIB);
    assert_refused_within("model", "reading it takes at least", 3 * MIB + STRUCTURE);
    memset(text, ',', MIB);
    text[0] = '[';
    write_bytes("graph.json", text, MIB);
    assert_refused_within("graph.json", "reading it takes at least", MIB + SMALL);
}

TEST(copies_of_a_function_s_body_are_held_to_the_memory_limit)
{
    enum {
        COUNT = 16 * KIB
    };
    GriOnnx__Model *body = new_model(13);
    set_ints(add_node(body, "Constant", "", "r"), "value_ints", SANDBOX_NEW(int64_t, COUNT), COUNT);
    GriOnnx__Model *model = new_model(13);
    add_function(model, "F", "", "r", body);
    for (int i = 0; i < 1000; i++)
        add_call(model, "F", "", "");
    loading_options()->max_memory_bytes = MIB;
    assert_refused_within(save_model(model, "model"), "reading it takes at least", MIB + STRUCTURE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(a_file_over_the_limit_is_not_read),
        SANDBOXED(a_constant_past_the_node_limit_is_refused),
        SANDBOXED(a_file_or_a_pipe_may_reach_the_limit_but_not_pass_it),
        SANDBOXED(a_filled_value_is_refused_before_it_is_made),
        SANDBOXED(external_weights_count_each_time_that_they_are_named),
        SANDBOXED(typed_elements_are_refused_before_they_are_decoded),
        SANDBOXED(many_empty_items_are_held_to_the_memory_limit),
        SANDBOXED(copies_of_a_function_s_body_are_held_to_the_memory_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
