/* A lane of a C function with instances: its range, its tiles, and the phases of its groups. */
#include "run/functions.h"

#include <string.h>

/* Enough tiles that uneven instances even out, and few enough that cheap ones are not swamped. */
enum {
    TILES_PER_THREAD = 16
};

typedef struct gri_lane {
    uint64_t first;
    uint64_t end;
    uint64_t per_tile;
    /* If the lane has several groups, a tile is whole ones of this size, and takes each through its
     * phases. Otherwise it is 0: tiles share the one group, and the scheduler is the barrier. */
    uint64_t group_size;
    void *shared;
    int phase;
    atomic_bool wants_phase;
} gri_lane;

static uint32_t lane_count(const gri_function_step *step)
{
    return step->level_count > 0 ? step->levels[step->level_count - 1].lanes : 1;
}

gr_status gri_make_lanes(gr_run *run, gr_error *error)
{
    const gr_plan *plan = run->plan;
    run->lanes = GRI_NEW(&run->arena, gri_lane, plan->lane_count);
    if (!run->lanes)
        return GRI_NO_MEMORY(error);
    for (size_t i = 0; plan->lane_count > 0 && i < plan->report.step_count; i++) {
        const gri_function_step *step = plan->steps[i].parameters;
        if (plan->steps[i].kind != GRI_INSTANCES_STEP || step->shared_bytes == 0)
            continue;
        size_t bytes = gri_saturating_multiply(step->shared_bytes, lane_count(step));
        const gri_blob *blob =
            gri_arena_hold(&run->arena, gri_blob_create(&run->arena.allocator, bytes));
        if (!blob)
            return GRI_NO_MEMORY(error);
        for (uint32_t lane = 0; lane < lane_count(step); lane++)
            run->lanes[step->first_lane + lane].shared =
                (char *)blob->data + lane * step->shared_bytes;
    }
    return GR_OK;
}

static gri_lane *lane_of(const gri_plan_step *site, const gri_turn *turn)
{
    const gr_run *run = turn->context;
    const gri_function_step *step = site->parameters;
    return &run->lanes[step->first_lane + (turn->task - site->first_lane_task)];
}

static bool has_own_level(const gri_function_step *step)
{
    return step->level_count > 0 && step->levels[step->level_count - 1].depth == step->depth;
}

static void find_range(const gr_call *call, uint32_t number, gri_lane *lane)
{
    const gri_function_step *step = call->step;
    lane->first = 0;
    lane->end = 1;
    for (int i = 0; i < step->level_count; i++) {
        const gri_planned_level *level = &step->levels[i];
        uint64_t count = gri_instance_count(gri_extents_of(call, i));
        uint64_t part = number / (lane_count(step) / level->lanes) % level->parts;
        lane->end = level->parts > 1 ? lane->first * count + count * (part + 1) / level->parts
                                     : lane->end * count;
        lane->first = lane->first * count + count * part / level->parts;
    }
}

static uint64_t divide_up(uint64_t count, uint64_t unit)
{
    return (count + unit - 1) / unit;
}

static void start_lane(const gr_call *call, uint32_t number, gri_lane *lane)
{
    const gri_function_step *step = call->step;
    uint64_t total = gri_total_instances(call);
    *lane = (gri_lane){.per_tile = 1, .shared = lane->shared};
    if (total == 0)
        return;
    find_range(call, number, lane);
    uint64_t count = lane->end - lane->first;
    uint64_t own =
        has_own_level(step) ? gri_instance_count(gri_extents_of(call, step->level_count - 1)) : 1;
    if ((step->function->given.has_phases || step->shared_bytes > 0) && count > own)
        lane->group_size = own;
    else if (lane->shared && count > 0)
        memset(lane->shared, 0, step->shared_bytes);

    uint64_t threads = gri_scheduler_slots(call->run->scheduler);
    uint64_t grain = (uint64_t)step->function->given.grain;
    if (grain == 0)
        grain = divide_up(total, TILES_PER_THREAD * threads);
    if (grain < divide_up(count, UINT32_MAX))
        grain = divide_up(count, UINT32_MAX);
    uint64_t unit = lane->group_size > 0 ? lane->group_size : 1;
    lane->per_tile = divide_up(grain, unit) * unit;
}

