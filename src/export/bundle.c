/* Making a bundle's plan, refusing what it cannot hold, and saving its files. */
#include "export/export.h"

#include "formats/file.h"
#include "plan/make.h"

#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_NAME = 40,
    REFUSALS_LISTED = 6,
};

gr_status gri_check_bundle_name(const char *name, gr_error *error)
{
    static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";
    size_t length = strspn(name, letters);
    if (length == 0 || length > LONGEST_NAME || name[length] || strchr("_0123456789", name[0]))
        return GRI_FAIL(error, GR_INVALID,
                        "a bundle's name is a letter and then up to %d letters, digits or '_', not "
                        "'%.200s'",
                        LONGEST_NAME - 1, name);
    static const char *const headers[] = {"arm_acle", "arm_mve", "arm_neon", "math",
                                          "stddef",   "stdint",  "stdio"};
    for (size_t i = 0; i < GRI_COUNT(headers); i++)
        if (strcmp(name, headers[i]) == 0)
            return GRI_FAIL(error, GR_INVALID, "a bundle named '%s' would hide <%s.h>", name, name);
    return GR_OK;
}

/* Why the step cannot be exported, or "" if no such op can be; NULL if it can. */
static const char *refusal_of(const gr_plan *plan, size_t index)
{
    switch (plan->steps[index].kind) {
    case GRI_KERNEL_STEP:
        return gri_layer_of(plan, index) ? gri_layer_of(plan, index)->refusal : NULL;
    case GRI_FUNCTION_STEP:
    case GRI_INSTANCES_STEP:
        return gri_refuse_user_call(plan, index);
    case GRI_DYNAMIC_STEP:
        return "its shape depends on data";
    case GRI_RECALL_STEP:
    case GRI_RETAIN_STEP:
        return "a bundle keeps nothing between calls";
    default:
        return "";
    }
}

/* The first node of each op, and reason, stands for the others. */
static bool repeats_a_refusal(const gr_plan *plan, size_t index)
{
    const gri_step_report *steps = plan->report.steps;
    for (size_t i = 0; i < index; i++)
        if (refusal_of(plan, i) && strcmp(refusal_of(plan, i), refusal_of(plan, index)) == 0 &&
            strcmp(steps[i].nodes->op, steps[index].nodes->op) == 0)
            return true;
    return false;
}

static gr_status check_steps(const gr_plan *plan, gr_error *error)
{
    size_t listed = 0;
    size_t others = 0;
    for (size_t i = 0; i < plan->report.step_count; i++) {
        const char *why = refusal_of(plan, i);
        if (!why || listed == REFUSALS_LISTED || repeats_a_refusal(plan, i)) {
            others += why != NULL;
            continue;
        }
        if (listed++ == 0)
            gri_error_set(error, GR_UNSUPPORTED, "cannot export");
        const gri_source_node *node = plan->report.steps[i].nodes;
        gri_error_append(error, "%s %.40s (node '%.60s'%s%s)", listed > 1 ? "," : "", node->op,
                         node->name, *why ? ": " : "", why);
    }
    if (others > 0)
        gri_error_append(error, ", and %zu more", others);
    return listed == 0 ? GR_OK : GR_UNSUPPORTED;
}

static gr_status check_ports(const gr_plan *plan, gr_error *error)
{
    gr_port port = {.size = sizeof port};
    for (int i = 0; gr_plan_input(plan, i, &port); i++) {
        const gri_plan_input *input = &plan->inputs.items[i];
        if (port.tensor.type == GR_POINTER || input->role == GRI_DECISIVE)
            return GRI_FAIL(error, GR_UNSUPPORTED, "cannot export input '%.200s': it %s", port.name,
                            input->role == GRI_DECISIVE ? "decides a shape, and is not fixed"
                                                        : "is a pointer");
    }
    return GR_OK;
}

gr_status gri_bundle_make(const gr_graph *graph, const gri_export_options *options,
                          gri_bundle *bundle, gr_error *error)
{
    *bundle = (gri_bundle){.target = options->target, .name = options->name};
    GRI_TRY(gri_check_bundle_name(options->name, error));
    GRI_TRY(gri_graph_status(graph, error));
    gri_exporter exporter = gri_exporter_for(options->target);
    gri_venue venue = {
        .allocator = graph->arena.allocator,
        .target = {.threads = 1, .is_serial = true, .sole_backend = &exporter.backend}};
    gr_compile_options compiling = {.size = sizeof compiling,
                                    .inputs = options->compiling.inputs,
                                    .input_count = options->compiling.input_count,
                                    .constants = options->compiling.constants,
                                    .constant_count = options->compiling.constant_count,
                                    .rounding = options->compiling.rounding};
    gri_subject subject = {&graph->root, "", NULL, &(gri_budget){graph->limits.memory_bytes}};
    GRI_TRY(gri_plan_make(&venue, &subject, &compiling, &bundle->plan, error));
    GRI_TRY(check_steps(bundle->plan, error));
    GRI_TRY(check_ports(bundle->plan, error));
    return gri_name_bundle(bundle) ? GR_OK : GRI_NO_MEMORY(error);
}

void gri_bundle_free(gri_bundle *bundle)
{
    if (bundle->plan)
        gri_plan_free(bundle->plan);
    *bundle = (gri_bundle){0};
}

typedef struct bundle_part {
    const char *suffix;
    bool (*write)(FILE *, const gri_bundle *);
    const gri_bundle *bundle;
} bundle_part;

static void put_part(gri_sink *sink, const void *source)
{
    const bundle_part *part = source;
    FILE *out = gri_sink_open(sink);
    gri_sink_close(sink, out, out && part->write(out, part->bundle));
}

/* They are saved together: a new source beside an old header would compile, and overrun the arena.
 */
gr_status gri_bundle_save(const gri_bundle *bundle, const char *folder, gr_error *error)
{
    const bundle_part parts[] = {
        {".c", gri_write_source, bundle},
        {".h", gri_write_header, bundle},
        {"_test.c", gri_write_self_test, bundle},
    };
    gri_new_file files[GRI_COUNT(parts)];
    for (size_t i = 0; i < GRI_COUNT(parts); i++) {
        const char *path = gri_arena_format(&bundle->plan->arena, "%s/%s%s", folder, bundle->name,
                                            parts[i].suffix);
        if (!path)
            return GRI_NO_MEMORY(error);
        files[i] = (gri_new_file){path, put_part, &parts[i]};
    }
    return gri_files_produce(files, GRI_COUNT(parts) - !bundle->samples, error);
}
