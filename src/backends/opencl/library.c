#include "backends/opencl/library.h"

#include "base/loader.h"

/* Drivers keep threads and exit handlers, so the library stays in the process. */
static void *open_library(const char *name)
{
    void *handle = dlopen(name, RTLD_NOW | RTLD_NODELETE);
    gri_forget_loader_error();
    return handle;
}

static void *find(void *handle, const char *name, const char **missing)
{
    void *symbol = dlsym(handle, name);
    if (!symbol) {
        *missing = name;
        gri_forget_loader_error();
    }
    return symbol;
}

gr_status gri_cl_load(gri_cl_calls *calls, gr_error *error)
{
    void *handle = open_library("libOpenCL.so.1");
    if (!handle)
        return GRI_FAIL(error, GR_UNSUPPORTED, "libOpenCL.so.1 cannot be loaded");
    const char *missing = NULL;
#define FIND(name) calls->name = find(handle, "cl" #name, &missing);
    GRI_CL_CALLS(FIND)
    dlclose(handle);
    return missing
               ? GRI_FAIL(error, GR_UNSUPPORTED, "libOpenCL.so.1 lacks %s, of OpenCL 1.2", missing)
               : GR_OK;
}

bool gri_clblast_load(gri_clblast *library)
{
    void *handle = open_library("libclblast.so.1");
    if (!handle)
        return false;
    const char *missing = NULL;
    library->sgemm = find(handle, "CLBlastSgemmWithTempBuffer", &missing);
    library->workspace_bytes = find(handle, "CLBlastSGemmTempBufferSize", &missing);
    dlclose(handle);
    return !missing;
}

/* Those that the calls of GRI_CL_CALLS give. */
static const char *name_of(cl_int code)
{
#define NAMED(name)                                                                                \
    case name:                                                                                     \
        return #name
    switch (code) {
        NAMED(CL_DEVICE_NOT_FOUND);
        NAMED(CL_DEVICE_NOT_AVAILABLE);
        NAMED(CL_COMPILER_NOT_AVAILABLE);
        NAMED(CL_MEM_OBJECT_ALLOCATION_FAILURE);
        NAMED(CL_OUT_OF_RESOURCES);
        NAMED(CL_OUT_OF_HOST_MEMORY);
        NAMED(CL_BUILD_PROGRAM_FAILURE);
        NAMED(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
        NAMED(CL_INVALID_VALUE);
        NAMED(CL_INVALID_DEVICE_TYPE);
        NAMED(CL_INVALID_PLATFORM);
        NAMED(CL_INVALID_DEVICE);
        NAMED(CL_INVALID_CONTEXT);
        NAMED(CL_INVALID_QUEUE_PROPERTIES);
        NAMED(CL_INVALID_COMMAND_QUEUE);
        NAMED(CL_INVALID_HOST_PTR);
        NAMED(CL_INVALID_MEM_OBJECT);
        NAMED(CL_INVALID_BINARY);
        NAMED(CL_INVALID_BUILD_OPTIONS);
        NAMED(CL_INVALID_PROGRAM);
        NAMED(CL_INVALID_PROGRAM_EXECUTABLE);
        NAMED(CL_INVALID_KERNEL_NAME);
        NAMED(CL_INVALID_KERNEL_DEFINITION);
        NAMED(CL_INVALID_KERNEL);
        NAMED(CL_INVALID_ARG_INDEX);
        NAMED(CL_INVALID_ARG_VALUE);
        NAMED(CL_INVALID_ARG_SIZE);
        NAMED(CL_INVALID_KERNEL_ARGS);
        NAMED(CL_INVALID_WORK_DIMENSION);
        NAMED(CL_INVALID_WORK_GROUP_SIZE);
        NAMED(CL_INVALID_WORK_ITEM_SIZE);
        NAMED(CL_INVALID_EVENT_WAIT_LIST);
        NAMED(CL_INVALID_EVENT);
        NAMED(CL_INVALID_OPERATION);
        NAMED(CL_INVALID_BUFFER_SIZE);
        NAMED(CL_INVALID_GLOBAL_WORK_SIZE);
    default:
        return NULL;
    }
}

gr_status gri_cl_check(cl_int code, const char *action, gr_error *error)
{
    if (code == CL_SUCCESS)
        return GR_OK;
    bool lacks_memory = code == CL_OUT_OF_HOST_MEMORY || code == CL_MEM_OBJECT_ALLOCATION_FAILURE;
    gr_status status = lacks_memory ? GR_NO_MEMORY : GR_SYSTEM;
    const char *name = name_of(code);
    return name ? GRI_FAIL(error, status, "cannot %s: %s", action, name)
                : GRI_FAIL(error, status, "cannot %s: OpenCL error %d", action, code);
}
