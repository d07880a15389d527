#include "sched/program.h"

gr_status gri_program_start(gri_program *program, gri_arena *arena, size_t task_count,
                            gr_error *error)
{
    static const gri_behaviour do_nothing = {0};
    if (task_count > GRI_MAX_TASKS)
        return GRI_FAIL(error, GR_OVER_LIMIT, "%zu steps are more than the limit of %d", task_count,
                        GRI_MAX_TASKS);
    *program = (gri_program){.tasks = GRI_NEW(arena, gri_task, task_count + 1),
                             .task_count = (uint32_t)task_count};
    if (!program->tasks)
        return GRI_NO_MEMORY(error);
    program->tasks[task_count].behaviour = &do_nothing;
    return GR_OK;
}

static void add_successor(gri_program *program, uint32_t before, uint32_t after)
{
    gri_task *task = &program->tasks[before];
    program->successors[task->first_successor + task->successor_count++] = after;
}

/* Tasks that are ready together lie on different paths, so the number of paths that cover the DAG
 * bounds them. Each task extends its path to the first successor that is not yet on one. */
static gr_status bound_width(gri_program *program, const gr_allocator *allocator, gr_error *error)
{
    bool *on_path = gri_allocate_zeroed(allocator, program->task_count);
    if (!on_path)
        return GRI_NO_MEMORY(error);
    program->width = program->task_count + 1;
    for (uint32_t i = 0; i <= program->task_count; i++) {
        const uint32_t *next = program->successors + program->tasks[i].first_successor;
        const uint32_t *end = next + program->tasks[i].successor_count;
        while (next < end && on_path[*next])
            next++;
        if (next < end) {
            on_path[*next] = true;
            program->width--;
        }
    }
    gri_release(allocator, on_path);
    return GR_OK;
}

gr_status gri_program_link(gri_program *program, gri_arena *arena,
                           const gri_dependency *dependencies, size_t count, gr_error *error)
{
    if (count > UINT32_MAX - GRI_MAX_TASKS)
        return GRI_FAIL(error, GR_OVER_LIMIT, "%zu edges between steps are too many", count);
    gri_task *tasks = program->tasks;
    uint32_t entry = program->task_count;
    for (size_t i = 0; i < count; i++) {
        tasks[dependencies[i].before].successor_count++;
        tasks[dependencies[i].after].predecessors++;
    }
    for (uint32_t i = 0; i < entry; i++)
        tasks[entry].successor_count += tasks[i].predecessors == 0;

    uint32_t total = 0;
    for (uint32_t i = 0; i <= entry; i++) {
        tasks[i].first_successor = total;
        total += tasks[i].successor_count;
        program->sink_count += tasks[i].successor_count == 0;
        tasks[i].successor_count = 0;
        if (tasks[i].tiles > 1 || tasks[i].behaviour->count_tiles)
            tasks[i].deal = program->deal_count++;
    }
    program->successors = GRI_NEW(arena, uint32_t, total);
    if (!program->successors)
        return GRI_NO_MEMORY(error);
    for (size_t i = 0; i < count; i++)
        add_successor(program, dependencies[i].before, dependencies[i].after);
    for (uint32_t i = 0; i < entry; i++)
        if (tasks[i].predecessors == 0)
            add_successor(program, entry, i);
    return bound_width(program, &arena->allocator, error);
}
