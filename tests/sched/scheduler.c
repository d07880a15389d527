/* The scheduler alone, on tasks that record what happens to them. Tiles that must run at once wait
 * for each other, so a scheduler that serialised them would fail by running out of patience. */
#include "rig.h"

#include <uv.h>

enum {
    MAX_TASKS = 60,
    MAX_TILES = 9,
    MAX_DEPENDENCIES = 400,
};

/* The counts of runs are plain, so that ThreadSanitizer checks the ordering too. */
typedef struct random_dag {
    gri_task tasks[MAX_TASKS];
    gri_dependency dependencies[MAX_DEPENDENCIES];
    size_t dependency_count;
    unsigned runs[MAX_TASKS][MAX_TILES];
    unsigned launches;
    atomic_uint *in_slot;
    atomic_uint *faults;
    const gri_kinds *kinds;
    rig rig;
} random_dag;

static void check_predecessors(const void *argument, const gri_turn *turn)
{
    (void)argument;
    random_dag *dag = turn->context;
    *dag->faults += dag->in_slot[turn->slot]++;
    *dag->faults += !gri_kind_is_among(&dag->kinds->items[gri_kind_of_slot(dag->kinds, turn->slot)],
                                       dag->tasks[turn->task].cores);
    for (size_t i = 0; i < dag->dependency_count; i++) {
        gri_dependency each = dag->dependencies[i];
        for (uint32_t tile = 0; each.after == turn->task && tile < dag->tasks[each.before].tiles;
             tile++)
            *dag->faults += dag->runs[each.before][tile] != dag->launches;
    }
    dag->runs[turn->task][turn->tile]++;
    if (turn->task % 7 == 0)
        sched_yield();
    dag->in_slot[turn->slot]--;
}

static void make_random_dag(random_dag *dag, gri_scheduler *scheduler, uint64_t *seed)
{
    static const gri_behaviour checking = {.run_tile = check_predecessors};
    int count = random_between(seed, 0, MAX_TASKS);
    for (int i = 0; i < count; i++) {
        int tiles = random_between(seed, 0, 1) ? 1 : random_between(seed, 0, MAX_TILES);
        dag->tasks[i] = (gri_task){&checking, NULL, (uint32_t)tiles};
        if (dag->kinds->count > 1 && random_between(seed, 0, 1))
            dag->tasks[i].cores = random_between(seed, GRI_BIG_CORES, GRI_LITTLE_CORES);
        int wanted = random_between(seed, 0, 9) == 0 ? 14 : random_between(seed, 0, 2);
        for (; i > 0 && wanted > 0 && dag->dependency_count < MAX_DEPENDENCIES; wanted--)
            dag->dependencies[dag->dependency_count++] =
                (gri_dependency){(uint32_t)random_between(seed, 0, i - 1), (uint32_t)i};
    }
    rig_up(&dag->rig, scheduler, dag, dag->tasks, (size_t)count, dag->dependencies,
           dag->dependency_count);
}

static void launch_repeatedly(void *argument)
{
    random_dag *dag = argument;
    uint64_t seed = dag->dependency_count;
    while (dag->launches++ < 20) {
        launch(dag->rig.job, random_between(&seed, 0, 2), GR_FOREVER);
        *dag->faults += !gri_job_wait(dag->rig.job, NULL, GR_FOREVER);
        for (size_t i = 0; i < MAX_TASKS; i++)
            for (uint32_t tile = 0; tile < MAX_TILES; tile++)
                *dag->faults +=
                    dag->runs[i][tile] != (tile < dag->tasks[i].tiles ? dag->launches : 0);
    }
}

static gri_kinds random_kinds(uint64_t *seed, uint32_t workers)
{
    if (workers < 2)
        return (gri_kinds){workers, {{1, GRI_FULL_SPEED, GRI_BIG_CORES}}};
    uint32_t big = (uint32_t)random_between(seed, 1, (int)workers - 1);
    uint32_t speed = (uint32_t)random_between(seed, 100, 900);
    return (gri_kinds){
        2, {{big, GRI_FULL_SPEED, GRI_BIG_CORES}, {workers - big, speed, GRI_LITTLE_CORES}}};
}

