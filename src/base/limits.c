#include "base/limits.h"

#include "base/error.h"

#include <inttypes.h>

enum {
    DEFAULT_NODES = 1 << 22,
    DEFAULT_NESTING = 128,
    DEEPEST_NESTING =
        256, /* the tree is walked by recursion, at a few kilobytes of stack a level */
};

gr_status gri_limits_from(const gr_graph_options *options, gri_limits *limits, gr_error *error)
{
    *limits = (gri_limits){
        .file_bytes = options->max_file_bytes ? options->max_file_bytes : UINT64_C(4) << 30,
        .memory_bytes = options->max_memory_bytes ? options->max_memory_bytes : UINT64_C(8) << 30,
        .nodes = options->max_nodes ? options->max_nodes : DEFAULT_NODES,
        .nesting = options->max_nesting ? options->max_nesting : DEFAULT_NESTING,
        .rank = options->max_rank ? options->max_rank : GR_MAX_RANK,
    };
    if (limits->nesting < 0 || limits->nesting > DEEPEST_NESTING)
        return GRI_FAIL(error, GR_INVALID, "the limit on nesting can be 1 to %d, not %d",
                        DEEPEST_NESTING, limits->nesting);
    if (limits->rank < 0 || limits->rank > GR_MAX_RANK)
        return GRI_FAIL(error, GR_INVALID, "the limit on rank can be 1 to %d, not %d", GR_MAX_RANK,
                        limits->rank);
    return GR_OK;
}

static gr_status check(const gri_budget *budget, uint64_t spent, size_t bytes, const char *what,
                       gr_error *error)
{
    if (bytes <= budget->limit - spent)
        return GR_OK;
    return GRI_FAIL(error, GR_OVER_LIMIT,
                    "%zu bytes for %s, on top of %" PRIu64
                    ", are over the memory limit of %" PRIu64,
                    bytes, what, spent, budget->limit);
}

gr_status gri_afford(const gri_budget *budget, size_t bytes, const char *what, gr_error *error)
{
    return check(budget, budget->spent, bytes, what, error);
}

gr_status gri_spend(gri_budget *budget, size_t bytes, const char *what, gr_error *error)
{
    uint64_t spent = budget->spent;
    do
        GRI_TRY(check(budget, spent, bytes, what, error));
    while (!atomic_compare_exchange_weak(&budget->spent, &spent, spent + bytes));
    return GR_OK;
}

void gri_refund(gri_budget *budget, size_t bytes)
{
    budget->spent -= bytes;
}
