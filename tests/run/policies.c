/* Policies in real runs, through the public API. */
#include "support/functions.h"

#include <graphrun/policy.h>

#include <string.h>

static gr_error error;

static gr_compile_options under(const gr_policy *policy)
{
    return (gr_compile_options){.size = sizeof(gr_compile_options), .policy = policy};
}

static const gr_policy *named(const char *name)
{
    const gr_policy *policy;
    assert_ok(gr_registry_find_policy(NULL, name, &policy, &error), error);
    return policy;
}

/* ---- Order. */

static char story[64];

static gr_status sign(gr_call *call)
{
    strncat(story, gr_call_user(call), 1);
    return GR_OK;
}

/* The bytes of its output are what its cost is estimated from. */
static gr_node *add_signer(gr_node *root, const char *letter, int64_t kilobytes)
{
    return gr_create_function_node(
        root, letter,
        FUNCTION(sign, .user = (void *)letter,
                 PORTS({"out", GR_OUT, GR_UINT8, 1, {kilobytes * 1000}})));
}

/* Two chains, a c and b d, and e alone. Each letter costs about twice the one before. */
static gr_graph *two_chains(void)
{
    static const char *const letters[] = {"a", "b", "c", "d", "e"};
    gr_graph *graph = gr_graph_create();
    gr_node *nodes[5];
    for (int i = 0; i < 5; i++) {
        nodes[i] = add_signer(gr_root(graph), letters[i], 100 << i);
        add_result(gr_root(graph), nodes[i], letters[i]);
    }
    gr_create_edge(nodes[0], nodes[2], GR_ALL_TO_ALL, GR_NO_PORT, GR_NO_PORT);
    gr_create_edge(nodes[1], nodes[3], GR_ALL_TO_ALL, GR_NO_PORT, GR_NO_PORT);
    return graph;
}

static void assert_order(const gr_policy *policy, const char *expected)
{
    gr_graph *graph = two_chains();
    gr_compile_options options = under(policy);
    fixture running = fixture_start(graph, 0, &options);
    for (int launch = 0; launch < 2; launch++) {
        story[0] = 0;
        fixture_run(&running, NULL, 0);
        assert_string_equal(story, expected);
    }
    fixture_stop(&running);
    gr_graph_destroy(graph);
}

TEST(each_policy_orders_real_work_in_its_own_way)
{
    assert_order(NULL, "acbde");
    assert_order(named("steal"), "acbde");
    assert_order(named("fifo"), "abecd");
    assert_order(named("eft"), "abecd");
    assert_order(named("critical-path"), "ebdac");
    assert_order(named("heft"), "ebdac");
    assert_order(named("cpop"), "ebdac");
    assert_order(named("search"), "ebdac");
    assert_order(named("edf"), "bacde");
    assert_order(named("peft"), "bacde");
}

static uint32_t pop_user(const gr_queue *queue, uint32_t processor)
{
    (void)processor;
    return *(const uint32_t *)queue->user;
}

TEST(hooks_that_lose_or_repeat_tasks_change_only_the_order)
{
    static uint32_t answers[] = {GR_NONE, 0, 4, 1000};
    for (size_t i = 0; i < 4; i++) {
        gr_policy broken = *named("fifo");
        broken.user = &answers[i];
        broken.pop = pop_user;
        gr_graph *graph = two_chains();
        gr_compile_options options = under(&broken);
        fixture running = fixture_start(graph, 1, &options);
        story[0] = 0;
        fixture_run(&running, NULL, 0);
        assert_int_equal(strlen(story), 5);
        assert_non_null(strchr(story, 'e'));
        assert_non_null(strchr(strchr(story, 'a'), 'c'));
        assert_non_null(strchr(strchr(story, 'b'), 'd'));
        fixture_stop(&running);
        gr_graph_destroy(graph);
    }
}

/* ---- Place. */

static atomic_uint arrivals;

/* Holds its slot until the other of its pair has one too. */
static gr_status meet(gr_call *call)
{
    unsigned wanted = (arrivals++ / 2 + 1) * 2;
    return reaches(&arrivals, wanted) ? GR_OK : gr_call_fail(call, "nobody came");
}

