/* The controller's rule, on a simulated clock: one processor serves frames that come at a steady
 * rate. Times are in periods. */
#include "support/testing.h"

#include "run/controller.h"

#include <math.h>

enum {
    RUNGS = 4,
    DEPTH = 2, /* frames that may wait, in a stream that drops them */
};

static const double stated[RUNGS] = {1, 1.2, 1.7, 2.5};

typedef struct world {
    gri_rung rungs[RUNGS];
    gri_controller controller;
    double speedups[RUNGS]; /* the true ones */
    double noise;           /* as a share of a frame's time, either way */
    double lag;             /* from a push to its deadline */
    int spike_period;       /* one frame in so many takes three periods longer */
    bool drops;
    uint64_t seed;
    int pushed;
    double free_at;
} world;

typedef struct tally {
    double met; /* as shares of the frames */
    double on[RUNGS];
    int switches;
} tally;

static world here;

static void start_with(const double *speedups)
{
    here = (world){.noise = 0.05, .lag = 1, .seed = 1};
    for (int i = 0; i < RUNGS; i++) {
        here.rungs[i] = (gri_rung){i, stated[i], 0.3 * i};
        here.speedups[i] = speedups[i];
    }
    here.controller = gri_make_controller(here.rungs, RUNGS, 1);
}

/* Whether it met its deadline. */
static bool serve_frame(double exact_time)
{
    double push = here.pushed++;
    double start = fmax(push, here.free_at);
    if (here.drops && start - push > fmin(DEPTH, here.lag)) {
        gri_report_drop(&here.controller);
        return false;
    }
    float chance;
    random_floats(&here.seed, &chance, 1);
    int rung = here.controller.rung;
    double busy = exact_time / here.speedups[rung] * (1 + here.noise * chance);
    if (here.spike_period > 0 && here.pushed % here.spike_period == 0)
        busy += 3;
    here.free_at = start + busy;
    double share = (here.free_at - push) / here.lag;
    gri_report_frame(&here.controller, (gri_frame_report){rung, share, busy});
    return share <= 1;
}

static tally serve(int frames, double exact_time)
{
    tally seen = {0};
    for (int i = 0; i < frames; i++) {
        int rung = here.controller.rung;
        seen.on[rung] += 1.0 / frames;
        seen.met += serve_frame(exact_time) ? 1.0 / frames : 0;
        seen.switches += here.controller.rung != rung;
    }
    return seen;
}

