#include "export/harness.h"

#include "export/driver.h"
#include "export/export.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Bundles share a program until their constants might not fit the smallest board's flash. */
enum {
    MOST_BUNDLES = 24,
    MOST_CONSTANT_BYTES = 150 << 10,
};

typedef struct result {
    char name[40];
    size_t count;
    gr_tensor *outputs[MOST_BUFFERS];
} result;

/* The bundles of one program. */
typedef struct batch {
    char folder[400];
    FILE *inputs;
    FILE *calls; /* a function for each, and their table */
    FILE *table;
    size_t constant_bytes;
    size_t count;
    result expected[MOST_BUNDLES];
} batch;

static const char *setting(const char *name, const char *otherwise)
{
    const char *value = getenv(name);
    return value ? value : otherwise;
}

bool is_target(const char *name)
{
    return strcmp(setting("EXPORT_TARGET", "generic"), name) == 0;
}

void choose_export_tests(void)
{
    cmocka_set_test_filter(setting("EXPORT_ONLY", "*"));
}

source dequantized_filters(sketch *draft, const gr_tensor *shape, float *scales, int8_t *zeros)
{
    gr_tensor bytes = gr_tensor_wrap(NULL, GR_INT8, shape->shape, shape->rank);
    gr_tensor scale_list = gr_tensor_wrap(scales, GR_FLOAT32, shape->shape, 1);
    gr_tensor zero_list = gr_tensor_wrap(zeros, GR_INT8, shape->shape, 1);
    source values = random_constant(draft, &bytes);
    source steps = constant_of(draft, &scale_list);
    source reals = APPLY(draft, "DequantizeLinear", values, steps, constant_of(draft, &zero_list));
    gr_set_int(reals.node, "axis", 0);
    return reals;
}

/* The script finds the batch's folder in $EXPORT_FOLDER. */
static bool run_shell(const batch *group, const char *script)
{
    require(setenv("EXPORT_FOLDER", group->folder, 1) == 0);
    fflush(NULL);
    return system(script) == 0; /* NOLINT(cert-env33-c): the scripts are literals */
}

static FILE *open_in(const batch *group, const char *name, const char *mode)
{
    char path[500];
    snprintf(path, sizeof path, "%s/%s", group->folder, name);
    FILE *file = fopen(path, mode);
    require(file);
    return file;
}

static void start_batch(batch *group, const char *name)
{
    *group = (batch){0};
    snprintf(group->folder, sizeof group->folder, "%s", setting("EXPORT_KEEP", "/tmp"));
    require(run_shell(group, "mkdir -p \"$EXPORT_FOLDER\""));
    snprintf(group->folder, sizeof group->folder, "%s/%s-%s-XXXXXX", setting("EXPORT_KEEP", "/tmp"),
             name, setting("EXPORT_TARGET", "generic"));
    require(mkdtemp(group->folder));
    group->inputs = open_in(group, "inputs", "wb");
    group->calls = open_in(group, "calls.c", "w");
    fputs("#include \"driver.c\"\n", group->calls);
    group->table = open_in(group, "table.inc", "w");
}

static void compare(const batch *group, const char *name, size_t port, const gr_tensor *expected,
                    const void *actual)
{
    bool is_float = expected->type == GR_FLOAT32;
    size_t count = is_float ? gr_tensor_count(expected) : gr_tensor_bytes(expected);
    for (size_t i = 0; i < count; i++) {
        double found = is_float ? ((const float *)actual)[i] : (float)((const uint8_t *)actual)[i];
        double wanted =
            is_float ? ((float *)expected->data)[i] : (float)((uint8_t *)expected->data)[i];
        bool is_near =
            is_float && isfinite(wanted) && fabs(found - wanted) <= 1e-4 * fmax(1, fabs(wanted));
        if (!is_near && found != wanted && !(isnan(found) && isnan(wanted)))
            stop_test(__FILE__, __LINE__, "%s/%s.c: %s %zu of output %zu, %s, is %.9g, not %.9g",
                      group->folder, name, is_float ? "element" : "byte", i, port,
                      gri_tensor_text(expected).text, found, wanted);
    }
}

