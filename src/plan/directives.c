/* A file counts either the merged nodes or the ops, and does not say which. A configuration is
 * read in the way in which all of its lines fit. */
#include "plan/directives.h"

#include "plan/passes.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct reading {
    const gri_numbering *numbering;
    bool counts_ops;
} reading;

static int compare_first_ops(const void *op, const void *node)
{
    size_t a = *(const size_t *)op;
    size_t b = ((const gri_merged_node *)node)->first_op;
    return (a > b) - (a < b);
}

/* NULL if there is none. */
static const gri_merged_node *node_with_id(reading way, size_t id)
{
    const gri_merged_node *nodes = way.numbering->nodes.items;
    size_t count = way.numbering->nodes.count;
    size_t index = id - 1;
    if (!way.counts_ops || count == 0)
        return index < count ? &nodes[index] : NULL;
    return bsearch(&index, nodes, count, sizeof *nodes, compare_first_ops);
}

static bool line_fits(reading way, const gri_node_line *line)
{
    const gri_merged_node *node = node_with_id(way, line->id);
    bool fits = node && node->op_count == line->setting_count;
    for (int i = 0; fits && i < node->op_count; i++)
        fits = way.numbering->ops.items[node->first_op + (size_t)i].op == line->settings[i].op;
    return fits;
}

static size_t count_fitting_lines(reading way, const gri_configuration *configuration)
{
    size_t count = 0;
    while (count < configuration->lines.count && line_fits(way, &configuration->lines.items[count]))
        count++;
    return count;
}

static gr_status report_misfit(reading way, const gri_node_line *line, gr_error *error)
{
    gri_error_set(error, GR_INVALID, "line %zu: node %zu is '", line->line, line->id);
    for (int i = 0; i < line->setting_count; i++)
        gri_error_append(error, "%s%s", i > 0 ? " " : "", gri_hpvm_op_names[line->settings[i].op]);
    const gri_merged_node *node = node_with_id(way, line->id);
    if (!node)
        node = node_with_id((reading){way.numbering, !way.counts_ops}, line->id);
    if (!node || line_fits((reading){way.numbering, !way.counts_ops}, line)) {
        gri_error_append(error, "' here, but the graph has no such node, counting its %zu %s",
                         way.counts_ops ? way.numbering->ops.count : way.numbering->nodes.count,
                         way.counts_ops ? "ops as the lines before do" : "merged nodes");
        return GR_INVALID;
    }
    const gri_numbered_op *ops = &way.numbering->ops.items[node->first_op];
    gri_error_append(error, "' here, but '");
    for (int i = 0; i < node->op_count; i++)
        gri_error_append(error, "%s%s", i > 0 ? " " : "", gri_hpvm_op_names[ops[i].op]);
    gri_error_append(error, "' in the graph, at '%s'", gri_node_name(ops->node));
    return GR_INVALID;
}

static gr_status choose_reading(const gri_configuration *configuration, reading *way,
                                gr_error *error)
{
    reading by_nodes = {way->numbering, false};
    reading by_ops = {way->numbering, true};
    size_t fit_by_nodes = count_fitting_lines(by_nodes, configuration);
    size_t fit_by_ops = count_fitting_lines(by_ops, configuration);
    const gri_node_line *lines = configuration->lines.items;
    *way = fit_by_ops > fit_by_nodes ? by_ops : by_nodes;
    if (gri_max(fit_by_nodes, fit_by_ops) < configuration->lines.count)
        return report_misfit(*way, &lines[gri_max(fit_by_nodes, fit_by_ops)], error);
    for (size_t i = 0; fit_by_nodes == fit_by_ops && i < fit_by_ops; i++)
        if (node_with_id(by_nodes, lines[i].id) != node_with_id(by_ops, lines[i].id))
            return GRI_FAIL(error, GR_INVALID,
                            "line %zu: node %zu is one node if ids count ops, and another if they "
                            "count merged nodes; give every node a line",
                            lines[i].line, lines[i].id);
    return GR_OK;
}

