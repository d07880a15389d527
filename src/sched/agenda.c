#include "sched/agenda.h"

#include "sched/tuning.h"

#include <stdatomic.h>
#include <string.h>
#include <uv.h>

typedef struct task_state {
    uint32_t waiting; /* predecessors that have not finished */
    uint32_t place;   /* in `queued`, if it is there */
} task_state;

typedef struct slot_state {
    atomic_bool is_looking;
    uint64_t patient_until; /* 0 unless it is leaving tasks to a slot that is looking */
} slot_state;

struct gri_agenda {
    uv_mutex_t lock;
    const gri_program *program;
    const gr_policy *hooks;
    gr_queue queue;
    size_t state_bytes;
    bool has_own_hooks; /* only those can ask the time */
    uint64_t began;
    gr_booking *actual;
    slot_state *slots;
    task_state *tasks;

    /* The same tasks as the hooks hold, so that no fault of theirs can lose or repeat one. */
    uint32_t *queued;
    uint32_t queued_count;
    _Atomic uint32_t published_count;
};

gri_agenda *gri_agenda_create(const gri_program *program, const gr_allocator *allocator)
{
    const gri_guidance *guidance = program->guidance;
    const gr_problem *problem = guidance->queue.problem;
    const gr_policy *hooks = gri_queue_hooks(guidance->policy);
    size_t state_bytes = hooks->state_bytes(problem);
    size_t bytes = 0;
    gri_lay_out(&bytes, 1, sizeof(gri_agenda));
    size_t state = gri_lay_out(&bytes, 1, state_bytes);
    size_t actual = gri_lay_out(&bytes, problem->task_count, sizeof(gr_booking));
    size_t slots = gri_lay_out(&bytes, problem->processor_count, sizeof(slot_state));
    size_t tasks = gri_lay_out(&bytes, problem->task_count, sizeof(task_state));
    size_t queued = gri_lay_out(&bytes, problem->task_count, sizeof(uint32_t));
    char *memory = gri_allocate_zeroed(allocator, bytes);
    if (!memory)
        return NULL;
    gri_agenda *agenda = (gri_agenda *)memory;
    *agenda = (gri_agenda){.program = program,
                           .hooks = hooks,
                           .queue = guidance->queue,
                           .state_bytes = state_bytes,
                           .has_own_hooks = hooks == guidance->policy,
                           .actual = (gr_booking *)(memory + actual),
                           .slots = (slot_state *)(memory + slots),
                           .tasks = (task_state *)(memory + tasks),
                           .queued = (uint32_t *)(memory + queued)};
    agenda->queue.actual = agenda->actual;
    agenda->queue.state = memory + state;
    if (uv_mutex_init(&agenda->lock) == 0)
        return agenda;
    gri_release(allocator, memory);
    return NULL;
}

void gri_agenda_destroy(gri_agenda *agenda, const gr_allocator *allocator)
{
    if (!agenda)
        return;
    uv_mutex_destroy(&agenda->lock);
    gri_release(allocator, agenda);
}

uint32_t gri_agenda_count(const gri_agenda *agenda)
{
    return atomic_load(&agenda->published_count);
}

static void set_looking(gri_agenda *agenda, uint32_t slot, bool is_looking)
{
    atomic_bool *flag = &agenda->slots[slot].is_looking;
    if (atomic_load_explicit(flag, memory_order_relaxed) != is_looking)
        atomic_store_explicit(flag, is_looking, memory_order_relaxed);
}

void gri_agenda_turn_away(gri_agenda *agenda, uint32_t slot)
{
    set_looking(agenda, slot, false);
}

static void read_clock(gri_agenda *agenda)
{
    if (agenda->has_own_hooks)
        agenda->queue.now = (double)(uv_hrtime() - agenda->began);
}

static uint32_t pop(gri_agenda *agenda, uint32_t slot)
{
    uint32_t task = agenda->hooks->pop(&agenda->queue, slot);
    if (task >= agenda->program->task_count)
        return GR_NONE;
    uint32_t place = agenda->tasks[task].place;
    return place < agenda->queued_count && agenda->queued[place] == task ? task : GR_NONE;
}

