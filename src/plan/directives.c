/* A file does not say how its ids count, and HPVM's tools have three ways. A configuration is read
 * in the way in which all of its lines fit. */
#include "plan/directives.h"

#include "plan/passes.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct reading {
    const gri_numbering *numbering;
    const gri_merged_node *nodes;
    size_t node_count;
    bool counts_ops;
} reading;

enum {
    BY_NODES,
    BY_OPS,
    BY_TUNERS_NODES, /* HPVM's tuner merges no pool but pool_max */
    READINGS,
};

static bool list_readings(const gri_numbering *numbering, gri_arena *arena, reading *ways)
{
    ways[BY_NODES] = (reading){numbering, numbering->nodes.items, numbering->nodes.count};
    ways[BY_OPS] = (reading){numbering, numbering->nodes.items, numbering->nodes.count, true};
    gri_merged_node *split = GRI_NEW(arena, gri_merged_node, numbering->ops.count);
    size_t count = 0;
    for (size_t i = 0; split && i < numbering->nodes.count; i++) {
        gri_merged_node node = numbering->nodes.items[i];
        size_t last = node.first_op + (size_t)node.op_count - 1;
        if (node.op_count > 1 && numbering->ops.items[last].op == GRI_HPVM_POOL_MEAN) {
            split[count++] = (gri_merged_node){node.first_op, node.op_count - 1};
            node = (gri_merged_node){last, 1};
        }
        split[count++] = node;
    }
    ways[BY_TUNERS_NODES] = (reading){numbering, split, count};
    return split != NULL;
}

static int compare_first_ops(const void *op, const void *node)
{
    size_t a = *(const size_t *)op;
    size_t b = ((const gri_merged_node *)node)->first_op;
    return (a > b) - (a < b);
}

/* NULL if there is none. */
static const gri_merged_node *node_with_id(reading way, size_t id)
{
    size_t index = id - 1;
    if (!way.counts_ops || way.node_count == 0)
        return index < way.node_count ? &way.nodes[index] : NULL;
    return bsearch(&index, way.nodes, way.node_count, sizeof *way.nodes, compare_first_ops);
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
    for (size_t i = 0; i < configuration->lines.count; i++)
        count += line_fits(way, &configuration->lines.items[i]);
    return count;
}

/* In the way that most of the lines fit, wherever they stand. */
static gr_status report_misfit(reading way, const gri_configuration *configuration, gr_error *error)
{
    const gri_node_line *line = configuration->lines.items;
    while (line_fits(way, line))
        line++;
    gri_error_set(error, GR_INVALID, "line %zu: node %zu is '", line->line, line->id);
    for (int i = 0; i < line->setting_count; i++)
        gri_error_append(error, "%s%s", i > 0 ? " " : "", gri_hpvm_op_names[line->settings[i].op]);
    const gri_merged_node *node = node_with_id(way, line->id);
    if (!node && way.counts_ops && line->id <= way.numbering->ops.count) {
        const gri_numbered_op *op = &way.numbering->ops.items[line->id - 1];
        gri_error_append(error,
                         "' here, but '%s' in the graph, at '%s', which is merged into the "
                         "node before",
                         gri_hpvm_op_names[op->op], gri_node_name(op->node));
        return GR_INVALID;
    }
    if (!node) {
        gri_error_append(error, "' here, but the graph has only %zu ops, in %zu merged nodes",
                         way.numbering->ops.count, way.node_count);
        return GR_INVALID;
    }
    const gri_numbered_op *ops = &way.numbering->ops.items[node->first_op];
    gri_error_append(error, "' here, but '");
    for (int i = 0; i < node->op_count; i++)
        gri_error_append(error, "%s%s", i > 0 ? " " : "", gri_hpvm_op_names[ops[i].op]);
    gri_error_append(error, "' in the graph, at '%s'", gri_node_name(ops->node));
    return GR_INVALID;
}

static gr_status check_unambiguous(const reading *ways, const gri_configuration *configuration,
                                   gr_error *error)
{
    for (size_t i = 0; i < configuration->lines.count; i++) {
        const gri_node_line *line = &configuration->lines.items[i];
        if (node_with_id(ways[BY_NODES], line->id) != node_with_id(ways[BY_OPS], line->id))
            return GRI_FAIL(error, GR_INVALID,
                            "line %zu: node %zu is one node if ids count ops, and another if they "
                            "count merged nodes; give every node a line",
                            line->line, line->id);
    }
    return GR_OK;
}

static gr_status choose_reading(const reading *ways, const gri_configuration *configuration,
                                reading *chosen, gr_error *error)
{
    size_t count = configuration->lines.count;
    size_t fits[READINGS];
    int best = BY_NODES;
    for (int i = 0; i < READINGS; i++) {
        fits[i] = count_fitting_lines(ways[i], configuration);
        /* The tuner gives every node a line. */
        if (fits[i] > fits[best] && (i != BY_TUNERS_NODES || count == ways[i].node_count))
            best = i;
    }
    *chosen = ways[best];
    if (fits[best] < count)
        return report_misfit(*chosen, configuration, error);
    return fits[BY_NODES] == count && fits[BY_OPS] == count
               ? check_unambiguous(ways, configuration, error)
               : GR_OK;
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
    reading ways[READINGS];
    if (!all || !list_readings(numbering, arena, ways))
        return GRI_NO_MEMORY(error);
    reading way;
    gr_status status = choose_reading(ways, configuration, &way, error);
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

static gr_status warn_of_other_hint(gri_compilation *compilation, const gri_leaf *first,
                                    size_t count)
{
    gr_error text;
    gri_error_set(&text, GR_OK, "node '%s'", first->name);
    if (count > 1)
        gri_error_append(&text, " and %zu more", count - 1);
    gri_error_append(&text, " cannot follow the configuration: the hint '%s' has no 'promise'",
                     first->hint);
    gr_plan *plan = compilation->plan;
    const char *warning = gri_arena_string(&plan->arena, text.message);
    return warning && GRI_PUSH(&plan->arena, &plan->warnings, warning)
               ? GR_OK
               : GRI_NO_MEMORY(compilation->error);
}

gr_status gri_apply_directives(gri_compilation *compilation)
{
    const gri_placement *placement = compilation->placement;
    if (!placement || placement->directives.count == 0)
        return GR_OK;
    const gri_leaf *first_unmoved = NULL;
    size_t unmoved_count = 0;
    for (size_t i = 0; i < compilation->flat.leaves.count; i++) {
        gri_leaf *leaf = compilation->flat.leaves.items[i];
        const gri_directive *directive =
            bsearch(&(gri_directive){leaf->node}, placement->directives.items,
                    placement->directives.count, sizeof *directive, compare_nodes);
        if (!directive || leaf->kind != GRI_OP_LEAF)
            continue;
        if (leaf->hint && !gri_hint_has(leaf->hint, "promise")) {
            if ((is_approximate(directive) || !gri_hint_has(leaf->hint, "gpu")) &&
                unmoved_count++ == 0)
                first_unmoved = leaf;
            continue;
        }
        if (is_approximate(directive))
            leaf->approximation = &directive->approximation;
        if (directive->is_on_gpu && !(leaf->hint = hint_for_gpu(compilation->arena, leaf->hint)))
            return GRI_NO_MEMORY(compilation->error);
    }
    return first_unmoved ? warn_of_other_hint(compilation, first_unmoved, unmoved_count) : GR_OK;
}
