/* What a thread does inside a job: run tasks, release their successors, steal, and linger. */
#include "sched/state.h"
#include "sched/tuning.h"

#include <sched.h>

/* Compiled twice, so that plain work stealing pays nothing for policies or for unlike cores. */
#define SPECIALISED static inline __attribute__((always_inline))

typedef struct visit {
    gri_thread *thread;
    gri_job *job;
    const gri_task *tasks;
    const uint32_t *successors;
    _Atomic uint32_t *waiting;
    gri_deque *own;
    gri_turn turn;
    bool is_mixed; /* the cores are unlike */
    bool is_big;
    bool leaving;
    bool watchful; /* the clock is needed around each tile */

    /* Finished tasks that have not been reported. That delays nothing while this thread runs a task
     * that the same successor, or the job's end, has to wait for anyway. */
    uint32_t owed_task;
    uint32_t owed_count;
    uint32_t owed_sinks;
} visit;

bool gri_job_has_work(const gri_job *job)
{
    for (uint32_t i = 0; i <= job->scheduler->slot_count; i++)
        if (gri_deque_has_items(&job->deques[i]))
            return true;
    return job->agenda && gri_agenda_count(job->agenda) > 0;
}

/* Work is published before this reads, and a thread announces its sleep before it looks for work
 * once more. So one of the two sees the other, and no wake-up is lost. */
static inline bool help_is_asleep(const gri_job *job, uint32_t helpers)
{
    return helpers > atomic_load(&job->scheduler->wake_threshold) ||
           atomic_load(&job->root->nested_sleepers) > 0;
}

static void call_for_help(gri_job *job, uint32_t helpers)
{
    uv_mutex_lock(&job->scheduler->lock);
    gri_wake_helpers(job, helpers);
    uv_mutex_unlock(&job->scheduler->lock);
}

static inline void offer(visit *at, uint32_t item_count, uint32_t helpers)
{
    gri_deque_publish(at->own, item_count);
    if (help_is_asleep(at->job, helpers))
        call_for_help(at->job, helpers);
}

static void push(visit *at, uint32_t item, uint32_t helpers)
{
    if (at->is_mixed && gri_reserve(at->job, item))
        return;
    gri_deque_stage(at->own, 0, item);
    offer(at, 1, helpers);
}

static inline bool must_leave(visit *at)
{
    if (atomic_load_explicit(&at->job->outranked, memory_order_relaxed) && !at->leaving)
        at->leaving = gri_should_make_way(at->thread, false);
    return at->leaving;
}

static void run_watched_tile(visit *at, const gri_task *task)
{
    gri_job *job = at->job;
    uint64_t start = uv_hrtime();
    if (start >= job->terms.expiry) {
        gri_job_stop(job, GR_EXPIRED);
        return;
    }
    task->behaviour->run_tile(task->argument, &at->turn);
    uint64_t end = uv_hrtime();
    if (job->terms.observed)
        job->owner.on_tile(task->argument, &at->turn, start, end);
    at->leaving = at->leaving || end >= at->thread->until;
    if (job->in_background && end >= at->thread->next_courtesy) {
        sched_yield();
        /* From now, or a long yield would bring another after every tile. */
        at->thread->next_courtesy = uv_hrtime() + GRI_COURTESY_TIME;
    }
}

static inline void run_tile(visit *at, const gri_task *task)
{
    if (at->watchful)
        run_watched_tile(at, task);
    else
        task->behaviour->run_tile(task->argument, &at->turn);
}

/* Reports `count` finished predecessors. The last to arrive needs no atomic write, and rewinds the
 * counter for the next launch. */
static inline bool arrive(visit *at, uint32_t task, uint32_t count)
{
    uint32_t predecessors = at->tasks[task].predecessors;
    if (predecessors <= count)
        return true;
    _Atomic uint32_t *waiting = &at->waiting[task];
    if (atomic_load_explicit(waiting, memory_order_acquire) != count &&
        atomic_fetch_sub_explicit(waiting, count, memory_order_acq_rel) != count)
        return false;
    atomic_store_explicit(waiting, predecessors, memory_order_relaxed);
    return true;
}

