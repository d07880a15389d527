/* The scheduler on unlike cores. Tiles wait for the state that a test is about, so none is timed.
 */
#include "rig.h"

#include "sched/state.h"

#include <limits.h>

/* ---- The rule, and the shares. */

TEST(a_slow_core_leaves_the_tiles_that_fast_ones_finish_sooner)
{
    static const struct {
        gri_relief relief;
        uint32_t speed;
        uint32_t most_left;
    } cases[] = {
        {{1024, 0, 0}, 256, 0},  {{1024, 1, 0}, 256, 3},  {{1024, 0, 1}, 256, 4},
        {{1024, 2, 1}, 384, 6},  {{1024, 4, 0}, 800, 0},  {{1024, 0, 2}, 800, 2},
        {{1024, 3, 0}, 1024, 0}, {{1024, 3, 1}, 1024, 1}, {{300, 3, 3}, 1024, 0},
    };
    for (size_t i = 0; i < GRI_COUNT(cases); i++)
        for (uint32_t untaken = 1; untaken < 10; untaken++)
            assert_int_equal(gri_relief_is_sooner(cases[i].relief, cases[i].speed, untaken),
                             untaken <= cases[i].most_left);
}

/* When a step ends, in fast tiles, if whoever is free first takes the next tile. */
static double play(uint32_t tiles, uint32_t big, uint32_t little, uint32_t speed, bool by_rule)
{
    double free_at[8] = {0};
    double end = 0;
    while (tiles > 0) {
        uint32_t next = 0;
        for (uint32_t i = 1; i < big + little; i++)
            next = free_at[i] < free_at[next] ? i : next;
        if (next >= big && by_rule &&
            gri_relief_is_sooner((gri_relief){GRI_FULL_SPEED, big}, speed, tiles)) {
            free_at[next] = 1e9;
            continue;
        }
        free_at[next] += next < big ? 1 : (double)GRI_FULL_SPEED / speed;
        end = free_at[next] > end ? free_at[next] : end;
        tiles--;
    }
    return end;
}

TEST(slow_cores_never_add_more_than_half_a_fast_tile_to_a_step)
{
    assert_true(play(4, 2, 4, 256, false) == 4 && play(4, 2, 4, 256, true) == 2);
    assert_true(play(60, 2, 4, 256, true) == 20 && play(60, 2, 0, 256, true) == 30);
    for (uint32_t speed = 64; speed <= GRI_FULL_SPEED; speed += 37)
        for (uint32_t big = 1; big <= 4; big++)
            for (uint32_t tiles = 1; tiles <= 60; tiles++)
                assert_true(play(tiles, big, 4, speed, true) <=
                            play(tiles, big, 0, speed, false) + 0.5);
}

static const gri_kinds one_and_one = {
    2, {{1, GRI_FULL_SPEED, GRI_BIG_CORES}, {1, 256, GRI_LITTLE_CORES}}};

enum {
    BIG_SLOT,
    LITTLE_SLOT,
};

TEST(shares_go_by_speed_to_the_slots_that_may_run_the_task)
{
    static const uint64_t end_of_big_share[] = {
        [GRI_ANY_CORES] = 16, [GRI_BIG_CORES] = 20, [GRI_LITTLE_CORES] = 0};
    gri_scheduler *scheduler = start_on(2, &one_and_one);
    rig made;
    rig_up(&made, scheduler, NULL, &(gri_task){&(gri_behaviour){0}, NULL, 20}, 1, NULL, 0);
    gri_deal *deal = (gri_deal *)made.job->deals;
    for (gri_cores cores = GRI_ANY_CORES; cores < GRI_CORES_END; cores++) {
        gri_deal_by_speed(made.job, &(gri_task){.cores = cores}, deal, 20);
        assert_int_equal(deal->shares[BIG_SLOT], end_of_big_share[cores] << 32);
        assert_int_equal(deal->shares[LITTLE_SLOT], UINT64_C(20) << 32 | end_of_big_share[cores]);
    }
    rig_down(&made);
    gri_scheduler_destroy(scheduler);
}

/* ---- One big worker and one little. A task's argument is what its tiles do, or NULL. */

typedef struct scene {
    gri_scheduler *scheduler;
    rig rigs[3];
    atomic_uint tiles[2]; /* that each slot has begun */
    atomic_uint entered;
    atomic_uint released;
    atomic_uint gave_up;
} scene;

typedef struct part {
    void (*act)(scene *now, const gri_turn *turn);
} part;

