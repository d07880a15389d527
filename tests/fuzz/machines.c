/* schedbench's machine descriptions: a small graph is simulated on each that is accepted. */
#include "simulation.h"

#include <string.h>

static const char graph[] =
    "{\"tasks\": [{\"name\": \"a\", \"cost\": 2}, {\"name\": \"b\", \"cost\": 3, \"kind\": "
    "\"sum\"},"
    " {\"name\": \"c\", \"cost\": 0}, {\"name\": \"d\", \"cost\": 1, \"deadline\": 9}],"
    " \"edges\": [{\"from\": \"a\", \"to\": \"b\", \"bytes\": 100}, {\"from\": \"a\", \"to\": "
    "\"c\"},"
    " {\"from\": \"b\", \"to\": \"d\", \"bytes\": 7}, {\"from\": \"c\", \"to\": \"d\", \"cost\": "
    "1}]}";

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    simulate_files(file_of(0, graph, strlen(graph)), file_of(1, data, size), size);
    return 0;
}