static uint32_t settle_join(visit *at)
{
    uint32_t count = at->owed_count;
    at->owed_count = 0;
    return count > 0 && arrive(at, at->owed_task, count) ? gri_item(at->owed_task, GRI_ITEM_READY)
                                                         : GRI_NO_ITEM;
}

/* Returns the first successor that became ready, for this thread to run next, and queues the rest.
 */
SPECIALISED uint32_t release_successors(visit *at, const gri_task *task, bool is_mixed)
{
    const uint32_t *successors = at->successors + task->first_successor;
    if (task->successor_count == 0) {
        at->owed_sinks++;
        return GRI_NO_ITEM;
    }
    if (task->successor_count == 1 && at->tasks[successors[0]].predecessors >= GRI_WIDE_JOIN) {
        at->owed_task = successors[0];
        at->owed_count++;
        return GRI_NO_ITEM;
    }
    uint32_t next = GRI_NO_ITEM;
    uint32_t queued = 0;
    for (uint32_t i = task->successor_count; i-- > 0;) {
        if (!arrive(at, successors[i], 1))
            continue;
        if (next != GRI_NO_ITEM && !(is_mixed && gri_reserve(at->job, next)))
            gri_deque_stage(at->own, queued++, next);
        next = gri_item(successors[i], GRI_ITEM_READY);
    }
    if (queued > 0)
        offer(at, queued, queued);
    return next;
}

static uint32_t ready_item(uint32_t task)
{
    return task == GR_NONE ? GRI_NO_ITEM : gri_item(task, GRI_ITEM_READY);
}

/* Under a policy: the task, as the agenda names a rival, of the best item that is on offer in the
 * deques. A resumed one is best, since the policy has yet to hear of its successors. */
static uint32_t find_rival(const gri_job *job, gri_deque **holder)
{
    const gri_program *program = job->program;
    *holder = &job->deques[job->scheduler->slot_count];
    if (gri_deque_has_items(*holder))
        return program->task_count;
    const double *ranks = program->guidance->queue.ranks;
    uint32_t best = GR_NONE;
    for (uint32_t slot = 0; program->deal_count > 0 && slot < job->scheduler->slot_count; slot++) {
        uint32_t task = gri_deque_peek(&job->deques[slot]) / GRI_ITEM_KINDS;
        if (task < program->task_count && (best == GR_NONE || ranks[task] > ranks[best])) {
            best = task;
            *holder = &job->deques[slot];
        }
    }
    return best;
}

/* As release_successors, but the policy says what this thread runs next. */
static uint32_t release_to_agenda(visit *at, const gri_task *task)
{
    at->owed_sinks += task->successor_count == 0;
    gri_deque *holder;
    uint32_t next = gri_agenda_finish(at->job->agenda, at->turn.task, at->turn.slot,
                                      find_rival(at->job, &holder));
    uint32_t queued = gri_agenda_count(at->job->agenda);
    if (queued > 0 && help_is_asleep(at->job, queued))
        call_for_help(at->job, queued);
    return ready_item(next);
}

static inline bool is_stopped(const gri_job *job)
{
    return atomic_load_explicit(&job->stopped, memory_order_relaxed) != GR_OK;
}

static inline bool takes_another(visit *at, const gri_task *task, gri_deal *deal)
{
    return !must_leave(at) && !(at->is_mixed && gri_leaves_tiles(at->thread, task, deal)) &&
           gri_deal_take(deal, at->job->share_count, at->turn.slot, &at->turn.tile);
}

/* Puts the ticket back on offer if any tiles are left to take. Returns whether it is spent. */
static inline bool put_back_ticket(visit *at, gri_deal *deal)
{
    uint32_t untaken = gri_deal_untaken(deal, at->job->share_count);
    if (untaken > 0)
        push(at, gri_item(at->turn.task, GRI_ITEM_TICKET), untaken);
    return untaken == 0;
}

