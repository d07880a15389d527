#include "jobs.h"

#include "saboteur.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>
#include <uv.h>

#include "export/export.h"

enum {
    MOST_INPUTS = 16,
    FRAMES = 3,
};

static void digest_bytes(job *self, const void *data, size_t bytes)
{
    for (size_t i = 0; i < bytes; i++)
        self->digest = self->digest * 31 + ((const uint8_t *)data)[i] + 1;
}

/* It allocates nothing. */
static void digest_file(job *self, const char *path)
{
    char bytes[4096];
    int file = open(path, O_RDONLY | O_CLOEXEC);
    for (ssize_t count; file >= 0 && (count = read(file, bytes, sizeof bytes)) > 0;)
        digest_bytes(self, bytes, (size_t)count);
    if (file >= 0)
        close(file);
}

/* What a job may hold. */
typedef struct holdings {
    gr_graph *graph;
    gr_tensor *tensors[MOST_INPUTS];
    gr_tensor inputs[MOST_INPUTS];
    gr_compile_options options;
    gr_configurations *configurations;
    gr_costs *costs;
    gr_plan_cache *cache;
    gr_plan *plan;
    gr_run *run;
    gr_trace *trace;
    gr_stream *stream;
    gri_bundle bundle;
} holdings;

static gr_status perform(gr_status (*steps)(job *, holdings *), job *self)
{
    holdings held = {.options.size = sizeof held.options};
    gr_status status = steps(self, &held);
    gri_bundle_free(&held.bundle);
    gr_stream_destroy(held.stream);
    gr_run_destroy(held.run);
    gr_trace_destroy(held.trace);
    gr_plan_destroy(held.plan);
    gr_plan_cache_destroy(held.cache);
    gr_costs_destroy(held.costs);
    gr_configurations_destroy(held.configurations);
    for (int i = 0; i < MOST_INPUTS; i++)
        gr_tensor_destroy(held.tensors[i]);
    gr_graph_destroy(held.graph);
    return status;
}

static gr_status make_input(job *self, holdings *held, gr_tensor wanted)
{
    for (int axis = 0; axis < wanted.rank; axis++)
        wanted.shape[axis] = wanted.shape[axis] == GR_ANY ? 2 : wanted.shape[axis];
    gr_tensor **made = &held->tensors[held->options.input_count];
    GRI_TRY(gr_tensor_create(wanted.type, wanted.shape, wanted.rank, made, &self->error));
    for (size_t i = 0; wanted.type == GR_FLOAT32 && i < gr_tensor_count(*made); i++)
        ((float *)(*made)->data)[i] = (float)((i + 2) % 5);
    held->inputs[held->options.input_count++] = **made;
    return GR_OK;
}

static gr_status prepare(job *self, holdings *held)
{
    gr_error *error = &self->error;
    if (self->text)
        GRI_TRY(
            gr_graph_load_bytes(self->text, strlen(self->text), ".", NULL, &held->graph, error));
    else if (self->path)
        GRI_TRY(gr_graph_load(self->path, NULL, &held->graph, error));
    else if (!(held->graph = build_network(self->built, self->hint, NULL)))
        return GRI_NO_MEMORY(error);
    gr_port port = {.size = sizeof port};
    for (int i = 0; i < MOST_INPUTS && gr_node_input(gr_root(held->graph), i, &port); i++)
        GRI_TRY(make_input(self, held, port.tensor));
    if (self->configurations)
        GRI_TRY(gr_configurations_load(self->configurations, &held->configurations, error));
    if (self->policy)
        GRI_TRY(gr_registry_find_policy(NULL, self->policy, &held->options.policy, error));
    GRI_TRY(gr_costs_create(&held->costs, error));
    held->options.inputs = held->inputs;
    held->options.hint = self->path ? self->hint : NULL;
    held->options.configurations = held->configurations;
    held->options.costs = held->costs;
    return GR_OK;
}

static gr_status digest_outputs(job *self, const gr_plan *plan, gr_run *run)
{
    for (int i = 0; i < gr_plan_output_count(plan); i++) {
        gr_tensor output;
        GRI_TRY(gr_request_tensor(run, i, GR_HOST, &output, &self->error));
        digest_bytes(self, output.data, gr_tensor_bytes(&output));
    }
    return GR_OK;
}

static gr_status run_steps(job *self, holdings *held)
{
    gr_error *error = &self->error;
    GRI_TRY(prepare(self, held));
    gr_graph *graph = held->graph;
    held->graph = NULL;
    GRI_TRY(gr_compile_and_destroy(self->runtime, graph, &held->options, &held->plan, error));
    GRI_TRY(gr_run_create(held->plan, &held->run, error));
    GRI_TRY(gr_launch(held->run, held->inputs, held->options.input_count, NULL, error));
    GRI_TRY(gr_wait(held->run, error));
    return digest_outputs(self, held->plan, held->run);
}

