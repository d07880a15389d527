/* An ONNX model as a whole: decoding it, and its domains and opsets. */
#include "formats/onnx.h"
#include "formats/onnx_import.h"
#include "formats/onnx_skim.h"
#include "graph/registry.h"
#include "nodes/op.h"

#include <inttypes.h>
#include <string.h>

static bool is_own_domain(const char *domain)
{
    return !*domain || strcmp(domain, "ai.onnx") == 0;
}

const char *gri_onnx_op_name(gri_onnx_import *import, const char *domain, const char *op)
{
    if (is_own_domain(domain))
        return op;
    return gri_arena_format(&import->arena, "%s.%s", domain, op);
}

gr_status gri_onnx_read_opset(GriOnnx__Opset *const *list, size_t count, int64_t *opset,
                              gr_error *error)
{
    int64_t highest = 0;
    for (size_t i = 0; i < count; i++)
        if (is_own_domain(list[i]->domain) && list[i]->version > highest)
            highest = *opset = list[i]->version;
    if (highest > GRI_NEWEST_OPSET)
        return GRI_FAIL(error, GR_UNSUPPORTED,
                        "its opset is %" PRId64 ", and the newest that we know is %d", highest,
                        GRI_NEWEST_OPSET);
    return GR_OK;
}

static bool can_run(gri_onnx_import *import, const GriOnnx__Node *message, const char *op,
                    const gr_registry *registry)
{
    gri_onnx_function *function;
    return strcmp(op, "If") == 0 || gri_op_find(op) || gri_onnx_find_qoperator(op) ||
           (registry && gri_names_find(&registry->functions, op)) ||
           (gri_onnx_find_function(import, message, &function) == GR_OK && function);
}

/* A model that stops loading, at a string or a sequence, never reaches the compiler's list. */
static void append_missing_ops(gri_onnx_import *import, const GriOnnx__Graph *graph,
                               const gr_registry *registry)
{
    gri_names listed = {0};
    for (size_t i = 0; i < graph->n_nodes; i++) {
        const char *op = gri_onnx_op_name(import, graph->nodes[i]->domain, graph->nodes[i]->op);
        if (op && !gri_names_find(&listed, op) && !can_run(import, graph->nodes[i], op, registry) &&
            gri_names_put(&listed, &import->arena, op, graph->nodes[i]))
            gri_error_append(import->error, "%s %.80s",
                             listed.count == 1 ? "; these ops are missing too:" : ",", op);
    }
}

static gr_status import_model(gri_onnx_import *import, const GriOnnx__Model *model, gr_node *node)
{
    /* Opsets came with version 3 of the format. */
    if (model->has_ir_version && model->ir_version < 3)
        import->opset = 1;
    GRI_TRY(gri_onnx_read_opset(model->opsets, model->n_opsets, &import->opset, import->error));
    if (import->opset == 0 && model->n_opsets == 0)
        return GRI_FAIL(import->error, GR_INVALID, "it states no opset, so it may be truncated");
    GRI_TRY(gri_onnx_list_functions(import, model));
    gr_status status =
        gri_onnx_add_graph(&(gri_onnx_scope){import, node, import->opset}, model->graph);
    if (status == GR_UNSUPPORTED)
        append_missing_ops(import, model->graph, node->graph->registry);
    return status;
}

gr_status gri_onnx_read_model(gri_file *file, gr_node *node, gr_error *error)
{
    gri_onnx_import import = {.arena = gri_arena_make(file->allocator), .error = error};
    import.origin = gri_origin_make(file, &import.arena, node->graph);
    ProtobufCMessage *message;
    GRI_TRY(gri_onnx_unpack((gri_bytes){file->data, file->bytes}, &import.origin,
                            &gri_onnx__model__descriptor, &message, error));
    const GriOnnx__Model *model = (const GriOnnx__Model *)message;
    gr_status status;
    if (model && model->graph)
        status = gri_onnx_restore_parts(file, model->graph, &import.origin, error);
    else if (file->data[0] == '\x08') /* writers put the format's version first, with this tag */
        status = GRI_FAIL(error, GR_INVALID,
                          "it is truncated or damaged, or an ONNX file that is not a model");
    else
        status = GRI_FAIL(error, GR_INVALID, "it is not a graph.json or an ONNX model");
    gri_file_release(file);
    if (status == GR_OK)
        status = import_model(&import, model, node);
    gri_arena_free(&import.arena);
    gri_onnx_free(message, file->allocator);
    return status;
}
