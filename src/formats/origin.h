/* What a reader needs in order to make the tensors that a file holds or mentions: where the file
 * is, and how much it may take. */
#ifndef GRI_FORMATS_ORIGIN_H
#define GRI_FORMATS_ORIGIN_H

#include "formats/file.h"
#include "graph/graph.h"

typedef struct gri_origin {
    const char *path;       /* as in gri_file */
    gri_arena *arena;       /* borrowed; holds the blobs and the reader's own tables */
    const gr_graph *graph;  /* whose limits apply; NULL for a tensor that is read by itself */
    size_t graph_bytes;     /* what the graph's arena had before */
    uint64_t working_bytes; /* see gri_origin_work */
} gri_origin;

gri_origin gri_origin_make(const gri_file *file, gri_arena *arena, const gr_graph *graph);

/* Where `name` is when the file mentions it. The arena holds the path. */
gr_status gri_origin_locate(const gri_origin *origin, const char *name, const char **path,
                            gr_error *error);

/* Whether the graph could take a valid tensor as a constant. Ask before allocating it. */
gr_status gri_origin_afford(const gri_origin *origin, const gr_tensor *tensor, gr_error *error);

/* Counts `bytes` that are about to be decoded or copied. A few bytes of a file can stand for many
 * of those, so the count, with the growth of both arenas, is held to the limit on memory. */
gr_status gri_origin_work(gri_origin *origin, size_t bytes, gr_error *error);

#endif
