#include "reports/quantization.h"

#include "text.h"

#include "base/memory.h"
#include "plan/report.h"

#include <string.h>

static const char *const rounding_names[] = {[GR_ROUND_ONNX] = "onnx", [GR_ROUND_FIXED] = "fixed"};

gr_status parse_rounding(const char *name, gr_rounding *rounding, gr_error *error)
{
    *rounding = GR_ROUND_ONNX;
    if (name && strcmp(name, rounding_names[GR_ROUND_FIXED]) == 0)
        *rounding = GR_ROUND_FIXED;
    else if (name && strcmp(name, rounding_names[GR_ROUND_ONNX]) != 0)
        return GRI_FAIL(error, WRONG_CALL, "--rounding takes onnx or fixed, not '%s'", name);
    return GR_OK;
}

/* Of a plan and those under it. */
typedef struct survey {
    bool is_quantized;
    const gri_float_node **nodes;
    size_t count;
    size_t between_count;
} survey;

static void look_at(const gr_plan *plan, survey *found)
{
    const gri_plan_report *report = gri_plan_describe(plan);
    found->is_quantized |= report->is_quantized;
    if (report->float_node_count > 0)
        found->nodes = allocated(reallocarray(found->nodes, found->count + report->float_node_count,
                                              sizeof *found->nodes));
    for (size_t i = 0; i < report->float_node_count; i++) {
        found->nodes[found->count++] = &report->float_nodes[i];
        found->between_count += report->float_nodes[i].is_between;
    }
    for (size_t i = 0; i < report->step_count; i++) {
        gri_child_plans children = gri_children_of(plan, i);
        for (size_t j = 0; j < children.count; j++)
            look_at(children.items[j].plan, found);
    }
}

static void print_nodes(const survey *found, bool is_between, const char *where)
{
    size_t count = is_between ? found->between_count : found->count - found->between_count;
    if (count > 0)
        printf("in float %s, %zu node%s:\n", where, count, plural(count));
    for (size_t i = 0; i < found->count; i++)
        if (found->nodes[i]->is_between == is_between)
            print_line("  %s (%s)", found->nodes[i]->node.name, found->nodes[i]->node.op);
}

void print_quantization(const gr_plan *plan)
{
    survey found = {0};
    look_at(plan, &found);
    if (found.is_quantized)
        printf("quantised, with %s rounding%s\n", rounding_names[gri_plan_describe(plan)->rounding],
               found.between_count == 0 ? "; no node runs in float between integer tensors" : "");
    print_nodes(&found, true, "between integer tensors");
    print_nodes(&found, false, "outside the quantised part");
    free(found.nodes);
}

void add_quantization(cJSON *object, const gr_plan *plan)
{
    survey found = {0};
    look_at(plan, &found);
    json_add_bool(object, "quantized", found.is_quantized);
    json_add_text(object, "rounding", rounding_names[gri_plan_describe(plan)->rounding]);
    cJSON *between = json_add_array(object, "float_between");
    cJSON *outside = json_add_array(object, "float_outside");
    for (size_t i = 0; i < found.count; i++) {
        cJSON *node = json_add_object(found.nodes[i]->is_between ? between : outside, NULL);
        json_add_text(node, "name", found.nodes[i]->node.name);
        json_add_text(node, "op", found.nodes[i]->node.op);
    }
    free(found.nodes);
}
