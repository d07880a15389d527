#include "model.h"

#include "files/shapes.h"
#include "median.h"
#include "text.h"
#include "times.h"

#include "plan/report.h"

enum {
    /* Warming up ends at whichever comes first. */
    WARM_UP_RUNS = 10,
    WARM_UP_MS = 1000,
    /* gr_compile reads the elements of no larger input. */
    MOST_DECISIVE_ELEMENTS = 16,
    CACHED_PLANS = 8,
};

gr_status load_model(const environment *shared, const char *path, model *loaded, gr_error *error)
{
    *loaded = (model){shared};
    uint64_t start = gr_now();
    gr_graph_options wanted = graph_options_for(&shared->limits);
    wanted.registry = shared->registry;
    GRI_TRY(gr_graph_load(path, &wanted, &loaded->graph, error));
    loaded->load_ms = shared->start_ms + ms_since(start);
    return GR_OK;
}

gr_status load_main_model(const environment *shared, model *loaded, gr_error *error)
{
    const options *given = shared->given;
    GRI_TRY(load_model(shared, given->operands.items[0], loaded, error));
    const gr_node *root = gr_root(loaded->graph);
    GRI_TRY(assign_outputs(root, &given->outputs, &loaded->outputs, error));
    GRI_TRY(assign_inputs(root, &given->inputs, &loaded->inputs, error));
    loaded->is_main = true;
    return apply_shapes(root, &given->shapes, loaded->inputs.wanted, error);
}

void close_model(model *loaded)
{
    free(loaded->results);
    gr_run_destroy(loaded->run);
    gr_plan_destroy(loaded->plan);
    gr_plan_cache_destroy(loaded->cache);
    gr_graph_destroy(loaded->graph);
    release_outputs(&loaded->outputs);
    release_inputs(&loaded->inputs);
}

/* ---- Compiling. */

/* Only compiling can tell whether the names that -o gives exist: they are at fault if the graph
 * compiles without them. */
static bool kept_names_are_wrong(const model *loaded, gr_compile_options wanted)
{
    if (wanted.keep_count == 0)
        return false;
    gr_plan *plan;
    wanted.keep_count = 0;
    gr_status status = gr_compile(loaded->shared->runtime, loaded->graph, &wanted, &plan, NULL);
    gr_plan_destroy(plan);
    return status == GR_OK;
}

/* Only the controller needs them all. */
static const char *configuration_to_use(const environment *shared)
{
    gr_configuration first = {.size = sizeof first};
    if (shared->given->use || shared->given->max_loss > 0 ||
        !gr_configurations_entry(shared->configurations, 0, &first))
        return shared->given->use;
    return first.name;
}

static gr_compile_options compile_options_for(const model *loaded, const gr_tensor *tensors)
{
    return (gr_compile_options){
        .size = sizeof(gr_compile_options),
        .inputs = tensors,
        .input_count = loaded->inputs.count,
        .keep = loaded->outputs.inner_values.items,
        .keep_count = loaded->outputs.inner_values.count,
        .hint = loaded->shared->given->hint,
        .strict = loaded->shared->given->strict,
        .rounding = loaded->shared->rounding,
        .no_winograd = loaded->shared->given->no_winograd,
        .policy = loaded->shared->policy,
        .costs = loaded->shared->costs,
        .configurations = loaded->is_main ? loaded->shared->configurations : NULL,
        .only_configuration = loaded->is_main ? configuration_to_use(loaded->shared) : NULL,
    };
}

size_t variant_count(const gr_plan *plan)
{
    int count = 0;
    while (gr_plan_variant(plan, count))
        count++;
    return (size_t)count;
}

gr_status cache_plans(model *loaded, gr_error *error)
{
    gr_compile_options wanted = compile_options_for(loaded, loaded->inputs.tensors);
    return gr_plan_cache_create(loaded->shared->runtime, loaded->graph, &wanted, CACHED_PLANS,
                                &loaded->cache, error);
}

gr_status compile_model(const model *loaded, const gr_tensor *tensors, gr_plan **plan,
                        gr_error *error)
{
    gr_compile_options wanted = compile_options_for(loaded, tensors);
    gr_status status =
        loaded->cache ? gr_plan_cache_get(loaded->cache, tensors, wanted.input_count, plan, error)
                      : gr_compile(loaded->shared->runtime, loaded->graph, &wanted, plan, error);
    if (status == GR_INVALID && kept_names_are_wrong(loaded, wanted))
        return WRONG_CALL;
    GRI_TRY(status);
    return check_savable(&loaded->outputs, *plan, error);
}

void adopt_plan(model *loaded, gr_plan *plan)
{
    for (int i = 0; !loaded->plan && gr_plan_warning(plan, i); i++)
        print_message("warning: %s", gr_plan_warning(plan, i));
    gr_plan_destroy(loaded->plan);
    loaded->plan = plan;
    free(loaded->results);
    loaded->results = new_array((size_t)gr_plan_output_count(plan), sizeof *loaded->results);
}

void drop_graph(model *loaded)
{
    gr_graph_destroy(loaded->graph);
    loaded->graph = NULL;
}

/* ---- Random inputs. The plan is compiled before they have values, which so cannot upset it. */