/* Works on a task's tiles as the holder of its ticket, which goes back on offer while any are left
 * to take. The ticket counts as a tile, so none is still queued when the task finishes. Returns
 * whether this thread finished it. */
static bool share_tiles(visit *at, const gri_task *task, gri_deal *deal)
{
    if (at->is_mixed && gri_leave_ticket(at->thread, at->turn.task, deal))
        return false;
    if (at->is_big)
        gri_deal_big_joins(deal);
    bool taken = gri_deal_take(deal, at->job->share_count, at->turn.slot, &at->turn.tile);
    uint64_t finished = !taken || put_back_ticket(at, deal);
    for (; taken; taken = takes_another(at, task, deal)) {
        if (!is_stopped(at->job))
            run_tile(at, task);
        finished++;
    }
    if (at->is_big && gri_deal_big_leaves(deal))
        finished += put_back_ticket(at, deal);
    at->turn.tile = 0;
    return atomic_fetch_sub(&deal->unfinished, finished) == finished;
}

static gri_deal *deal_of(const gri_job *job, const gri_task *task)
{
    return (gri_deal *)(job->deals + task->deal * job->deal_bytes);
}

/* Out of line, which leaves the registers to the loop over tasks of one tile. */
__attribute__((noinline)) static bool deal_tiles(visit *at, const gri_task *task, uint32_t tiles)
{
    gri_deal *deal = deal_of(at->job, task);
    if (at->is_mixed)
        gri_deal_by_speed(at->job, task, deal, tiles);
    else
        gri_deal_start(deal, at->job->share_count, tiles);
    return share_tiles(at, task, deal);
}

/* Returns whether the task's tiles have all finished. */
SPECIALISED bool start_task(visit *at, const gri_task *task)
{
    if (is_stopped(at->job))
        return true;
    const gri_behaviour *behaviour = task->behaviour;
    uint32_t tiles =
        behaviour->count_tiles ? behaviour->count_tiles(task->argument, &at->turn) : task->tiles;
    if (tiles == 1)
        run_tile(at, task);
    return tiles <= 1 || deal_tiles(at, task, tiles);
}

/* Returns the item that follows from this one, if any. */
SPECIALISED uint32_t run_item(visit *at, uint32_t item, bool has_agenda, bool is_mixed)
{
    if (is_mixed && gri_pass_on(at->thread, item))
        return GRI_NO_ITEM;
    at->turn.task = item / GRI_ITEM_KINDS;
    const gri_task *task = &at->tasks[at->turn.task];
    gri_item_kind kind = item % GRI_ITEM_KINDS;
    if (at->owed_count > 0 &&
        (task->successor_count != 1 || at->successors[task->first_successor] != at->owed_task)) {
        uint32_t joined = settle_join(at);
        if (joined != GRI_NO_ITEM)
            push(at, joined, 1);
    }
    if (kind == GRI_ITEM_READY && !start_task(at, task))
        return GRI_NO_ITEM;
    if (kind == GRI_ITEM_TICKET && !share_tiles(at, task, deal_of(at->job, task)))
        return GRI_NO_ITEM;
    if (task->behaviour->conclude && kind != GRI_ITEM_RESUMED) {
        gri_verdict verdict = task->behaviour->conclude(task->argument, &at->turn);
        if (verdict != GRI_FINISHED)
            return verdict == GRI_AGAIN ? gri_item(at->turn.task, GRI_ITEM_READY) : GRI_NO_ITEM;
    }
    return has_agenda ? release_to_agenda(at, task) : release_successors(at, task, is_mixed);
}

static uint32_t take_from_agenda(visit *at)
{
    gri_deque *holder;
    uint32_t rival = find_rival(at->job, &holder);
    uint32_t task = gri_agenda_take(at->job->agenda, at->turn.slot, rival);
    return task == GR_NONE && rival != GR_NONE ? gri_deque_steal(holder) : ready_item(task);
}

