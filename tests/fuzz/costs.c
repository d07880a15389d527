/* Files of measured costs: each that is accepted is saved, and places a small network. */
#include "exercise.h"

#include "formats/costs_file.h"
#include "stores/costs.h"
#include "support/test_device.h"

#include <stdlib.h>

enum {
    MOST_TIMES = 64
};

static test_device *device;
static gr_runtime *runtime;
static gr_costs *measured; /* all that placing the network asks for */

static void place_by(gr_costs *costs)
{
    exercise_network(runtime, (gr_compile_options){.hint = "auto", .costs = costs});
}

static void start(void)
{
    gr_registry *registry;
    device = test_device_create(&(test_device_settings){.is_synchronous = true});
    if (!device || gr_registry_create(&registry, NULL) != GR_OK ||
        gr_registry_add_backend(registry, test_device_backend(device), NULL) != GR_OK)
        abort();
    gr_runtime_options options = {sizeof options, .registry = registry};
    if (gr_runtime_create(0, &options, &runtime, NULL) != GR_OK ||
        gr_costs_create(&measured, NULL) != GR_OK)
        abort();
    gr_registry_destroy(registry);
    gr_runtime_withdraw(runtime, "opencl", true, NULL);
    place_by(measured);
    if (gr_costs_count(measured) == 0)
        abort();
}

static size_t list_times(const gr_costs *costs, double times[MOST_TIMES])
{
    size_t count = 0;
    for (size_t i = 0; i < costs->tables.count; i++) {
        const gri_cost_table *table = &costs->tables.items[i];
        for (size_t j = 0; j < table->costs.count && count < MOST_TIMES; j++)
            times[count++] = table->costs.items[j]->nanoseconds;
    }
    return count;
}

/* The fuzzer would never spell this machine's devices and the network's work. So the file's times
 * are dealt out, in turn, to the entries that will be looked up. */
static void deal_times(gr_costs *costs)
{
    double times[MOST_TIMES];
    size_t count = list_times(costs, times);
    size_t dealt = 0;
    for (size_t i = 0; i < measured->tables.count; i++) {
        const gri_cost_table *table = &measured->tables.items[i];
        for (size_t j = 0; j < table->costs.count; j++) {
            gri_cost cost = *table->costs.items[j];
            if (count > 0)
                cost.nanoseconds = times[dealt++ % count];
            gri_costs_add(costs, table->device, cost);
        }
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    gri_file file;
    gr_costs *costs;
    if (!runtime)
        start();
    if (gri_file_borrow(data, size, NULL, &file, NULL) != GR_OK)
        return 0;
    if (gri_costs_decode(&file, &costs, NULL) == GR_OK) {
        gr_costs_save(costs, "/dev/null", NULL);
        deal_times(costs);
        place_by(costs);
    }
    gr_costs_destroy(costs);
    gri_file_release(&file);
    return 0;
}