static bool has_dynamic_steps(const gr_plan *plan)
{
    const gri_plan_report *report = gri_plan_describe(plan);
    for (size_t i = 0; i < report->step_count; i++)
        if (gri_is_dynamic_step(plan, i))
            return true;
    return false;
}

static bool may_decide_a_shape(const input_set *inputs, size_t index)
{
    return !inputs->paths[index] && inputs->owned[index] &&
           gr_tensor_count(inputs->owned[index]) <= MOST_DECISIVE_ELEMENTS;
}

/* It does if, given its values too, compiling fails or keeps them. */
static bool decides_a_shape(model *loaded, size_t index)
{
    gr_tensor *tensor = &loaded->inputs.tensors[index];
    tensor->data = loaded->inputs.owned[index]->data;
    gr_plan *trial;
    gr_port port = {.size = sizeof port};
    bool decides = compile_model(loaded, loaded->inputs.tensors, &trial, NULL) != GR_OK ||
                   (gr_plan_input(trial, (int)index, &port) && port.tensor.data);
    gr_plan_destroy(trial);
    tensor->data = NULL;
    return decides;
}

static gr_status admit_random_inputs(model *loaded, gr_error *error)
{
    input_set *inputs = &loaded->inputs;
    bool is_dynamic = has_dynamic_steps(loaded->plan);
    gr_port port = {.size = sizeof port};
    for (size_t i = 0; is_dynamic && gr_plan_input(loaded->plan, (int)i, &port); i++)
        if (may_decide_a_shape(inputs, i) && decides_a_shape(loaded, i))
            return GRI_FAIL(error, WRONG_CALL,
                            "input '%s' decides a shape, so random values will not do: it needs a "
                            "file, from -i",
                            port.name);
    for (size_t i = 0; i < inputs->count; i++)
        if (inputs->owned[i])
            inputs->tensors[i] = *inputs->owned[i];
    return GR_OK;
}

/* The graph goes while it is compiled, unless a trial may have to find what is at fault. */
static gr_status compile_first_plan(model *loaded, gr_plan **plan, gr_error *error)
{
    bool may_need_trial = loaded->outputs.inner_values.count > 0;
    for (size_t i = 0; i < loaded->inputs.count; i++)
        may_need_trial |= may_decide_a_shape(&loaded->inputs, i);
    if (may_need_trial)
        return compile_model(loaded, loaded->inputs.tensors, plan, error);
    gr_compile_options wanted = compile_options_for(loaded, loaded->inputs.tensors);
    gr_graph *graph = loaded->graph;
    loaded->graph = NULL;
    GRI_TRY(gr_compile_and_destroy(loaded->shared->runtime, graph, &wanted, plan, error));
    return check_savable(&loaded->outputs, *plan, error);
}

gr_status prepare_model(model *loaded, missing_inputs missing, gr_error *error)
{
    GRI_TRY(read_inputs(loaded->shared, gr_root(loaded->graph), missing, &loaded->inputs, error));
    if (loaded->is_main)
        warn_of_recipe(&loaded->shared->recipe, loaded->inputs.has_image);
    uint64_t start = gr_now();
    gr_plan *plan;
    gr_status status = compile_first_plan(loaded, &plan, error);
    adopt_plan(loaded, plan);
    GRI_TRY(status);
    loaded->load_ms += ms_since(start);
    GRI_TRY(finish_images(loaded->shared, &loaded->inputs, plan, loaded->inputs.tensors,
                          loaded->inputs.is_unfinished, error));
    if (missing == FILL_RANDOMLY)
        GRI_TRY(admit_random_inputs(loaded, error));

    start = gr_now();
    /* The graph's weights go before the run's memory comes. */
    drop_graph(loaded);
    if (missing != ASSUME_SHAPE)
        GRI_TRY(gr_run_create(loaded->plan, &loaded->run, error));
    loaded->load_ms += ms_since(start);
    return GR_OK;
}

/* ---- Running. */

gr_status launch_model(model *prepared, const gr_launch_options *terms, gr_error *error)
{
    return gr_launch(prepared->run, prepared->inputs.tensors, prepared->inputs.count, terms, error);
}

gr_status await_model(model *prepared, gr_error *error)
{
    GRI_TRY(gr_wait(prepared->run, error));
    return request_results(prepared, prepared->run, error);
}

gr_status run_model(model *prepared, const gr_launch_options *terms, gr_error *error)
{
    GRI_TRY(launch_model(prepared, terms, error));
    return await_model(prepared, error);
}

gr_status request_results(model *prepared, gr_run *run, gr_error *error)
{
    int count = gr_plan_output_count(prepared->plan);
    for (int i = 0; i < count; i++)
        GRI_TRY(gr_request_tensor(run, i, GR_HOST, &prepared->results[i], error));
    return GR_OK;
}

gr_status warm_up(model *prepared, double *median_ms, gr_error *error)
{
    double times[WARM_UP_RUNS];
    size_t count = 0;
    double spent = 0;
    while (count < WARM_UP_RUNS && spent < WARM_UP_MS) {
        uint64_t start = gr_now();
        GRI_TRY(run_model(prepared, NULL, error));
        times[count] = ms_since(start);
        spent += times[count++];
    }
    *median_ms = sort_for_median(times, count);
    return GR_OK;
}