static bool is_over(const visit *at)
{
    const gri_thread *thread = at->thread;
    return gri_has_finished(at->job, at->job == thread->awaited ? thread->launch : NULL);
}

/* Only with an item in hand are the terms sure to be those of its launch. */
static inline void read_terms(visit *at)
{
    const gri_terms *terms = &at->job->terms;
    at->watchful = terms->observed || at->job->in_background || terms->expiry != GR_FOREVER ||
                   at->thread->until != GR_FOREVER;
}

/* Returns the item that it has in hand when it has to leave, if any. Inlined, it is slower. */
__attribute__((noinline)) static uint32_t run_plain_items(visit *at, uint32_t item)
{
    do {
        item = run_item(at, item, false, false);
        if (item == GRI_NO_ITEM)
            item = gri_deque_pop(at->own);
        if (item == GRI_NO_ITEM)
            item = settle_join(at);
    } while (item != GRI_NO_ITEM && !must_leave(at));
    return item;
}

/* Reserved items come first, since fewer threads can run them. Unlike the thread's own deque, they
 * and the agenda may have passed to the next launch by now. */
static uint32_t carry_on(visit *at)
{
    uint32_t item = at->is_mixed && !is_over(at) ? gri_take_reserved(at->thread) : GRI_NO_ITEM;
    if (item == GRI_NO_ITEM)
        item = gri_deque_pop(at->own);
    if (item == GRI_NO_ITEM)
        item = at->job->agenda && !is_over(at) ? take_from_agenda(at) : settle_join(at);
    if (item != GRI_NO_ITEM)
        read_terms(at);
    return item;
}

/* The same under a policy, or among unlike cores. */
__attribute__((noinline)) static uint32_t run_guided_items(visit *at, uint32_t item)
{
    gri_agenda *agenda = at->job->agenda;
    do {
        if (agenda)
            gri_agenda_turn_away(agenda, at->turn.slot);
        item = run_item(at, item, agenda != NULL, at->is_mixed);
        if (item == GRI_NO_ITEM)
            item = carry_on(at);
    } while (item != GRI_NO_ITEM && !must_leave(at));
    return item;
}

/* Runs `item`, all that follows from it, and the thread's own deque. Returns whether that completed
 * the job. */
static bool run_until_dry(visit *at, uint32_t item)
{
    read_terms(at);
    item = at->job->agenda || at->is_mixed ? run_guided_items(at, item) : run_plain_items(at, item);
    if (item != GRI_NO_ITEM)
        push(at, item, 1);
    if ((item = settle_join(at)) != GRI_NO_ITEM)
        push(at, item, 1);
    uint32_t sinks = at->owed_sinks;
    at->owed_sinks = 0;
    return sinks > 0 && atomic_fetch_sub(&at->job->sinks_left, sinks) == sinks;
}

static uint32_t find_item(visit *at)
{
    uint32_t item = at->is_mixed ? gri_take_reserved(at->thread) : GRI_NO_ITEM;
    if (item == GRI_NO_ITEM)
        item = gri_deque_pop(at->own);
    uint32_t deque_count = at->job->scheduler->slot_count + 1;
    /* Downwards, so that a caller, which tends to have slot 0, looks in the inbox first. */
    for (uint32_t i = 1, victim = at->turn.slot; item == GRI_NO_ITEM && i < deque_count; i++) {
        victim = (victim > 0 ? victim : deque_count) - 1;
        item = gri_deque_steal(&at->job->deques[victim]);
    }
    if (item == GRI_NO_ITEM && at->job->agenda)
        item = take_from_agenda(at);
    /* Whoever queued the rest may have counted on this thread to take it. */
    if (item != GRI_NO_ITEM && help_is_asleep(at->job, 1) && gri_job_has_work(at->job))
        call_for_help(at->job, 1);
    return item;
}

