/* The rule that picks a placement, driven by a made-up clock. */
#include "support/testing.h"

#include "run/choice.h"

#include <math.h>

#define MS UINT64_C(1000000)

enum {
    HOST,
    DEVICE,
    PLACES,
    WINDOW = 12,
};

/* Two places that serve launches in turn, and a stream whose results leave in order. */
typedef struct world {
    uint64_t now;
    uint64_t service[PLACES];
    uint64_t free_at[PLACES];
    gri_workload loads[PLACES];
    gri_candidate candidates[PLACES];
    unsigned taken[PLACES];
} world;

typedef struct frame {
    gri_booking booking;
    uint64_t end;
    bool has_ended;
} frame;

static void start_world(world *self, uint64_t host, uint64_t device)
{
    *self = (world){.now = 1000 * MS, .service = {host, device}};
    for (int i = 0; i < PLACES; i++)
        self->candidates[i] = (gri_candidate){&self->loads[i], GRI_WELCOME};
}

static int choose(world *self)
{
    const gri_candidate *chosen = gri_choose(self->candidates, PLACES, self->now);
    return chosen ? (int)(chosen - self->candidates) : -1;
}

static frame launch(world *self)
{
    int place = choose(self);
    require(place >= 0);
    self->taken[place]++;
    uint64_t start = self->free_at[place] > self->now ? self->free_at[place] : self->now;
    self->free_at[place] = start + self->service[place];
    return (frame){gri_book(&self->candidates[place], self->now), self->free_at[place]};
}

/* Gives the frames a second, and leaves in `taken` where they went. */
static double stream(world *self, unsigned count, unsigned window)
{
    frame frames[WINDOW];
    uint64_t start = self->now;
    self->taken[HOST] = self->taken[DEVICE] = 0;
    for (unsigned pushed = 0, popped = 0; popped < count;) {
        for (; pushed < count && pushed - popped < window; pushed++)
            frames[pushed % window] = launch(self);
        frame *next = &frames[popped % window];
        for (unsigned i = popped; i < pushed; i++)
            if (!frames[i % window].has_ended && frames[i % window].end < next->end)
                next = &frames[i % window];
        self->now = next->end;
        gri_settle(&next->booking, GR_OK, self->now);
        next->has_ended = true;
        while (popped < pushed && frames[popped % window].has_ended)
            popped++;
    }
    return count * 1e9 / (double)(self->now - start);
}

/* Each place has been measured, and is idle. */
static void start_known_world(world *self, uint64_t host, uint64_t device)
{
    start_world(self, host, device);
    stream(self, 2 * PLACES, 1);
}

TEST(each_place_is_measured_and_the_slow_first_launch_is_forgotten)
{
    world self;
    start_world(&self, 900 * MS, 700 * MS);
    stream(&self, 1, 1);
    self.service[HOST] = 10 * MS;
    stream(&self, 2, 1);
    self.service[DEVICE] = 4 * MS;
    stream(&self, 1, 1);
    assert_int_equal(self.candidates[HOST].service, 10 * MS);
    assert_int_equal(self.candidates[DEVICE].service, 4 * MS);
}

TEST(a_launch_takes_the_place_that_would_finish_it_first)
{
    world self;
    start_known_world(&self, 10 * MS, 4 * MS);
    /* They would end at 4, 8, 10, 12 and 16 ms. */
    static const int expected[] = {DEVICE, DEVICE, HOST, DEVICE, DEVICE};
    for (size_t i = 0; i < sizeof expected / sizeof *expected; i++)
        assert_ptr_equal(launch(&self).booking.candidate, &self.candidates[expected[i]]);
}

TEST(the_work_of_another_plan_counts)
{
    world self;
    start_known_world(&self, 10 * MS, 4 * MS);
    gri_candidate other = {&self.loads[DEVICE], GRI_WELCOME, .service = 50 * MS, .samples = 9};
    gri_book(&other, self.now);
    assert_int_equal(gri_predict(&self.candidates[DEVICE], self.now), 54 * MS);
    assert_int_equal(choose(&self), HOST);
    self.now += 47 * MS;
    assert_int_equal(choose(&self), DEVICE);
}

TEST(a_device_that_stalls_is_left_before_it_reports)
{
    world self;
    start_known_world(&self, 10 * MS, 4 * MS);
    launch(&self);
    self.now += 5 * MS;
    assert_int_equal(choose(&self), DEVICE);
    self.now += 6 * MS;
    assert_int_equal(choose(&self), HOST);
}

TEST(launches_side_by_side_share_the_time)
{
    world self;
    start_known_world(&self, 10 * MS, 4 * MS);
    gri_booking bookings[3];
    for (int i = 0; i < 3; i++)
        bookings[i] = gri_book(&self.candidates[HOST], self.now);
    for (int i = 0; i < 3; i++)
        gri_settle(&bookings[i], GR_OK, self.now + 30 * MS);
    assert_int_equal(self.candidates[HOST].service, 10 * MS);
    assert_int_equal(self.loads[HOST].promised, 0);
}

