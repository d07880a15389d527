/* Building programs. Ours is a single one that takes shapes as arguments, because a driver may
 * need seconds for each, however small. */
#include "backends/opencl/device.h"
#include "backends/opencl/kernel_text.h"

#include <stdio.h>
#include <string.h>

/* Without -w, a driver may count its warnings on the host's standard error. */
#define LANGUAGE "-cl-std=CL1.2 -w"

enum {
    WIDEST_SIDE = 16,
    MOST_KERNELS = 32,
};

static gr_status explain_failure(const gri_cl_device *device, cl_program program, gr_error *error)
{
    const gri_cl_calls *cl = &device->cl;
    size_t bytes = 0;
    cl->GetProgramBuildInfo(program, device->entry.id, CL_PROGRAM_BUILD_LOG, 0, NULL, &bytes);
    char *log = gri_allocate_zeroed(NULL, gri_saturating_add(bytes, 1));
    if (!log)
        return GRI_NO_MEMORY(error);
    cl->GetProgramBuildInfo(program, device->entry.id, CL_PROGRAM_BUILD_LOG, bytes, log, NULL);
    gri_error_set(error, GR_INVALID, "the OpenCL source does not compile");
    const char *separator = ":";
    char *rest;
    for (char *line = strtok_r(log, "\r\n", &rest); line; line = strtok_r(NULL, "\r\n", &rest)) {
        gri_error_append(error, "%s %s", separator, line);
        separator = " |";
    }
    gri_release(NULL, log);
    return GR_INVALID;
}

static gr_status build(const gri_cl_device *device, const char *source, const char *options,
                       cl_program *built, gr_error *error)
{
    *built = gri_cl_load_binary(device, source, options);
    if (*built)
        return GR_OK;
    cl_int code;
    cl_program program =
        device->cl.CreateProgramWithSource(device->context, 1, &source, NULL, &code);
    GRI_TRY(gri_cl_check(code, "create a program", error));
    code = device->cl.BuildProgram(program, 0, NULL, options, NULL, NULL);
    gr_status status = code == CL_BUILD_PROGRAM_FAILURE
                           ? explain_failure(device, program, error)
                           : gri_cl_check(code, "build a program", error);
    if (status != GR_OK) {
        device->cl.ReleaseProgram(program);
        return status;
    }
    gri_cl_save_binary(device, source, options, program);
    *built = program;
    return GR_OK;
}

/* A kernel that needs many registers may be held to a smaller group than the device allows. */
static gr_status check_kernels(const gri_cl_device *device, cl_program program, size_t group_size,
                               bool *fit, gr_error *error)
{
    const gri_cl_calls *cl = &device->cl;
    cl_kernel kernels[MOST_KERNELS];
    cl_uint count;
    GRI_TRY(gri_cl_check(cl->CreateKernelsInProgram(program, MOST_KERNELS, kernels, &count),
                         "create a kernel", error));
    *fit = true;
    for (cl_uint i = 0; i < count; i++) {
        size_t most = 0;
        cl->GetKernelWorkGroupInfo(kernels[i], device->entry.id, CL_KERNEL_WORK_GROUP_SIZE,
                                   sizeof most, &most, NULL);
        *fit = *fit && most >= group_size;
        cl->ReleaseKernel(kernels[i]);
    }
    return GR_OK;
}

/* Leaves device->kernels NULL if such work-groups are too large. */
static gr_status try_side(gri_cl_device *device, size_t side, gr_error *error)
{
    size_t panels = 2 * side * (side + 1) * sizeof(cl_float4);
    if (side * side > gri_min(device->most_group_size, device->most_group_extents[0]) ||
        panels > device->most_local_bytes)
        return GR_OK;
    char options[64];
    snprintf(options, sizeof options, LANGUAGE " -DSIDE=%zu", side);
    cl_program program;
    GRI_TRY(build(device, KERNEL_TEXT, options, &program, error));
    bool fit = false;
    gr_status status = check_kernels(device, program, side * side, &fit, error);
    if (fit) {
        device->kernels = program;
        device->side = side;
    } else {
        device->cl.ReleaseProgram(program);
    }
    return status;
}

gr_status gri_cl_build_kernels(gri_cl_device *device, gr_error *error)
{
    gr_status status = GR_OK;
    uv_mutex_lock(&device->lock);
    for (size_t side = WIDEST_SIDE; status == GR_OK && !device->kernels; side /= 2)
        status = side > 0
                     ? try_side(device, side, error)
                     : GRI_FAIL(error, GR_UNSUPPORTED, "no size of work-group suits the device");
    uv_mutex_unlock(&device->lock);
    return status;
}

static gr_status find_or_build(gri_cl_device *device, const char *source, cl_program *program,
                               gr_error *error)
{
    for (size_t i = 0; i < device->programs.count; i++) {
        *program = device->programs.items[i].built;
        if (strcmp(device->programs.items[i].source, source) == 0)
            return GR_OK;
    }
    GRI_TRY(build(device, source, LANGUAGE " -cl-kernel-arg-info", program, error));
    gri_cl_program entry = {gri_arena_string(&device->arena, source), *program};
    if (entry.source && GRI_PUSH(&device->arena, &device->programs, entry))
        return GR_OK;
    device->cl.ReleaseProgram(*program);
    return GRI_NO_MEMORY(error);
}

gr_status gri_cl_build_source(gri_cl_device *device, const char *source, cl_program *program,
                              gr_error *error)
{
    uv_mutex_lock(&device->lock);
    gr_status status = find_or_build(device, source, program, error);
    uv_mutex_unlock(&device->lock);
    return status;
}
