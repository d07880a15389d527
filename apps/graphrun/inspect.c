/* graphrun inspect: a plan's ports and steps, as a table, as JSON, or for Graphviz. */
#include "model.h"
#include "reports/configurations.h"
#include "reports/placement.h"
#include "reports/quantization.h"
#include "reports/steps.h"
#include "text.h"

#include "base/memory.h"

#include <inttypes.h>
#include <string.h>

typedef bool plan_port_reader(const gr_plan *plan, int index, gr_port *port);

static double total_flops(const gri_plan_report *report)
{
    double flops = 0;
    for (size_t i = 0; i < report->step_count; i++)
        flops += report->steps[i].flops;
    return flops;
}

/* ---- The table. Names can be of any length, so they come last. */

static void print_ports(const gr_plan *plan, const char *side, plan_port_reader *read_port)
{
    gr_port port = {.size = sizeof port};
    for (int i = 0; read_port(plan, i, &port); i++)
        if (port.scale == 0)
            print_line("%-6s  %s: %s", side, port.name, gri_tensor_text(&port.tensor).text);
        else
            print_line("%-6s  %s: %s, scale %.9g, zero point %" PRId32, side, port.name,
                       gri_tensor_text(&port.tensor).text, port.scale, port.zero_point);
}

typedef struct columns {
    size_t number;
    size_t backend;
    size_t kernel;
    size_t output;
    bool are_measured; /* a first pass over the steps finds the widths, and prints nothing */
} columns;

static void visit_row(columns *widths, const char *number, const gri_step_report *step,
                      const char *output)
{
    widths->number = gri_max(widths->number, strlen(number));
    gri_text place = place_text(step);
    widths->backend = gri_max(widths->backend, strlen(place.text));
    widths->kernel = gri_max(widths->kernel, strlen(step->kernel));
    widths->output = gri_max(widths->output, strlen(output));
    if (!widths->are_measured)
        return;
    char *nodes = nodes_text(step);
    printf("%*s  %-*s  %-*s  %5zu  %-*s  %9.3f  %s\n", (int)widths->number, number,
           (int)widths->backend, place.text, (int)widths->kernel, step->kernel, step->tiles,
           (int)widths->output, output, step->flops / 1e6, nodes);
    free(nodes);
}

/* A step under another is numbered as in "3.then.0". */
static void visit_rows(columns *widths, const gr_plan *plan, const char *prefix)
{
    const gri_plan_report *report = gri_plan_describe(plan);
    for (size_t i = 0; i < report->step_count; i++) {
        char *number = format_text("%s%zu", prefix, i);
        char *output = format_text("%s%s", gri_is_dynamic_step(plan, i) ? "dynamic: " : "",
                                   output_text(&report->steps[i]).text);
        visit_row(widths, number, &report->steps[i], output);
        gri_child_plans children = gri_children_of(plan, i);
        for (size_t j = 0; j < children.count; j++) {
            char *inner = format_text("%s.%s.", number, children.items[j].role);
            visit_rows(widths, children.items[j].plan, inner);
            free(inner);
        }
        free(output);
        free(number);
    }
}

static void print_steps(const gr_plan *plan)
{
    columns widths = {strlen("step"), strlen("back end"), strlen("kernel"), strlen("output")};
    visit_rows(&widths, plan, "");
    printf("%*s  %-*s  %-*s  tiles  %-*s      MFLOP  nodes\n", (int)widths.number, "step",
           (int)widths.backend, "back end", (int)widths.kernel, "kernel", (int)widths.output,
           "output");
    widths.are_measured = true;
    visit_rows(&widths, plan, "");
}

static void print_variant(const gr_plan *variant, const char *isa)
{
    const gri_plan_report *report = gri_plan_describe(variant);
    print_steps(variant);
    printf("\n%zu op%s (%zu folded) in %zu step%s; %.3f MFLOP; %s kernels\n", report->leaf_count,
           plural(report->leaf_count), report->folded_count, report->step_count,
           plural(report->step_count), total_flops(report) / 1e6, isa);
    printf("weights %s; each run has %s for values and %s of scratch per thread\n",
           bytes_text(report->weight_bytes).text, bytes_text(report->arena_bytes).text,
           bytes_text(report->scratch_bytes).text);
    print_quantization(variant);
    print_placement(variant);
}

static void print_table(const model *opened, const char *isa)
{
    const gr_plan *plan = opened->plan;
    print_ports(plan, "input", gr_plan_input);
    print_ports(plan, "output", gr_plan_output);
    for (int i = 0; gr_plan_variant(plan, i); i++) {
        putchar('\n');
        if (variant_count(plan) > 1)
            print_line("variant %s", gr_plan_variant(plan, i));
        print_variant(gri_variant_plan(plan, i), isa);
    }
    print_configurations(opened->shared->configurations, plan);
}

/* ---- JSON. */

static void add_ports(cJSON *array, const gr_plan *plan, plan_port_reader *read_port)
{
    gr_port port = {.size = sizeof port};
    for (int i = 0; read_port(plan, i, &port); i++) {
        cJSON *object = json_add_object(array, NULL);
        json_add_text(object, "name", port.name);
        json_add_type_and_shape(object, &port.tensor);
        if (port.scale != 0) {
            json_add_number(object, "scale", port.scale);
            json_add_number(object, "zero_point", port.zero_point);
        }
    }
}

