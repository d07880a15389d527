/* What it costs to move a tensor to a site and back: the line through the times of a small copy and
 * a large one. A site that shares the host's memory is charged a copy within it, which is about
 * what the host's code spends on leaving its own layouts and entering them again. */
#include "costs/survey.h"

#include "run/devices.h"

#include <math.h>
#include <string.h>

enum {
    SMALL_BYTES = 64,
    LARGE_BYTES = 1 << 20,
    ROUNDS = 7,
};

static const struct probe {
    const char *work;
    gri_device_work direction;
    int64_t bytes;
} probes[] = {
    {"upload of 64 bytes", GRI_UPLOAD, SMALL_BYTES},
    {"upload of 1048576 bytes", GRI_UPLOAD, LARGE_BYTES},
    {"download of 64 bytes", GRI_DOWNLOAD, SMALL_BYTES},
    {"download of 1048576 bytes", GRI_DOWNLOAD, LARGE_BYTES},
};

typedef struct copier {
    gr_completion completion;
    uv_sem_t ended;
    gr_error reported;
    gri_queue queue; /* its device is NULL if the site shares the host's memory */
    void *near;
    void *far;
} copier;

static void note_end(gr_completion *completion, const gr_error *failure)
{
    copier *state = (copier *)completion;
    if (failure) {
        state->reported = *failure;
        state->reported.status = GR_FAILED;
    }
    uv_sem_post(&state->ended);
}

static gr_status copy(copier *state, const struct probe *probe, gr_error *error)
{
    bool goes_up = probe->direction == GRI_UPLOAD;
    gr_tensor from = gr_tensor_wrap(goes_up ? state->near : state->far, GR_UINT8, &probe->bytes, 1);
    gr_tensor to = gr_tensor_wrap(goes_up ? state->far : state->near, GR_UINT8, &probe->bytes, 1);
    const gri_device *device = state->queue.device;
    if (!device) {
        memcpy(to.data, from.data, (size_t)probe->bytes);
        return GR_OK;
    }
    gr_error refusal = {0};
    gr_status status = gri_start_transfer(&state->queue, probe->direction, &from, &to, &refusal);
    if (device->calls->notify) {
        device->calls->notify(state->queue.handle, &state->completion);
        uv_sem_wait(&state->ended);
    }
    if (status != GR_OK)
        return gri_device_failure(device, status, &refusal, error);
    return state->reported.status == GR_OK
               ? GR_OK
               : gri_device_failure(device, GR_FAILED, &state->reported, error);
}

static gr_status prepare_device(copier *state, gri_device *device, gri_arena *arena,
                                gr_error *error)
{
    gri_blob *buffer;
    GRI_TRY(gri_device_allocate(device, &arena->allocator, LARGE_BYTES, NULL, &buffer, error));
    if (!gri_arena_hold(arena, buffer))
        return GRI_NO_MEMORY(error);
    state->far = gri_handle_of(buffer);
    state->queue.device = device;
    return gri_device_create_queue(device, arena, &state->queue.handle, error);
}

static gr_status time_probes(copier *state, gri_device *device, gri_arena *arena, double *times,
                             gr_error *error)
{
    if (!(state->near = GRI_NEW(arena, char, LARGE_BYTES)))
        return GRI_NO_MEMORY(error);
    if (gri_has_own_memory(device))
        GRI_TRY(prepare_device(state, device, arena, error));
    else if (!(state->far = GRI_NEW(arena, char, LARGE_BYTES)))
        return GRI_NO_MEMORY(error);
    for (int round = 0; round < ROUNDS; round++) {
        for (size_t i = 0; i < GRI_COUNT(probes); i++) {
            uint64_t start = gr_now();
            GRI_TRY(copy(state, &probes[i], error));
            times[i] = fmin(round > 0 ? times[i] : INFINITY, (double)(gr_now() - start));
        }
    }
    return GR_OK;
}

static gr_status measure_links(const gri_survey *survey, size_t site, double *times,
                               gr_error *error)
{
    copier state = {{note_end}};
    if (uv_sem_init(&state.ended, 0) != 0)
        return GRI_NO_MEMORY(error);
    gri_arena arena = gri_arena_make(&survey->arena->allocator);
    gr_status status =
        time_probes(&state, survey->outlining.sites[site]->device, &arena, times, error);
    gri_arena_free(&arena);
    uv_sem_destroy(&state.ended);
    return status;
}

static gr_link line_through(const double *times)
{
    return (gr_link){times[0], fmax(0, times[1] - times[0]) / (LARGE_BYTES - SMALL_BYTES)};
}

gr_status gri_find_links(gri_survey *survey, size_t site, gr_error *error)
{
    gri_device_identity identity = survey->identities[site];
    double times[GRI_COUNT(probes)] = {0};
    bool is_known = true;
    for (size_t i = 0; i < GRI_COUNT(probes); i++)
        is_known = is_known && gri_costs_find(survey->costs, identity, probes[i].work);
    if (!is_known)
        GRI_TRY(measure_links(survey, site, times, error));
    for (size_t i = 0; i < GRI_COUNT(probes); i++) {
        const gri_cost *kept =
            gri_costs_add(survey->costs, identity, (gri_cost){probes[i].work, times[i]});
        if (!kept)
            return GRI_NO_MEMORY(error);
        times[i] = kept->nanoseconds;
    }
    survey->prices.up[site] = line_through(times);
    survey->prices.down[site] = line_through(times + 2);
    return GR_OK;
}