/* No result may depend on the compiler leaving a multiplication and an addition apart. */
static void run_batch(const batch *group)
{
    if (!run_shell(group, "cd \"$EXPORT_FOLDER\" && top=$GRAPHRUN_SOURCE_DIR && "
                          "\"$top/scripts/run-bundle\" \"${EXPORT_TOOLCHAIN:-host-quick}\" "
                          "-ffp-contract=fast $EXPORT_FLAGS \"-I$top/tests/export\" *.c "
                          ">log 2>&1 || { tail -n 40 log >&2; false; }"))
        stop_test(__FILE__, __LINE__, "the bundles in %s failed to compile or run", group->folder);
    FILE *outputs = open_in(group, "outputs", "rb");
    for (const result *next = group->expected; next < group->expected + group->count; next++) {
        for (size_t port = 0; port < next->count; port++) {
            size_t bytes = gr_tensor_bytes(next->outputs[port]);
            void *actual = malloc(bytes + 1);
            require(actual && fread(actual, 1, bytes, outputs) == bytes);
            compare(group, next->name, port, next->outputs[port], actual);
            free(actual);
        }
    }
    fclose(outputs);
}

static void finish_batch(batch *group)
{
    fputs("const struct bundle bundles[] = {\n#include \"table.inc\"\n{0, 0, 0, 0, {0}}};\n",
          group->calls);
    require(fclose(group->inputs) == 0 && fclose(group->calls) == 0 && fclose(group->table) == 0);
    if (!getenv("EXPORT_UNCOMPILED"))
        run_batch(group);
    for (const result *next = group->expected; next < group->expected + group->count; next++)
        for (size_t port = 0; port < next->count; port++)
            gr_tensor_destroy(next->outputs[port]);
    require(getenv("EXPORT_KEEP") || run_shell(group, "rm -r \"$EXPORT_FOLDER\""));
    group->count = 0;
}

static void run_reference(const sketch *draft, gr_rounding rounding, result *expected)
{
    gr_error error;
    gr_runtime *runtime;
    gr_plan *plan;
    gr_run *run;
    gr_compile_options options = {
        .size = sizeof options, .hint = "reference", .rounding = rounding};
    gr_tensor inputs[GRI_COUNT(draft->inputs)];
    for (size_t i = 0; i < draft->input_count; i++)
        inputs[i] = *draft->inputs[i];
    assert_ok(gr_runtime_create(0, NULL, &runtime, &error), error);
    assert_ok(gr_compile(runtime, draft->graph, &options, &plan, &error), error);
    assert_ok(gr_run_create(plan, &run, &error), error);
    assert_ok(gr_launch(run, inputs, draft->input_count, NULL, &error), error);
    assert_ok(gr_wait(run, &error), error);
    expected->count = plan->outputs.count;
    require(draft->input_count + expected->count < MOST_BUFFERS);
    for (size_t i = 0; i < expected->count; i++) {
        gr_tensor output;
        gr_tensor **copy = &expected->outputs[i];
        assert_ok(gr_request_tensor(run, (int)i, GR_HOST, &output, &error), error);
        assert_ok(gr_tensor_create(output.type, output.shape, output.rank, copy, &error), error);
        if (gr_tensor_bytes(&output) > 0)
            memcpy((*copy)->data, output.data, gr_tensor_bytes(&output));
    }
    gr_run_destroy(run);
    gr_plan_destroy(plan);
    gr_runtime_destroy(runtime);
}

static void check_layers(const gri_bundle *bundle, const sketch *draft, const char *kernel)
{
    const gri_plan_report *report = &bundle->plan->report;
    bool found = !kernel;
    for (size_t i = 0; i < report->step_count; i++) {
        found = found || strcmp(report->steps[i].kernel, kernel) == 0;
        if (draft->shunned && strcmp(report->steps[i].kernel, draft->shunned) == 0)
            stop_test(__FILE__, __LINE__, "%s uses %s", bundle->name, draft->shunned);
    }
    if (!found)
        stop_test(__FILE__, __LINE__, "no layer of %s uses %s", bundle->name, kernel);
    if (draft->steps > 0 && report->step_count != draft->steps)
        stop_test(__FILE__, __LINE__, "%s has %zu layers, not %zu", bundle->name,
                  report->step_count, draft->steps);
}

