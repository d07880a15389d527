/* Starting steps on devices, and hearing of their ends. No thread waits for one. */
#include "run/devices.h"

#include "run/trace.h"

typedef struct gri_device_work_item {
    gr_completion completion;
    gr_run *run;
    const gri_plan_step *site;
    uint64_t start; /* if it is traced and has been started; or 0 */
} work_item;

void gr_complete(gr_completion *completion, const gr_error *failure)
{
    completion->on_end(completion, failure);
}

static gri_queue *queue_of(const gr_run *run, const gri_plan_step *site)
{
    return &run->devices->queues[((const gri_device_step *)site->parameters)->queue];
}

static work_item *work_of(const gr_run *run, const gri_plan_step *site)
{
    return &run->devices->work[((const gri_device_step *)site->parameters)->index];
}

static void fail(gr_run *run, const gri_plan_step *site, gr_status status, const gr_error *reported)
{
    gr_error error;
    gri_device_failure(queue_of(run, site)->device, status, reported, &error);
    const gr_run *root = run;
    while (root->driver.parent)
        root = root->driver.parent;
    gri_blame_device(root->plan->runtime, queue_of(run, site)->device);
    gri_run_fail(run, site, &error);
}

gr_status gri_start_transfer(const gri_queue *queue, gri_device_work work, const gr_tensor *from,
                             const gr_tensor *to, gr_error *reported)
{
    const gr_backend *calls = queue->device->calls;
    size_t bytes = gr_tensor_bytes(from);
    return work == GRI_UPLOAD
               ? calls->upload(queue->handle, to->data, from->data, bytes, reported)
               : calls->download(queue->handle, to->data, from->data, bytes, reported);
}

static void start_step(const void *argument, const gri_turn *turn)
{
    const gri_plan_step *site = argument;
    const gri_device_step *step = site->parameters;
    gr_run *run = turn->context;
    gri_queue *queue = queue_of(run, site);
    const gr_backend *calls = step->device->calls;
    const gr_tensor *const *inputs = (const gr_tensor *const *)gri_inputs_of(run, site);
    const gr_tensor *const *outputs = inputs + site->input_count;
    gr_error reported;
    reported.message[0] = '\0';
    if (calls->create_queue)
        uv_mutex_lock(&queue->lock);
    if (run->trace)
        work_of(run, site)->start = gr_now();
    gr_status status =
        step->work == GRI_COMPUTE
            ? calls->start(queue->handle, step->state, inputs, outputs, &reported)
            : gri_start_transfer(queue, step->work, inputs[0], outputs[0], &reported);
    if (calls->create_queue)
        uv_mutex_unlock(&queue->lock);
    if (status != GR_OK)
        fail(run, site, status, &reported);
}

/* The step began on the device when it was started, or when the one before it ended. */
static void trace_step(work_item *work)
{
    gr_run *run = work->run;
    const gri_device_step *step = work->site->parameters;
    uint64_t end = gr_now();
    uint64_t start = atomic_exchange(&queue_of(run, work->site)->last_end, end);
    start = start > work->start && start <= end ? start : work->start;
    gri_turn turn = {run, .slot = gri_scheduler_slots(run->scheduler) + step->device->number};
    gri_trace_span(work->site, &turn, start, end);
    work->start = 0;
}

static void end_step(gr_completion *completion, const gr_error *failure)
{
    work_item *work = (work_item *)completion;
    if (failure)
        fail(work->run, work->site, failure->status, failure);
    if (work->start)
        trace_step(work);
    gri_job_resume(work->run->job, work->site->first_lane_task);
}

/* A stopped run waits too, since the device may still be using its memory. */
static gri_verdict await_step(const void *argument, const gri_turn *turn)
{
    const gri_plan_step *site = argument;
    const gri_device_step *step = site->parameters;
    const gr_run *run = turn->context;
    if (!step->device->calls->notify || !(step->is_awaited || run->trace))
        return GRI_FINISHED;
    gri_queue *queue = queue_of(run, site);
    uv_mutex_lock(&queue->lock);
    step->device->calls->notify(queue->handle, &work_of(run, site)->completion);
    uv_mutex_unlock(&queue->lock);
    return GRI_LATER;
}

const gri_behaviour gri_device_behaviour = {.run_tile = start_step, .conclude = await_step};

static gr_status add_queue(gr_run *run, gri_device *device, gr_error *error)
{
    gri_queue *queue = &run->devices->queues[run->devices->queue_count];
    if (uv_mutex_init(&queue->lock) != 0)
        return GRI_NO_MEMORY(error);
    run->devices->queue_count++;
    queue->device = device;
    return gri_device_create_queue(device, &run->arena, &queue->handle, error);
}

static gr_status make_buffers(gr_run *run, gr_error *error)
{
    const gr_plan *plan = run->plan;
    gri_blob **buffers = GRI_NEW(&run->arena, gri_blob *, plan->device_blocks.count);
    if (!buffers)
        return GRI_NO_MEMORY(error);
    for (size_t i = 0; i < plan->device_blocks.count; i++) {
        gri_device_block block = plan->device_blocks.items[i];
        GRI_TRY(gri_device_allocate(block.device, &run->arena.allocator, block.bytes, NULL,
                                    &buffers[i], error));
        if (!gri_arena_hold(&run->arena, buffers[i]))
            return GRI_NO_MEMORY(error);
    }
    for (size_t i = 0; i < plan->operands.count; i++)
        if (plan->operands.items[i]->storage == GRI_ON_DEVICE)
            run->tensors[i].data = gri_handle_of(buffers[plan->operands.items[i]->place]);
    return GR_OK;
}

gr_status gri_make_run_devices(gr_run *run, gr_error *error)
{
    const gr_plan *plan = run->plan;
    if (plan->devices.count == 0)
        return GR_OK;
    gri_arena *arena = &run->arena;
    gri_run_devices made = {.queues = GRI_NEW(arena, gri_queue, plan->devices.count),
                            .work = GRI_NEW(arena, work_item, plan->device_step_count),
                            .brought = GRI_NEW(arena, gri_brought_output, plan->outputs.count)};
    if (!made.queues || !made.work || !made.brought ||
        !(run->devices = gri_arena_copy(arena, &made, 1, sizeof made)))
        return GRI_NO_MEMORY(error);
    for (size_t i = 0; i < plan->report.step_count; i++)
        if (plan->steps[i].kind == GRI_DEVICE_STEP)
            *work_of(run, &plan->steps[i]) = (work_item){{end_step}, run, &plan->steps[i]};
    for (size_t i = 0; i < plan->devices.count; i++)
        GRI_TRY(add_queue(run, plan->devices.items[i], error));
    return make_buffers(run, error);
}

void gri_free_run_devices(gr_run *run)
{
    if (!run->devices)
        return;
    for (size_t i = 0; i < run->devices->queue_count; i++)
        uv_mutex_destroy(&run->devices->queues[i].lock);
    for (size_t i = 0; i < run->plan->outputs.count; i++) {
        gri_release(&run->arena.allocator, run->devices->brought[i].on_host.memory);
        gri_blob_release(run->devices->brought[i].on_device);
    }
}
