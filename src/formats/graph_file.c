#include "formats/graph_file.h"

#include <graphrun/files.h>

#include "base/float_mode.h"
#include "formats/json_graph.h"
#include "formats/onnx.h"
#include "formats/onnx_skim.h"
#include "formats/signature.h"

#include <inttypes.h>

static gr_status decode_by_format(gri_file *file, const gri_inclusion *includer, gr_node *node,
                                  gr_error *error)
{
    for (const gri_inclusion *outer = includer; outer; outer = outer->includer)
        if (outer->identity.device == file->identity.device &&
            outer->identity.inode == file->identity.inode)
            return GRI_FAIL(error, GR_INVALID, "it includes itself");
    gri_signature signature = gri_signature_of(file);
    if (signature.format == GRI_JSON_FORMAT)
        return gri_json_read_graph(file, &(gri_inclusion){file->identity, includer}, node, error);
    if (signature.format == GRI_UNKNOWN_FORMAT)
        return gri_onnx_read_model(file, node, error);
    return GRI_FAIL(error, GR_INVALID, "it is %s, not a graph.json or an ONNX model",
                    signature.description);
}

/* Decimals must become the same floats whatever rounding mode the host has set. */
static gr_status decode(gri_file *file, const gri_inclusion *includer, gr_node *node,
                        gr_error *error)
{
    gri_float_mode mode = gri_float_mode_enter(false);
    gr_status status = decode_by_format(file, includer, node, error);
    gri_float_mode_leave(mode);
    return status;
}

gr_status gri_read_graph_file(const char *path, const gri_inclusion *includer, gr_node *node,
                              gr_error *error)
{
    gri_file file;
    const gr_graph *graph = node->graph;
    GRI_TRY(gri_file_skim_within(path, graph->limits.file_bytes, gri_onnx_skim,
                                 &graph->arena.allocator, &file, error));
    gr_status status = decode(&file, includer, node, error);
    gri_file_release(&file);
    return GRI_IN_CONTEXT(status, error, "%s", path);
}

gr_status gr_graph_load(const char *path, const gr_graph_options *options, gr_graph **graph,
                        gr_error *error)
{
    *graph = gr_graph_create_with(options);
    gr_status status = *graph ? gri_graph_status(*graph, error) : GRI_NO_MEMORY(error);
    if (status == GR_OK)
        status = gri_read_graph_file(path, NULL, gr_root(*graph), error);
    else if (path)
        gri_error_prefix(error, "%s", path);
    if (status != GR_OK) {
        gr_graph_destroy(*graph);
        *graph = NULL;
    }
    return status;
}

static gr_status read_buffer(const void *data, size_t bytes, const char *folder, gr_graph *graph,
                             gr_error *error)
{
    gri_file file;
    GRI_TRY(gri_file_borrow(data, bytes, &graph->arena.allocator, &file, error));
    if (bytes > graph->limits.file_bytes)
        return GRI_FAIL(error, GR_OVER_LIMIT,
                        "it has %zu bytes, which is over the file limit of %" PRIu64, bytes,
                        graph->limits.file_bytes);
    if (folder && !*folder)
        return GRI_FAIL(error, GR_INVALID, "its folder's path is empty");
    if (folder && !(file.path = gri_arena_format(&graph->arena, "%s/", folder)))
        return GRI_NO_MEMORY(error);
    gr_status status = decode(&file, NULL, gr_root(graph), error);
    gri_file_release(&file);
    return status;
}

gr_status gr_graph_load_bytes(const void *data, size_t bytes, const char *folder,
                              const gr_graph_options *options, gr_graph **graph, gr_error *error)
{
    *graph = gr_graph_create_with(options);
    gr_status status = *graph ? gri_graph_status(*graph, error) : GRI_NO_MEMORY(error);
    if (status == GR_OK)
        status = read_buffer(data, bytes, folder, *graph, error);
    if (status != GR_OK) {
        gr_graph_destroy(*graph);
        *graph = NULL;
    }
    return GRI_IN_CONTEXT(status, error, "the buffer");
}

gr_node *gr_create_model_node(gr_node *parent, const char *name, const char *path)
{
    gr_node *node = gr_create_internal_node(parent, name);
    if (!gri_node_usable(node))
        return NULL;
    gr_error error;
    if (gri_read_graph_file(path, NULL, node, &error) == GR_OK)
        return node;
    /* If the graph made a note of its own meanwhile, this is the same one with the path. */
    node->graph->mistake = error;
    return NULL;
}