/* Runs two tasks that need a slot each, and returns the slot of the larger, whose name is "big". */
static uint32_t slot_of_big(const gr_policy *policy, bool big_is_first)
{
    gr_graph *graph = gr_graph_create();
    for (int i = 0; i < 2; i++) {
        bool is_big = big_is_first == (i == 0);
        gr_create_function_node(
            gr_root(graph), is_big ? "big" : "small",
            FUNCTION(meet, PORTS({"out", GR_OUT, GR_UINT8, 1, {is_big ? 200000 : 100000}})));
    }
    gr_compile_options options = under(policy);
    fixture running = fixture_start(graph, 2, &options);
    gr_launch_options terms = {.size = sizeof terms};
    assert_ok(gr_trace_create(2, &terms.trace, &error), error);
    assert_ok(gr_launch(running.run, NULL, 0, &terms, &error), error);
    assert_ok(gr_wait(running.run, &error), error);
    uint32_t slot = GR_NONE;
    gr_event event = {.size = sizeof event};
    for (size_t i = 0; gr_trace_event(terms.trace, i, &event); i++)
        slot = strcmp(event.node, "big") == 0 ? event.slot : slot;
    gr_trace_destroy(terms.trace);
    fixture_stop(&running);
    gr_graph_destroy(graph);
    return slot;
}

TEST(placed_work_runs_in_its_slot)
{
    for (int round = 0; round < 10; round++) {
        bool big_is_first = round % 2;
        assert_int_equal(slot_of_big(named("heft"), big_is_first), 0);
        assert_int_equal(slot_of_big(named("cpop"), big_is_first), 0);
        assert_int_equal(slot_of_big(named("search"), big_is_first), 0);
        assert_int_equal(slot_of_big(named("peft"), big_is_first), !big_is_first);
        assert_int_equal(slot_of_big(named("eft"), big_is_first), !big_is_first);
    }
}

static gr_status place_all(gr_planning *planning, gr_error *unused)
{
    (void)unused;
    for (uint32_t task = 0; task < planning->problem->task_count; task++)
        planning->bookings[task].processor = *(const uint32_t *)planning->user;
    return GR_OK;
}

TEST(work_does_not_wait_for_a_busy_slot)
{
    for (uint32_t slot = 0; slot < 2; slot++)
        assert_in_range(slot_of_big(&(gr_policy){GR_POLICY_VERSION, "all", &slot, place_all}, true),
                        0, 1);
}

static gr_status hold(gr_call *call)
{
    arrivals++;
    return reaches(&arrivals, 2) ? GR_OK : gr_call_fail(call, "nobody came");
}

TEST(work_does_not_wait_for_a_slot_that_another_run_has)
{
    for (uint32_t slot = 0; slot < 2; slot++) {
        gr_graph *holder = gr_graph_create();
        gr_create_function_node(gr_root(holder), NULL, FUNCTION(hold));
        fixture holding = fixture_start(holder, 2, NULL);
        arrivals = 0;
        assert_ok(gr_launch(holding.run, NULL, 0, NULL, &error), error);
        require(reaches(&arrivals, 1));

        gr_policy policy = {GR_POLICY_VERSION, "all", &slot, place_all};
        gr_compile_options options = under(&policy);
        fixture placed = {0};
        assert_ok(
            gr_compile_and_destroy(holding.runtime, two_chains(), &options, &placed.plan, &error),
            error);
        assert_ok(gr_run_create(placed.plan, &placed.run, &error), error);
        story[0] = 0;
        fixture_run(&placed, NULL, 0);
        assert_int_equal(strlen(story), 5);
        arrivals++;
        assert_ok(gr_wait(holding.run, &error), error);
        fixture_stop(&placed);
        fixture_stop(&holding);
        gr_graph_destroy(holder);
    }
}

/* ---- What no policy changes. */

static gr_status launch_user(gr_call *call)
{
    gr_launch_options urgent = {.size = sizeof urgent, .priority = 1};
    return gr_launch(*(gr_run **)gr_call_user(call), NULL, 0, &urgent, NULL);
}

/* With one worker the urgent run comes between two steps. With none, its launcher's waiter leaves
 * it alone. */
TEST(priority_comes_first_and_a_waiter_runs_only_what_it_awaits)
{
    const gr_policy *policy;
    for (int i = 0; (policy = gr_registry_policy(NULL, i / 2)); i++) {
        int workers = (int)(i % 2);
        gr_compile_options options = under(policy);
        gr_graph *urgent_graph = two_chains();
        fixture urgent = fixture_start(urgent_graph, workers, &options);
        gr_graph *graph = gr_graph_create();
        gr_node *launcher = gr_create_function_node(gr_root(graph), NULL,
                                                    FUNCTION(launch_user, .user = &urgent.run));
        gr_create_edge(launcher, add_signer(gr_root(graph), "x", 1), GR_ALL_TO_ALL, GR_NO_PORT,
                       GR_NO_PORT);
        fixture plain = {0};
        assert_ok(gr_compile_and_destroy(urgent.runtime, graph, &options, &plain.plan, &error),
                  error);
        assert_ok(gr_run_create(plain.plan, &plain.run, &error), error);
        story[0] = 0;
        fixture_run(&plain, NULL, 0);
        assert_int_equal(strlen(story), workers ? 6 : 1);
        assert_string_equal(story + strlen(story) - 1, "x");
        assert_ok(gr_wait(urgent.run, &error), error);
        fixture_stop(&plain);
        fixture_stop(&urgent);
        gr_graph_destroy(urgent_graph);
    }
}

