/* The main thread reads and writes files while the workers compute the frames in between. */
#include "streaming.h"

#include "file_paths.h"
#include "files/destinations.h"
#include "files/input_file.h"
#include "files/listing.h"
#include "reports/progress.h"
#include "text.h"

#include "base/memory.h"
#include "base/tensor.h"

#include <sys/stat.h>

/* A frame in flight for each thread, since a small graph may keep only one busy; but each costs a
 * run's memory. One more is being written, and one more read. */
enum {
    MOST_COMPUTING = 8,
    FRAMES_PER_VARIANT = 6, /* as in a stream by default */
    MOST_FRAMES = 32,
};

typedef struct frame {
    char *path; /* in the first folder */
    char *output_name;
    gr_tensor *tensors; /* in declared order; zeroed but for the streamed inputs */
    gr_tensor **owned;
    bool *is_unfinished; /* as in an input_set */
    gr_error failure; /* a frame that fails before its push still waits its turn to be reported */
} frame;

typedef struct streaming {
    model *loaded;
    const result_format *format;
    file_guard guard;
    listing files;
    progress bar;
    gr_stream *stream; /* of the model's plan; NULL until a file has told the shapes */
    int in_flight;
    frame frames[MOST_FRAMES]; /* a ring of those that have been started and not finished */
    size_t started;
    size_t finished;
} streaming;

/* ---- Finishing frames. */

static gr_status save_frame(const streaming *state, const frame *item, gr_error *error)
{
    const model *loaded = state->loaded;
    gr_status status = GR_OK;
    for (size_t i = 0; i < loaded->outputs.count && status == GR_OK; i++) {
        const port_file *folder = &loaded->outputs.files[i];
        char *path = join_path(folder->path, item->output_name);
        status = check_destination(&state->guard, path, error);
        if (status == GR_OK)
            status = gr_tensor_save(&loaded->results[port_of(folder, loaded->plan)], path, error);
        free(path);
    }
    return status;
}

static gr_status deliver(streaming *state, const frame *item, const gr_result *result,
                         gr_error *error)
{
    model *loaded = state->loaded;
    if (result->status != GR_OK)
        return GRI_FAIL(error, result->status, "%s", result->message);
    GRI_TRY(request_results(loaded, result->run, error));
    GRI_TRY(save_frame(state, item, error));
    if (state->format->json || state->format->summaries)
        hide_progress(&state->bar, stdout);
    print_result(state->format, item->path, loaded->plan, loaded->results);
    return GR_OK;
}

static gr_status pop_frame(streaming *state, const frame *item, gr_error *error)
{
    gr_result result = {.size = sizeof result};
    GRI_TRY(gr_pop(state->stream, &result, GR_FOREVER, error));
    gr_status status = deliver(state, item, &result, error);
    gr_release_result(state->stream, &result);
    return status;
}

static void report_failure(streaming *state, frame *item)
{
    mention_limit_flag(item->failure.status, &item->failure);
    const char *message = item->failure.message;
    if (starts_with(message, item->path) && starts_with(message + strlen(item->path), ": "))
        message += strlen(item->path) + strlen(": ");
    hide_progress(&state->bar, stderr);
    print_message("%s: %s", item->path, message);
    print_failed_result(state->format, item->path, message);
}

static void release_frame(const streaming *state, frame *item)
{
    for (size_t i = 0; item->owned && i < state->loaded->inputs.count; i++)
        gr_tensor_destroy(item->owned[i]);
    free(item->is_unfinished);
    free(item->owned);
    free(item->tensors);
    free(item->output_name);
    free(item->path);
    *item = (frame){0};
}

static void finish_frames(streaming *state, size_t left)
{
    while (state->started - state->finished > left) {
        frame *item = &state->frames[state->finished++ % MOST_FRAMES];
        bool failed =
            item->failure.status != GR_OK || pop_frame(state, item, &item->failure) != GR_OK;
        if (failed)
            report_failure(state, item);
        flush_results();
        advance_progress(&state->bar, failed);
        release_frame(state, item);
    }
}

/* ---- Plans. Only one has a stream at a time, so that memory does not grow with the shapes. */

static int in_flight_for(const streaming *state, const gr_plan *plan)
{
    size_t threads = (size_t)gr_runtime_threads(state->loaded->shared->runtime);
    size_t for_devices = variant_count(plan) > 1 ? FRAMES_PER_VARIANT * variant_count(plan) : 0;
    return (int)gri_min(gri_max(gri_min(threads, MOST_COMPUTING) + 1, for_devices),
                        MOST_FRAMES - 1);
}

static gr_status open_stream(const streaming *state, gr_plan *plan, gr_stream **stream,
                             gr_error *error)
{
    const model *loaded = state->loaded;
    gr_stream_options wanted = {
        .size = sizeof wanted,
        .in_flight = in_flight_for(state, plan),
        .inputs = loaded->inputs.tensors,
        .input_count = loaded->inputs.count,
        .trace = loaded->shared->trace,
    };
    GRI_TRY(check_labels(&state->format->labels, plan, error));
    return gr_stream_create(plan, &wanted, stream, error);
}