static uint32_t count_tiles(const void *argument, const gri_turn *turn)
{
    const gri_plan_step *site = argument;
    gri_lane *lane = lane_of(site, turn);
    if (lane->phase == 0) {
        gr_error unused;
        gr_call call = gri_call_at(turn->context, site, GRI_RUNNING, turn->slot, &unused);
        start_lane(&call, turn->task - site->first_lane_task, lane);
    }
    return (uint32_t)divide_up(lane->end - lane->first, lane->per_tile);
}

/* Calls the function for each row, or part of one, among the instances [first, end). */
static gr_status call_rows(gr_call *call, uint64_t first, uint64_t end)
{
    static const int64_t single[GRI_AXES] = {1, 1, 1};
    const gri_function_step *step = call->step;
    const int64_t *extents =
        has_own_level(step) ? gri_extents_of(call, step->level_count - 1)->data : single;
    gri_cursor *cursor = call->cursor;
    for (int64_t at = (int64_t)first; at < (int64_t)end && !gri_job_is_stopped(call->run->job);) {
        int64_t x = at % extents[0];
        int64_t row = at / extents[0];
        int64_t count = extents[0] - x < (int64_t)end - at ? extents[0] - x : (int64_t)end - at;
        cursor->instance = (uint64_t)at;
        cursor->range = (gr_range){x, x + count, row % extents[1], row / extents[1] % extents[2]};
        GRI_TRY(gri_outcome_of(call, step->function->given.run(call)));
        at += count;
    }
    return GR_OK;
}

static gr_status call_groups(gr_call *call, uint64_t first, uint64_t end, uint64_t size)
{
    gri_cursor *cursor = call->cursor;
    if (call->step->shared_bytes > 0)
        cursor->shared = gri_scratch_of(call->run, call->slot) + call->step->scratch_bytes;
    for (; first < end && !gri_job_is_stopped(call->run->job); first += size) {
        if (cursor->shared)
            memset(cursor->shared, 0, call->step->shared_bytes);
        for (cursor->phase = 0, cursor->wants_phase = true; cursor->wants_phase; cursor->phase++) {
            cursor->wants_phase = false;
            GRI_TRY(call_rows(call, first, first + size));
        }
    }
    return GR_OK;
}

static void run_tile(const void *argument, const gri_turn *turn)
{
    gri_lane *lane = lane_of(argument, turn);
    gr_error error;
    gr_call call = gri_call_at(turn->context, argument, GRI_RUNNING, turn->slot, &error);
    gri_cursor cursor = {.shared = lane->shared, .phase = lane->phase};
    call.cursor = &cursor;
    uint64_t first = lane->first + turn->tile * lane->per_tile;
    uint64_t end = lane->end - first < lane->per_tile ? lane->end : first + lane->per_tile;
    gr_status status = lane->group_size > 0 ? call_groups(&call, first, end, lane->group_size)
                                            : call_rows(&call, first, end);
    if (status != GR_OK)
        gri_run_fail(turn->context, argument, &error);
    else if (cursor.wants_phase)
        atomic_store_explicit(&lane->wants_phase, true, memory_order_relaxed);
}

static gri_verdict end_phase(const void *argument, const gri_turn *turn)
{
    gri_lane *lane = lane_of(argument, turn);
    bool again = atomic_load_explicit(&lane->wants_phase, memory_order_relaxed);
    atomic_store_explicit(&lane->wants_phase, false, memory_order_relaxed);
    lane->phase = again ? lane->phase + 1 : 0;
    return again ? GRI_AGAIN : GRI_FINISHED;
}

const gri_behaviour gri_instances_behaviour = {count_tiles, run_tile, end_phase};
