/* Replication: ranges and indices, extents on ports, edges within and between instances, barriers.
 */
#include "support/functions.h"

#include <string.h>

static gr_graph *graph;
static gr_node *root;
static gr_error error;

static void start(void)
{
    graph = gr_graph_create();
    root = gr_root(graph);
}

static gr_node *replicated(gr_node *node, const int64_t *extents, int count)
{
    gr_set_instances(node, extents, count);
    return node;
}

static void run_once(int threads)
{
    fixture running = fixture_start(graph, threads, NULL);
    gr_graph_destroy(graph);
    fixture_run(&running, NULL, 0);
    fixture_stop(&running);
}

/* Counts a visit at [outer y][outer x][z][y][x], under a parent that is not replicated. */
static gr_status visit(gr_call *call)
{
    unsigned char(*visits)[3][2][5][37] = gr_call_user(call);
    gr_range range = gr_call_range(call);
    for (int64_t x = range.first; x < range.end; x++)
        visits[gr_call_index(call, 2, 1)][gr_call_index(call, 2, 0)][range.z][range.y][x]++;
    bool agrees = gr_call_index(call, 0, 0) == range.first &&
                  gr_call_index(call, 0, 2) == range.z && gr_call_extent(call, 0, 1) == 5 &&
                  gr_call_extent(call, 1, 0) == 1 && gr_call_extent(call, 2, 1) == 7 &&
                  gr_call_index(call, 9, 0) == 0;
    return agrees ? GR_OK : gr_call_fail(call, "the indices disagree");
}

TEST(every_instance_of_every_ancestor_is_called_once_whatever_the_grain)
{
    static const int64_t grains[] = {0, 1, 10, 1000, INT64_MAX};
    for (int round = 0; round < 5; round++) {
        unsigned char visits[7 * 3 * 2 * 5 * 37] = {0};
        start();
        gr_node *outer = replicated(gr_create_internal_node(root, "outer"), GR_INTS(3, 7));
        gr_node *plain = gr_create_internal_node(outer, "plain");
        replicated(gr_create_function_node(plain, NULL,
                                           FUNCTION(visit, .user = visits, .grain = grains[round])),
                   GR_INTS(37, 5, 2));
        run_once(round);
        for (size_t i = 0; i < sizeof visits; i++)
            assert_int_equal(visits[i], 1);
    }
}

static gr_status note_range(gr_call *call)
{
    gr_range range = gr_call_range(call);
    ((int64_t *)gr_call_user(call))[range.first] = range.end;
    return GR_OK;
}

TEST(a_call_gets_a_range_of_the_grain)
{
    int64_t ends[250] = {0};
    start();
    replicated(
        gr_create_function_node(root, NULL, FUNCTION(note_range, .user = ends, .grain = 100)),
        GR_INTS(250));
    run_once(2);
    assert_true(ends[0] == 100 && ends[100] == 200 && ends[200] == 250 && ends[1] == 0);
}

static gr_status count_instances(gr_call *call)
{
    gr_range range = gr_call_range(call);
    atomic_fetch_add((atomic_uint *)gr_call_user(call), (unsigned)(range.end - range.first));
    if (range.first == 0 && range.y == 0)
        *(int64_t *)output_data(call, 0) = gr_call_extent(call, 0, 0);
    return GR_OK;
}

