/* Two policies as a plug-in, one of each kind. Build it with
 *
 *     cc -shared -fPIC $(pkg-config --cflags graphrun) policies.c -o policies.so */
#include <graphrun/policy.h>

/* Beforehand: of the ready tasks, the cheapest goes first. */
static gr_status rank_by_cost(gr_planning *planning, gr_error *error)
{
    (void)error;
    for (uint32_t task = 0; task < planning->problem->task_count; task++)
        planning->ranks[task] = -gr_mean_task_cost(planning->problem, task);
    return GR_OK;
}

static const gr_policy shortest_first = {GR_POLICY_VERSION, "shortest-first", .plan = rank_by_cost};

/* During the run: the task that became ready last goes first. */
typedef struct stack {
    uint32_t count;
    uint32_t tasks[];
} stack;

static size_t state_bytes(const gr_problem *problem)
{
    return sizeof(stack) + problem->task_count * sizeof(uint32_t);
}

static void push(const gr_queue *queue, uint32_t task, uint32_t processor)
{
    (void)processor;
    stack *ready = queue->state;
    ready->tasks[ready->count++] = task;
}

static uint32_t pop(const gr_queue *queue, uint32_t processor)
{
    (void)processor;
    stack *ready = queue->state;
    return ready->count > 0 ? ready->tasks[--ready->count] : GR_NONE;
}

static const gr_policy newest_first = {GR_POLICY_VERSION, "newest-first",
                                       .state_bytes = state_bytes, .push = push, .pop = pop};

gr_status gr_plugin_main(gr_registry *registry, gr_error *error)
{
    gr_status status = gr_registry_add_policy(registry, &shortest_first, error);
    return status == GR_OK ? gr_registry_add_policy(registry, &newest_first, error) : status;
}
