/* Apart from the other jobs, as the tuner and the exporter each have a type called gri_samples. */
#include "jobs.h"

#include "tune/tune.h"

/* Time passes only as it is read, so every trial takes the same course. */
static uint64_t tick(void *clock)
{
    return *(uint64_t *)clock += 10000000;
}

static double make_up_time(void *user, const gri_configuration *configuration)
{
    (void)user;
    return configuration ? 1.0 / (double)(1 + configuration->lines.count) : 1;
}

gr_status tune_graph(job *self)
{
    static float data[GRI_FEWEST_SAMPLES][2 * 4 * 4];
    for (int sample = 0; sample < GRI_FEWEST_SAMPLES; sample++)
        for (int i = 0; i < 2 * 4 * 4; i++)
            data[sample][i] = (float)((sample + i) % 7);
    gr_tensor input = gr_tensor_wrap(data, GR_FLOAT32, GR_INTS(1, 2, 4, 4));
    uint64_t clock = 0;
    gri_tuning_options options = {
        .compiling.size = sizeof options.compiling,
        .samples = {&input, 1, GRI_FEWEST_SAMPLES, 1},
        .max_loss = 50,
        .seconds = 1,
        .hooks = {.now = tick, .time_ms = make_up_time, .user = &clock},
    };
    gr_graph *graph;
    GRI_TRY(gr_graph_load(self->path, NULL, &graph, &self->error));
    gri_tuning tuning = {0};
    gr_status status = gri_tune(self->runtime, graph, &options, &tuning, &self->error);
    if (status == GR_OK)
        self->digest = tuning.tried * 100 + tuning.configurations->list.count;
    gr_configurations_destroy(tuning.configurations);
    gr_graph_destroy(graph);
    return status;
}
