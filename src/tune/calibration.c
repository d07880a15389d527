/* One plan has, as further outputs, all the values that int8 would round. Each has a histogram. */
#include "tune/calibration.h"

#include <graphrun/run.h>

#include "compile/compile.h"
#include "tune/histogram.h"

#include <stdlib.h>
#include <string.h>

typedef struct calibration {
    gri_arena arena;
    const gri_calibration_samples *samples;
    gr_tensor *inputs;
    gri_probes probes;
    gr_plan *plan;
    gr_run *run;
    int first_probed; /* of the plan's outputs */
    int output_count;
    gri_histogram *histograms; /* from that one on */
    bool *are_scores;          /* likewise */
    gr_error *error;
} calibration;

/* Directives and probes both start with their node. */
static int compare_nodes(const void *first, const void *second)
{
    uintptr_t a = (uintptr_t) * (const gr_node *const *)first;
    uintptr_t b = (uintptr_t) * (const gr_node *const *)second;
    return (a > b) - (a < b);
}

static gr_status compile(calibration *state, gr_runtime *runtime, const gr_graph *graph,
                         const gri_numbering *numbering)
{
    state->probes = (gri_probes){&graph->root, &state->arena};
    gri_placement placement = {.probes = &state->probes};
    gri_directives *directives = &placement.directives;
    for (size_t i = 0; i < numbering->ops.count; i++) {
        gri_directive directive = {numbering->ops.items[i].node,
                                   .approximation.knob = {GRI_IN_INT8}};
        if (!numbering->ops.items[i].is_own_bias && !GRI_PUSH(&state->arena, directives, directive))
            return GRI_NO_MEMORY(state->error);
    }
    if (directives->count > 0)
        qsort(directives->items, directives->count, sizeof(gri_directive), compare_nodes);
    gr_compile_options options = {sizeof options, state->inputs, state->samples->input_count};
    return gri_compile_placed(runtime, graph, &options, &placement, &state->plan, state->error);
}

static gr_status observe_batch(calibration *state, size_t batch)
{
    const gri_calibration_samples *samples = state->samples;
    GRI_TRY(samples->fetch(samples->user, batch, state->inputs, state->error));
    GRI_TRY(gr_launch(state->run, state->inputs, samples->input_count, NULL, state->error));
    GRI_TRY(gr_wait(state->run, state->error));
    for (int i = state->first_probed; i < state->output_count; i++) {
        gr_tensor tensor;
        GRI_TRY(gr_request_tensor(state->run, i, GR_HOST, &tensor, state->error));
        gri_histogram_add(&state->histograms[i - state->first_probed], tensor.data,
                          gr_tensor_count(&tensor));
    }
    return GR_OK;
}

/* Of a graph's results and around a softmax, the rare large elements are those that count. */
static void mark_scores(const calibration *state)
{
    for (size_t i = 0; i < state->probes.list.count; i++) {
        const gri_probe *probe = &state->probes.list.items[i];
        bool is_softmax = strcmp(probe->node->op, "Softmax") == 0;
        if (is_softmax && probe->inputs[0] != GRI_NO_PROBE)
            state->are_scores[probe->inputs[0] - state->first_probed] = true;
        if (is_softmax || probe->gives_a_result)
            state->are_scores[probe->output - state->first_probed] = true;
    }
}

static gri_value_range range_at(const calibration *state, int output)
{
    if (output == GRI_NO_PROBE)
        return (gri_value_range){0, 0};
    const gri_histogram *histogram = &state->histograms[output - state->first_probed];
    return state->are_scores[output - state->first_probed] ? histogram->extremes
                                                           : gri_histogram_range(histogram);
}

static gr_status store_ranges(const calibration *state, const gri_numbering *numbering,
                              gr_configurations *configurations)
{
    gri_probe *probes = state->probes.list.items;
    size_t count = state->probes.list.count;
    configurations->ranges.count = 0;
    if (count == 0)
        return GR_OK;
    qsort(probes, count, sizeof *probes, compare_nodes);
    for (size_t i = 0; i < numbering->ops.count; i++) {
        const gri_probe *probe =
            bsearch(&numbering->ops.items[i].node, probes, count, sizeof *probes, compare_nodes);
        if (!probe || numbering->ops.items[i].is_own_bias)
            continue;
        gri_range_line line = {
            i + 1,
            {{range_at(state, probe->inputs[0]), range_at(state, probe->inputs[1])},
             range_at(state, probe->output)}};
        if (!GRI_PUSH(&configurations->arena, &configurations->ranges, line))
            return GRI_NO_MEMORY(state->error);
    }
    return GR_OK;
}

static gr_status observe(calibration *state, gr_runtime *runtime, const gr_graph *graph,
                         const gri_numbering *numbering)
{
    const gri_calibration_samples *samples = state->samples;
    if (samples->batch_count == 0)
        return GRI_FAIL(state->error, GR_INVALID, "there are no samples to calibrate with");
    if (!(state->inputs = GRI_NEW(&state->arena, gr_tensor, samples->input_count)))
        return GRI_NO_MEMORY(state->error);
    GRI_TRY(samples->fetch(samples->user, 0, state->inputs, state->error));
    GRI_TRY(compile(state, runtime, graph, numbering));
    GRI_TRY(gr_run_create(state->plan, &state->run, state->error));
    state->first_probed = (int)graph->root.outputs.count;
    state->output_count = gr_plan_output_count(state->plan);
    size_t count = (size_t)(state->output_count - state->first_probed);
    state->histograms = GRI_NEW(&state->arena, gri_histogram, count);
    state->are_scores = GRI_NEW(&state->arena, bool, count);
    if (!state->histograms || !state->are_scores)
        return GRI_NO_MEMORY(state->error);
    mark_scores(state);
    for (size_t batch = 0; batch < samples->batch_count; batch++)
        GRI_TRY(observe_batch(state, batch));
    return GR_OK;
}

gr_status gri_calibrate(gr_runtime *runtime, const gr_graph *graph, const gri_numbering *numbering,
                        const gri_calibration_samples *samples, gr_configurations *configurations,
                        gr_error *error)
{
    calibration state = {.samples = samples, .error = error};
    gr_status status = observe(&state, runtime, graph, numbering);
    if (status == GR_OK)
        status = store_ranges(&state, numbering, configurations);
    if (status == GR_OK) {
        configurations->has_model_hash = true;
        configurations->model_hash = gri_hash_model(graph, numbering);
    }
    gr_run_destroy(state.run);
    gr_plan_destroy(state.plan);
    gri_arena_free(&state.arena);
    return status;
}
