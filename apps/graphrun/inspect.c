/* graphrun inspect: a plan's ports and steps, as a table, as JSON, or for Graphviz. */
#include "model.h"
#include "steps.h"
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
        print_line("%-6s  %s: %s", side, port.name, gri_tensor_text(&port.tensor).text);
}

static void print_steps(const gri_plan_report *report)
{
    size_t backend = strlen("back end");
    size_t kernel = strlen("kernel");
    size_t output = strlen("output");
    for (size_t i = 0; i < report->step_count; i++) {
        const gri_step_report *step = &report->steps[i];
        backend = gri_max(backend, strlen(step->backend));
        kernel = gri_max(kernel, strlen(step->kernel));
        output = gri_max(output, strlen(output_text(step).text));
    }
    printf("step  %-*s  %-*s  tiles  %-*s      MFLOP  nodes\n", (int)backend, "back end",
           (int)kernel, "kernel", (int)output, "output");
    for (size_t i = 0; i < report->step_count; i++) {
        const gri_step_report *step = &report->steps[i];
        char *nodes = nodes_text(step);
        printf("%4zu  %-*s  %-*s  %5zu  %-*s  %9.3f  %s\n", i, (int)backend, step->backend,
               (int)kernel, step->kernel, step->tiles, (int)output, output_text(step).text,
               step->flops / 1e6, nodes);
        free(nodes);
    }
}

static void print_table(const model *opened, const gri_plan_report *report, const char *isa)
{
    print_ports(opened->plan, "input", gr_plan_input);
    print_ports(opened->plan, "output", gr_plan_output);
    putchar('\n');
    print_steps(report);
    printf("\n%zu op%s (%zu folded) in %zu step%s; %.3f MFLOP; %s kernels\n", report->leaf_count,
           plural(report->leaf_count), report->folded_count, report->step_count,
           plural(report->step_count), total_flops(report) / 1e6, isa);
    printf("weights %s; each run has %s for values and %s of scratch per thread\n",
           bytes_text(report->weight_bytes).text, bytes_text(report->arena_bytes).text,
           bytes_text(report->scratch_bytes).text);
}

/* ---- JSON. */

static void add_ports(cJSON *array, const gr_plan *plan, plan_port_reader *read_port)
{
    gr_port port = {.size = sizeof port};
    for (int i = 0; read_port(plan, i, &port); i++) {
        cJSON *object = json_add_object(array, NULL);
        json_add_text(object, "name", port.name);
        json_add_type_and_shape(object, &port.tensor);
    }
}

static void add_step(cJSON *object, const gri_step_report *step)
{
    add_step_facts(object, step);
    cJSON *after = json_add_array(object, "after");
    for (size_t i = 0; i < step->after_count; i++)
        json_add_number(after, NULL, step->after[i]);
}

static void print_json(const model *opened, const gri_plan_report *report, const char *isa)
{
    cJSON *root = json_create();
    add_ports(json_add_array(root, "inputs"), opened->plan, gr_plan_input);
    add_ports(json_add_array(root, "outputs"), opened->plan, gr_plan_output);
    cJSON *steps = json_add_array(root, "steps");
    for (size_t i = 0; i < report->step_count; i++)
        add_step(json_add_object(steps, NULL), &report->steps[i]);
    json_add_number(root, "ops", (double)report->leaf_count);
    json_add_number(root, "folded_ops", (double)report->folded_count);
    json_add_number(root, "flops", total_flops(report));
    json_add_number(root, "weight_bytes", (double)report->weight_bytes);
    json_add_number(root, "arena_bytes", (double)report->arena_bytes);
    json_add_number(root, "scratch_bytes", (double)report->scratch_bytes);
    json_add_text(root, "isa", isa);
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

static void print_dot(const gri_plan_report *report)
{
    puts("digraph plan {\n  node [shape=box];");
    for (size_t i = 0; i < report->step_count; i++) {
        const gri_step_report *step = &report->steps[i];
        char *nodes = nodes_text(step);
        printf("  step%zu [label=\"", i);
        print_label_text(nodes);
        printf("\\n%s: %s, %zu tile%s\\n%s\"];\n", step->backend, step->kernel, step->tiles,
               plural(step->tiles), output_text(step).text);
        free(nodes);
        for (size_t j = 0; j < step->after_count; j++)
            printf("  step%" PRIu32 " -> step%zu;\n", step->after[j], i);
    }
    puts("}");
}

gr_status inspect_command(const environment *shared, gr_error *error)
{
    const options *given = shared->given;
    const char *isa = gr_runtime_instruction_set(shared->runtime);
    model opened;
    gr_status status =
        load_model(shared, given->operands.items[0], &given->inputs, NULL, &opened, error);
    if (status == GR_OK)
        status = prepare_model(&opened, ASSUME_SHAPE, error);
    if (status == GR_OK) {
        const gri_plan_report *report = gri_plan_describe(opened.plan);
        if (given->dot)
            print_dot(report);
        else if (given->json)
            print_json(&opened, report, isa);
        else
            print_table(&opened, report, isa);
    }
    close_model(&opened);
    return status;
}
