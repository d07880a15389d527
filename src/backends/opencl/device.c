/* Finding the OpenCL devices, choosing one, and opening it. */
#include "backends/opencl/device.h"

#include "base/signals.h"

#include <stdio.h>
#include <string.h>

/* Leaves the variable as it is if the driver gives no answer. */
#define ASK(cl, id, query, variable)                                                               \
    (cl)->GetDeviceInfo((id), (query), sizeof(variable), &(variable), NULL)

static bool is_usable(const gri_cl_calls *cl, cl_device_id id)
{
    cl_bool is_available = false;
    cl_bool has_compiler = false;
    char language[256] = "";
    ASK(cl, id, CL_DEVICE_AVAILABLE, is_available);
    ASK(cl, id, CL_DEVICE_COMPILER_AVAILABLE, has_compiler);
    ASK(cl, id, CL_DEVICE_OPENCL_C_VERSION, language);
    return is_available && has_compiler && strcmp(language, "OpenCL C 1.2") >= 0;
}

static void describe(const gri_cl_calls *cl, cl_device_id id, gri_cl_entry *entry)
{
    cl_device_type type = 0;
    char name[256] = "";
    char driver[128] = "";
    ASK(cl, id, CL_DEVICE_TYPE, type);
    ASK(cl, id, CL_DEVICE_NAME, name);
    ASK(cl, id, CL_DRIVER_VERSION, driver);
    entry->id = id;
    /* A simulator may claim every type. */
    entry->kind = type & CL_DEVICE_TYPE_CPU   ? GR_CPU
                  : type & CL_DEVICE_TYPE_GPU ? GR_GPU
                                              : GR_ACCELERATOR;
    snprintf(entry->description, sizeof entry->description, "%s, driver %s", name, driver);
}

/* A platform that fails, as one does whose hardware is absent, hides no other. */
static gr_status list(gri_cl_calls *cl, gri_cl_listing *listing, gr_error *error)
{
    listing->count = 0;
    GRI_TRY(gri_cl_load(cl, error));
    cl_platform_id platforms[GRI_CL_MOST_DEVICES];
    cl_uint platform_count;
    if (cl->GetPlatformIDs(GRI_COUNT(platforms), platforms, &platform_count) != CL_SUCCESS)
        return GRI_FAIL(error, GR_UNSUPPORTED, "no OpenCL driver is installed");
    for (size_t i = 0; i < gri_min(platform_count, GRI_COUNT(platforms)); i++) {
        cl_device_id ids[GRI_CL_MOST_DEVICES];
        cl_uint count;
        if (cl->GetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, GRI_COUNT(ids), ids, &count))
            continue;
        for (size_t j = 0; j < gri_min(count, GRI_COUNT(ids)); j++)
            if (listing->count < GRI_CL_MOST_DEVICES && is_usable(cl, ids[j]))
                describe(cl, ids[j], &listing->entries[listing->count++]);
    }
    return listing->count > 0
               ? GR_OK
               : GRI_FAIL(error, GR_UNSUPPORTED, "no device can compile OpenCL C 1.2");
}

gr_status gri_cl_list(gri_cl_listing *listing, gr_error *error)
{
    gri_cl_calls cl;
    sigset_t callers = gri_block_signals(); /* a driver may start its threads to answer */
    gr_status status = list(&cl, listing, error);
    gri_restore_signals(&callers);
    return status;
}

/* 0 for what is no GPU. Makers count compute units differently, so a GPU with memory of its own
 * comes before any that shares the host's. */
static double strength_of(const gri_cl_calls *cl, const gri_cl_entry *entry)
{
    cl_uint units = 0;
    cl_uint megahertz = 0;
    cl_bool is_integrated = false;
    ASK(cl, entry->id, CL_DEVICE_MAX_COMPUTE_UNITS, units);
    ASK(cl, entry->id, CL_DEVICE_MAX_CLOCK_FREQUENCY, megahertz);
    ASK(cl, entry->id, CL_DEVICE_HOST_UNIFIED_MEMORY, is_integrated);
    return entry->kind == GR_GPU ? (is_integrated ? 1 : 1e12) + (double)units * megahertz : 0;
}

static gr_status choose(gri_cl_device *device, const char *wanted, gr_error *error)
{
    gri_cl_listing listing;
    GRI_TRY(list(&device->cl, &listing, error));
    double best = -1;
    for (size_t i = 0; i < listing.count; i++) {
        const gri_cl_entry *entry = &listing.entries[i];
        double strength = strength_of(&device->cl, entry);
        if (strength > best && (!wanted || strcasestr(entry->description, wanted))) {
            best = strength;
            device->entry = *entry;
        }
    }
    if (best >= 0)
        return GR_OK;
    gri_error_set(error, GR_INVALID, "no OpenCL device has '%s' in its name; there is", wanted);
    for (size_t i = 0; i < listing.count; i++)
        gri_error_append(error, "%s '%s'", i > 0 ? " and" : "", listing.entries[i].description);
    return GR_INVALID;
}

static void read_limits(gri_cl_device *device)
{
    cl_device_id id = device->entry.id;
    cl_ulong buffer_bytes = 0;
    cl_ulong local_bytes = 0;
    ASK(&device->cl, id, CL_DEVICE_MAX_MEM_ALLOC_SIZE, buffer_bytes);
    ASK(&device->cl, id, CL_DEVICE_LOCAL_MEM_SIZE, local_bytes);
    ASK(&device->cl, id, CL_DEVICE_MAX_WORK_GROUP_SIZE, device->most_group_size);
    ASK(&device->cl, id, CL_DEVICE_MAX_WORK_ITEM_SIZES, device->most_group_extents);
    device->most_buffer_bytes = buffer_bytes < PTRDIFF_MAX ? (size_t)buffer_bytes : PTRDIFF_MAX;
    device->most_local_bytes = (size_t)local_bytes;
}

static gr_status connect_to(gri_cl_device *device, const char *wanted, gr_error *error)
{
    GRI_TRY(choose(device, wanted, error));
    read_limits(device);
    cl_device_id id = device->entry.id;
    cl_platform_id platform = NULL;
    ASK(&device->cl, id, CL_DEVICE_PLATFORM, platform);
    cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)platform, 0};
    cl_int code;
    device->context = device->cl.CreateContext(properties, 1, &id, NULL, NULL, &code);
    return gri_cl_check(code, "create an OpenCL context", error);
}

gr_status gri_cl_open(gr_opening *opening, gr_error *error)
{
    gri_cl_device *device = gri_allocate_zeroed(NULL, sizeof *device);
    if (!device || uv_mutex_init(&device->lock) != 0) {
        gri_release(NULL, device);
        return GRI_NO_MEMORY(error);
    }
    gr_status status = connect_to(device, opening->device, error);
    if (status != GR_OK) {
        gri_cl_close(device);
        return status;
    }
    opening->device = device;
    opening->kind = device->entry.kind;
    opening->description = device->entry.description;
    opening->repertoire = "float32 convolutions, products, pools, norms, reductions, elementwise "
                          "ops and copies, and functions with OpenCL source, of fixed shapes";
    return GR_OK;
}

void gri_cl_close(void *device)
{
    gri_cl_device *own = device;
    for (size_t i = 0; i < own->programs.count; i++)
        own->cl.ReleaseProgram(own->programs.items[i].built);
    if (own->kernels)
        own->cl.ReleaseProgram(own->kernels);
    if (own->context)
        own->cl.ReleaseContext(own->context);
    gri_arena_free(&own->arena);
    uv_mutex_destroy(&own->lock);
    gri_release(NULL, own);
}
