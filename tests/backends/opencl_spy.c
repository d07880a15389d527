#undef dlopen /* meson.build renames these two, for library.c */
#undef dlsym

#include "backends/opencl_spy.h"

#include "backends/opencl/listing.h"

#include <dlfcn.h>
#include <string.h>

spy_state spy;
static gri_cl_calls real;
static cl_device_id real_device; /* behind the disguises */

static bool fails(void)
{
    return ++spy.calls == spy.failing_call;
}

static bool refuses(cl_int *code)
{
    bool failed = fails();
    if (failed && code)
        *code = CL_OUT_OF_RESOURCES;
    return failed;
}

static void *counted(void *object)
{
    spy.objects += object != NULL;
    return object;
}

/* ---- Devices. */

static cl_int GetPlatformIDs(cl_uint room, cl_platform_id *platforms, cl_uint *count)
{
    const cl_int platform_not_found = -1001;
    return spy.has_no_driver ? platform_not_found
                             : real.GetPlatformIDs(spy.disguises ? 1 : room, platforms, count);
}

static cl_int GetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint room,
                           cl_device_id *ids, cl_uint *count)
{
    if (!spy.disguises)
        return real.GetDeviceIDs(platform, type, room, ids, count);
    if (real.GetDeviceIDs(platform, type, 1, &real_device, NULL) != CL_SUCCESS)
        return CL_DEVICE_NOT_FOUND;
    for (*count = 0; *count < spy.disguise_count; ++*count)
        ids[*count] = (cl_device_id)&spy.disguises[*count];
    return CL_SUCCESS;
}

static cl_int answer(void *to, const void *value, size_t bytes)
{
    memcpy(to, value, bytes);
    return CL_SUCCESS;
}

static cl_int GetDeviceInfo(cl_device_id id, cl_device_info query, size_t room, void *value,
                            size_t *bytes)
{
    if (spy.is_gpu && query == CL_DEVICE_TYPE)
        return answer(value, &(cl_device_type){CL_DEVICE_TYPE_GPU}, room);
    if (!spy.disguises)
        return real.GetDeviceInfo(id, query, room, value, bytes);
    const disguise *worn = (const disguise *)id;
    if (query == CL_DEVICE_NAME)
        return answer(value, worn->name, strlen(worn->name) + 1);
    if (query == CL_DEVICE_OPENCL_C_VERSION && worn->language)
        return answer(value, worn->language, strlen(worn->language) + 1);
    if (query == CL_DEVICE_TYPE)
        return answer(value, &worn->type, room);
    if (query == CL_DEVICE_MAX_COMPUTE_UNITS)
        return answer(value, &worn->compute_units, room);
    if (query == CL_DEVICE_HOST_UNIFIED_MEMORY)
        return answer(value, &worn->is_integrated, room);
    return real.GetDeviceInfo(real_device, query, room, value, bytes);
}

/* ---- Objects. */

static cl_context CreateContext(const cl_context_properties *properties, cl_uint count,
                                const cl_device_id *ids,
                                void (*notify)(const char *, const void *, size_t, void *),
                                void *user, cl_int *code)
{
    ids = spy.disguises ? &real_device : ids;
    return refuses(code) ? NULL
                         : counted(real.CreateContext(properties, count, ids, notify, user, code));
}

static cl_command_queue CreateCommandQueue(cl_context context, cl_device_id id,
                                           cl_command_queue_properties properties, cl_int *code)
{
    return refuses(code) ? NULL : counted(real.CreateCommandQueue(context, id, properties, code));
}

static cl_mem CreateBuffer(cl_context context, cl_mem_flags flags, size_t bytes, void *contents,
                           cl_int *code)
{
    return refuses(code) ? NULL : counted(real.CreateBuffer(context, flags, bytes, contents, code));
}

static cl_program CreateProgramWithSource(cl_context context, cl_uint count, const char **texts,
                                          const size_t *lengths, cl_int *code)
{
    spy.compilations++;
    return counted(real.CreateProgramWithSource(context, count, texts, lengths, code));
}

static cl_program CreateProgramWithBinary(cl_context context, cl_uint count,
                                          const cl_device_id *ids, const size_t *lengths,
                                          const unsigned char **binaries, cl_int *codes,
                                          cl_int *code)
{
    spy.binaries_loaded++;
    return counted(
        real.CreateProgramWithBinary(context, count, ids, lengths, binaries, codes, code));
}

static cl_kernel CreateKernel(cl_program program, const char *name, cl_int *code)
{
    return refuses(code) ? NULL : counted(real.CreateKernel(program, name, code));
}

static cl_int CreateKernelsInProgram(cl_program program, cl_uint room, cl_kernel *kernels,
                                     cl_uint *count)
{
    cl_int code =
        fails() ? CL_OUT_OF_RESOURCES : real.CreateKernelsInProgram(program, room, kernels, count);
    spy.objects += code == CL_SUCCESS ? (int)*count : 0;
    return code;
}

#define RELEASE(kind, type)                                                                        \
    static cl_int Release##kind(type object)                                                       \
    {                                                                                              \
        spy.objects--;                                                                             \
        return real.Release##kind(object);                                                         \
    }