/* `streamed` is like a frame's tensors. After a failure the plan and stream are as they were. */
static gr_status change_plan(streaming *state, const gr_tensor *streamed, gr_error *error)
{
    model *loaded = state->loaded;
    gr_tensor *tensors = new_array(loaded->inputs.count, sizeof *tensors);
    for (size_t i = 0; i < loaded->inputs.count; i++)
        tensors[i] = loaded->inputs.is_streamed[i] ? streamed[i] : loaded->inputs.tensors[i];
    gr_plan *plan;
    gr_stream *stream = NULL;
    gr_status status = compile_model(loaded, tensors, &plan, error);
    free(tensors);
    if (status == GR_OK)
        status = finish_images(loaded->shared, &loaded->inputs, plan, loaded->inputs.tensors,
                               loaded->inputs.is_unfinished, error);
    if (status == GR_OK)
        status = open_stream(state, plan, &stream, error);
    if (status != GR_OK) {
        gr_plan_destroy(plan);
        return status;
    }
    finish_frames(state, 0);
    gr_stream_destroy(state->stream);
    state->stream = stream;
    state->in_flight = in_flight_for(state, plan);
    hide_progress(&state->bar, stderr);
    adopt_plan(loaded, plan);
    return GR_OK;
}

/* Where the streamed shapes are known beforehand, the graph's faults are its own and not some
 * file's. */
static gr_status compile_or_cache(streaming *state, gr_error *error)
{
    model *loaded = state->loaded;
    const input_set *inputs = &loaded->inputs;
    for (size_t i = 0; i < inputs->count; i++)
        if (inputs->is_streamed[i] && gri_is_open(&inputs->wanted[i]))
            return cache_plans(loaded, error);
    GRI_TRY(change_plan(state, inputs->wanted, error));
    drop_graph(loaded);
    return GR_OK;
}

/* ---- Starting frames. */

/* Reading a pipe that lies in the folder would hold up all the other files. */
static gr_status read_file(model *loaded, size_t input, const char *path, frame *item,
                           gr_error *error)
{
    struct stat facts;
    if (stat(path, &facts) == 0 && !S_ISREG(facts.st_mode))
        return GRI_FAIL(error, GR_INVALID, "%s: it is not a regular file", path);
    gr_status status = read_input_file(loaded->shared, path, &loaded->inputs.wanted[input],
                                       &item->owned[input], &item->is_unfinished[input], error);
    loaded->inputs.has_image |= item->is_unfinished[input];
    return status;
}

static gr_status read_frame(const streaming *state, const char *name, frame *item, gr_error *error)
{
    const input_set *inputs = &state->loaded->inputs;
    item->tensors = new_array(inputs->count, sizeof *item->tensors);
    item->owned = new_array(inputs->count, sizeof *item->owned);
    item->is_unfinished = new_array(inputs->count, sizeof *item->is_unfinished);
    for (size_t i = 0; i < inputs->count; i++) {
        if (!inputs->is_streamed[i])
            continue;
        char *path = join_path(inputs->paths[i], name);
        gr_status status = read_file(state->loaded, i, path, item, error);
        if (item->path)
            free(path);
        else
            item->path = path;
        GRI_TRY(status);
        item->tensors[i] = *item->owned[i];
    }
    if (state->loaded->outputs.count == 0)
        return GR_OK;
    return name_output(&state->files, name, &item->output_name, error);
}

/* The ring holds no more than the stream has room for, so a push need not wait. */
static gr_status push_frame(streaming *state, const frame *item, gr_error *error)
{
    const model *loaded = state->loaded;
    if (!state->stream)
        GRI_TRY(change_plan(state, item->tensors, error));
    /* The scales of the inputs are the same in the plan for any shapes. */
    GRI_TRY(finish_images(loaded->shared, &loaded->inputs, loaded->plan, item->tensors,
                          item->is_unfinished, error));
    gr_frame pushed = {sizeof pushed, item->tensors, loaded->inputs.count};
    gr_status status = gr_push(state->stream, &pushed, 0, error);
    if (status != GR_INVALID || !loaded->cache)
        return status;
    GRI_TRY(change_plan(state, item->tensors, error));
    return gr_push(state->stream, &pushed, 0, error);
}

static gr_status start_frame(streaming *state, gr_error *error)
{
    frame *item = &state->frames[state->started % MOST_FRAMES];
    gr_status status = read_frame(state, state->files.names[state->started], item, error);
    if (status == GR_OK)
        status = push_frame(state, item, error);
    if (status == WRONG_CALL)
        return status;
    if (status != GR_OK)
        item->failure = *error;
    state->started++;
    return GR_OK;
}

static gr_status run_frames(streaming *state, gr_error *error)
{
    /* With nobody to read the results, the rest would be wasted; main reports that. */
    while (state->started < state->files.count && !ferror(stdout)) {
        GRI_TRY(start_frame(state, error));
        finish_frames(state, (size_t)state->in_flight);
    }
    finish_frames(state, 0);
    if (state->bar.failed == 0)
        return GR_OK;
    return GRI_FAIL(error, GR_INVALID, "%zu of %zu file%s failed", state->bar.failed,
                    state->finished, plural(state->finished));
}

static gr_status prepare_and_run(streaming *state, gr_error *error)
{
    model *loaded = state->loaded;
    GRI_TRY(list_folders(&loaded->inputs, &state->guard, &state->files, error));
    GRI_TRY(read_inputs(loaded->shared, gr_root(loaded->graph), REFUSE_MISSING, &loaded->inputs,
                        error));
    GRI_TRY(check_output_folders(loaded, &state->guard, error));
    GRI_TRY(compile_or_cache(state, error));
    start_progress(&state->bar, state->files.count);
    gr_status status = run_frames(state, error);
    finish_progress(&state->bar);
    warn_of_recipe(&loaded->shared->recipe, loaded->inputs.has_image);
    return status;
}

gr_status stream_folders(model *loaded, const result_format *format, gr_error *error)
{
    streaming state = {loaded, format};
    gr_status status = prepare_and_run(&state, error);
    gr_stream_destroy(state.stream);
    for (size_t i = 0; i < MOST_FRAMES; i++)
        release_frame(&state, &state.frames[i]);
    release_listing(&state.files);
    release_guard(&state.guard);
    return status;
}