gr_status run_graph(job *self)
{
    return perform(run_steps, self);
}

static gr_status pop_frame(job *self, holdings *held)
{
    gr_result result = {.size = sizeof result};
    GRI_TRY(gr_pop(held->stream, &result, GR_FOREVER, &self->error));
    gr_status status = result.status == GR_OK
                           ? digest_outputs(self, held->plan, result.run)
                           : GRI_FAIL(&self->error, result.status, "%s", result.message);
    gr_release_result(held->stream, &result);
    return status;
}

static gr_status stream_steps(job *self, holdings *held)
{
    gr_error *error = &self->error;
    GRI_TRY(prepare(self, held));
    size_t count = held->options.input_count;
    GRI_TRY(
        gr_plan_cache_create(self->runtime, held->graph, &held->options, 1, &held->cache, error));
    GRI_TRY(gr_plan_cache_get(held->cache, held->inputs, count, &held->plan, error));
    GRI_TRY(gr_trace_create(64, &held->trace, error));
    gr_stream_options terms = {sizeof terms, .in_flight = 2, .trace = held->trace,
                               .max_loss = self->configurations ? 1 : 0};
    GRI_TRY(gr_stream_create(held->plan, &terms, &held->stream, error));
    gr_frame frame = {sizeof frame, .inputs = held->inputs, .input_count = count};
    for (int i = 0; i < FRAMES; i++)
        GRI_TRY(gr_push(held->stream, &frame, GR_FOREVER, error));
    for (int i = 0; i < FRAMES; i++)
        GRI_TRY(pop_frame(self, held));
    return gr_trace_save(held->trace, "/dev/null", error);
}

gr_status stream_graph(job *self)
{
    return perform(stream_steps, self);
}

static gr_status export_steps(job *self, holdings *held)
{
    gr_error *error = &self->error;
    GRI_TRY(prepare(self, held));
    gri_export_options wanted = {.name = "net", .compiling = held->options};
    GRI_TRY(gri_find_export_target(self->target, &wanted.target, error));
    GRI_TRY(gri_bundle_make(held->graph, &wanted, &held->bundle, error));
    GRI_TRY(gri_bundle_save(&held->bundle, ".", error));
    digest_file(self, "net.c");
    digest_file(self, "net.h");
    return GR_OK;
}

gr_status export_graph(job *self)
{
    return perform(export_steps, self);
}

static gr_status copy_steps(job *self, holdings *held)
{
    gr_error *error = &self->error;
    GRI_TRY(gr_tensor_load("x.npy", &held->tensors[0], error));
    GRI_TRY(gr_tensor_save(held->tensors[0], "copy", error));
    digest_file(self, "copy");
    GRI_TRY(gr_costs_load("costs.json", &held->costs, error));
    GRI_TRY(gr_costs_save(held->costs, "copy", error));
    digest_file(self, "copy");
    GRI_TRY(gr_configurations_load("front.conf", &held->configurations, error));
    GRI_TRY(gr_configurations_save(held->configurations, "copy", error));
    digest_file(self, "copy");
    return GR_OK;
}

gr_status copy_files(job *self)
{
    return perform(copy_steps, self);
}

gr_status add_plugin(job *self)
{
    gr_registry *registry;
    GRI_TRY(gr_registry_create(&registry, &self->error));
    gr_status status = gr_registry_add_plugin(registry, self->path, &self->error);
    gr_registry_destroy(registry);
    return status;
}

gr_status make_mailbox(job *self)
{
    uv_loop_t loop;
    spare_this_thread(true); /* the loop is the host's, and libuv aborts if it cannot grow */
    int failure = uv_loop_init(&loop);
    spare_this_thread(false);
    if (failure)
        return GRI_FAIL(&self->error, GR_SYSTEM, "no loop: %s", uv_strerror(failure));
    gr_mailbox *mailbox;
    gr_status status = gr_mailbox_create(&loop, &mailbox, &self->error);
    gr_mailbox_destroy(mailbox);
    uv_run(&loop, UV_RUN_DEFAULT);
    uv_loop_close(&loop);
    return status;
}

gr_status start_runtime(job *self)
{
    gr_registry *registry;
    gr_runtime *runtime = NULL;
    GRI_TRY(gr_registry_create(&registry, &self->error));
    gr_runtime_options options = {sizeof options, .registry = registry};
    gr_status status = gr_runtime_create(3, &options, &runtime, &self->error);
    gr_runtime_destroy(runtime);
    gr_registry_destroy(registry);
    return status;
}