static void write_call(batch *group, const gri_bundle *bundle, const sketch *draft,
                       const result *expected)
{
    const char *name = bundle->name;
    fprintf(group->calls,
            "#include \"%s.h\"\nstatic int call_%s(void **buffers)\n{\n    return %s_run(", name,
            name, name);
    size_t ports = draft->input_count + expected->count;
    for (size_t i = 0; i <= ports; i++)
        fprintf(group->calls, "buffers[%zu]%s", i, i < ports ? ", " : ");\n}\n");
    fprintf(group->table, "{\"%s\", call_%s, %zu, %zu, {", name, name, draft->input_count,
            expected->count);
    for (size_t i = 0; i < draft->input_count; i++) {
        size_t bytes = gr_tensor_bytes(draft->inputs[i]);
        require(bytes == 0 || fwrite(draft->inputs[i]->data, bytes, 1, group->inputs) == 1);
        fprintf(group->table, "%zu, ", bytes);
    }
    for (size_t i = 0; i < expected->count; i++)
        fprintf(group->table, "%zu, ", gr_tensor_bytes(expected->outputs[i]));
    fprintf(group->table, "%s_ARENA_BYTES}},\n", bundle->macro_prefix);
}

typedef struct trial {
    sketch draft;
    const char *kernel;
    const char *test;
    int number;
} trial;

static void add_bundle(batch *group, const trial *tried, gr_rounding rounding)
{
    if (group->count == MOST_BUNDLES ||
        (group->count > 0 && group->constant_bytes > MOST_CONSTANT_BYTES))
        finish_batch(group);
    if (group->count == 0)
        start_batch(group, tried->test);
    result *expected = &group->expected[group->count++];
    snprintf(expected->name, sizeof expected->name, "%.26s_%d%s", tried->test, tried->number,
             rounding == GR_ROUND_FIXED ? "_fixed" : "");
    run_reference(&tried->draft, rounding, expected);

    gr_error error;
    gri_bundle bundle;
    gri_export_options options = {.name = expected->name, .compiling.rounding = rounding};
    assert_ok(gri_find_export_target(setting("EXPORT_TARGET", "generic"), &options.target, &error),
              error);
    if (gri_bundle_make(tried->draft.graph, &options, &bundle, &error) != GR_OK)
        stop_test(__FILE__, __LINE__, "%s: %s", expected->name, error.message);
    assert_ok(gri_bundle_save(&bundle, group->folder, &error), error);
    check_layers(&bundle, &tried->draft, tried->kernel);
    write_call(group, &bundle, &tried->draft, expected);
    for (size_t i = 0; i < bundle.plan->operands.count; i++)
        if (bundle.defines_constant[i])
            group->constant_bytes += gr_tensor_bytes(&bundle.plan->operands.items[i]->tensor);
    gri_bundle_free(&bundle);
}

static void check_all(sketcher *draw, int count, const char *name, bool is_quantized)
{
    /* A cross build's tests cannot start the host's compiler. */
    if (is_emulated())
        skip();
    long most = strtol(setting("EXPORT_GRAPHS", "1000000"), NULL, 10);
    long first = strtol(setting("EXPORT_FIRST", "0"), NULL, 10);
    require(count > 0 && most > 0 && first >= 0);
    batch group = {0};
    for (int i = 0; i < count && i < most; i++) {
        int number = (int)((first + i) % count);
        gr_type byte_type = number % 2 ? GR_UINT8 : GR_INT8;
        trial tried = {.draft = {.seed = (uint64_t)number,
                                 .graph = gr_graph_create(),
                                 .type = is_quantized ? byte_type : GR_FLOAT32},
                       .test = name,
                       .number = number};
        sketch *draft = &tried.draft;
        source last = draw(draft, &tried.kernel);
        gr_bind_output(last.node, last.output, gr_add_output(gr_root(draft->graph), "result"));
        add_bundle(&group, &tried, GR_ROUND_ONNX);
        if (is_quantized)
            add_bundle(&group, &tried, GR_ROUND_FIXED);
        for (size_t port = 0; port < draft->input_count; port++)
            gr_tensor_destroy(draft->inputs[port]);
        gr_graph_destroy(draft->graph);
    }
    finish_batch(&group);
}

void check_exports(sketcher *draw, int count, const char *name)
{
    check_all(draw, count, name, false);
}

void check_int8_exports(sketcher *draw, int count, const char *name)
{
    check_all(draw, count, name, true);
}