/* A slot that is looking may have lost its core to another process. */
static bool has_patience(slot_state *slot)
{
    uint64_t now = uv_hrtime();
    if (slot->patient_until == 0)
        slot->patient_until = now + GRI_PLACEMENT_TIME;
    return now < slot->patient_until;
}

static uint32_t choose(gri_agenda *agenda, uint32_t slot)
{
    uint32_t count = agenda->queue.problem->processor_count;
    uint32_t task = pop(agenda, slot);
    bool defers = false;
    for (uint32_t i = 1; task == GR_NONE && i < count; i++) {
        uint32_t other = (slot + i) % count;
        if (atomic_load_explicit(&agenda->slots[other].is_looking, memory_order_relaxed) &&
            has_patience(&agenda->slots[slot]))
            defers = true;
        else
            task = pop(agenda, other);
    }
    return task != GR_NONE || defers ? task : agenda->queued[0];
}

static bool beats_rival(const gri_agenda *agenda, uint32_t slot, uint32_t rival)
{
    if (rival == GR_NONE)
        return true;
    if (agenda->has_own_hooks || rival == agenda->program->task_count)
        return false;
    uint32_t next = gri_next_by_rank(&agenda->queue, slot);
    return next != GR_NONE && agenda->queue.ranks[next] > agenda->queue.ranks[rival];
}

static uint32_t take_and_unlock(gri_agenda *agenda, uint32_t slot, uint32_t rival)
{
    bool takes = agenda->queued_count > 0 && beats_rival(agenda, slot, rival);
    uint32_t task = takes ? choose(agenda, slot) : GR_NONE;
    if (task != GR_NONE) {
        uint32_t last = agenda->queued[--agenda->queued_count];
        agenda->tasks[last].place = agenda->tasks[task].place;
        agenda->queued[agenda->tasks[task].place] = last;
        agenda->actual[task] = (gr_booking){slot, agenda->queue.now};
        agenda->slots[slot].patient_until = 0;
    }
    set_looking(agenda, slot, task == GR_NONE);
    if (atomic_load_explicit(&agenda->published_count, memory_order_relaxed) !=
        agenda->queued_count)
        atomic_store(&agenda->published_count, agenda->queued_count);
    uv_mutex_unlock(&agenda->lock);
    return task;
}

uint32_t gri_agenda_take(gri_agenda *agenda, uint32_t slot, uint32_t rival)
{
    if (gri_agenda_count(agenda) == 0) {
        set_looking(agenda, slot, true);
        if (agenda->slots[slot].patient_until != 0)
            agenda->slots[slot].patient_until = 0;
        return GR_NONE;
    }
    uv_mutex_lock(&agenda->lock);
    read_clock(agenda);
    return take_and_unlock(agenda, slot, rival);
}

static void begin(gri_agenda *agenda)
{
    const gri_program *program = agenda->program;
    memset(agenda->queue.state, 0, agenda->state_bytes);
    for (uint32_t task = 0; task < program->task_count; task++) {
        uint32_t predecessors = program->tasks[task].predecessors;
        agenda->tasks[task].waiting = predecessors > 0 ? predecessors : 1;
    }
    agenda->began = agenda->has_own_hooks ? uv_hrtime() : 0;
    agenda->queue.now = 0;
}

uint32_t gri_agenda_finish(gri_agenda *agenda, uint32_t task, uint32_t slot, uint32_t rival)
{
    const gri_program *program = agenda->program;
    bool is_entry = task == program->task_count;
    uv_mutex_lock(&agenda->lock);
    if (is_entry) {
        begin(agenda);
    } else {
        read_clock(agenda);
        agenda->actual[task].end = agenda->queue.now;
        /* Among unlike cores, the slot that took it may have passed it on. */
        if (agenda->queue.problem->kind_count > 1)
            agenda->actual[task].processor = slot;
    }
    const uint32_t *successors = program->successors + program->tasks[task].first_successor;
    for (uint32_t i = 0; i < program->tasks[task].successor_count; i++) {
        task_state *successor = &agenda->tasks[successors[i]];
        if (--successor->waiting > 0)
            continue;
        successor->place = agenda->queued_count;
        agenda->queued[agenda->queued_count++] = successors[i];
        agenda->hooks->push(&agenda->queue, successors[i], is_entry ? GR_NONE : slot);
    }
    return take_and_unlock(agenda, slot, rival);
}
