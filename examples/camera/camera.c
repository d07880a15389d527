/* A host with a libuv loop. A timer stands in for a camera, and shows the given frames in turn for
 * a second. They are urgent, and take the threads from a batch job that loops in the background.
 * Every callback comes through a mailbox to the loop's thread, so nothing here needs a lock.
 *
 *     camera classifier/model.onnx classifier/samples/{bag,dress,sneaker}.npy */
#include "pipeline.h"

#include <graphrun/graphrun.h>

#include <inttypes.h>
#include <stdio.h>
#include <uv.h>

enum {
    MILLISECOND = 1000000,
    PERIOD = 20 * MILLISECOND,
    FRAMES = 50,
    BATCH = 32,
};

typedef struct host {
    uv_loop_t loop;
    uv_timer_t timer;
    gr_mailbox *mailbox;
    gr_runtime *runtime;
    gr_error error; /* its status is GR_OK until something fails */

    gr_stream *stream;
    gr_tensor *pictures[FRAMES];
    int picture_count;
    int pushed;
    int popped;
    uint64_t due; /* of the next frame */

    gr_run *background;
    gr_tensor *batch;
} host;

/* ---- The camera. */

static void push_frame(uv_timer_t *timer)
{
    host *self = timer->data;
    self->due += PERIOD;
    gr_frame frame = {.size = sizeof frame,
                      .inputs = self->pictures[self->pushed % self->picture_count],
                      .input_count = 1,
                      .deadline = self->due};
    if (gr_push(self->stream, &frame, 0, &self->error)) {
        uv_stop(&self->loop);
    } else if (++self->pushed < FRAMES) {
        /* A repeating timer would drift. */
        uint64_t now = gr_now();
        uv_timer_start(timer, push_frame, self->due > now ? (self->due - now) / MILLISECOND : 0, 0);
    }
}

static void print_result(int number, const gr_result *result)
{
    gr_tensor class;
    gr_tensor score;
    if (result->status || gr_request_tensor(result->run, CLASS_OUTPUT, GR_HOST, &class, NULL) ||
        gr_request_tensor(result->run, SCORE_OUTPUT, GR_HOST, &score, NULL))
        printf("frame %d: %s\n", number, result->message);
    else
        printf("frame %d: class %d scores %.4f after %.2f ms%s\n", number, *(int32_t *)class.data,
               *(float *)score.data, (double)result->latency / MILLISECOND,
               result->missed_deadline ? ", late" : "");
}

static void pop_results(void *user, gr_stream *stream)
{
    host *self = user;
    gr_result result = {.size = sizeof result};
    while (gr_pop(stream, &result, 0, NULL) == GR_OK) {
        print_result(self->popped++, &result);
        gr_release_result(stream, &result);
    }
    if (self->popped == FRAMES)
        uv_stop(&self->loop);
}

static gr_status open_camera(host *self, const char *model_path)
{
    gr_stream_options options = {.size = sizeof options,
                                 .drop_oldest = true,
                                 .priority = 1,
                                 .on_result = pop_results,
                                 .user = self,
                                 .mailbox = self->mailbox};
    gr_graph *graph = build_pipeline(model_path);
    gr_plan *plan;
    if (gr_compile(self->runtime, graph, NULL, &plan, &self->error) == GR_OK)
        gr_stream_create(plan, &options, &self->stream, &self->error);
    gr_plan_destroy(plan);
    gr_graph_destroy(graph);
    return self->error.status;
}

/* ---- The background job: the bare model, on a batch of blank images. */

static void launch_batch(void *user, gr_run *run)
{
    host *self = user;
    gr_launch_options options = {.size = sizeof options,
                                 .priority = -1,
                                 .on_done = launch_batch,
                                 .user = self,
                                 .mailbox = self->mailbox};
    if (gr_launch(run, self->batch, 1, &options, &self->error))
        uv_stop(&self->loop);
}

static gr_status open_background(host *self, const char *model_path)
{
    gr_error *error = &self->error;
    if (gr_tensor_create(GR_FLOAT32, GR_INTS(BATCH, 1, SIDE, SIDE), &self->batch, error))
        return error->status;
    gr_compile_options shapes = {.size = sizeof shapes, .inputs = self->batch, .input_count = 1};
    gr_graph *graph;
    gr_plan *plan = NULL;
    if (gr_graph_load(model_path, NULL, &graph, error) == GR_OK &&
        gr_compile(self->runtime, graph, &shapes, &plan, error) == GR_OK)
        gr_run_create(plan, &self->background, error);
    gr_plan_destroy(plan);
    gr_graph_destroy(graph);
    return error->status;
}

/* ---- The host. */

static void print_counters(const char *name, const gr_counters *counters)
{
    double mean = counters->done ? (double)counters->total_latency / (double)counters->done : 0;
    printf("%s: %" PRIu64 " done, %" PRIu64 " failed, %" PRIu64 " dropped, %" PRIu64
           " missed deadlines; mean latency %.2f ms, worst %.2f ms\n",
           name, counters->done, counters->failed, counters->dropped, counters->missed_deadlines,
           mean / MILLISECOND, (double)counters->worst_latency / MILLISECOND);
}

static void run_loop(host *self)
{
    launch_batch(self, self->background);
    uv_update_time(&self->loop);
    self->due = gr_now();
    uv_timer_start(&self->timer, push_frame, 0, 0);
    uv_run(&self->loop, UV_RUN_DEFAULT);
    if (self->error.status || gr_wait(self->background, &self->error))
        return;

    gr_counters counters = {.size = sizeof counters};
    gr_stream_counters(self->stream, &counters);
    print_counters("camera", &counters);
    gr_run_counters(self->background, &counters);
    print_counters("background", &counters);
}

static void close_host(host *self)
{
    gr_stream_destroy(self->stream);
    gr_run_destroy(self->background);
    gr_runtime_destroy(self->runtime);
    gr_tensor_destroy(self->batch);
    for (int i = 0; i < self->picture_count; i++)
        gr_tensor_destroy(self->pictures[i]);

    /* Handles, the mailbox's too, take one more turn of the loop to close. */
    gr_mailbox_destroy(self->mailbox);
    uv_close((uv_handle_t *)&self->timer, NULL);
    uv_run(&self->loop, UV_RUN_DEFAULT);
    uv_loop_close(&self->loop);
}

int main(int argc, char **argv)
{
    if (argc < 3 || argc - 2 > FRAMES) {
        fprintf(stderr, "usage: camera MODEL FRAME.npy...   (up to %d frames)\n", FRAMES);
        return 2;
    }
    host self = {.timer.data = &self, .picture_count = argc - 2};
    if (uv_loop_init(&self.loop) || uv_timer_init(&self.loop, &self.timer)) {
        fputs("camera: the event loop cannot start\n", stderr);
        return 1;
    }
    gr_error *error = &self.error;
    bool failed = gr_runtime_create(GR_ALL_CORES, NULL, &self.runtime, error) ||
                  gr_mailbox_create(&self.loop, &self.mailbox, error) ||
                  open_camera(&self, argv[1]) || open_background(&self, argv[1]);
    for (int i = 0; !failed && i < self.picture_count; i++)
        failed = gr_tensor_load(argv[i + 2], &self.pictures[i], error);
    if (!failed)
        run_loop(&self);
    if (error->status)
        fprintf(stderr, "camera: %s\n", error->message);
    close_host(&self);
    return error->status != GR_OK;
}
