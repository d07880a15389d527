/* Priorities, deadlines, cancellation and time-outs, through the public API. */
#include "support/functions.h"
#include "support/ledger.h"

static gr_error error;

enum {
    TILES = 6
};

typedef struct story {
    atomic_uint tiles;
    atomic_uint *clock; /* counts the tiles of all the stories */
    unsigned times[TILES];
    void (*in_second_tile)(struct story *self, gr_call *call);
    struct story *other;
    gr_launch_options options;
    gr_run *run;
} story;

static gr_status take_part(gr_call *call)
{
    story *self = gr_call_user(call);
    unsigned tile = self->tiles;
    self->times[tile % TILES] = self->clock ? (*self->clock)++ : 0;
    if (tile == 1 && self->in_second_tile)
        self->in_second_tile(self, call);
    self->tiles++;
    return GR_OK;
}

/* Six tiles: of one node, or as the items of a map. */
static void prepare(story *self, gr_runtime *runtime, bool as_map)
{
    gr_graph *graph = gr_graph_create();
    gr_node *parent = gr_root(graph);
    if (as_map) {
        gr_node *items = add_ints(parent, GR_INTS(1, 2, 3, 4, 5, 6));
        parent = gr_make_map(gr_create_internal_node(parent, NULL));
        gr_create_edge(items, parent, GR_ALL_TO_ALL, 0,
                       gr_add_input(parent, "item", GR_INT64, NULL, 0));
    }
    gr_set_instances(gr_create_function_node(parent, NULL, FUNCTION(take_part, .user = self)),
                     GR_INTS(as_map ? 1 : TILES));
    gr_plan *plan;
    assert_ok(gr_compile(runtime, graph, NULL, &plan, &error), error);
    assert_ok(gr_run_create(plan, &self->run, &error), error);
    self->options.size = sizeof self->options;
    gr_plan_destroy(plan);
    gr_graph_destroy(graph);
}

static gr_runtime *start(int threads)
{
    gr_runtime *runtime;
    assert_ok(gr_runtime_create(threads, NULL, &runtime, &error), error);
    return runtime;
}

static void launch(story *self)
{
    require(gr_launch(self->run, NULL, 0, &self->options, NULL) == GR_OK);
}

static void launch_other(story *self, gr_call *call)
{
    (void)call;
    launch(self->other);
}

/* When the third tile of a run with a deadline runs, if its second launches another on these terms.
 */
static unsigned time_of_third_tile(gr_launch_options terms, bool as_map)
{
    gr_runtime *runtime = start(1);
    atomic_uint clock = 0;
    story second = {.clock = &clock, .options = terms};
    story first = {.clock = &clock,
                   .in_second_tile = launch_other,
                   .other = &second,
                   .options = {.priority = 5, .deadline = 2000}};
    prepare(&first, runtime, as_map);
    prepare(&second, runtime, false);
    launch(&first);
    assert_ok(gr_wait(first.run, &error), error);
    gr_run_destroy(second.run);
    gr_run_destroy(first.run);
    gr_runtime_destroy(runtime);
    return first.times[2];
}

TEST(more_urgent_work_comes_between_two_tiles_even_of_a_map)
{
    for (int as_map = 0; as_map < 2; as_map++) {
        assert_int_equal(
            time_of_third_tile((gr_launch_options){.priority = 6, .deadline = 3000}, as_map), 8);
        assert_int_equal(time_of_third_tile((gr_launch_options){.deadline = 1000}, as_map), 8);
        assert_int_equal(
            time_of_third_tile((gr_launch_options){.priority = 4, .deadline = 1000}, as_map), 2);
    }
    assert_int_equal(time_of_third_tile((gr_launch_options){.priority = 5}, false), 2);
}

static void cancel_self(story *self, gr_call *call)
{
    require(!gr_call_stopped(call));
    gr_run_cancel(self->run);
    require(gr_call_stopped(call));
}

static void outstay_expiry(story *self, gr_call *call)
{
    (void)self;
    while (!gr_call_stopped(call))
        sched_yield();
}