TEST(every_tile_runs_once_after_its_predecessors_and_alone_in_a_slot_of_its_kind)
{
    uint64_t seed = 1;
    for (uint32_t round = 0; round < 90; round++) {
        gri_kinds kinds = round % 2 ? random_kinds(&seed, round % 9) : (gri_kinds){0};
        gri_scheduler *scheduler = start_on(round % 9, &kinds);
        atomic_uint in_slot[8] = {0};
        atomic_uint faults = 0;
        random_dag dags[3];
        uv_thread_t callers[3];
        for (size_t i = 0; i < 3; i++) {
            dags[i] = (random_dag){.in_slot = in_slot, .faults = &faults, .kinds = &kinds};
            make_random_dag(&dags[i], scheduler, &seed);
            require(uv_thread_create(&callers[i], launch_repeatedly, &dags[i]) == 0);
        }
        for (size_t i = 0; i < 3; i++) {
            uv_thread_join(&callers[i]);
            rig_down(&dags[i].rig);
        }
        gri_scheduler_destroy(scheduler);
        assert_int_equal(faults, 0);
    }
}

typedef struct meeting {
    atomic_uint arrived;
    atomic_uint met;
} meeting;

static void meet_two_others(const void *argument, const gri_turn *turn)
{
    (void)argument;
    meeting *place = turn->context;
    place->arrived++;
    place->met += reaches(&place->arrived, 3);
}

static void assert_three_meet(const gri_task *tasks, size_t count)
{
    gri_scheduler *scheduler = start(3);
    meeting place;
    rig made;
    rig_up(&made, scheduler, &place, tasks, count, NULL, 0);
    for (int round = 0; round < 20; round++) {
        place = (meeting){0};
        uv_sleep(round % 2); /* so that the workers are asleep in some rounds */
        run_once(&made);
        assert_int_equal(place.met, 3);
    }
    rig_down(&made);
    gri_scheduler_destroy(scheduler);
}

static const gri_behaviour meeting_behaviour = {.run_tile = meet_two_others};

TEST(the_tiles_of_one_task_run_at_once)
{
    assert_three_meet(&(gri_task){&meeting_behaviour, NULL, 3}, 1);
}

TEST(independent_tasks_run_at_once)
{
    gri_task task = {&meeting_behaviour, NULL, 1};
    assert_three_meet((gri_task[]){task, task, task}, 3);
}

static void count_tile(const void *argument, const gri_turn *turn)
{
    (void)argument;
    atomic_fetch_add((atomic_uint *)turn->context, 1);
}

static const gri_behaviour counting = {.run_tile = count_tile};

TEST(workers_run_a_job_that_nobody_waits_for)
{
    gri_scheduler *scheduler = start(1);
    atomic_uint tiles = 0;
    rig made;
    rig_up(&made, scheduler, &tiles, &(gri_task){&counting, NULL, 5}, 1, NULL, 0);
    launch(made.job, 0, GR_FOREVER);
    assert_true(reaches(&tiles, 5));
    rig_down(&made);
    gri_scheduler_destroy(scheduler);
}

TEST(without_workers_a_waiter_runs_only_what_it_awaits)
{
    gri_scheduler *scheduler = start(0);
    atomic_uint tiles[2] = {0};
    rig rigs[2];
    for (int i = 0; i < 2; i++) {
        rig_up(&rigs[i], scheduler, &tiles[i], &(gri_task){&counting, NULL, 5}, 1, NULL, 0);
        launch(rigs[i].job, i, GR_FOREVER);
    }
    assert_false(gri_job_wait(rigs[0].job, NULL, 0));
    assert_true(gri_job_wait(rigs[0].job, NULL, GR_FOREVER));
    assert_int_equal(tiles[0], 5);
    assert_int_equal(tiles[1], 0);
    rig_down(&rigs[0]);
    rig_down(&rigs[1]);
    assert_int_equal(tiles[1], 5);
    gri_scheduler_destroy(scheduler);
}