RELEASE(CommandQueue, cl_command_queue)
RELEASE(Context, cl_context)
RELEASE(Event, cl_event)
RELEASE(Kernel, cl_kernel)
RELEASE(MemObject, cl_mem)
RELEASE(Program, cl_program)

/* ---- Commands. */

static cl_int EnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks,
                                 size_t offset, size_t bytes, const void *from, cl_uint count,
                                 const cl_event *after, cl_event *event)
{
    spy.writes++;
    spy.waits += blocks != 0;
    return fails() ? CL_OUT_OF_RESOURCES
                   : real.EnqueueWriteBuffer(queue, buffer, blocks, offset, bytes, from, count,
                                             after, event);
}

static cl_int EnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks,
                                size_t offset, size_t bytes, void *to, cl_uint count,
                                const cl_event *after, cl_event *event)
{
    spy.reads++;
    spy.waits += blocks != 0;
    return fails() ? CL_OUT_OF_RESOURCES
                   : real.EnqueueReadBuffer(queue, buffer, blocks, offset, bytes, to, count, after,
                                            event);
}

static cl_int EnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                                   const size_t *offsets, const size_t *global, const size_t *local,
                                   cl_uint count, const cl_event *after, cl_event *event)
{
    spy.kernels_started++;
    return fails() ? CL_OUT_OF_RESOURCES
                   : real.EnqueueNDRangeKernel(queue, kernel, dimensions, offsets, global, local,
                                               count, after, event);
}

static cl_int EnqueueMarkerWithWaitList(cl_command_queue queue, cl_uint count,
                                        const cl_event *after, cl_event *event)
{
    cl_int code =
        fails() ? CL_OUT_OF_RESOURCES : real.EnqueueMarkerWithWaitList(queue, count, after, event);
    spy.objects += code == CL_SUCCESS;
    return code;
}

static cl_int Flush(cl_command_queue queue)
{
    return fails() ? CL_OUT_OF_RESOURCES : real.Flush(queue);
}

static cl_int Finish(cl_command_queue queue)
{
    spy.waits++;
    return real.Finish(queue);
}

typedef void event_callback(cl_event event, cl_int status, void *user);
static event_callback *_Atomic misinformed;

static void misinform(cl_event event, cl_int status, void *user)
{
    (void)status;
    misinformed(event, spy.marker_status, user);
}

static cl_int SetEventCallback(cl_event event, cl_int status, event_callback *callback, void *user)
{
    misinformed = callback;
    return fails() ? CL_OUT_OF_RESOURCES
                   : real.SetEventCallback(event, status, spy.marker_status ? misinform : callback,
                                           user);
}

/* ---- The loader. */

void *watched_dlopen(const char *name, int flags);
void *watched_dlsym(void *handle, const char *name);

static bool is_hidden(const char *name)
{
    return spy.hidden && strcmp(name, spy.hidden) == 0;
}

void *watched_dlopen(const char *name, int flags)
{
    spy.loads++;
    return is_hidden(name) ? NULL : dlopen(name, flags);
}

void *watched_dlsym(void *handle, const char *name)
{
#define WRAPPED(call)                                                                              \
    {                                                                                              \
        "cl" #call, (call), &real.call                                                             \
    }
    static const struct {
        const char *name;
        void *wrapper;
        void *real;
    } calls[] = {
        WRAPPED(GetPlatformIDs),
        WRAPPED(GetDeviceIDs),
        WRAPPED(GetDeviceInfo),
        WRAPPED(CreateContext),
        WRAPPED(CreateCommandQueue),
        WRAPPED(CreateBuffer),
        WRAPPED(CreateProgramWithSource),
        WRAPPED(CreateProgramWithBinary),
        WRAPPED(CreateKernel),
        WRAPPED(CreateKernelsInProgram),
        WRAPPED(ReleaseCommandQueue),
        WRAPPED(ReleaseContext),
        WRAPPED(ReleaseEvent),
        WRAPPED(ReleaseKernel),
        WRAPPED(ReleaseMemObject),
        WRAPPED(ReleaseProgram),
        WRAPPED(EnqueueWriteBuffer),
        WRAPPED(EnqueueReadBuffer),
        WRAPPED(EnqueueNDRangeKernel),
        WRAPPED(EnqueueMarkerWithWaitList),
        WRAPPED(Flush),
        WRAPPED(Finish),
        WRAPPED(SetEventCallback),
    };
    void *symbol = is_hidden(name) ? NULL : dlsym(handle, name);
    for (size_t i = 0; symbol && i < GRI_COUNT(calls); i++) {
        if (strcmp(calls[i].name, name) == 0) {
            memcpy(calls[i].real, &symbol, sizeof symbol);
            return calls[i].wrapper;
        }
    }
    return symbol;
}

int reset_spy(void **state)
{
    (void)state;
    memset(&spy, 0, sizeof spy);
    return 0;
}

int count_leftovers(void **state)
{
    (void)state;
    if (spy.objects != 0)
        print_error("%d OpenCL objects were not released\n", spy.objects);
    return spy.objects != 0;
}

void skip_without_opencl(void)
{
    gri_cl_listing listing;
    gr_error error;
    if (gri_cl_list(&listing, &error) == GR_OK)
        return;
    print_message("%s\n", error.message);
    skip();
}
