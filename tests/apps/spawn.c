#include "apps/spawn.h"

#include <fcntl.h>
#include <ftw.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <uv.h>

char *printed;
char *complaints;

static void forget_output(void)
{
    free(printed);
    free(complaints);
    printed = complaints = NULL;
}

int enter_folder(void **state)
{
    const char *source = getenv("GRAPHRUN_SOURCE_DIR");
    const char *build = getenv("GRAPHRUN_BUILD_DIR");
    require(source && build);
    char *folder;
    char *examples;
    require(asprintf(&folder, "%s/tests/apps/scratch-XXXXXX", build) > 0);
    require(asprintf(&examples, "%s/examples", source) > 0);
    require(mkdtemp(folder) && chdir(folder) == 0);
    require(symlink(examples, "examples") == 0 && symlink(build, "build") == 0);
    free(examples);
    *state = folder;
    return 0;
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place)
{
    (void)facts, (void)kind, (void)place;
    return remove(path);
}

int leave_folder(void **state)
{
    forget_output();
    require(chdir("..") == 0 && nftw(*state, remove_entry, 16, FTW_DEPTH | FTW_PHYS) == 0);
    free(*state);
    return 0;
}

static void note_exit(uv_process_t *process, int64_t status, int signal)
{
    *(int *)process->data = signal ? 128 + signal : (int)status;
    uv_close((uv_handle_t *)process, NULL);
}

static uv_stdio_container_t capture(const char *path)
{
    int descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    require(descriptor >= 0);
    return (uv_stdio_container_t){UV_INHERIT_FD, .data.fd = descriptor};
}

/* The system's own programs are named by absolute paths, and need no emulator. */
static char **wrap_command(const char **words)
{
    size_t count = 0;
    while (words[count])
        count++;
    char **command = calloc(count + 2, sizeof *command);
    require(command && count > 0);
    command[0] = words[0][0] == '/' ? NULL : getenv("MESON_EXE_WRAPPER");
    memcpy(command + (command[0] != NULL), words, count * sizeof *command);
    return command;
}

void spawn(int status, const char **words, const char *file, int line)
{
    char **command = wrap_command(words);
    uv_stdio_container_t streams[] = {{UV_IGNORE}, capture(".stdout"), capture(".stderr")};
    uv_process_options_t options = {
        note_exit, command[0], command, .stdio_count = 3, .stdio = streams,
    };
    int actual = -1;
    uv_process_t process = {.data = &actual};
    uv_loop_t loop;
    require(uv_loop_init(&loop) == 0 && uv_spawn(&loop, &process, &options) == 0);
    require(uv_run(&loop, UV_RUN_DEFAULT) == 0 && uv_loop_close(&loop) == 0);
    close(streams[1].data.fd);
    close(streams[2].data.fd);
    free(command);

    forget_output();
    printed = read_text(".stdout");
    complaints = read_text(".stderr");
    if (actual != status)
        stop_test(file, line, "the exit status is %d, not %d:\n%s%s", actual, status, complaints,
                  printed);
}

void check_contains(const char *text, const char *part, const char *file, int line)
{
    if (!strstr(text, part))
        stop_test(file, line, "\"%s\" is not in:\n%s", part, text);
}

cJSON *printed_json(void)
{
    cJSON *root = cJSON_ParseWithOpts(printed, NULL, true);
    require(root);
    return root;
}

double number_in(const cJSON *object, const char *key)
{
    const cJSON *item = cJSON_GetObjectItemCaseSensitive(object, key);
    if (!cJSON_IsNumber(item))
        stop_test(__FILE__, __LINE__, "there is no number \"%s\" in %s", key, printed);
    return item->valuedouble;
}

char *read_text(const char *path)
{
    struct stat facts;
    FILE *file = fopen(path, "rb");
    require(file && fstat(fileno(file), &facts) == 0);
    size_t size = (size_t)facts.st_size;
    char *text = calloc(size + 1, 1);
    require(text && fread(text, 1, size, file) == size);
    fclose(file);
    return text;
}

void write_text(const char *path, const char *text)
{
    FILE *file = fopen(path, "wb");
    require(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

void write_graph(const char *path, const char *text)
{
    char *json = strdup(text);
    require(json);
    for (char *quote = json; (quote = strchr(quote, '\''));)
        *quote = '"';
    write_text(path, json);
    free(json);
}

void write_sum_graph(void)
{
    write_graph("sum.json",
                "{'graphrun': 1,"
                " 'inputs': [{'name': 'a', 'type': 'float32', 'shape': ['rows', 3]},"
                "   {'name': 'b', 'type': 'float32', 'shape': [3], 'value': [10, 20, 30]}],"
                " 'nodes': [{'name': 'add', 'op': 'Add', 'inputs': ['a', 'b']},"
                "   {'name': 'relu', 'op': 'Relu', 'inputs': ['add']}],"
                " 'outputs': [{'name': 'sum', 'from': 'add'},"
                "   {'name': 'positive', 'from': 'relu'}]}");
    save_tensor("a.npy", FLOATS(1, -50, 3), GR_FLOAT32, GR_INTS(1, 3));
}

void write_function_graph(const char *function)
{
    char text[256];
    snprintf(text, sizeof text,
             "{'graphrun': 1, 'inputs': [{'name': 'x', 'type': 'float32', 'shape': [3]}],"
             " 'nodes': [{'name': 'f', 'function': '%s', 'inputs': ['x']}],"
             " 'outputs': [{'name': 'y', 'from': 'f'}]}",
             function);
    write_graph("g.json", text);
}

void write_identity_of(const char *type, const char *shape)
{
    char text[256];
    snprintf(text, sizeof text,
             "{'graphrun': 1, 'inputs': [{'name': 'x', 'type': '%s', 'shape': %s}],"
             " 'nodes': [{'name': 'n', 'op': 'Identity', 'inputs': ['x']}],"
             " 'outputs': [{'name': 'y', 'from': 'n'}]}",
             type, shape);
    write_graph("g.json", text);
}

void write_reshape_graph(void)
{
    write_graph("reshape.json",
                "{'graphrun': 1,"
                " 'inputs': [{'name': 'x', 'type': 'float32', 'value': [1, 2, 3, 4, 5, 6]},"
                "   {'name': 'shape', 'type': 'int64', 'shape': [2]}],"
                " 'nodes': [{'name': 'r', 'op': 'Reshape', 'inputs': ['x', 'shape']}],"
                " 'outputs': [{'name': 'y', 'from': 'r'}]}");
}

void save_tensor(const char *path, const void *data, gr_type type, const int64_t *shape, int rank)
{
    gr_error error;
    gr_tensor tensor = gr_tensor_wrap(data, type, shape, rank);
    assert_ok(gr_tensor_save(&tensor, path, &error), error);
}

void assert_file_holds(const char *path, const float *expected, size_t count)
{
    gr_error error;
    gr_tensor *tensor;
    assert_ok(gr_tensor_load(path, &tensor, &error), error);
    require(tensor->type == GR_FLOAT32 && gr_tensor_count(tensor) == count);
    assert_floats_near(tensor->data, expected, count, 1e-5);
    gr_tensor_destroy(tensor);
}