static void add_steps(cJSON *array, const gr_plan *plan)
{
    const gri_plan_report *report = gri_plan_describe(plan);
    for (size_t i = 0; i < report->step_count; i++) {
        const gri_step_report *step = &report->steps[i];
        cJSON *object = json_add_object(array, NULL);
        add_step_facts(object, step);
        json_add_text(object, "reason", step->reason);
        json_add_bool(object, "dynamic", gri_is_dynamic_step(plan, i));
        cJSON *after = json_add_array(object, "after");
        for (size_t j = 0; j < step->after_count; j++)
            json_add_number(after, NULL, step->after[j]);
        gri_child_plans children = gri_children_of(plan, i);
        for (size_t j = 0; j < children.count; j++)
            add_steps(json_add_array(object, children.items[j].role), children.items[j].plan);
    }
}

/* The first one's steps are at the top level. */
static void add_variants(cJSON *array, const gr_plan *plan)
{
    for (int i = 0; gr_plan_variant(plan, i); i++) {
        cJSON *object = json_add_object(array, NULL);
        json_add_text(object, "name", gr_plan_variant(plan, i));
        if (i > 0)
            add_steps(json_add_array(object, "steps"), gri_variant_plan(plan, i));
    }
}

static void print_json(const model *opened, const gri_plan_report *report, const char *isa)
{
    cJSON *root = json_create();
    add_ports(json_add_array(root, "inputs"), opened->plan, gr_plan_input);
    add_ports(json_add_array(root, "outputs"), opened->plan, gr_plan_output);
    add_steps(json_add_array(root, "steps"), opened->plan);
    add_variants(json_add_array(root, "variants"), opened->plan);
    json_add_number(root, "ops", (double)report->leaf_count);
    json_add_number(root, "folded_ops", (double)report->folded_count);
    json_add_number(root, "flops", total_flops(report));
    json_add_number(root, "weight_bytes", (double)report->weight_bytes);
    json_add_number(root, "arena_bytes", (double)report->arena_bytes);
    json_add_number(root, "scratch_bytes", (double)report->scratch_bytes);
    add_copies(root, opened->plan);
    json_add_text(root, "isa", isa);
    add_quantization(root, opened->plan);
    add_configurations(root, opened->shared->configurations, opened->plan);
    json_finish(root);
}

/* ---- DOT. */

/* In a quoted label, Graphviz reads backslash escapes and HTML's entities. */
static void print_label_text(const char *text)
{
    for (; *text; text++) {
        if (*text == '"' || *text == '\\')
            putchar('\\');
        putchar(*text);
        if (*text == '&')
            fputs("amp;", stdout);
    }
}

static void print_dot_box(const gri_step_report *step, const char *id, bool is_dynamic)
{
    char *nodes = nodes_text(step);
    printf("  %s [label=\"", id);
    print_label_text(nodes);
    printf("\\n%s: %s, %zu tile%s\\n%s\"%s];\n", place_text(step).text, step->kernel, step->tiles,
           plural(step->tiles), output_text(step).text, is_dynamic ? ", style=dashed" : "");
    free(nodes);
}

static void print_dot_steps(const gr_plan *plan, const char *prefix);

/* Edges that come from outside a cluster must be written outside it. */
static void print_dot_cluster(const char *parent, gri_child_plan child)
{
    char *prefix = format_text("%s_%s", parent, child.role);
    printf("  subgraph cluster_%s {\n  label=\"%s\";\n", prefix, child.role);
    print_dot_steps(child.plan, prefix);
    puts("  }");
    const gri_plan_report *report = gri_plan_describe(child.plan);
    for (size_t i = 0; i < report->step_count; i++)
        if (report->steps[i].after_count == 0)
            printf("  %s -> %s%zu [style=dotted];\n", parent, prefix, i);
    free(prefix);
}

static void print_dot_steps(const gr_plan *plan, const char *prefix)
{
    const gri_plan_report *report = gri_plan_describe(plan);
    for (size_t i = 0; i < report->step_count; i++) {
        const gri_step_report *step = &report->steps[i];
        char *id = format_text("%s%zu", prefix, i);
        print_dot_box(step, id, gri_is_dynamic_step(plan, i));
        for (size_t j = 0; j < step->after_count; j++)
            printf("  %s%" PRIu32 " -> %s;\n", prefix, step->after[j], id);
        gri_child_plans children = gri_children_of(plan, i);
        for (size_t j = 0; j < children.count; j++)
            print_dot_cluster(id, children.items[j]);
        free(id);
    }
}

static void print_dot(const gr_plan *plan)
{
    puts("digraph plan {\n  node [shape=box];");
    if (variant_count(plan) == 1)
        print_dot_steps(plan, "step");
    for (int i = 0; variant_count(plan) > 1 && gr_plan_variant(plan, i); i++) {
        char *prefix = format_text("variant%d_step", i);
        printf("  subgraph cluster_variant%d {\n  label=\"variant ", i);
        print_label_text(gr_plan_variant(plan, i));
        puts("\";");
        print_dot_steps(gri_variant_plan(plan, i), prefix);
        puts("  }");
        free(prefix);
    }
    puts("}");
}

gr_status inspect_command(const environment *shared, gr_error *error)
{
    const options *given = shared->given;
    const char *isa = gr_runtime_instruction_set(shared->runtime);
    if (given->template && (given->json || given->dot || given->configurations))
        return GRI_FAIL(error, WRONG_CALL, "--template cannot go with --json, --dot or --config");
    model opened;
    gr_status status = load_main_model(shared, &opened, error);
    if (status == GR_OK)
        status = given->template ? print_template(opened.graph, error)
                                 : prepare_model(&opened, ASSUME_SHAPE, error);
    if (status == GR_OK && !given->template) {
        const gri_plan_report *report = gri_plan_describe(opened.plan);
        if (given->dot)
            print_dot(opened.plan);
        else if (given->json)
            print_json(&opened, report, isa);
        else
            print_table(&opened, isa);
    }
    close_model(&opened);
    return status;
}
