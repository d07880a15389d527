#include "graph/keep.h"

/* The ways to name a value, the weakest first. ONNX keeps the names of nodes and of values apart,
 * and either may contain a colon. */
typedef enum naming {
    NOT_NAMED,
    BY_NODE_AND_PORT,
    BY_NODE,
    BY_OWN_NAME,
} naming;

struct gri_request {
    const char *name;
    gri_value *value;
    naming naming;
    bool ambiguous;
};

gr_status gri_keep_start(gri_keep *keep, const gri_flatten_options *options)
{
    keep->count = options->keep_count;
    keep->requests = GRI_NEW(keep->arena, struct gri_request, keep->count);
    if (!keep->requests)
        return GRI_NO_MEMORY(keep->error);
    for (size_t i = 0; i < keep->count; i++) {
        const char *name = options->keep ? options->keep[i] : NULL;
        if (!name)
            return GRI_FAIL(keep->error, GR_INVALID, "name %zu of the values to keep is NULL", i);
        keep->requests[i].name = name;
        if (!gri_names_put(&keep->by_name, keep->arena, name, &keep->requests[i]))
            return GRI_NO_MEMORY(keep->error);
    }
    return GR_OK;
}

static gr_status offer_as(gri_keep *keep, const char *name, naming how, gri_value *value)
{
    if (!name || !GRI_PUSH(keep->arena, &keep->seen, name))
        return GRI_NO_MEMORY(keep->error);
    struct gri_request *request = gri_names_find(&keep->by_name, name);
    if (request && how > request->naming)
        *request = (struct gri_request){request->name, value, how, false};
    else if (request && how == request->naming && value != request->value)
        request->ambiguous = true;
    return GR_OK;
}

gr_status gri_keep_offer(gri_keep *keep, const char *prefix, const gr_node *node, size_t port,
                         gri_value *value)
{
    if (keep->count == 0)
        return GR_OK;
    gri_arena *arena = keep->arena;
    const char *name = gri_node_name(node);
    const char *own = port < node->outputs.count ? node->outputs.items[port].name : NULL;
    const char *declared = node->function ? node->function->outputs[port].name : NULL;
    if (node->kind == GRI_INTERNAL_NODE)
        declared = own;
    if (declared)
        GRI_TRY(offer_as(keep, gri_arena_format(arena, "%s%s:%s", prefix, name, declared),
                         BY_NODE_AND_PORT, value));
    if (own && node->kind != GRI_INTERNAL_NODE)
        GRI_TRY(offer_as(keep, gri_arena_format(arena, "%s%s", prefix, own), BY_OWN_NAME, value));
    if (port == 0)
        GRI_TRY(offer_as(keep, gri_arena_format(arena, "%s%s", prefix, name), BY_NODE, value));
    return offer_as(keep, gri_arena_format(arena, "%s%s:%zu", prefix, name, port), BY_NODE_AND_PORT,
                    value);
}

static gr_status report_missing(const gri_keep *keep, const char *name)
{
    gri_suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < keep->seen.count; i++)
        gri_suggestion_offer(&suggestion, keep->seen.items[i]);
    gri_error_set(keep->error, GR_INVALID, "the graph has no value named '%s'", name);
    gri_suggestion_append(&suggestion, keep->error);
    return GR_INVALID;
}

gr_status gri_keep_finish(const gri_keep *keep, gri_flat *flat)
{
    for (size_t i = 0; i < keep->count; i++) {
        const struct gri_request *request = gri_names_find(&keep->by_name, keep->requests[i].name);
        if (!request->value)
            return report_missing(keep, request->name);
        if (request->ambiguous)
            return GRI_FAIL(keep->error, GR_INVALID, "several values are named '%s'",
                            request->name);
        if (!GRI_PUSH(keep->arena, &flat->outputs,
                      ((gri_flat_port){request->name, request->value})))
            return GRI_NO_MEMORY(keep->error);
    }
    return GR_OK;
}