/* `directives` has an entry for each op. That of a bias goes to its product, the op before. */
static gr_status follow_line(const gr_configurations *configurations, reading way,
                             const gri_node_line *line, gri_directive *directives, gr_error *error)
{
    size_t index = node_with_id(way, line->id)->first_op;
    for (int i = 0; i < line->setting_count; i++, index++) {
        gri_knob knob = line->settings[i].knob;
        if (way.numbering->ops.items[index].is_own_bias) {
            directives[index - 1].approximation.adds_bias_in_half = knob.is_half;
            continue;
        }
        directives[index].is_on_gpu = line->is_on_gpu;
        directives[index].approximation.knob = knob;
        if (knob.kind != GRI_IN_INT8)
            continue;
        const gri_calibration *calibration = gri_find_calibration(configurations, index + 1);
        if (!calibration)
            return GRI_FAIL(error, GR_INVALID,
                            "line %zu: '%s' is to be in int8, but there is no line 'range %zu'; "
                            "'graphrun tune' writes those",
                            line->line, gri_hpvm_op_names[line->settings[i].op], index + 1);
        directives[index].approximation.calibration = *calibration;
    }
    return GR_OK;
}

static bool is_approximate(const gri_directive *directive)
{
    return !gri_is_exact(directive->approximation.knob) ||
           directive->approximation.adds_bias_in_half;
}

static int compare_nodes(const void *first, const void *second)
{
    uintptr_t a = (uintptr_t)((const gri_directive *)first)->node;
    uintptr_t b = (uintptr_t)((const gri_directive *)second)->node;
    return (a > b) - (a < b);
}

gr_status gri_fit_configuration(const gr_configurations *configurations,
                                const gri_configuration *configuration,
                                const gri_numbering *numbering, gri_arena *arena,
                                gri_directives *directives, gr_error *error)
{
    gri_directive *all = GRI_NEW(arena, gri_directive, numbering->ops.count);
    if (!all)
        return GRI_NO_MEMORY(error);
    reading way = {numbering};
    gr_status status = choose_reading(configuration, &way, error);
    for (size_t i = 0; status == GR_OK && i < configuration->lines.count; i++)
        status = follow_line(configurations, way, &configuration->lines.items[i], all, error);
    GRI_TRY(GRI_IN_CONTEXT(status, error, "%s", configurations->path));

    *directives = (gri_directives){all, 0, numbering->ops.count};
    for (size_t i = 0; i < numbering->ops.count; i++) {
        all[i].node = numbering->ops.items[i].node;
        if (all[i].is_on_gpu || is_approximate(&all[i]))
            all[directives->count++] = all[i];
    }
    qsort(all, directives->count, sizeof *all, compare_nodes);
    return GR_OK;
}

gr_status gri_check_model_hash(const gr_configurations *configurations, const gr_graph *graph,
                               const gri_numbering *numbering, gr_error *error)
{
    if (!configurations->has_model_hash)
        return GR_OK;
    uint64_t hash = gri_hash_model(graph, numbering);
    if (hash != configurations->model_hash)
        return GRI_FAIL(error, GR_INVALID,
                        "%s: it was calibrated for the model %016" PRIx64
                        ", and this is %016" PRIx64 ", with other weights or ops; tune again",
                        configurations->path, configurations->model_hash, hash);
    return GR_OK;
}

/* ---- The pass. */

/* The leaf's hint with `gpu` for `promise`; NULL when out of memory. */
static const char *hint_for_gpu(gri_arena *arena, const char *hint)
{
    const char *word = hint ? strstr(hint, "promise") : NULL;
    if (!word)
        return "gpu";
    return gri_arena_format(arena, "%.*sgpu%s", (int)(word - hint), hint, word + strlen("promise"));
}

gr_status gri_apply_directives(gri_compilation *compilation)
{
    const gri_placement *placement = compilation->placement;
    if (!placement || placement->directives.count == 0)
        return GR_OK;
    for (size_t i = 0; i < compilation->flat.leaves.count; i++) {
        gri_leaf *leaf = compilation->flat.leaves.items[i];
        const gri_directive *directive =
            bsearch(&(gri_directive){leaf->node}, placement->directives.items,
                    placement->directives.count, sizeof *directive, compare_nodes);
        if (!directive || leaf->kind != GRI_OP_LEAF ||
            (leaf->hint && !gri_hint_has(leaf->hint, "promise")))
            continue;
        if (is_approximate(directive))
            leaf->approximation = &directive->approximation;
        if (directive->is_on_gpu && !(leaf->hint = hint_for_gpu(compilation->arena, leaf->hint)))
            return GRI_NO_MEMORY(compilation->error);
    }
    return GR_OK;
}