TEST(launches_in_turn_are_not_charged_for_waiting)
{
    world self;
    start_known_world(&self, 10 * MS, 4 * MS);
    self.candidates[HOST].standing = GRI_BARRED;
    stream(&self, WINDOW, WINDOW);
    assert_int_equal(self.candidates[DEVICE].service, 4 * MS);
}

TEST(a_stream_reaches_nine_tenths_of_the_sum_at_any_ratio)
{
    for (int power = -40; power <= 40; power++) {
        double ratio = pow(1.1, power);
        world self;
        start_world(&self, 10 * MS, (uint64_t)(10e6 * ratio));
        stream(&self, 200, WINDOW);
        double share = stream(&self, 3000, WINDOW) / (100 + 100 / ratio);
        if (share < 0.9)
            fail_msg("%.3f of the sum, at a ratio of %.3f", share, ratio);
    }
}

TEST(launches_leave_a_busy_device_and_come_back)
{
    for (unsigned window = 1; window <= WINDOW; window += WINDOW - 1) {
        world self;
        start_known_world(&self, 10 * MS, 4 * MS);
        self.service[DEVICE] = 200 * MS;
        stream(&self, 30, window);
        assert_true(stream(&self, 2000, window) > 93);
        assert_in_range(self.taken[DEVICE], 1, 20);
        self.service[DEVICE] = 4 * MS;
        stream(&self, 400, window);
        stream(&self, 100, window);
        assert_in_range(self.taken[DEVICE], 65, 100);
    }
}

TEST(one_stall_does_not_cost_a_slow_device_its_place_for_long)
{
    world self;
    start_known_world(&self, 10 * MS, 60 * MS);
    self.candidates[DEVICE].service = 140 * MS;
    stream(&self, 140, WINDOW);
    assert_in_range(self.taken[DEVICE], 12, 20);
}

TEST(rare_launches_are_seldom_spent_on_trials)
{
    world self;
    start_known_world(&self, 10 * MS, 4 * MS);
    unsigned on_host = 0;
    for (int i = 0; i < 330; i++, self.now += 1000 * MS) {
        stream(&self, 1, 1);
        on_host += self.taken[HOST];
    }
    assert_in_range(on_host, 9, 11);
}

TEST(only_results_and_expiries_are_samples)
{
    world self;
    start_world(&self, 10 * MS, 4 * MS);
    gri_candidate *device = &self.candidates[DEVICE];
    gri_booking booking = gri_book(device, 0);
    gri_settle(&booking, GR_CANCELLED, 1 * MS);
    assert_int_equal(device->samples, 0);
    booking = gri_book(device, 1 * MS);
    gri_settle(&booking, GR_EXPIRED, 21 * MS);
    assert_true(device->service > 20 * MS);
}

TEST(standing_comes_before_speed)
{
    world self;
    start_known_world(&self, 10 * MS, 4 * MS);
    self.candidates[DEVICE].standing = GRI_LAST_RESORT;
    assert_int_equal(choose(&self), HOST);
    self.candidates[HOST].standing = GRI_BARRED;
    assert_int_equal(choose(&self), DEVICE);
    self.candidates[DEVICE].standing = GRI_BARRED;
    assert_int_equal(choose(&self), -1);
}

TEST(a_device_that_keeps_failing_is_shunned_for_longer_up_to_a_minute)
{
    gri_workload load = {0};
    uint64_t now = 5000 * MS;
    static const uint64_t seconds[] = {1, 2, 4, 8, 16, 32, 64, 64};
    for (size_t i = 0; i < sizeof seconds / sizeof *seconds; i++) {
        gri_note_failure(&load, now);
        gri_note_failure(&load, now + MS);
        now += seconds[i] * 1000 * MS;
        assert_true(gri_is_shunned(&load, now - 1));
        assert_false(gri_is_shunned(&load, now));
    }
    gri_book(&(gri_candidate){&load}, now);
    assert_true(gri_is_shunned(&load, now));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_place_is_measured_and_the_slow_first_launch_is_forgotten),
        cmocka_unit_test(a_launch_takes_the_place_that_would_finish_it_first),
        cmocka_unit_test(the_work_of_another_plan_counts),
        cmocka_unit_test(a_device_that_stalls_is_left_before_it_reports),
        cmocka_unit_test(launches_side_by_side_share_the_time),
        cmocka_unit_test(launches_in_turn_are_not_charged_for_waiting),
        cmocka_unit_test(a_stream_reaches_nine_tenths_of_the_sum_at_any_ratio),
        cmocka_unit_test(launches_leave_a_busy_device_and_come_back),
        cmocka_unit_test(one_stall_does_not_cost_a_slow_device_its_place_for_long),
        cmocka_unit_test(rare_launches_are_seldom_spent_on_trials),
        cmocka_unit_test(only_results_and_expiries_are_samples),
        cmocka_unit_test(standing_comes_before_speed),
        cmocka_unit_test(a_device_that_keeps_failing_is_shunned_for_longer_up_to_a_minute),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