TEST(extents_arrive_on_ports_and_zero_skips_the_node)
{
    atomic_uint count;
    start();
    gr_node *node = gr_create_function_node(
        root, "f",
        FUNCTION(count_instances, .user = &count,
                 PORTS({"n", GR_IN, GR_NO_TYPE, GR_ANY}, {"rows", GR_IN, GR_FLOAT32, GR_ANY},
                       {"y", GR_OUT, GR_INT64})));
    gr_bind_input(node, gr_add_input(root, "n", GR_INT32, NULL, 0), 0);
    gr_create_edge(add_random(root, &(uint64_t){1}, 0, 1, GR_INTS(2, 3)), node, GR_ALL_TO_ALL, 0,
                   1);
    gr_set_extent_from(node, 0, 0, GR_VALUE);
    gr_set_extent_from(node, 1, 1, 1);
    add_result(root, node, "y");
    fixture running = fixture_start(graph, 2, NULL);
    int32_t extent;
    gr_tensor input = gr_tensor_wrap(&extent, GR_INT32, NULL, 0);
    for (extent = 1000; extent >= 0; extent -= 500) {
        count = 0;
        fixture_run(&running, &input, 1);
        assert_int_equal(count, extent * 3);
        assert_int_equal(*(int64_t *)fixture_output(&running, 0).data, extent);
    }
    assert_ok(gr_launch(running.run, &input, 1, NULL, &error), error);
    assert_fails(gr_wait(running.run, &error), error, GR_INVALID,
                 "node 'f' (instances): input 0 brings the negative extent -500");
    fixture_stop(&running);
    gr_set_extent_from(node, 2, 1, GR_VALUE);
    assert_refused(graph, NULL, GR_INVALID,
                   "input 1 brings an extent, so it must be one integer, not float32 [2, 3]");
}

static gr_status nothing(gr_call *call)
{
    (void)call;
    return GR_OK;
}

static gr_node *add_idle(gr_node *parent, const char *name)
{
    return gr_create_function_node(parent, name, FUNCTION(nothing));
}

TEST(impossible_replication_is_refused)
{
    start();
    gr_create_edge(replicated(add_idle(root, "a"), GR_INTS(4, 2)),
                   replicated(add_idle(root, "b"), GR_INTS(8)), GR_ONE_TO_ONE, GR_NO_PORT,
                   GR_NO_PORT);
    assert_refused(graph, NULL, GR_INVALID,
                   "node 'b' (nothing): it has [8, 1, 1] instances, but its one-to-one edge comes "
                   "from 'a', which has [4, 2, 1]");
    start();
    gr_create_node(replicated(gr_create_internal_node(root, "each"), GR_INTS(2)), "op", "Relu");
    assert_refused(graph, NULL, GR_INVALID,
                   "node 'each/op' (Relu): only C functions can be under a replicated node");
    start();
    replicated(add_idle(replicated(gr_create_internal_node(root, NULL), GR_INTS(1 << 30)), "f"),
               GR_INTS(1 << 30));
    assert_refused(graph, NULL, GR_OVER_LIMIT, "over 2^48 instances");
    start();
    replicated(gr_create_node(root, "op", "Relu"), GR_INTS(2));
    assert_refused(graph, NULL, GR_INVALID, "can have instances");
}

/* The last instance of the first stage does not finish until the second stage has begun. */
typedef struct overtaking {
    int generation;
    atomic_uint second_calls;
} overtaking;

static gr_status first_stage(gr_call *call)
{
    overtaking *race = gr_call_user(call);
    int64_t end = race->generation == 0 ? gr_call_range(call).end : gr_call_index(call, 1, 0) + 1;
    bool is_last = end == gr_call_extent(call, race->generation, 0);
    return !is_last || reaches(&race->second_calls, 1) ? GR_OK
                                                       : gr_call_fail(call, "there was a barrier");
}

static gr_status second_stage(gr_call *call)
{
    ((overtaking *)gr_call_user(call))->second_calls++;
    return GR_OK;
}

static void add_stages(gr_node *parent, overtaking *race, unsigned flags, int64_t extent)
{
    gr_node *first = gr_create_function_node(
        parent, NULL, FUNCTION(first_stage, .user = race, PORTS({"y", GR_OUT, GR_INT8})));
    gr_node *second = gr_create_function_node(
        parent, NULL, FUNCTION(second_stage, .user = race, PORTS({"x", GR_IN, GR_INT8})));
    gr_create_edge(replicated(first, &extent, 1), replicated(second, &extent, 1), flags, 0, 0);
}

TEST(a_one_to_one_edge_is_no_barrier)
{
    for (int64_t extent = 2; extent < 5000; extent *= 40) {
        overtaking race = {0};
        start();
        add_stages(root, &race, GR_ONE_TO_ONE, extent);
        run_once(2);
    }
}

