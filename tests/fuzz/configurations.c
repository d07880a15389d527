/* Configuration files: each that is accepted is saved, and compiled and run with a small network.
 */
#include "exercise.h"

#include "formats/configurations_file.h"

#include <stdlib.h>

static void follow(const gr_configurations *configurations)
{
    static gr_runtime *runtime;
    gr_runtime_options no_gpu = {sizeof no_gpu, .opencl_device = "no such device"};
    if (!runtime && gr_runtime_create(0, &no_gpu, &runtime, NULL) != GR_OK)
        abort();
    exercise_network(runtime, (gr_compile_options){.configurations = configurations});
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    gri_file file;
    gr_configurations *configurations = NULL;
    if (gri_file_borrow(data, size, NULL, &file, NULL) != GR_OK)
        return 0;
    if (gri_file_own(&file, NULL) == GR_OK &&
        gri_configurations_decode(&file, &configurations, NULL) == GR_OK) {
        gr_configurations_save(configurations, "/dev/null", NULL);
        /* No hash that the fuzzer makes would match. */
        configurations->has_model_hash = false;
        follow(configurations);
    }
    gr_configurations_destroy(configurations);
    gri_file_release(&file);
    return 0;
}
