/* schedbench's task graphs, in the plain form and in WfFormat: each that is accepted is simulated.
 */
#include "simulation.h"

#include <string.h>

static const char two_sites[] =
    "{\"machine\": 1, \"link\": {\"bandwidth\": 100, \"latency\": 0.5}, \"processors\": ["
    "{\"name\": \"a\", \"count\": 2}, {\"name\": \"b\", \"speeds\": {\"sum\": 4}}]}";

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *graph = file_of(0, data, size);
    simulate_files(graph, NULL, size);
    simulate_files(graph, file_of(1, two_sites, strlen(two_sites)), size);
    return 0;
}
