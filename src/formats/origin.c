#include "formats/origin.h"

#include <inttypes.h>

/* On top of the limit, so that one that fits the weights leaves room for the nodes around them. */
enum {
    STRUCTURE_BYTES = 32 << 20
};

gri_origin gri_origin_make(const gri_file *file, gri_arena *arena, const gr_graph *graph)
{
    return (gri_origin){file->path, arena, graph, graph ? graph->arena.bytes : 0};
}

gr_status gri_origin_locate(const gri_origin *origin, const char *name, const char **path,
                            gr_error *error)
{
    if (!origin->path)
        return GRI_FAIL(error, GR_INVALID,
                        "it needs the file '%.300s', but comes from memory and has no folder",
                        name);
    *path = gri_path_beside(origin->arena, origin->path, name);
    return *path ? GR_OK : GRI_NO_MEMORY(error);
}

gr_status gri_origin_afford(const gri_origin *origin, const gr_tensor *tensor, gr_error *error)
{
    if (!origin->graph)
        return GR_OK;
    return gri_afford(&origin->graph->budget, gr_tensor_bytes(tensor), "a constant", error);
}

gr_status gri_origin_work(gri_origin *origin, size_t bytes, gr_error *error)
{
    const gr_graph *graph = origin->graph;
    origin->working_bytes += bytes;
    if (!graph)
        return GR_OK;
    uint64_t total =
        origin->working_bytes + origin->arena->bytes + (graph->arena.bytes - origin->graph_bytes);
    if (total <= STRUCTURE_BYTES || total - STRUCTURE_BYTES <= graph->limits.memory_bytes)
        return GR_OK;
    return GRI_FAIL(error, GR_OVER_LIMIT,
                    "reading it takes at least %" PRIu64
                    " bytes, which is over the memory limit of %" PRIu64,
                    total, graph->limits.memory_bytes);
}
