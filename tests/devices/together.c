/* Devices, variants, unlike cores and policies at once, in streams that are being disturbed. */
#include "devices/bench.h"
#include "sched/topologies.h"

#include <string.h>

enum {
    ROWS = 3,
    COLUMNS = 8,
    NODES = 16,
    FRAMES = 24,
    AHEAD = 4,
    STREAMS = 2,
    SEEDS = 60,
};

#define PICK(seed, list) (list)[random_between((seed), 0, sizeof(list) / sizeof *(list)-1)]

static gr_status add_one(gr_call *call)
{
    gr_range range = gr_call_range(call);
    for (int64_t i = range.first; i < range.end; i++)
        ((float *)output_data(call, 0))[i] = ((float *)input_data(call, 0))[i] + 1;
    return GR_OK;
}

static gr_node *add_shared_function(gr_node *source)
{
    gr_node *node =
        gr_create_function_node(root, NULL,
                                FUNCTION(add_one, PORTS({"x", GR_IN, GR_FLOAT32, GR_ANY},
                                                        {"y", GR_OUT, GR_NO_TYPE, GR_ANY})));
    gr_set_instances(node, GR_INTS((int64_t)ROWS * COLUMNS));
    gr_create_edge(source, node, GR_ALL_TO_ALL, 0, 0);
    return node;
}

static gr_node *add_map(gr_node *source)
{
    gr_node *map = gr_make_map(gr_create_internal_node(root, NULL));
    add_result(map, add_op(map, NULL, "Neg", add_source(map, "item", NULL, GR_ANY)), "result");
    gr_create_edge(source, map, GR_ALL_TO_ALL, 0, 0);
    return map;
}

/* Output 0 is made of small integers, so it is exact anywhere. Output 1 has a delay edge, and so
 * depends on which frames were stopped. */
static void build(uint64_t *seed)
{
    static const char *const hints[] = {"cpu",     "big",         "little",  "test,little",
                                        "cpu_gpu", "cpu_gpu,big", "cpu_gpu", "cpu_gpu"};
    gr_node *nodes[NODES] = {add_source(root, "x", GR_INTS(ROWS, COLUMNS))};
    bool pins_device = random_between(seed, 0, 1);
    for (int i = 1; i < NODES; i++) {
        gr_node *left = nodes[random_between(seed, i > 3 ? i - 3 : 0, i - 1)];
        gr_node *right = nodes[random_between(seed, 0, i - 1)];
        int kind = random_between(seed, 0, 5);
        nodes[i] = kind == 0   ? add_shared_function(left)
                   : kind == 1 ? add_map(left)
                   : kind == 2 ? add_op(root, NULL, "Abs", left)
                               : add_op(root, NULL, kind == 3 ? "Sub" : "Add", left, right);
        const char *hint = PICK(seed, hints);
        gr_set_hint(nodes[i], pins_device || !strstr(hint, "test") ? hint : "cpu_gpu");
    }
    add_result(
        root, add_op(root, NULL, "Sum", nodes[NODES - 1], nodes[NODES - 2], nodes[NODES - 3]), "y");
    gr_node *total = add_op(root, NULL, "Max", nodes[NODES / 2]);
    gr_tensor zeros = {(float[ROWS * COLUMNS]){0}, GR_FLOAT32, 2, {ROWS, COLUMNS}};
    gr_create_delay(total, total, &zeros, 0, 1);
    add_result(root, total, "highest");
}

typedef struct trial {
    uint64_t seed;
    fixture running;
    fixture plain;
    float inputs[FRAMES][ROWS * COLUMNS];
    size_t outcomes[2]; /* frames that were not done, and that were */
} trial;

static gr_tensor input_of(trial *state, int frame)
{
    return gr_tensor_wrap(state->inputs[frame], GR_FLOAT32, GR_INTS(ROWS, COLUMNS));
}

static void disturb(trial *state, gr_stream *stream)
{
    int kind = random_between(&state->seed, 0, 31);
    if (kind == 0)
        gr_stream_cancel(stream);
    else if (kind == 1)
        test_device_fail(device, TEST_START, 1, random_between(&state->seed, 0, 1));
    else if (kind < 8)
        assert_ok(gr_runtime_withdraw(state->running.runtime, "test", kind == 2, &error), error);
}

static void check_next_result(trial *state, gr_stream *stream, int frame)
{
    gr_result result = {.size = sizeof result};
    assert_ok(gr_pop(stream, &result, UINT64_C(30000000000), &error), error);
    assert_ptr_equal(result.tag, state->inputs[frame]);
    state->outcomes[result.status == GR_OK]++;
    if (result.status == GR_OK) {
        gr_tensor input = input_of(state, frame);
        fixture_run(&state->plain, &input, 1);
        assert_floats_near(fixture_output(&(fixture){.run = result.run}, 0).data,
                           fixture_output(&state->plain, 0).data, (size_t)ROWS * COLUMNS, 0);
    } else if (result.status != GR_CANCELLED) {
        assert_non_null(strstr(result.message, "the device 'test'"));
    }
    gr_release_result(stream, &result);
}

/* The last frames are still in flight when the streams are destroyed. */
static void run_streams(trial *state)
{
    gr_stream *streams[STREAMS];
    for (int i = 0; i < STREAMS; i++) {
        gr_stream_options options = {sizeof options, .in_flight = AHEAD, .priority = i};
        assert_ok(gr_stream_create(state->running.plan, &options, &streams[i], &error), error);
    }
    for (int frame = 0; frame < FRAMES; frame++) {
        for (int i = 0; i < ROWS * COLUMNS; i++)
            state->inputs[frame][i] = (float)random_between(&state->seed, -9, 9);
        gr_tensor input = input_of(state, frame);
        for (int i = 0; i < STREAMS; i++) {
            if (frame >= AHEAD)
                check_next_result(state, streams[i], frame - AHEAD);
            gr_frame next = {sizeof next, &input, 1, .tag = state->inputs[frame]};
            assert_ok(gr_push(streams[i], &next, GR_FOREVER, &error), error);
            disturb(state, streams[i]);
        }
    }
    for (int i = 0; i < STREAMS; i++)
        gr_stream_destroy(streams[i]);
}

TEST(every_frame_comes_back_in_order_and_is_right_or_says_why_not)
{
    static const char *const topologies[] = {NULL, "2+4", "1+3+4"};
    static const char *const policies[] = {"steal", "steal", "fifo", "eft", "heft", "peft"};
    static const int threads[] = {0, 1, 3, 6};
    static trial tried;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        tried.seed = seed;
        set_up((test_device_settings){.uses_host_memory = seed % 4 == 1,
                                      .is_synchronous = seed % 5 == 2});
        build(&tried.seed);
        use_topology(NULL);
        tried.plain = fixture_start(graph, 0, NULL);
        use_topology(PICK(&tried.seed, topologies));
        gr_compile_options options = {sizeof options, .outputs_in = seed % 3 ? GR_HOST : GR_DEVICE};
        assert_ok(
            gr_registry_find_policy(NULL, PICK(&tried.seed, policies), &options.policy, &error),
            error);
        tried.running = fixture_start_with(registry, graph, PICK(&tried.seed, threads), &options);
        run_streams(&tried);
        fixture_stop(&tried.running);
        fixture_stop(&tried.plain);
        tear_down();
    }
    assert_in_range(tried.outcomes[false], 1, tried.outcomes[true]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_frame_comes_back_in_order_and_is_right_or_says_why_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