TEST(results_keep_their_bits)
{
    uint64_t seed = 1;
    gr_graph *graph = gr_graph_create();
    gr_node *root = gr_root(graph);
    gr_node *x = add_source(root, "x", GR_INTS(1, 16, 40, 40));
    gr_node *sum = NULL;
    for (int branch = 0; branch < 4; branch++) {
        gr_node *filter = add_random(root, &seed, -1, 1, GR_INTS(32, 16, 3, 3));
        gr_node *result = add_op(root, NULL, "Softmax", add_op(root, NULL, "Conv", x, filter));
        sum = sum ? add_op(root, NULL, "Add", sum, result) : result;
    }
    add_result(root, sum, "y");
    gr_tensor *input = random_tensor(&seed, GR_INTS(1, 16, 40, 40));
    fixture serial = fixture_start(graph, 0, NULL);
    fixture_run(&serial, input, 1);
    gr_tensor expected = fixture_output(&serial, 0);
    const gr_policy *policy;
    for (int i = 0; (policy = gr_registry_policy(NULL, i)); i++) {
        gr_compile_options options = under(policy);
        fixture running = fixture_start(graph, 3, &options);
        fixture_run(&running, input, 1);
        assert_memory_equal(fixture_output(&running, 0).data, expected.data,
                            gr_tensor_bytes(&expected));
        fixture_stop(&running);
    }
    fixture_stop(&serial);
    gr_tensor_destroy(input);
    gr_graph_destroy(graph);
}

/* ---- Compiling. */

static gr_status refuse(gr_planning *planning, gr_error *unused)
{
    (void)planning;
    (void)unused;
    return GR_UNSUPPORTED;
}

static gr_status count_plans(gr_planning *planning, gr_error *unused)
{
    (void)unused;
    ++*(int *)planning->user;
    return GR_OK;
}

TEST(the_child_of_a_map_has_the_same_policy_and_so_can_an_empty_graph)
{
    int plans = 0;
    gr_policy policy = {GR_POLICY_VERSION, "count", &plans, count_plans};
    gr_compile_options options = under(&policy);
    gr_graph *graph = gr_graph_create();
    fixture running = fixture_start(graph, 0, &options);
    fixture_run(&running, NULL, 0);
    fixture_stop(&running);
    assert_int_equal(plans, 1);

    gr_node *map = gr_make_map(gr_create_internal_node(gr_root(graph), NULL));
    gr_create_edge(add_ints(gr_root(graph), GR_INTS(1, 2, 3)), map, GR_ALL_TO_ALL, 0,
                   gr_add_input(map, "item", GR_INT64, NULL, 0));
    add_signer(map, "m", 1);
    running = fixture_start(graph, 0, &options);
    story[0] = 0;
    fixture_run(&running, NULL, 0);
    assert_string_equal(story, "mmm");
    assert_int_equal(plans, 3);
    fixture_stop(&running);
    gr_graph_destroy(graph);
}

TEST(a_bad_policy_fails_the_compilation)
{
    gr_policy policy = {GR_POLICY_VERSION, "all", &(uint32_t){1000}, place_all};
    gr_compile_options options = under(&policy);
    assert_refused(two_chains(), &options, GR_INVALID,
                   "policy 'all': task 0 is placed on processor 1000");
    policy.plan = refuse;
    assert_refused(two_chains(), &options, GR_UNSUPPORTED, "policy 'all': its plan failed");
    policy.version++;
    assert_refused(two_chains(), &options, GR_UNSUPPORTED, "for version 2");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_policy_orders_real_work_in_its_own_way),
        cmocka_unit_test(hooks_that_lose_or_repeat_tasks_change_only_the_order),
        cmocka_unit_test(placed_work_runs_in_its_slot),
        cmocka_unit_test(work_does_not_wait_for_a_busy_slot),
        cmocka_unit_test(work_does_not_wait_for_a_slot_that_another_run_has),
        cmocka_unit_test(priority_comes_first_and_a_waiter_runs_only_what_it_awaits),
        cmocka_unit_test(results_keep_their_bits),
        cmocka_unit_test(the_child_of_a_map_has_the_same_policy_and_so_can_an_empty_graph),
        cmocka_unit_test(a_bad_policy_fails_the_compilation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