typedef struct interruption {
    atomic_uint urgent_tiles;
    atomic_uint background_tiles;
    unsigned urgent_tiles_seen[4];
    gri_job *urgent;
    gri_terms urgency;
} interruption;

static void launch_in_second_tile(const void *argument, const gri_turn *turn)
{
    (void)argument;
    interruption *story = turn->context;
    story->urgent_tiles_seen[turn->tile] = story->urgent_tiles;
    if (turn->tile == 1)
        launch(story->urgent, story->urgency.priority, story->urgency.deadline);
    story->background_tiles++;
}

static unsigned urgent_tiles_before_the_third(gri_terms urgency)
{
    static const gri_behaviour background = {.run_tile = launch_in_second_tile};
    gri_scheduler *scheduler = start(1);
    interruption story = {.urgency = urgency};
    rig urgent;
    rig slow;
    rig_up(&urgent, scheduler, &story.urgent_tiles, &(gri_task){&counting, NULL, 6}, 1, NULL, 0);
    rig_up(&slow, scheduler, &story, &(gri_task){&background, NULL, 4}, 1, NULL, 0);
    story.urgent = urgent.job;
    launch(slow.job, 0, 2000);
    require(reaches(&story.background_tiles, 4));
    rig_down(&slow);
    rig_down(&urgent);
    gri_scheduler_destroy(scheduler);
    return story.urgent_tiles_seen[2];
}

TEST(a_more_urgent_job_takes_the_slot_between_two_tiles)
{
    assert_int_equal(urgent_tiles_before_the_third((gri_terms){1, GR_FOREVER}), 6);
    assert_int_equal(urgent_tiles_before_the_third((gri_terms){0, 1000}), 6);
    assert_int_equal(urgent_tiles_before_the_third((gri_terms){0, 2000}), 0);
    assert_int_equal(urgent_tiles_before_the_third((gri_terms){-1, 1000}), 0);
}

typedef struct witness {
    uv_thread_t caller;
    atomic_uint tiles_on_caller;
    atomic_uint tiles;
} witness;

static void note_thread(const void *argument, const gri_turn *turn)
{
    (void)argument;
    witness *seen = turn->context;
    uv_thread_t self = uv_thread_self();
    seen->tiles_on_caller += uv_thread_equal(&self, &seen->caller) != 0;
    seen->tiles++;
}

TEST(a_waiter_leaves_background_work_to_the_workers_if_there_are_any)
{
    static const gri_behaviour noting = {.run_tile = note_thread};
    for (uint32_t workers = 0; workers <= 2; workers++) {
        gri_scheduler *scheduler = start(workers);
        witness seen = {uv_thread_self()};
        rig made;
        rig_up(&made, scheduler, &seen, &(gri_task){&noting, NULL, 5}, 1, NULL, 0);
        launch(made.job, 1, GR_FOREVER);
        assert_true(gri_job_wait(made.job, NULL, GR_FOREVER));
        seen.tiles_on_caller = 0;
        for (int round = 0; round < 20; round++)
            run_once(&made);
        assert_int_equal(seen.tiles, 105);
        assert_int_equal(seen.tiles_on_caller, workers == 0 ? 100 : 0);
        rig_down(&made);
        gri_scheduler_destroy(scheduler);
    }
}

static void launch_and_wait(const void *argument, const gri_turn *turn)
{
    (void)argument;
    const rig *inner = turn->context;
    launch(inner[turn->tile].job, 0, GR_FOREVER);
    gri_job_wait(inner[turn->tile].job, NULL, GR_FOREVER);
}

