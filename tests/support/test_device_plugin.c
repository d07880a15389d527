/* The test device as a plug-in. Each of its settings comes from the environment variable
 * TEST_DEVICE_<FIELD>, as in TEST_DEVICE_FAST_OPS=Conv,Gemm or TEST_DEVICE_MEMOISES=1. With
 * TEST_DEVICE_FAILING_START=n, the nth kernel fails; with TEST_DEVICE_FAILING_OPEN=1, opening. */
#include "support/test_device.h"

#include <stdio.h>
#include <stdlib.h>

static double number(const char *variable)
{
    const char *text = getenv(variable);
    return text ? strtod(text, NULL) : 0;
}

gr_status gr_plugin_main(gr_registry *registry, gr_error *error)
{
    /* A plug-in is never unloaded, so one device serves every registry. */
    static test_device *device;
    if (!device)
        device = test_device_create(&(test_device_settings){
            .name = getenv("TEST_DEVICE_NAME"),
            .description = getenv("TEST_DEVICE_DESCRIPTION"),
            .is_gpu = number("TEST_DEVICE_IS_GPU") != 0,
            .is_cpu = number("TEST_DEVICE_IS_CPU") != 0,
            .uses_host_memory = number("TEST_DEVICE_USES_HOST_MEMORY") != 0,
            .is_synchronous = number("TEST_DEVICE_IS_SYNCHRONOUS") != 0,
            .takes_constants = number("TEST_DEVICE_TAKES_CONSTANTS") != 0,
            .ops = getenv("TEST_DEVICE_OPS"),
            .fast_ops = getenv("TEST_DEVICE_FAST_OPS"),
            .fast_flops = number("TEST_DEVICE_FAST_FLOPS"),
            .flops = number("TEST_DEVICE_FLOPS"),
            .kernel_ns = (uint64_t)number("TEST_DEVICE_KERNEL_NS"),
            .bytes_per_second = number("TEST_DEVICE_BYTES_PER_SECOND"),
            .transfer_ns = (uint64_t)number("TEST_DEVICE_TRANSFER_NS"),
            .memoises = number("TEST_DEVICE_MEMOISES") != 0,
        });
    if (!device) {
        snprintf(error->message, sizeof error->message, "out of memory");
        return GR_NO_MEMORY;
    }
    if (number("TEST_DEVICE_FAILING_OPEN") != 0)
        test_device_fail(device, TEST_OPEN, 1, false);
    else
        test_device_fail(device, TEST_START, (size_t)number("TEST_DEVICE_FAILING_START"), true);
    return gr_registry_add_backend(registry, test_device_backend(device), error);
}
