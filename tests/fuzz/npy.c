/* Tensor files, as the input of a graph that takes any type and shape. */
#include "exercise.h"

static const char graph[] =
    "{\"graphrun\": 1, \"inputs\": [{\"name\": \"x\"}], \"nodes\": ["
    "{\"name\": \"turned\", \"op\": \"Transpose\", \"inputs\": [\"x\"]},"
    "{\"name\": \"floats\", \"op\": \"Cast\", \"inputs\": [\"turned\"], \"attributes\": {\"to\": "
    "1}},"
    "{\"name\": \"twice\", \"op\": \"Add\", \"inputs\": [\"floats\", \"floats\"]}],"
    "\"outputs\": [{\"name\": \"y\", \"from\": \"twice\"}]}";

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    gr_tensor *tensor;
    if (gr_tensor_load_bytes(data, size, &tensor, NULL) == GR_OK)
        exercise_graph(graph, sizeof graph - 1, tensor);
    gr_tensor_destroy(tensor);
    return 0;
}