static void adapt_restraint(gri_thread *thread, uint64_t worked)
{
    if (worked >= GRI_WORTHWHILE_TIME)
        thread->restraint = 0;
    else if (thread->restraint < GRI_LONGEST_RESTRAINT)
        thread->restraint = thread->restraint > 0 ? thread->restraint * 2 : GRI_SHORTEST_RESTRAINT;
}

/* A big worker that lingers asks the little ones for a gift. Returns whether one has come. */
static bool ask_for_gift(const visit *at)
{
    _Atomic uint32_t *gift = &at->job->gifts[at->turn.slot];
    uint32_t seen = atomic_load(gift);
    if (seen == GRI_NO_ITEM)
        atomic_store(gift, GRI_GIFT_WANTED);
    return seen < GRI_GIFT_WANTED;
}

/* Stops asking. Returns the item in hand, or else the gift, if the thread is staying to run it. */
static uint32_t collect_gift(visit *at, uint32_t item)
{
    uint32_t gift = atomic_exchange(&at->job->gifts[at->turn.slot], GRI_NO_ITEM);
    if (gift >= GRI_GIFT_WANTED)
        return item;
    if (item == GRI_NO_ITEM && !must_leave(at))
        return gift;
    push(at, gift, 1);
    return item;
}

/* Waits in the job for an item. `*now` is the time, before and after. Without an item, the thread
 * is either leaving or has run dry. */
static uint32_t linger(visit *at, uint64_t *now)
{
    const gri_thread *thread = at->thread;
    uint64_t start = *now;
    for (uint64_t glance = start; *now - start < GRI_LINGER_TIME; *now = uv_hrtime()) {
        bool restrained = *now - start < thread->restraint;
        /* A restrained worker keeps off the job's cache lines altogether. */
        at->leaving = ((thread->awaited || !restrained) && is_over(at)) || *now >= thread->until;
        if (!at->leaving && !restrained && *now >= glance) {
            at->leaving =
                atomic_load(&thread->scheduler->job_count) > 1 && gri_should_make_way(thread, true);
            glance = *now + GRI_GLANCE_TIME;
        }
        if (at->leaving || (at->is_big && !restrained && ask_for_gift(at)))
            break;
        uint32_t item = restrained ? GRI_NO_ITEM : find_item(at);
        if (item != GRI_NO_ITEM)
            return item;
        gri_pause();
    }
    return GRI_NO_ITEM;
}

gri_departure gri_execute(gri_thread *thread)
{
    gri_job *job = thread->job;
    visit at = {
        .thread = thread,
        .job = job,
        .tasks = job->program->tasks,
        .successors = job->program->successors,
        .waiting = job->waiting,
        .own = &job->deques[thread->slot],
        .turn = {.context = job->owner.context, .slot = thread->slot},
        .is_mixed = job->reserved != NULL,
        .is_big = job->reserved && gri_kind_of(thread)->cores == GRI_BIG_CORES,
    };
    /* A caller that finds the whole job still to do never reads the clock. */
    uint64_t found_at = thread->awaited ? 0 : uv_hrtime();
    uint32_t item = at.is_big ? collect_gift(&at, GRI_NO_ITEM) : GRI_NO_ITEM;
    if (item == GRI_NO_ITEM && !at.leaving)
        item = find_item(&at);
    do {
        bool completed = item != GRI_NO_ITEM && run_until_dry(&at, item);
        if (completed && thread->awaited)
            return GRI_COMPLETED_JOB;
        uint64_t now = uv_hrtime();
        adapt_restraint(thread, now - found_at);
        if (completed)
            return GRI_COMPLETED_JOB;
        item = at.leaving ? GRI_NO_ITEM : linger(&at, &now);
        if (at.is_big)
            item = collect_gift(&at, item);
        found_at = now;
    } while (item != GRI_NO_ITEM);
    return at.leaving ? GRI_CALLED_AWAY : GRI_RAN_DRY;
}