static void perform(const void *argument, const gri_turn *turn)
{
    scene *now = turn->context;
    now->tiles[turn->slot]++;
    if (argument)
        ((const part *)argument)->act(now, turn);
}

static const gri_behaviour performing = {.run_tile = perform};

#define PLAIN(cores, tiles)                                                                        \
    {                                                                                              \
        &performing, NULL, (tiles), (cores)                                                        \
    }
#define ACTING(cores, tiles, act)                                                                  \
    {                                                                                              \
        &performing, &(part){act}, (tiles), (cores)                                                \
    }

/* A job of the scene, in which each task follows the one before. */
#define add_chain(now, index, ...)                                                                 \
    rig_up(&(now)->rigs[index], (now)->scheduler, (now), (gri_task[]){__VA_ARGS__},                \
           GRI_COUNT(((gri_task[]){__VA_ARGS__})), (gri_dependency[]){{0, 1}, {1, 2}},             \
           GRI_COUNT(((gri_task[]){__VA_ARGS__})) - 1)

static void end_scene(scene *now, unsigned big_tiles, unsigned little_tiles)
{
    for (size_t i = 0; i < GRI_COUNT(now->rigs); i++)
        rig_down(&now->rigs[i]);
    gri_scheduler_destroy(now->scheduler);
    assert_int_equal(now->gave_up, 0);
    assert_int_equal(now->tiles[BIG_SLOT], big_tiles);
    assert_int_equal(now->tiles[LITTLE_SLOT], little_tiles);
}

static void hold(scene *now, const gri_turn *turn)
{
    (void)turn;
    now->entered++;
    now->gave_up += !reaches(&now->released, 1);
}

TEST(a_sleeping_worker_is_woken_for_what_only_it_may_run)
{
    scene now = {start_on(2, &one_and_one)};
    add_chain(&now, 0, PLAIN(GRI_LITTLE_CORES, 3), PLAIN(GRI_BIG_CORES, 5),
              PLAIN(GRI_LITTLE_CORES, 1));
    for (unsigned round = 0; round < 20; round++) {
        uv_sleep(round % 2);
        run_once(&now.rigs[0]);
    }
    end_scene(&now, 100, 80);
}

TEST(a_task_waits_for_its_busy_worker_unless_it_is_stopped)
{
    scene now = {start_on(2, &one_and_one)};
    add_chain(&now, 0, ACTING(GRI_BIG_CORES, 1, hold));
    add_chain(&now, 1, PLAIN(GRI_BIG_CORES, 2));
    add_chain(&now, 2, PLAIN(GRI_BIG_CORES, 7), PLAIN(GRI_BIG_CORES, 1));
    launch(now.rigs[0].job, 0, GR_FOREVER);
    require(reaches(&now.entered, 1));
    launch(now.rigs[1].job, 0, GR_FOREVER);
    launch(now.rigs[2].job, 0, GR_FOREVER);
    assert_false(gri_job_wait(now.rigs[2].job, NULL, uv_hrtime() + 2000000));
    gri_job_stop(now.rigs[2].job, GR_CANCELLED);
    assert_true(gri_job_wait(now.rigs[2].job, NULL, GR_FOREVER));
    now.released++;
    end_scene(&now, 3, 0);
}

/* Each worker waits for a job that only the other may run. */
static void wait_for_the_other(scene *now, const gri_turn *turn)
{
    now->entered++;
    now->gave_up += !reaches(&now->entered, 2);
    gri_job *job = now->rigs[1 + turn->slot].job;
    launch(job, 0, GR_FOREVER);
    now->gave_up += !gri_job_wait(job, NULL, uv_hrtime() + UINT64_C(30000000000));
}

TEST(a_big_and_a_little_worker_that_wait_for_each_other_do_not_deadlock)
{
    for (int round = 0; round < 20; round++) {
        scene now = {start_on(2, &one_and_one)};
        rig_up(&now.rigs[0], now.scheduler, &now,
               (gri_task[]){ACTING(GRI_BIG_CORES, 1, wait_for_the_other),
                            ACTING(GRI_LITTLE_CORES, 1, wait_for_the_other)},
               2, NULL, 0);
        add_chain(&now, 1 + BIG_SLOT, PLAIN(GRI_LITTLE_CORES, 3));
        add_chain(&now, 1 + LITTLE_SLOT, PLAIN(GRI_BIG_CORES, 3));
        launch(now.rigs[0].job, 0, GR_FOREVER);
        assert_true(gri_job_wait(now.rigs[0].job, NULL, GR_FOREVER));
        unsigned big_tiles = now.tiles[BIG_SLOT];
        end_scene(&now, big_tiles, 8 - big_tiles);
    }
}

