/* Loading graphs and tensors from memory. */
#include "formats/model_writer.h"
#include "support/ledger.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const gr_tensor pair = {(float[]){3, -4}, GR_FLOAT32, 1, {2}};
static gr_error error;

/* The start of a file, in memory of exactly that size, so that a sanitizer sees a read beyond it or
 * after it is freed. `bytes` is lowered to the file's size. */
static void *exact_copy(const char *path, size_t *bytes)
{
    size_t size;
    const char *contents = read_bytes(path, &size);
    *bytes = gri_min(*bytes, size);
    void *copy = malloc(gri_max(*bytes, 1));
    require(copy);
    return memcpy(copy, contents, *bytes);
}

/* If the graph loads, its output must be the pair. */
static gr_status try_graph(const char *path, size_t bytes, const char *folder)
{
    void *buffer = exact_copy(path, &bytes);
    gr_graph *graph;
    gr_status status =
        gr_graph_load_bytes(buffer, bytes, folder, loading_options(), &graph, &error);
    free(memset(buffer, 0, bytes));
    assert_true((status == GR_OK) == (graph != NULL));
    if (graph)
        assert_tensor(run_graph(graph, NULL, 0, NULL), pair);
    gr_graph_destroy(graph);
    return status;
}

static gr_status try_tensor(const char *path, size_t bytes)
{
    void *buffer = exact_copy(path, &bytes);
    gr_tensor *tensor;
    gr_status status = gr_tensor_load_bytes(buffer, bytes, &tensor, &error);
    free(buffer);
    assert_true((status == GR_OK) == (tensor != NULL));
    if (tensor)
        assert_tensor(tensor, pair);
    gr_tensor_destroy(tensor);
    return status;
}

static size_t size_of(const char *path)
{
    size_t bytes;
    read_bytes(path, &bytes);
    return bytes;
}

/* A model whose output is its one weight, which is in the file `location` unless that is NULL. */
static const char *save_weight(const char *path, const char *location)
{
    GriOnnx__Model *model = new_model(13);
    add_output(model, "w");
    GriOnnx__Tensor *weight = add_weight(model, "w", pair);
    if (location)
        store_externally(weight, location);
    return save_model(model, path);
}

#define GIVING(list, members)                                                                      \
    GRAPH("'" list "': [{'name': 'w', " members "}], 'outputs': [{'name': 'y', 'from': 'w'}]")

TEST(a_whole_graph_loads_and_no_part_of_one_does)
{
    const char *paths[] = {
        save_weight("model", NULL),
        write_json("json", "\xef\xbb\xbf \r\n" GIVING("constants", "'value': [3, -4]"))};
    for (size_t i = 0; i < GRI_COUNT(paths); i++) {
        assert_ok(try_graph(paths[i], SIZE_MAX, NULL), error);
        for (size_t bytes = 0; bytes < size_of(paths[i]); bytes++)
            assert_fails(try_graph(paths[i], bytes, NULL), error, GR_INVALID, "the buffer: ");
    }
}

TEST(a_whole_tensor_loads_and_no_part_of_one_does)
{
    assert_ok(gr_tensor_save(&pair, "npy", &error), error);
    const char *paths[] = {"npy", save_tensor(new_tensor(pair), "pb")};
    for (size_t i = 0; i < GRI_COUNT(paths); i++) {
        assert_ok(try_tensor(paths[i], SIZE_MAX), error);
        for (size_t bytes = 0; bytes < size_of(paths[i]); bytes++)
            assert_fails(try_tensor(paths[i], bytes), error, GR_INVALID, "the buffer: ");
    }
    write_bytes("npy", "\x93NUMPY\x01\x00\x03\x00{'a", 13);
    assert_fails(try_tensor("npy", SIZE_MAX), error, GR_INVALID, "header is damaged: {'a");
}

TEST(other_files_are_read_only_if_a_folder_is_given)
{
    require(mkdir("net", 0700) == 0);
    write_bytes("net/weights", pair.data, gr_tensor_bytes(&pair));
    assert_ok(gr_tensor_save(&pair, "net/w.npy", &error), error);
    save_weight("net/model", NULL);
    const char *paths[] = {save_weight("external", "weights"),
                           write_json("constant", GIVING("constants", "'file': 'w.npy'")),
                           write_json("including", GIVING("nodes", "'model': 'model'"))};
    for (size_t i = 0; i < GRI_COUNT(paths); i++) {
        assert_fails(try_graph(paths[i], SIZE_MAX, NULL), error, GR_INVALID, "has no folder");
        assert_ok(try_graph(paths[i], SIZE_MAX, "net"), error);
        assert_ok(try_graph(paths[i], SIZE_MAX, "./net/"), error);
    }
    GriOnnx__Tensor *tensor = new_tensor(pair);
    store_externally(tensor, "net/weights");
    assert_fails(try_tensor(save_tensor(tensor, "pb"), SIZE_MAX), error, GR_INVALID, "no folder");
}

TEST(external_weights_stay_within_the_folder_that_is_given)
{
    write_bytes("weights", pair.data, gr_tensor_bytes(&pair));
    require(mkdir("net", 0700) == 0 && symlink("../weights", "net/link") == 0);
    assert_fails(try_graph(save_weight("model", "link"), SIZE_MAX, "net"), error, GR_INVALID,
                 "outside the model's folder");
    assert_fails(try_graph("model", SIZE_MAX, ""), error, GR_INVALID, "folder's path is empty");
}

TEST(a_buffer_is_held_to_the_file_limit)
{
    loading_options()->max_file_bytes = size_of(save_weight("model", NULL));
    assert_ok(try_graph("model", SIZE_MAX, NULL), error);
    loading_options()->max_file_bytes--;
    assert_fails(try_graph("model", SIZE_MAX, NULL), error, GR_OVER_LIMIT, "over the file limit");
}

TEST(no_data_is_refused)
{
    gr_graph *graph;
    gr_tensor *tensor;
    assert_fails(gr_graph_load_bytes(NULL, 0, NULL, NULL, &graph, &error), error, GR_INVALID,
                 "it is empty");
    assert_fails(gr_graph_load_bytes(NULL, 9, NULL, NULL, &graph, &error), error, GR_INVALID,
                 "is NULL");
    assert_fails(gr_tensor_load_bytes(NULL, 9, &tensor, &error), error, GR_INVALID, "is NULL");
}

TEST(a_model_s_weights_are_copied_once)
{
    enum {
        COUNT = 1 << 18
    };
    GriOnnx__Model *model = new_model(13);
    add_weight(model, "w", gr_tensor_wrap(SANDBOX_NEW(float, COUNT), GR_FLOAT32, GR_INTS(COUNT)));
    size_t bytes;
    const char *buffer = read_bytes(save_model(model, "model"), &bytes);
    ledger books = {0};
    gr_allocator allocator = ledger_allocator(&books);
    loading_options()->allocator = &allocator;
    gr_graph *graph;
    assert_ok(gr_graph_load_bytes(buffer, bytes, NULL, loading_options(), &graph, &error), error);
    gr_graph_destroy(graph);
    assert_in_range(books.bytes, bytes, bytes + bytes / 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(a_whole_graph_loads_and_no_part_of_one_does),
        SANDBOXED(a_whole_tensor_loads_and_no_part_of_one_does),
        SANDBOXED(other_files_are_read_only_if_a_folder_is_given),
        SANDBOXED(external_weights_stay_within_the_folder_that_is_given),
        SANDBOXED(a_buffer_is_held_to_the_file_limit),
        SANDBOXED(no_data_is_refused),
        SANDBOXED(a_model_s_weights_are_copied_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