TEST(an_all_to_all_edge_holds_only_within_one_instance_of_the_parent)
{
    overtaking race = {.generation = 1};
    start();
    add_stages(replicated(gr_create_internal_node(root, NULL), GR_INTS(5)), &race, GR_ALL_TO_ALL,
               1);
    run_once(2);
    assert_int_equal(race.second_calls, 5);
}

enum {
    GROUP = 32
};

/* Sums a group's numbers by halving, so each phase reads what others wrote in the one before. Group
 * g also takes g % 3 idle phases, which no other group may be given. */
static gr_status reduce(gr_call *call)
{
    int64_t *numbers = gr_call_shared(call);
    int64_t group = gr_call_index(call, 1, 0);
    int phase = gr_call_phase(call);
    int last_phase = 5 + (int)(group % 3);
    int64_t half = phase == 0 ? 0 : GROUP >> phase;
    for (gr_range range = gr_call_range(call); range.first < range.end; range.first++) {
        if (phase == 0)
            numbers[range.first] += group * 1000 + range.first;
        else if (range.first < half)
            numbers[range.first] += numbers[range.first + half];
        if (phase >= last_phase && range.first == 0)
            ((int64_t *)gr_call_user(call))[group] += numbers[0];
    }
    return phase < last_phase && gr_call_range(call).end == GROUP ? gr_call_next_phase(call)
                                                                  : GR_OK;
}

TEST(a_group_shares_zeroed_memory_and_goes_through_its_own_phases)
{
    for (int64_t groups = 1; groups <= 100; groups += 11) {
        int64_t sums[100] = {0};
        start();
        gr_node *each = replicated(gr_create_internal_node(root, NULL), &groups, 1);
        replicated(gr_create_function_node(each, NULL,
                                           FUNCTION(reduce, .user = sums, .has_phases = true,
                                                    .shared_bytes = sizeof(int64_t[GROUP]))),
                   GR_INTS(GROUP));
        fixture running = fixture_start(graph, 3, NULL);
        fixture_run(&running, NULL, 0);
        fixture_run(&running, NULL, 0);
        for (int64_t group = 0; group < groups; group++)
            assert_int_equal(sums[group], 2 * (group * 1000 * GROUP + 496));
        fixture_stop(&running);
        gr_graph_destroy(graph);
    }
}

static gr_status reserve_by_attribute(gr_call *call)
{
    return gr_call_reserve(call, (size_t)gr_call_int(call, "bytes", 0), 0);
}

static gr_status keep_scratch_while_others_run(gr_call *call)
{
    int mark = (int)gr_call_range(call).first + 1;
    size_t bytes = (size_t)gr_call_int(call, "bytes", 0);
    const char *scratch = memset(gr_call_scratch(call), mark, bytes);
    atomic_uint *arrived = gr_call_user(call);
    ++*arrived;
    bool intact = reaches(arrived, 3) && scratch[0] == mark && scratch[bytes - 1] == mark;
    return intact && (uintptr_t)scratch % 64 == 0
               ? GR_OK
               : gr_call_fail(call, "the scratch is not its own");
}

TEST(each_thread_has_the_scratch_that_the_shape_rule_reserved)
{
    atomic_uint arrived = 0;
    start();
    gr_node *node = gr_create_function_node(
        root, NULL,
        FUNCTION(keep_scratch_while_others_run, .user = &arrived,
                 .shape_rule = reserve_by_attribute,
                 .attributes = &(gr_function_attribute){"bytes", GR_INT_ATTRIBUTE, true},
                 .attribute_count = 1));
    gr_set_int(replicated(node, GR_INTS(3)), "bytes", 10001);
    run_once(3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_instance_of_every_ancestor_is_called_once_whatever_the_grain),
        cmocka_unit_test(a_call_gets_a_range_of_the_grain),
        cmocka_unit_test(extents_arrive_on_ports_and_zero_skips_the_node),
        cmocka_unit_test(impossible_replication_is_refused),
        cmocka_unit_test(a_one_to_one_edge_is_no_barrier),
        cmocka_unit_test(an_all_to_all_edge_holds_only_within_one_instance_of_the_parent),
        cmocka_unit_test(a_group_shares_zeroed_memory_and_goes_through_its_own_phases),
        cmocka_unit_test(each_thread_has_the_scratch_that_the_shape_rule_reserved),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
