/* The queue of a policy that has no hooks. It has a heap for each processor, of the tasks that are
 * placed on it, and then one of the tasks that any may take. */
#include "sched/heap.h"
#include "sched/planning.h"

static size_t state_bytes(const gr_problem *problem)
{
    return problem->task_count * sizeof(gri_heap_node) +
           (problem->processor_count + 1) * sizeof(gri_heap);
}

static gri_heaps heaps_of(const gr_queue *queue)
{
    return (gri_heaps){queue->ranks, queue->state};
}

static gri_heap *heap_of(const gr_queue *queue, uint32_t processor)
{
    gri_heap *tops = (gri_heap *)(heaps_of(queue).nodes + queue->problem->task_count);
    return &tops[processor == GR_NONE ? queue->problem->processor_count : processor];
}

static void push(const gr_queue *queue, uint32_t task, uint32_t processor)
{
    (void)processor;
    gri_heap_push(heaps_of(queue), heap_of(queue, queue->planned[task].processor), task);
}

static gri_heap *leading_heap(const gr_queue *queue, uint32_t processor)
{
    gri_heap *own = heap_of(queue, processor);
    gri_heap *common = heap_of(queue, GR_NONE);
    return gri_heap_leads(heaps_of(queue), *own, *common) ? own : common;
}

static uint32_t pop(const gr_queue *queue, uint32_t processor)
{
    return gri_heap_pop(heaps_of(queue), leading_heap(queue, processor));
}

uint32_t gri_next_by_rank(const gr_queue *queue, uint32_t processor)
{
    return gri_heap_top(*leading_heap(queue, processor));
}

const gr_policy *gri_queue_hooks(const gr_policy *policy)
{
    static const gr_policy ranked = {.state_bytes = state_bytes, .push = push, .pop = pop};
    return policy->pop ? policy : &ranked;
}