#define assert_above(value, bound)                                                                 \
    ((value) > (bound) ? (void)0                                                                   \
                       : stop_test(__FILE__, __LINE__, "%s is %g", #value, (double)(value)))

static void assert_returns_to_exact(int frames, double exact_time)
{
    serve(frames, exact_time);
    tally after = serve(2000, exact_time);
    assert_above(after.on[0], 0.9999);
    assert_above(after.met, 0.9999);
}

TEST(only_the_front_within_the_loss_limit_is_kept)
{
    gri_rung rungs[] = {{0, 1, 0},     {1, 3, 0.71},  {2, 1.5, 0.7000000000000028},
                        {3, 0.9, 0.1}, {4, 1.3, 0.2}, {5, 1.2, 0.4},
                        {6, 1.1, -0.1}};
    gri_controller controller = gri_make_controller(rungs, 7, 0.7);
    assert_int_equal(controller.rung_count, 4);
    const int expected[] = {0, 6, 4, 2};
    for (int i = 0; i < 4; i++)
        assert_int_equal(rungs[i].variant, expected[i]);
    for (int i = 0; i < 100; i++)
        gri_report_frame(&controller, (gri_frame_report){controller.rung, INFINITY, 1});
    assert_int_equal(rungs[controller.rung].variant, 2);
}

TEST(with_nothing_within_the_limit_it_stays_exact)
{
    start_with(stated);
    here.controller = gri_make_controller(here.rungs, RUNGS, 0.1);
    assert_int_equal(serve(3000, 2).switches, 0);
}

TEST(a_plan_that_fits_stays_exact)
{
    start_with(stated);
    assert_int_equal(serve(5000, 0.88).switches, 0);
}

TEST(a_step_of_load_is_met_and_its_end_brings_back_the_exact_plan)
{
    for (int tenths = 10; tenths <= 19; tenths++)
        for (int drops = 0; drops < 2; drops++) {
            start_with(stated);
            here.drops = drops;
            serve(100, 0.6);
            tally loaded = serve(1000, tenths / 10.0);
            assert_above(loaded.met, 0.97);
            assert_in_range(loaded.switches, 1, 10);
            assert_returns_to_exact(64, 0.6);
        }
}

TEST(it_gives_up_no_more_accuracy_than_the_load_needs)
{
    start_with(stated);
    assert_above(serve(2000, 1.25).on[2], 0.95);
}

TEST(it_does_not_oscillate_under_any_steady_load)
{
    for (int hundredths = 70; hundredths <= 200; hundredths += 5) {
        start_with(stated);
        here.noise = 0.15;
        serve(4000, hundredths / 100.0);
        tally settled = serve(10000, hundredths / 100.0);
        assert_in_range(settled.switches, 0, 50);
        assert_above(settled.met, 0.98);
    }
}

TEST(lone_stalls_are_no_load)
{
    start_with(stated);
    here.spike_period = 40;
    assert_int_equal(serve(5000, 0.5).switches, 0);
}

TEST(stalls_do_not_keep_it_from_returning)
{
    start_with(stated);
    here.spike_period = 100;
    serve(2000, 1.25);
    serve(200, 0.5);
    assert_above(serve(2000, 0.5).on[0], 0.9999);
}

TEST(speedups_that_are_stated_too_high_are_made_up_for)
{
    start_with((const double[]){1, 1.05, 1.2, 1.6});
    tally loaded = serve(3000, 1.25);
    assert_above(loaded.met, 0.97);
    assert_in_range(loaded.switches, 1, 20);
    assert_returns_to_exact(600, 0.6);
}

TEST(speedups_that_are_stated_too_low_do_not_make_it_oscillate)
{
    start_with((const double[]){1, 2.2, 3, 4});
    assert_above(serve(2000, 1.25).met, 0.97);
    tally settled = serve(10000, 1.25);
    assert_in_range(settled.switches, 0, 24);
    assert_above(settled.on[1], 0.95);
    assert_returns_to_exact(64, 0.6);
}

/* As when a file that was tuned for a GPU's fp16 is used on a processor. */
TEST(configurations_that_are_in_fact_slower_do_not_trap_it)
{
    start_with((const double[]){1, 0.6, 0.55, 0.5});
    here.drops = true;
    serve(100, 1.25);
    assert_returns_to_exact(600, 0.6);
}

TEST(a_load_that_nothing_can_meet_keeps_it_on_the_fastest)
{
    start_with(stated);
    here.drops = true;
    assert_above(serve(5000, 4).on[3], 0.97);
    assert_returns_to_exact(64, 0.6);
}

TEST(a_load_that_fades_slowly_is_followed_down)
{
    start_with(stated);
    for (int hundredths = 180; hundredths > 60; hundredths--)
        assert_above(serve(100, hundredths / 100.0).met, 0.85);
    assert_returns_to_exact(0, 0.6);
}

TEST(a_backlog_is_noticed_though_each_frame_is_shorter_than_its_deadline)
{
    start_with(stated);
    here.lag = 4;
    assert_above(serve(2000, 1.25).met, 0.97);
    assert_returns_to_exact(300, 0.6);
}

TEST(frames_and_drops_from_before_a_move_do_not_move_it_again)
{
    start_with(stated);
    for (int i = 0; i < 10; i++)
        gri_report_frame(&here.controller, (gri_frame_report){0, i < 2 ? 1.25 : 5, 1.25});
    for (int i = 0; i < 10; i++)
        gri_report_drop(&here.controller);
    assert_int_equal(here.controller.rung, 2);
}

TEST(drops_alone_move_it_up)
{
    start_with(stated);
    for (int i = 0; i < 2; i++) {
        gri_report_frame(&here.controller, (gri_frame_report){0, 0.5, 0.5});
        gri_report_drop(&here.controller);
    }
    assert_in_range(here.controller.rung, 1, 2);
}

/* A kernel's scheduler gives a thread that often sleeps all the time that it asks for. */
TEST(it_returns_even_if_the_load_never_slowed_the_fast_configuration)
{
    for (int frames = 100; frames <= 3000; frames += 100) {
        start_with(stated);
        here.controller = gri_make_controller(here.rungs, 2, 1);
        here.speedups[1] = 2.5;
        assert_above(serve(frames, 1.25).met, 0.85);
        here.speedups[1] = 1.2;
        assert_returns_to_exact(1040, 0.6);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_front_within_the_loss_limit_is_kept),
        cmocka_unit_test(with_nothing_within_the_limit_it_stays_exact),
        cmocka_unit_test(a_plan_that_fits_stays_exact),
        cmocka_unit_test(a_step_of_load_is_met_and_its_end_brings_back_the_exact_plan),
        cmocka_unit_test(it_gives_up_no_more_accuracy_than_the_load_needs),
        cmocka_unit_test(it_does_not_oscillate_under_any_steady_load),
        cmocka_unit_test(lone_stalls_are_no_load),
        cmocka_unit_test(stalls_do_not_keep_it_from_returning),
        cmocka_unit_test(speedups_that_are_stated_too_high_are_made_up_for),
        cmocka_unit_test(speedups_that_are_stated_too_low_do_not_make_it_oscillate),
        cmocka_unit_test(configurations_that_are_in_fact_slower_do_not_trap_it),
        cmocka_unit_test(a_load_that_nothing_can_meet_keeps_it_on_the_fastest),
        cmocka_unit_test(a_load_that_fades_slowly_is_followed_down),
        cmocka_unit_test(a_backlog_is_noticed_though_each_frame_is_shorter_than_its_deadline),
        cmocka_unit_test(frames_and_drops_from_before_a_move_do_not_move_it_again),
        cmocka_unit_test(drops_alone_move_it_up),
        cmocka_unit_test(it_returns_even_if_the_load_never_slowed_the_fast_configuration),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