TEST(a_cancelled_or_expired_run_skips_its_remaining_tiles_and_can_run_again)
{
    for (int as_map = 0; as_map < 2; as_map++) {
        gr_runtime *runtime = start(as_map);
        story self = {.in_second_tile = cancel_self, .options.deadline = 1};
        prepare(&self, runtime, as_map);
        launch(&self);
        assert_fails(gr_wait(self.run, &error), error, GR_CANCELLED, "cancelled");
        assert_int_equal(self.tiles, 2);

        self.tiles = 0;
        self.in_second_tile = outstay_expiry;
        self.options.expiry = gr_now() + 20000000;
        launch(&self);
        assert_fails(gr_wait(self.run, &error), error, GR_EXPIRED, "expiry");
        assert_in_range(self.tiles, 0, 2);

        self.tiles = 2;
        self.options.expiry = 0;
        gr_run_cancel(self.run);
        launch(&self);
        assert_ok(gr_wait(self.run, &error), error);
        assert_int_equal(self.tiles, 2 + TILES);
        gr_counters counters = {.size = sizeof counters};
        require(gr_run_counters(self.run, &counters));
        assert_true(counters.done == 1 && counters.cancelled == 1 && counters.expired == 1);
        assert_int_equal(counters.missed_deadlines, 3);
        gr_run_destroy(self.run);
        gr_runtime_destroy(runtime);
    }
}

static void hold_the_worker(story *self, gr_call *call)
{
    (void)call;
    *self->clock = 100;
    reaches(self->clock, 200);
}

TEST(a_wait_can_give_up_and_be_taken_up_again)
{
    gr_runtime *runtime = start(1);
    atomic_uint signal = 0;
    story self = {.clock = &signal, .in_second_tile = hold_the_worker};
    prepare(&self, runtime, false);
    launch(&self);
    require(reaches(&signal, 100));
    assert_fails(gr_wait_for(self.run, 0, &error), error, GR_TIMED_OUT, "not finished");
    assert_fails(gr_wait_for(self.run, 1000000, &error), error, GR_TIMED_OUT, "not finished");
    assert_fails(gr_launch(self.run, NULL, 0, NULL, &error), error, GR_BUSY, "waited for");
    signal = 200;
    assert_ok(gr_wait_for(self.run, GR_FOREVER - 1, &error), error);
    assert_int_equal(self.tiles, TILES);
    gr_run_destroy(self.run);
    gr_runtime_destroy(runtime);
}

TEST(a_trace_has_each_tile_until_it_is_full_and_keeps_its_plans_alive)
{
    gr_runtime *runtime = start(0);
    story self = {.options.priority = 3};
    assert_ok(gr_trace_create(8, &self.options.trace, &error), error);
    prepare(&self, runtime, false);
    uint64_t time = gr_now();
    for (int i = 0; i < 2; i++) {
        launch(&self);
        assert_ok(gr_wait(self.run, &error), error);
    }
    gr_run_destroy(self.run);
    gr_runtime_destroy(runtime);
    gr_trace *trace = self.options.trace;
    gr_event event = {.size = sizeof event};
    for (size_t i = 0; i < 8; i++) {
        require(gr_trace_event(trace, i, &event));
        assert_string_equal(event.op, "take_part");
        assert_true(event.tile == i % TILES && event.launch == i / TILES && event.priority == 3);
        assert_true(time <= event.start && event.start <= event.end);
        time = event.end;
    }
    assert_false(gr_trace_event(trace, 8, &event));
    assert_int_equal(gr_trace_lost(trace), 4);
    gr_trace_clear(trace);
    assert_false(gr_trace_event(trace, 0, &event));
    gr_trace_destroy(trace);
}

TEST(clearing_a_trace_frees_the_plans_that_nothing_else_holds)
{
    ledger books = {0};
    gr_allocator allocator = ledger_allocator(&books);
    gr_runtime_options counted = {.size = sizeof counted, .allocator = &allocator};
    gr_runtime *runtime;
    assert_ok(gr_runtime_create(0, &counted, &runtime, &error), error);
    story self = {0};
    assert_ok(gr_trace_create(8, &self.options.trace, &error), error);
    prepare(&self, runtime, false);
    launch(&self);
    gr_run_destroy(self.run);
    gr_runtime_destroy(runtime);
    assert_int_not_equal(books.outstanding, 0);
    gr_trace_clear(self.options.trace);
    assert_int_equal(books.outstanding, 0);
    gr_trace_destroy(self.options.trace);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(more_urgent_work_comes_between_two_tiles_even_of_a_map),
        cmocka_unit_test(a_cancelled_or_expired_run_skips_its_remaining_tiles_and_can_run_again),
        cmocka_unit_test(a_wait_can_give_up_and_be_taken_up_again),
        cmocka_unit_test(a_trace_has_each_tile_until_it_is_full_and_keeps_its_plans_alive),
        cmocka_unit_test(clearing_a_trace_frees_the_plans_that_nothing_else_holds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
