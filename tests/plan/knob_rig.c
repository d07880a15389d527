#include "knob_rig.h"

#include "backends/backend.h"
#include "graph/numbering.h"
#include "stores/configurations.h"
#include "support/backends.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

gr_configurations *configure(const gr_graph *graph, const setting *settings)
{
    gr_error error;
    gr_configurations *made;
    gri_numbering numbering;
    assert_ok(gri_configurations_create("test", &made, &error), error);
    assert_ok(gri_number_graph(graph, &made->arena, &numbering, &error), error);
    assert_ok(gri_add_exact_configuration(&numbering, "only", made, &error), error);
    for (; settings->kind; settings++) {
        require(settings->op < numbering.ops.count);
        gri_node_line *line = made->list.items[0].lines.items;
        while (settings->op >= line->id - 1 + (size_t)line->setting_count)
            line++;
        gri_setting *own = &line->settings[settings->op - (line->id - 1)];
        gri_knob_spelling spelling = {settings->kind, settings->number};
        assert_ok(gri_read_knob(own->op, spelling, &own->knob, &error), error);
    }
    return made;
}

float nearest_half(float value)
{
    int exponent;
    frexpf(value, &exponent);
    double step = ldexp(1, exponent < -13 || !isfinite(value) ? -24 : exponent - 11);
    double rounded = nearbyint(value / step) * step;
    return fabs(rounded) > 65504 ? copysignf(INFINITY, value) : (float)rounded;
}

typedef struct trial {
    const gr_graph *graph;
    const gr_configurations *configurations;
    const gr_tensor *inputs;
    size_t input_count;
    expectation expected;
} trial;

static fixture run_trial(const trial *given, gr_runtime *runtime, const char *backends)
{
    char hint[80];
    snprintf(hint, sizeof hint, "%s,promise", backends);
    gr_compile_options options = {
        .size = sizeof options, .hint = hint, .configurations = given->configurations};
    fixture running = fixture_on(runtime, given->graph, &options);
    fixture_run(&running, given->inputs, given->input_count);
    gr_tensor output = fixture_output(&running, 0);
    assert_floats_near(output.data, given->expected.output, gr_tensor_count(&output),
                       given->expected.tolerance);
    return running;
}

static gr_runtime *start_runtime(int threads, const char *instruction_set)
{
    gr_runtime *runtime;
    gr_error error;
    gr_runtime_options options = {sizeof options, .instruction_set = instruction_set};
    assert_ok(gr_runtime_create(threads, &options, &runtime, &error), error);
    return runtime;
}

static void check_tuned(const trial *given, const char *instruction_set)
{
    fixture runs[2];
    for (int i = 0; i < 2; i++) {
        gr_runtime *runtime = start_runtime(1 + 2 * i, instruction_set);
        runs[i] = run_trial(given, runtime, "cpu");
        runs[i].runtime = runtime;
    }
    gr_tensor serial = fixture_output(&runs[0], 0);
    assert_memory_equal(fixture_output(&runs[1], 0).data, serial.data, gr_tensor_bytes(&serial));
    bool has_kernel = !given->expected.kernel;
    for (size_t i = 0; !has_kernel && i < runs[0].report->step_count; i++)
        has_kernel = strstr(runs[0].report->steps[i].kernel, given->expected.kernel);
    assert_true(has_kernel);
    assert_true(given->expected.is_untuned || count_kernels(&runs[0], "reference") == 0);
    fixture_stop(&runs[0]);
    fixture_stop(&runs[1]);
}

void check_knobs(gr_graph *graph, const setting *settings, const gr_tensor *inputs, size_t count,
                 expectation expected)
{
    gr_configurations *configurations = configure(graph, settings);
    trial given = {graph, configurations, inputs, count, expected};
    gri_instruction_set set;
    for (size_t i = 0; gri_instruction_set_at(i, &set); i++)
        if (set.runs_here)
            check_tuned(&given, set.name);
    gr_runtime *runtime = start_runtime(0, NULL);
    fixture running = run_trial(&given, runtime, "reference");
    fixture_stop(&running);
    const tested_backend *backend;
    for (size_t i = 0; expected.tries_all && (backend = tested_backend_at(i)); i++) {
        running = run_trial(&given, runtime, backend->hint);
        fixture_stop(&running);
    }
    gr_runtime_destroy(runtime);
    gr_configurations_destroy(configurations);
    gr_graph_destroy(graph);
}