TEST(a_tile_can_wait_for_another_job_with_any_number_of_workers)
{
    static const gri_behaviour nesting = {.run_tile = launch_and_wait};
    for (uint32_t workers = 0; workers <= 3; workers++) {
        gri_scheduler *scheduler = start(workers);
        atomic_uint tiles = 0;
        rig inner[4];
        rig outer;
        for (size_t i = 0; i < 4; i++)
            rig_up(&inner[i], scheduler, &tiles, &(gri_task){&counting, NULL, 5}, 1, NULL, 0);
        rig_up(&outer, scheduler, inner, &(gri_task){&nesting, NULL, 4}, 1, NULL, 0);
        run_once(&outer);
        assert_int_equal(tiles, 20);
        rig_down(&outer);
        for (size_t i = 0; i < 4; i++)
            rig_down(&inner[i]);
        gri_scheduler_destroy(scheduler);
    }
}

/* Each phase has one tile more than have run so far: 1, 2, 4. Then the task is left open. */
static uint32_t count_growing(const void *argument, const gri_turn *turn)
{
    (void)argument;
    return *(atomic_uint *)turn->context + 1;
}

static gri_verdict repeat_then_defer(const void *argument, const gri_turn *turn)
{
    if (*(atomic_uint *)turn->context < 7)
        return GRI_AGAIN;
    atomic_fetch_add((atomic_uint *)argument, 1);
    return GRI_LATER;
}

TEST(a_task_can_count_its_tiles_repeat_and_finish_later)
{
    static const gri_behaviour phased = {count_growing, count_tile, repeat_then_defer};
    gri_scheduler *scheduler = start(2);
    atomic_uint tiles = 0;
    atomic_uint deferred = 0;
    rig made;
    rig_up(&made, scheduler, &tiles, (gri_task[]){{&phased, &deferred}, {&counting, NULL, 100}}, 2,
           &(gri_dependency){0, 1}, 1);
    launch(made.job, 0, GR_FOREVER);
    require(reaches(&deferred, 1));
    assert_false(gri_job_wait(made.job, NULL, uv_hrtime() + 1000000));
    assert_int_equal(tiles, 7);
    gri_job_resume(made.job, 0);
    assert_true(gri_job_wait(made.job, NULL, GR_FOREVER));
    assert_int_equal(tiles, 107);
    rig_down(&made);
    gri_scheduler_destroy(scheduler);
}

TEST(a_stopped_job_skips_its_tiles_and_can_be_launched_again)
{
    gri_scheduler *scheduler = start(0);
    atomic_uint tiles = 0;
    gri_task task = {&counting, NULL, 3};
    rig made;
    rig_up(&made, scheduler, &tiles, (gri_task[]){task, task, task}, 3,
           (gri_dependency[]){{0, 2}, {1, 2}}, 2);
    launch(made.job, 0, GR_FOREVER);
    assert_true(gri_job_stop(made.job, GR_CANCELLED));
    assert_false(gri_job_stop(made.job, GR_CANCELLED));
    assert_true(gri_job_wait(made.job, NULL, GR_FOREVER));
    assert_int_equal(tiles, 0);
    run_once(&made);
    assert_int_equal(tiles, 9);
    rig_down(&made);
    gri_scheduler_destroy(scheduler);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(
            every_tile_runs_once_after_its_predecessors_and_alone_in_a_slot_of_its_kind),
        cmocka_unit_test(the_tiles_of_one_task_run_at_once),
        cmocka_unit_test(independent_tasks_run_at_once),
        cmocka_unit_test(workers_run_a_job_that_nobody_waits_for),
        cmocka_unit_test(without_workers_a_waiter_runs_only_what_it_awaits),
        cmocka_unit_test(a_more_urgent_job_takes_the_slot_between_two_tiles),
        cmocka_unit_test(a_waiter_leaves_background_work_to_the_workers_if_there_are_any),
        cmocka_unit_test(a_tile_can_wait_for_another_job_with_any_number_of_workers),
        cmocka_unit_test(a_task_can_count_its_tiles_repeat_and_finish_later),
        cmocka_unit_test(a_stopped_job_skips_its_tiles_and_can_be_launched_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
