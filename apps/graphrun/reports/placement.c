#include "reports/placement.h"

#include "reports/steps.h"
#include "text.h"

#include "base/names.h"
#include "plan/report.h"

/* The nodes that are on one back end for one reason. */
typedef struct group {
    const char *heading;
    GRI_LIST(const char *) nodes;
} group;

typedef struct grouping {
    gri_arena arena;
    GRI_LIST(group *) groups;
    gri_names by_heading;
    gri_names by_node;
    bool has_hints;
} grouping;

enum {
    LINE_WIDTH = 100
};

static void require_memory(bool has_worked)
{
    if (!has_worked)
        allocated(NULL);
}

static group *group_of(grouping *state, const gri_step_report *step)
{
    gri_arena *arena = &state->arena;
    const char *heading = allocated(
        gri_arena_format(arena, "on %s, because %s", place_text(step).text, step->reason));
    group *found = gri_names_find(&state->by_heading, heading);
    if (!found) {
        found = allocated(GRI_NEW(arena, group, 1));
        found->heading = heading;
        require_memory(gri_names_put(&state->by_heading, arena, heading, found) &&
                       GRI_PUSH(arena, &state->groups, found));
    }
    return found;
}

static void add_nodes(grouping *state, const gri_step_report *step)
{
    group *home = NULL;
    for (size_t i = 0; i < step->node_count; i++) {
        const char *name = step->nodes[i].name;
        if (gri_names_find(&state->by_node, name))
            continue;
        home = home ? home : group_of(state, step);
        require_memory(gri_names_put(&state->by_node, &state->arena, name, home) &&
                       GRI_PUSH(&state->arena, &home->nodes, name));
    }
}

static void gather(grouping *state, const gr_plan *plan)
{
    const gri_plan_report *report = gri_plan_describe(plan);
    for (size_t i = 0; i < report->step_count; i++) {
        state->has_hints = state->has_hints || strcmp(report->steps[i].reason, GRI_NO_HINT) != 0;
        add_nodes(state, &report->steps[i]);
        gri_child_plans children = gri_children_of(plan, i);
        for (size_t j = 0; j < children.count; j++)
            gather(state, children.items[j].plan);
    }
}

static void print_group(const group *shown)
{
    print_line("%s", shown->heading);
    size_t column = 0;
    for (size_t i = 0; i < shown->nodes.count; i++) {
        char *name = clean_text(format_text("%s", shown->nodes.items[i]), false);
        if (column > 0 && column + strlen(name) + 2 > LINE_WIDTH) {
            putchar('\n');
            column = 0;
        }
        printf("%s%s%s", column ? " " : "  ", name, i + 1 < shown->nodes.count ? "," : "\n");
        column += strlen(name) + (column ? 2 : 3);
        free(name);
    }
}

typedef struct traffic {
    size_t copies;
    size_t bytes;
} traffic;

static traffic traffic_of(const gri_plan_report *report)
{
    traffic total = {0};
    for (size_t i = 0; i < report->step_count; i++) {
        const gri_step_report *step = &report->steps[i];
        if (strcmp(step->kernel, "upload") == 0 || strcmp(step->kernel, "download") == 0) {
            total.copies++;
            total.bytes += gr_tensor_bytes(step->output);
        }
    }
    return total;
}

void print_placement(const gr_plan *plan)
{
    const gri_plan_report *report = gri_plan_describe(plan);
    traffic moved = traffic_of(report);
    if (report->device_bytes > 0)
        printf("each run has %s on devices, and moves %s in %zu cop%s\n",
               bytes_text(report->device_bytes).text, bytes_text(moved.bytes).text, moved.copies,
               moved.copies == 1 ? "y" : "ies");
    grouping state = {0};
    gather(&state, plan);
    if (state.has_hints) {
        putchar('\n');
        for (size_t i = 0; i < state.groups.count; i++)
            print_group(state.groups.items[i]);
    }
    gri_arena_free(&state.arena);
}

void add_copies(cJSON *object, const gr_plan *plan)
{
    const gri_plan_report *report = gri_plan_describe(plan);
    traffic moved = traffic_of(report);
    json_add_number(object, "copies", (double)moved.copies);
    json_add_number(object, "copied_bytes", (double)moved.bytes);
    json_add_number(object, "device_bytes", (double)report->device_bytes);
}