static void wait_for_second_job(scene *now, const gri_turn *turn)
{
    (void)turn;
    run_once(&now->rigs[1]);
}

TEST(a_wait_inside_a_tile_leaves_the_other_kind_its_tasks)
{
    scene now = {start_on(2, &one_and_one)};
    add_chain(&now, 0, ACTING(GRI_LITTLE_CORES, 4, wait_for_second_job));
    add_chain(&now, 1, PLAIN(GRI_BIG_CORES, 5), PLAIN(GRI_LITTLE_CORES, 2));
    run_once(&now.rigs[0]);
    end_scene(&now, 20, 12);
}

static void wait_for_idle_big(scene *now, const gri_turn *turn)
{
    (void)turn;
    now->gave_up += !reaches(&now->scheduler->idle_big, 1);
}

TEST(a_lone_task_moves_to_an_idle_big_core)
{
    scene now = {start_on(2, &one_and_one)};
    add_chain(&now, 0, ACTING(GRI_LITTLE_CORES, 1, wait_for_idle_big), PLAIN(GRI_ANY_CORES, 1),
              PLAIN(GRI_ANY_CORES, 1));
    run_once(&now.rigs[0]);
    end_scene(&now, 2, 1);
}

TEST(a_lone_task_does_not_wait_for_a_busy_big_core)
{
    scene now = {start_on(2, &one_and_one)};
    add_chain(&now, 0, ACTING(GRI_BIG_CORES, 1, hold));
    add_chain(&now, 1, PLAIN(GRI_ANY_CORES, 1), PLAIN(GRI_ANY_CORES, 2));
    launch(now.rigs[0].job, 0, GR_FOREVER);
    require(reaches(&now.entered, 1));
    run_once(&now.rigs[1]);
    now.released++;
    end_scene(&now, 1, 3);
}

/* In the first tile: until the little worker has had the ticket, and parked it. */
static void wait_for_parking(scene *now, const gri_turn *turn)
{
    if (turn->tile == 0)
        now->gave_up += !reaches(&((gri_deal *)now->rigs[0].job->deals)->big, 3);
}

TEST(a_little_worker_leaves_the_last_tiles_to_a_busy_big_one)
{
    scene now = {start_on(2, &one_and_one)};
    add_chain(&now, 0, PLAIN(GRI_BIG_CORES, 1), ACTING(GRI_ANY_CORES, 10, wait_for_parking));
    run_once(&now.rigs[0]);
    /* The big one had one of the ten, and is four times as fast, so it is left three more. */
    end_scene(&now, 1 + 4, 6);
}

static void call_big_away(scene *now, const gri_turn *turn)
{
    wait_for_parking(now, turn);
    if (turn->tile > 0)
        return;
    launch(now->rigs[1].job, INT_MAX, GR_FOREVER);
    while (!gri_deque_has_items(now->rigs[1].job->reserved))
        sched_yield();
}

TEST(the_tiles_come_back_if_the_big_worker_is_called_to_urgent_work)
{
    scene now = {start_on(2, &one_and_one)};
    add_chain(&now, 0, PLAIN(GRI_BIG_CORES, 1), ACTING(GRI_ANY_CORES, 3, call_big_away));
    add_chain(&now, 1, ACTING(GRI_BIG_CORES, 1, hold));
    run_once(&now.rigs[0]);
    now.released++;
    end_scene(&now, 3, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_slow_core_leaves_the_tiles_that_fast_ones_finish_sooner),
        cmocka_unit_test(slow_cores_never_add_more_than_half_a_fast_tile_to_a_step),
        cmocka_unit_test(shares_go_by_speed_to_the_slots_that_may_run_the_task),
        cmocka_unit_test(a_sleeping_worker_is_woken_for_what_only_it_may_run),
        cmocka_unit_test(a_task_waits_for_its_busy_worker_unless_it_is_stopped),
        cmocka_unit_test(a_big_and_a_little_worker_that_wait_for_each_other_do_not_deadlock),
        cmocka_unit_test(a_wait_inside_a_tile_leaves_the_other_kind_its_tasks),
        cmocka_unit_test(a_lone_task_moves_to_an_idle_big_core),
        cmocka_unit_test(a_lone_task_does_not_wait_for_a_busy_big_core),
        cmocka_unit_test(a_little_worker_leaves_the_last_tiles_to_a_busy_big_one),
        cmocka_unit_test(the_tiles_come_back_if_the_big_worker_is_called_to_urgent_work),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
