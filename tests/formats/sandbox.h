/* Each test of a file format works in an empty folder of its own, and makes the files it needs. */
#ifndef TESTS_FORMATS_SANDBOX_H
#define TESTS_FORMATS_SANDBOX_H

#include "base/arena.h"
#include "support/testing.h"

#define SANDBOXED(test) cmocka_unit_test_setup_teardown(test, enter_sandbox, leave_sandbox)
int enter_sandbox(void **state);
int leave_sandbox(void **state);

/* Zeroed memory that lasts until the test ends. */
void *sandbox_allocate(size_t count, size_t size);
#define SANDBOX_NEW(type, count) ((type *)sandbox_allocate((count), sizeof(type)))

void write_bytes(const char *path, const void *data, size_t bytes);
void write_text(const char *path, const char *text);

/* Writes " for each ', which keeps JSON legible in C. Returns `path`. */
const char *write_json(const char *path, const char *text);

/* A graph.json whose members, after the version, are these. */
#define GRAPH(members) "{'graphrun': 1, " members "}"

/* The contents and a NUL, until the test ends. `bytes` may be NULL. */
char *read_bytes(const char *path, size_t *bytes);

/* Elements and their shape, as in FLOATS(1, 2, 3, 4), GR_INTS(2, 2). */
#define FLOATS(...) (const float[]){__VA_ARGS__}, GR_FLOAT32
#define INT64S(...) (const int64_t[]){__VA_ARGS__}, GR_INT64

/* Types and shapes must match. So must the bytes, but float32 has a little tolerance. */
void assert_tensor(const gr_tensor *actual, gr_tensor expected);

/* An empty registry that lasts until the test ends. */
gr_registry *new_registry(void);

/* Where the plug-in from plugins/NAME.c was built. */
const char *plugin_path(const char *name);

/* Gives the plug-in's functions to the graphs that are loaded here, until the test ends. */
void use_plugin(const char *name);

/* The options that graphs are loaded with here, until the test ends. */
gr_graph_options *loading_options(void);

/* A graph that lasts until the test ends. */
gr_graph *load_graph(const char *path);

/* Loading must fail, with a message that starts with the path and contains `text`. */
void assert_graph_refused(const char *path, gr_status expected, const char *text);

/* Loading must give GR_NO_MEMORY and leak nothing, whichever allocation fails. */
void assert_loading_survives_no_memory(const char *path);

/* Compiles and runs the graph. The outputs, and then `keep` unless that is NULL, last until the
 * test ends. */
const gr_tensor *run_graph(const gr_graph *graph, const gr_tensor *inputs, size_t count,
                           const char *keep);

void assert_compiling_fails(const gr_graph *graph, const char *text);

#endif
