#include "backends/opencl/job.h"

gr_status gri_cl_add_launch(gri_cl_draft *draft, cl_program program, const char *name,
                            gri_cl_ports ports, gri_cl_launch **added)
{
    gri_cl_job *job = draft->job;
    ports.items = gri_arena_copy(&job->arena, ports.items, ports.count, sizeof *ports.items);
    if (!ports.items || !GRI_RESERVE(&job->arena, &job->launches, job->launches.count + 1))
        return GRI_NO_MEMORY(draft->error);
    cl_int code;
    cl_kernel kernel = draft->device->cl.CreateKernel(program, name, &code);
    if (code == CL_INVALID_KERNEL_NAME)
        return GRI_FAIL(draft->error, GR_INVALID, "the OpenCL source has no kernel called '%s'",
                        name);
    GRI_TRY(gri_cl_check(code, "create a kernel", draft->error));
    *added = &job->launches.items[job->launches.count++];
    **added = (gri_cl_launch){kernel, .ports = ports};
    for (size_t i = 0; i < ports.count; i++)
        if (ports.items[i] != GRI_CL_NO_PORT && ports.items[i] < GRI_CL_OUTPUT)
            draft->kernel->ignored_inputs &= ~(UINT64_C(1) << ports.items[i]);
    return GR_OK;
}

gr_status gri_cl_launch_ours(gri_cl_draft *draft, const char *name, size_t work_items,
                             const void *arguments, size_t bytes, gri_cl_ports ports)
{
    gri_cl_device *device = draft->device;
    gri_cl_launch *launch;
    GRI_TRY(gri_cl_add_launch(draft, device->kernels, name, ports, &launch));
    launch->dimensions = 1;
    launch->local[0] = device->side * device->side;
    launch->global[0] = gri_round_up(work_items, launch->local[0]);
    GRI_TRY(gri_cl_allocate(device, bytes, arguments, &launch->arguments, draft->error));
    return gri_cl_check(
        device->cl.SetKernelArg(launch->kernel, 0, sizeof(cl_mem), &launch->arguments),
        "set a kernel's argument", draft->error);
}

gr_status gri_cl_make_job(gri_cl_draft *draft, gr_status (*write)(gri_cl_draft *draft))
{
    draft->job = gri_allocate_zeroed(NULL, sizeof *draft->job);
    if (!draft->job || uv_mutex_init(&draft->job->lock) != 0) {
        gri_release(NULL, draft->job);
        return GRI_NO_MEMORY(draft->error);
    }
    draft->kernel->ignored_inputs = UINT64_MAX;
    gr_status status = write(draft);
    if (status == GR_OK)
        draft->kernel->state = draft->job;
    else
        gri_cl_discard(draft->device, draft->job);
    return status;
}

void gri_cl_discard(void *device, void *state)
{
    gri_cl_job *job = state;
    for (size_t i = 0; i < job->launches.count; i++) {
        const gri_cl_launch *launch = &job->launches.items[i];
        ((const gri_cl_device *)device)->cl.ReleaseKernel(launch->kernel);
        if (launch->arguments)
            gri_cl_release(device, launch->arguments);
    }
    gri_arena_free(&job->arena);
    uv_mutex_destroy(&job->lock);
    gri_release(NULL, job);
}

static cl_int enqueue(const gri_cl_queue *queue, const gri_cl_launch *launch,
                      const gr_tensor *const *inputs, const gr_tensor *const *outputs)
{
    cl_uint argument = launch->arguments ? 1 : 0;
    for (size_t i = 0; i < launch->ports.count; i++) {
        int port = launch->ports.items[i];
        const gr_tensor *tensor = port == GRI_CL_NO_PORT ? NULL
                                  : port < GRI_CL_OUTPUT ? inputs[port]
                                                         : outputs[port - GRI_CL_OUTPUT];
        cl_mem buffer = tensor ? tensor->data : NULL;
        cl_int code = queue->cl->SetKernelArg(launch->kernel, argument++, sizeof buffer, &buffer);
        if (code != CL_SUCCESS)
            return code;
    }
    return queue->cl->EnqueueNDRangeKernel(queue->commands, launch->kernel, launch->dimensions,
                                           NULL, launch->global,
                                           launch->local[0] ? launch->local : NULL, 0, NULL, NULL);
}

gr_status gri_cl_start(void *queue, void *state, const gr_tensor *const *inputs,
                       const gr_tensor *const *outputs, gr_error *error)
{
    const gri_cl_queue *own = queue;
    gri_cl_job *job = state;
    if (job->first)
        GRI_TRY(gri_clblast_start(job->first, own->commands, inputs, outputs, error));
    cl_int code = CL_SUCCESS;
    uv_mutex_lock(&job->lock);
    for (size_t i = 0; code == CL_SUCCESS && i < job->launches.count; i++)
        code = enqueue(own, &job->launches.items[i], inputs, outputs);
    uv_mutex_unlock(&job->lock);
    return gri_cl_check(code, "start a kernel", error);
}
