/* Puts the program to the policy as a problem: the processors are the slots, each with its kind of
 * core, and the costs are estimated from each step's arithmetic, bytes and tiles. */
#include "plan/passes.h"
#include "sched/agenda.h"
#include "sched/policies/policies.h"

/* In nanoseconds, on a core of today. Only their proportions decide anything. */
static const double time_per_flop = 0.02;
static const double time_per_byte = 0.05;
static const double time_per_tile = 1000; /* all that is known of a C function */
static const double time_per_handover = 500;
/* A device is taken to be as fast as all the cores together. Its time counts as the task's, though
 * the slot is free meanwhile: on an edge it would vanish between tasks on the same slot. */
static const double time_to_enqueue = 5000;
/* On a core that may not run a step. The scheduler would pass the step on, so this is only to
 * dissuade. */
static const double forbidden_factor = 100;
static const gr_link between_caches = {.time_per_byte = 0.05};

/* Of one of a step's lanes. */
typedef struct estimate {
    double work; /* the time on one of the fastest cores */
    size_t tiles;
    double on_device; /* further time, whichever core starts it */
    double bytes_in;
    double bytes_out;
} estimate;

/* A dynamic value's size is not known yet. */
static double bytes_of(gri_value *const *values, size_t count)
{
    double bytes = 0;
    for (size_t i = 0; i < count; i++)
        if (values[i] && !values[i]->is_dynamic)
            bytes += (double)gr_tensor_bytes(&values[i]->tensor);
    return bytes;
}

static estimate estimate_step(const gri_compilation *compilation, const gri_emitted *emitted)
{
    const gri_step *step = &emitted->step;
    double lanes = emitted->lanes;
    double bytes_in = bytes_of(step->inputs, step->input_count) / lanes;
    double bytes_out = bytes_of(step->outputs, step->output_count) / lanes;
    size_t tiles = gri_max(step->tiles, 1);
    double work = compilation->plan->report.steps[emitted->index].flops / lanes * time_per_flop +
                  (bytes_in + bytes_out) * time_per_byte + (double)tiles * time_per_tile;
    if (emitted->kind != GRI_DEVICE_STEP)
        return (estimate){work, tiles, 0, bytes_in, bytes_out};
    return (estimate){time_to_enqueue, 1, work / (double)compilation->target.threads};
}

/* By task. Those that only join a step's lanes are left at zero. */
static estimate *estimate_tasks(const gri_compilation *compilation)
{
    const gr_plan *plan = compilation->plan;
    estimate *estimates = GRI_NEW(compilation->arena, estimate, plan->program.task_count);
    for (size_t i = 0; estimates && i < compilation->lowering.steps.count; i++) {
        const gri_emitted *step = compilation->lowering.steps.items[i];
        estimate each = estimate_step(compilation, step);
        for (uint32_t lane = 0; lane < step->lanes; lane++)
            estimates[plan->steps[i].first_lane_task + lane] = each;
    }
    return estimates;
}

/* When a slot of the kind starts the task, and the fastest others that may help do. */
static double cost_on(const gri_kinds *kinds, uint32_t kind, gri_cores cores, const estimate *task)
{
    double speed = kinds->items[kind].speed;
    size_t helpers = gri_max(task->tiles, 1) - 1;
    for (uint32_t i = 0; i < kinds->count; i++) {
        const gri_kind *each = &kinds->items[i];
        size_t helping =
            gri_kind_is_among(each, cores) ? gri_min(helpers, each->slots - (i == kind)) : 0;
        speed += (double)helping * each->speed;
        helpers -= helping;
    }
    double time = task->work * GRI_FULL_SPEED / speed;
    bool is_allowed = gri_kind_is_among(&kinds->items[kind], cores);
    return (is_allowed ? time : time * forbidden_factor) + task->on_device;
}

static gri_kinds kinds_of(const gri_compilation *compilation)
{
    gri_kinds alike = {1, {{(uint32_t)compilation->target.threads, GRI_FULL_SPEED}}};
    return compilation->venue->kinds.count > 0 ? compilation->venue->kinds : alike;
}

static bool describe_problem(const gri_compilation *compilation, gr_problem *problem)
{
    gri_arena *arena = &compilation->plan->arena;
    const gri_program *program = &compilation->plan->program;
    uint32_t edge_count = program->tasks[program->task_count].first_successor;
    const estimate *estimates = estimate_tasks(compilation);
    gri_kinds kinds = kinds_of(compilation);
    gr_processor *processors = GRI_NEW(arena, gr_processor, compilation->target.threads);
    double *costs = GRI_NEW(arena, double, (size_t)program->task_count *kinds.count);
    gr_dependency *edges = GRI_NEW(arena, gr_dependency, edge_count);
    *problem = (gr_problem){.processor_count = (uint32_t)compilation->target.threads,
                            .kind_count = kinds.count,
                            .site_count = 1,
                            .processors = processors,
                            .links = &between_caches,
                            .task_count = program->task_count,
                            .costs = costs,
                            .edge_count = edge_count,
                            .edges = edges};
    if (!estimates || !costs || !edges || !processors)
        return false;
    for (uint32_t slot = 0; slot < problem->processor_count; slot++)
        processors[slot].kind = gri_kind_of_slot(&kinds, slot);
    for (uint32_t task = 0; task < program->task_count; task++) {
        for (uint32_t kind = 0; kind < kinds.count; kind++)
            *costs++ = cost_on(&kinds, kind, program->tasks[task].cores, &estimates[task]);
        uint32_t first = program->tasks[task].first_successor;
        for (uint32_t e = first; e < first + program->tasks[task].successor_count; e++) {
            uint32_t next = program->successors[e];
            double bytes = gri_earlier(estimates[task].bytes_out, estimates[next].bytes_in);
            edges[e] = (gr_dependency){task, next, time_per_handover, bytes};
        }
    }
    return true;
}

gr_status gri_guide(gri_compilation *compilation)
{
    const gr_policy *policy = compilation->options.policy;
    if (!policy || policy == &gri_steal_policy)
        return GR_OK;
    gr_error *error = compilation->error;
    GRI_TRY(gri_check_policy(policy, error));
    gri_arena *arena = &compilation->plan->arena;
    gr_problem *problem = GRI_NEW(arena, gr_problem, 1);
    gri_guidance *guidance = GRI_NEW(arena, gri_guidance, 1);
    if (!problem || !guidance || !describe_problem(compilation, problem))
        return GRI_NO_MEMORY(error);
    GRI_TRY(gri_problem_prepare(problem, arena, error));
    guidance->policy = policy;
    compilation->plan->program.guidance = guidance;
    return gri_plan_queue(policy, problem, 0, arena, &guidance->queue, error);
}
