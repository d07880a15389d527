#include "formats/sandbox.h"

#include "base/tensor.h"
#include "support/ledger.h"

#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <uv.h>

static char folder[PATH_MAX];
static gri_arena arena;
static GRI_LIST(gr_graph *) graphs;
static GRI_LIST(gr_registry *) registries;
static gr_graph_options loading = {.size = sizeof loading};

int enter_sandbox(void **state)
{
    (void)state;
    size_t length = sizeof folder / 2;
    if (uv_os_tmpdir(folder, &length) != 0)
        return -1;
    snprintf(folder + length, sizeof folder - length, "/graphrun-test-XXXXXX");
    return mkdtemp(folder) ? chdir(folder) : -1;
}

static int remove_entry(const char *path, const struct stat *about, int kind, struct FTW *where)
{
    (void)about;
    (void)kind;
    (void)where;
    return remove(path);
}

int leave_sandbox(void **state)
{
    (void)state;
    for (size_t i = 0; i < graphs.count; i++)
        gr_graph_destroy(graphs.items[i]);
    memset(&graphs, 0, sizeof graphs);
    for (size_t i = 0; i < registries.count; i++)
        gr_registry_destroy(registries.items[i]);
    memset(&registries, 0, sizeof registries);
    loading = (gr_graph_options){sizeof loading};
    gri_arena_free(&arena);
    return chdir("/") == 0 ? nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS) : -1;
}

void *sandbox_allocate(size_t count, size_t size)
{
    void *memory = gri_arena_allocate(&arena, count, size);
    require(memory);
    return memory;
}

void write_bytes(const char *path, const void *data, size_t bytes)
{
    /* Some file systems flush a file that is truncated and rewritten, which is slow. */
    unlink(path);
    FILE *file = fopen(path, "wb");
    require(file);
    assert_int_equal(fwrite(data, 1, bytes, file), bytes);
    assert_int_equal(fclose(file), 0);
}

void write_text(const char *path, const char *text)
{
    write_bytes(path, text, strlen(text));
}

const char *write_json(const char *path, const char *text)
{
    char *json = SANDBOX_NEW(char, strlen(text) + 1);
    for (size_t i = 0; text[i]; i++)
        json[i] = (char)(text[i] == '\'' ? '"' : text[i]);
    write_text(path, json);
    return path;
}

char *read_bytes(const char *path, size_t *bytes)
{
    struct stat about;
    require(stat(path, &about) == 0);
    size_t size = (size_t)about.st_size;
    char *data = SANDBOX_NEW(char, size + 1);
    FILE *file = fopen(path, "rb");
    require(file);
    assert_int_equal(fread(data, 1, size, file), size);
    fclose(file);
    if (bytes)
        *bytes = size;
    return data;
}

void assert_tensor(const gr_tensor *actual, gr_tensor expected)
{
    assert_string_equal(gri_tensor_text(actual).text, gri_tensor_text(&expected).text);
    if (expected.type == GR_FLOAT32)
        assert_floats_near(actual->data, expected.data, gr_tensor_count(actual), 1e-6);
    else
        assert_memory_equal(actual->data, expected.data, gr_tensor_bytes(actual));
}

gr_registry *new_registry(void)
{
    gr_registry *registry;
    gr_error error;
    assert_ok(gr_registry_create(&registry, &error), error);
    require(GRI_PUSH(&arena, &registries, registry));
    return registry;
}

const char *plugin_path(const char *name)
{
    const char *built_in = getenv("GRAPHRUN_PLUGIN_DIR");
    require(built_in);
    return gri_arena_format(&arena, "%s/%s.so", built_in, name);
}

void use_plugin(const char *name)
{
    gr_registry *registry = new_registry();
    gr_error error;
    assert_ok(gr_registry_add_plugin(registry, plugin_path(name), &error), error);
    loading.registry = registry;
}

gr_graph_options *loading_options(void)
{
    return &loading;
}

gr_graph *load_graph(const char *path)
{
    gr_graph *graph;
    gr_error error;
    assert_ok(gr_graph_load(path, &loading, &graph, &error), error);
    require(GRI_PUSH(&arena, &graphs, graph));
    return graph;
}

void assert_graph_refused(const char *path, gr_status expected, const char *text)
{
    gr_graph *graph;
    gr_error error;
    assert_fails(gr_graph_load(path, &loading, &graph, &error), error, expected, text);
    assert_null(graph);
    assert_memory_equal(error.message, path, strlen(path));
    assert_int_equal(gr_graph_load(path, &loading, &graph, NULL), expected);
}

void assert_loading_survives_no_memory(const char *path)
{
    for (size_t refused = 1;; refused++) {
        ledger books = {.refused = refused};
        gr_allocator allocator = ledger_allocator(&books);
        gr_graph_options options = {sizeof options, &allocator, loading.registry};
        gr_graph *graph;
        gr_error error;
        gr_status status = gr_graph_load(path, &options, &graph, &error);
        gr_graph_destroy(graph);
        assert_int_equal(books.outstanding, 0);
        if (books.requests < refused) {
            assert_ok(status, error);
            assert_true(refused > 1);
            return;
        }
        assert_fails(status, error, GR_NO_MEMORY, "out of memory");
    }
}

static gr_status compile(const gr_graph *graph, const gr_compile_options *options, gr_plan **plan,
                         gr_error *error)
{
    gr_runtime *runtime;
    assert_ok(gr_runtime_create(0, NULL, &runtime, error), *error);
    gr_status status = gr_compile(runtime, graph, options, plan, error);
    gr_runtime_destroy(runtime);
    return status;
}

const gr_tensor *run_graph(const gr_graph *graph, const gr_tensor *inputs, size_t count,
                           const char *keep)
{
    gr_compile_options options = {.size = sizeof options,
                                  .inputs = inputs,
                                  .input_count = count,
                                  .keep = &keep,
                                  .keep_count = keep != NULL};
    gr_plan *plan;
    gr_run *run;
    gr_error error;
    assert_ok(compile(graph, &options, &plan, &error), error);
    assert_ok(gr_run_create(plan, &run, &error), error);
    assert_ok(gr_launch(run, inputs, count, NULL, &error), error);
    assert_ok(gr_wait(run, &error), error);
    gr_tensor *outputs = SANDBOX_NEW(gr_tensor, (size_t)gr_plan_output_count(plan));
    for (int i = 0; i < gr_plan_output_count(plan); i++) {
        assert_ok(gr_request_tensor(run, i, GR_HOST, &outputs[i], &error), error);
        outputs[i].data = gri_arena_copy(&arena, outputs[i].data, gr_tensor_bytes(&outputs[i]), 1);
    }
    gr_run_destroy(run);
    gr_plan_destroy(plan);
    return outputs;
}

void assert_compiling_fails(const gr_graph *graph, const char *text)
{
    gr_plan *plan;
    gr_error error;
    gr_status status = compile(graph, NULL, &plan, &error);
    assert_fails(status, error, status, text);
}
