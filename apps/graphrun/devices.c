/* graphrun devices: what nodes can be placed on. */
#include "environment.h"
#include "reports/json.h"
#include "text.h"

#include <graphrun/devices.h>

#include "backends/opencl/listing.h"
#include "base/memory.h"

static const char *kind_name(gr_device_kind kind)
{
    return kind == GR_CPU ? "cpu" : kind == GR_GPU ? "gpu" : "accelerator";
}

static void print_table(gr_runtime *runtime)
{
    gr_device device = {.size = sizeof device};
    int width = (int)strlen("back end");
    for (int i = 0; gr_runtime_device(runtime, i, &device); i++)
        width = (int)gri_max((size_t)width, strlen(device.name));
    print_line("%-*s  %-11s  %-6s  %s", width, "back end", "kind", "memory", "device");
    for (int i = 0; gr_runtime_device(runtime, i, &device); i++)
        if (device.obstacle)
            print_line("%-*s  %-11s  %-6s  unavailable: %s", width, device.name, "-", "-",
                       device.obstacle);
        else
            print_line("%-*s  %-11s  %-6s  %s", width, device.name, kind_name(device.kind),
                       device.has_own_memory ? "own" : "host", device.description);
}

/* The runtime has only one of them. Its row says why, if there is none. */
static void print_opencl_devices(const gri_cl_listing *opencl)
{
    if (opencl->count > 0) {
        putchar('\n');
        print_line("OpenCL devices, for --opencl-device:");
    }
    for (size_t i = 0; i < opencl->count; i++)
        print_line("  %-11s  %s", kind_name(opencl->entries[i].kind),
                   opencl->entries[i].description);
}

static void print_json(gr_runtime *runtime, const gri_cl_listing *opencl)
{
    cJSON *root = json_create();
    cJSON *devices = json_add_array(root, "devices");
    gr_device device = {.size = sizeof device};
    for (int i = 0; gr_runtime_device(runtime, i, &device); i++) {
        cJSON *object = json_add_object(devices, NULL);
        json_add_text(object, "name", device.name);
        json_add_bool(object, "available", !device.obstacle);
        if (device.obstacle) {
            json_add_text(object, "obstacle", device.obstacle);
            continue;
        }
        json_add_text(object, "kind", kind_name(device.kind));
        json_add_bool(object, "own_memory", device.has_own_memory);
        json_add_text(object, "description", device.description);
    }
    cJSON *choices = json_add_array(root, "opencl_devices");
    for (size_t i = 0; i < opencl->count; i++) {
        cJSON *object = json_add_object(choices, NULL);
        json_add_text(object, "kind", kind_name(opencl->entries[i].kind));
        json_add_text(object, "description", opencl->entries[i].description);
    }
    json_finish(root);
}

gr_status devices_command(const environment *shared, gr_error *error)
{
    (void)error;
    gri_cl_listing opencl = {.count = 0};
#ifdef GRI_WITH_OPENCL
    gri_cl_list(&opencl, NULL);
#endif
    if (shared->given->json) {
        print_json(shared->runtime, &opencl);
    } else {
        print_table(shared->runtime);
        print_opencl_devices(&opencl);
    }
    return GR_OK;
}
