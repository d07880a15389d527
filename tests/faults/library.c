/* Every allocation fails in turn, in whatever library it is made, and so does every thread's start.
 * Arenas are built not to pool, so that each of their objects is an allocation too. Writes
 * fail as well, and no signal must come of that.
 *
 * Given the absolute paths of graph files, it tries running and exporting those instead. */
#include "jobs.h"
#include "saboteur.h"

#include "apps/spawn.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

typedef gr_status (*job_body)(job *self);

static test_device *device;
static gr_runtime *runtime;
static gr_runtime *threaded_runtime;
static char **given_paths;
static bool was_queue_made_open_to_ctrl_c;

/* A back end's `notify` has no way to fail, and the simulated one allocates. */
static void notify(void *queue, gr_completion *completion)
{
    spare_this_thread(true);
    test_device_backend(device)->notify(queue, completion);
    spare_this_thread(false);
}

static bool is_blocked(int number)
{
    sigset_t mask;
    pthread_sigmask(SIG_BLOCK, NULL, &mask);
    return sigismember(&mask, number);
}

static gr_status create_queue(void *opened, void **queue, gr_error *error)
{
    was_queue_made_open_to_ctrl_c |= !is_blocked(SIGINT);
    return test_device_backend(device)->create_queue(opened, queue, error);
}

static int start(void **state __attribute__((unused)))
{
    gr_error error;
    gr_registry *registry;
    require((device = test_device_create(&(test_device_settings){.is_gpu = true})));
    assert_ok(gr_registry_create(&registry, &error), error);
    static gr_backend backend;
    backend = *test_device_backend(device);
    backend.notify = notify;
    backend.create_queue = create_queue;
    assert_ok(gr_registry_add_backend(registry, &backend, &error), error);
    gr_runtime_options options = {sizeof options, .registry = registry};
    assert_ok(gr_runtime_create(0, &options, &runtime, &error), error);
    assert_ok(gr_runtime_create(2, &options, &threaded_runtime, &error), error);
    gr_registry_destroy(registry);
    gr_runtime_withdraw(runtime, "opencl", true, NULL);
    gr_runtime_withdraw(threaded_runtime, "opencl", true, NULL);
    return 0;
}

static int stop(void **state __attribute__((unused)))
{
    gr_runtime_destroy(runtime);
    gr_runtime_destroy(threaded_runtime);
    test_device_destroy(device);
    return 0;
}

/* The device's thread may still hold the note of the work that it has just reported done. */
static bool has_leaked(long blocks_before)
{
    for (int waits = 0; waits < 5000 && live_blocks() > blocks_before; waits++)
        usleep(1000);
    return live_blocks() > blocks_before;
}

/* A C function's failure is GR_FAILED, whatever its cause. */
static bool is_lack_of_memory(gr_status status, const gr_error *error)
{
    bool is_functions = status == GR_FAILED && strstr(error->message, "'gate'");
    return (status == GR_NO_MEMORY || is_functions) && error->status == status &&
           strstr(error->message, "out of memory");
}

/* Returns false once `nth` is past the job's last allocation. The job may do without the memory,
 * but its results must then be the usual ones. */
static bool try_fault(job_body body, const job *usual, fault kind, long nth)
{
    job trial = *usual;
    trial.digest = 0;
    long blocks = live_blocks();
    sabotage(kind, nth);
    gr_status status = body(&trial);
    bool has_struck = end_sabotage();
    bool is_clean = status == GR_OK ? trial.digest == usual->digest
                                    : has_struck && is_lack_of_memory(status, &trial.error);
    if (!is_clean || has_leaked(blocks))
        stop_test(__FILE__, __LINE__, "%s on %s, allocation %ld: status %d, %ld blocks leaked: %s",
                  usual->path ? usual->path : "a built graph", usual->hint ? usual->hint : "cpu",
                  nth, status, live_blocks() - blocks,
                  status == GR_OK ? "the results may differ" : trial.error.message);
    return has_struck;
}

/* The first pass also fills what the runtime keeps for good. */
static bool sweep_if_possible(job_body body, job *usual)
{
    if (!usual->runtime)
        usual->runtime = runtime;
    if (body(usual) != GR_OK)
        return false;
    long stride = is_emulated() ? 37 : 1;
    long nth = 1;
    while (try_fault(body, usual, ONE_ALLOCATION, nth))
        nth += stride;
    require(nth > 1);
    for (long first = 1; first < nth; first += 7 * stride)
        try_fault(body, usual, LATER_ALLOCATIONS, first);
    return true;
}

static void sweep(job_body body, job usual)
{
    if (!sweep_if_possible(body, &usual))
        stop_test(__FILE__, __LINE__, "%s", usual.error.message);
}

#define RELU                                                                                       \
    "{'inputs': [{'name': 'x', 'shape': [3]}], 'nodes': [{'name': 'r', 'op': 'Relu',"              \
    " 'inputs': ['x']}], 'outputs': [{'name': 'y', 'from': 'r'}]}"

/* A map, an If, a delay edge, and shapes that only a run can tell. */
static const char *write_structured(void)
{
    write_graph("structured.json",
                "{'graphrun': 1, 'inputs': [{'name': 'rows', 'shape': ['n', 3], 'type': 'float32'},"
                "  {'name': 'row', 'shape': [3], 'value': [1, 2, 3]},"
                "  {'name': 'which', 'type': 'bool', 'shape': []}],"
                " 'nodes': [{'name': 'each', 'graph': " RELU ", 'map': true, 'inputs': ['rows']},"
                "  {'name': 'either', 'op': 'If', 'then': " RELU ", 'else': " RELU ","
                "   'inputs': ['which', 'row']},"
                "  {'name': 'sum', 'op': 'Add', 'inputs': ['either:0',"
                "   {'from': 'sum', 'delay': {'shape': [3], 'value': 0}}]},"
                "  {'name': 'places', 'op': 'NonZero', 'inputs': ['each']},"
                "  {'name': 'turned', 'op': 'Transpose', 'inputs': ['places']}],"
                " 'outputs': [{'name': 'a', 'from': 'turned'}, {'name': 'b', 'from': 'sum'}]}");
    return "structured.json";
}

#define SMALL_NETWORK(constants, nodes)                                                            \
    "{'graphrun': 1, 'inputs': [{'name': 'x', 'type': 'float32', 'shape': [1, 2, 4, 4]}],"         \
    " 'constants': [" constants "], 'nodes': [" nodes "],"                                         \
    " 'outputs': [{'name': 'y', 'from': 'last'}]}"

static const char *write_float(void)
{
    write_graph("float.json", SMALL_NETWORK("{'name': 'w', 'shape': [4, 2, 3, 3], 'value': 1}",
                                            "{'name': 'conv', 'op': 'Conv', 'inputs': ['x', 'w']},"
                                            "{'name': 'last', 'op': 'Relu', 'inputs': ['conv']}"));
    return "float.json";
}

static const char *write_int8(void)
{
    write_graph(
        "int8.json",
        SMALL_NETWORK("{'name': 'w', 'type': 'int8', 'shape': [4, 2, 3, 3], 'value': 1},"
                      "{'name': 's', 'shape': [], 'value': 0.5},"
                      "{'name': 'z', 'type': 'int8', 'shape': [], 'value': 0}",
                      "{'name': 'xq', 'op': 'QuantizeLinear', 'inputs': ['x', 's', 'z']},"
                      "{'name': 'xf', 'op': 'DequantizeLinear', 'inputs': ['xq', 's', 'z']},"
                      "{'name': 'wf', 'op': 'DequantizeLinear', 'inputs': ['w', 's', 'z']},"
                      "{'name': 'conv', 'op': 'Conv', 'inputs': ['xf', 'wf']},"
                      "{'name': 'cq', 'op': 'QuantizeLinear', 'inputs': ['conv', 's', 'z']},"
                      "{'name': 'last', 'op': 'DequantizeLinear', 'inputs': ['cq', 's', 'z']}"));
    return "int8.json";
}

static const char *write_front(void)
{
    write_text("front.conf", "+++++\nexact 1 1 90 0\n-----\n"
                             "+++++\nhalf 2 1 89.5 0.5\n1 cpu conv fp16 1\n-----\n"
                             "+++++\nrough 3 1 89 1\n1 cpu conv perf 121\n-----\n");
    return "front.conf";
}

static gr_status save_to(const char *path, gr_error *error)
{
    gr_tensor tensor = gr_tensor_wrap(FLOATS(1, 2, 3), GR_FLOAT32, GR_INTS(3));
    return gr_tensor_save(&tensor, path, error);
}

static gr_status save_to_a_closed_pipe(gr_error *error)
{
    int ends[2];
    require(pipe(ends) == 0 && close(ends[0]) == 0);
    char path[32];
    snprintf(path, sizeof path, "/dev/fd/%d", ends[1]);
    gr_status status = save_to(path, error);
    close(ends[1]);
    return status;
}

TEST(a_runtime_starts_or_says_that_memory_ran_out)
{
    sweep(start_runtime, (job){0});
}

TEST(a_worker_that_cannot_start_is_named_and_the_others_stop)
{
    job trial = {0};
    assert_ok(start_runtime(&trial), trial.error);
    for (long nth = 1; nth <= 3; nth++) {
        char expected[64];
        snprintf(expected, sizeof expected, "worker thread %ld of 3 cannot start", nth);
        long blocks = live_blocks();
        sabotage(THREAD_START, nth);
        gr_status status = start_runtime(&trial);
        require(end_sabotage() && live_blocks() <= blocks);
        assert_fails(status, trial.error, GR_SYSTEM, expected);
    }
}

TEST(files_are_copied_whole_or_not_at_all)
{
    write_front();
    save_tensor("x.npy", FLOATS(1, 2, 3), GR_FLOAT32, GR_INTS(3));
    write_graph("costs.json", "{'graphrun_costs': 1, 'devices': [{'name': 'cpu',"
                              " 'description': 'any', 'nanoseconds': {'a': 120, 'b': 7}}]}");
    sweep(copy_files, (job){0});
}

TEST(a_closed_pipe_fails_a_save_and_raises_no_signal)
{
    signal(SIGPIPE, SIG_DFL);
    gr_error error;
    assert_fails(save_to_a_closed_pipe(&error), error, GR_SYSTEM, "cannot write it: broken pipe");
    assert_false(is_blocked(SIGPIPE));
}

TEST(a_save_leaves_the_hosts_pending_signal_pending)
{
    sigset_t held;
    sigemptyset(&held);
    sigaddset(&held, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &held, NULL);
    raise(SIGPIPE);
    assert_int_equal(save_to_a_closed_pipe(NULL), GR_SYSTEM);
    assert_true(is_blocked(SIGPIPE));
    assert_int_equal(sigtimedwait(&held, NULL, &(struct timespec){0}), SIGPIPE);
    pthread_sigmask(SIG_UNBLOCK, &held, NULL);
}

TEST(a_file_size_limit_fails_a_save_and_raises_no_signal)
{
    signal(SIGXFSZ, SIG_DFL);
    struct rlimit old;
    require(getrlimit(RLIMIT_FSIZE, &old) == 0);
    require(setrlimit(RLIMIT_FSIZE, &(struct rlimit){6, old.rlim_max}) == 0);
    gr_error error;
    gr_status status = save_to("a.npy", &error);
    require(setrlimit(RLIMIT_FSIZE, &old) == 0);
    assert_fails(status, error, GR_SYSTEM, "a.npy: cannot write it: file too large");
    assert_false(is_blocked(SIGXFSZ));
}

TEST(threads_that_a_queue_starts_would_take_no_ctrl_c)
{
    job trial = {.built = GATED_CONVOLUTION, .hint = "test", .runtime = runtime};
    assert_ok(run_graph(&trial), trial.error);
    require(test_device_count(device).calls[TEST_CREATE_QUEUE] > 0);
    assert_false(was_queue_made_open_to_ctrl_c || is_blocked(SIGINT));
}

TEST(plugins_mailboxes_and_graphs_in_memory_survive_any_lack_of_memory)
{
    sweep(add_plugin, (job){PLUGIN});
    sweep(make_mailbox, (job){0});
    char *text = read_text(write_float());
    sweep(run_graph, (job){"float.json", text});
    free(text);
}

TEST(models_survive_any_lack_of_memory)
{
    sweep(run_graph, (job){CLASSIFIER});
    sweep(run_graph, (job){REFERENCE_GRAPH, .hint = "reference"});
    sweep(run_graph, (job){write_int8()});
}

TEST(structure_and_state_survive_any_lack_of_memory)
{
    sweep(run_graph, (job){write_structured()});
    sweep(stream_graph, (job){write_structured()});
    sweep(stream_graph, (job){.built = MAPPED_SQUARES});
    sweep(stream_graph, (job){.built = GATED_CONVOLUTION});
}

TEST(workers_survive_any_lack_of_memory)
{
    sweep(run_graph, (job){write_structured(), .runtime = threaded_runtime});
    sweep(stream_graph, (job){.built = MAPPED_SQUARES, .runtime = threaded_runtime});
    sweep(stream_graph,
          (job){.built = GATED_CONVOLUTION, .hint = "test", .runtime = threaded_runtime});
}

TEST(devices_survive_any_lack_of_memory)
{
    sweep(run_graph, (job){.built = GATED_CONVOLUTION, .hint = "test"});
    sweep(stream_graph, (job){write_float(), .hint = "cpu_gpu"});
    sweep(run_graph, (job){write_float(), .hint = "auto"});
}

TEST(policies_survive_any_lack_of_memory)
{
    static const char *const names[] = {"fifo", "critical-path", "eft",  "edf",
                                        "heft", "cpop",          "peft", "search"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        sweep(run_graph, (job){.built = GATED_CONVOLUTION, .policy = names[i]});
}

TEST(configurations_and_tuning_survive_any_lack_of_memory)
{
    sweep(stream_graph, (job){.built = CONVOLUTION, .configurations = write_front()});
    sweep(tune_graph, (job){write_float()});
}

TEST(a_bundle_is_whole_or_memory_ran_out)
{
    static const char *const targets[] = {"generic", "cortex-m4", "helium", "neon"};
    for (size_t i = 0; i < sizeof targets / sizeof *targets; i++) {
        sweep(export_graph, (job){write_float(), .target = targets[i]});
        sweep(export_graph, (job){write_int8(), .target = targets[i]});
    }
}

TEST(the_given_graphs_survive_any_lack_of_memory)
{
    int count = 0;
    for (char **path = given_paths; *path; path++) {
        count += sweep_if_possible(run_graph, &(job){*path});
        sweep_if_possible(export_graph, &(job){*path, .target = "generic"});
    }
    printf("%d of them could be run\n", count);
    require(count > 0);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest given[] = {IN_FOLDER(the_given_graphs_survive_any_lack_of_memory)};
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_runtime_starts_or_says_that_memory_ran_out),
        cmocka_unit_test(a_worker_that_cannot_start_is_named_and_the_others_stop),
        IN_FOLDER(files_are_copied_whole_or_not_at_all),
        cmocka_unit_test(a_closed_pipe_fails_a_save_and_raises_no_signal),
        cmocka_unit_test(a_save_leaves_the_hosts_pending_signal_pending),
        IN_FOLDER(a_file_size_limit_fails_a_save_and_raises_no_signal),
        cmocka_unit_test(threads_that_a_queue_starts_would_take_no_ctrl_c),
        IN_FOLDER(plugins_mailboxes_and_graphs_in_memory_survive_any_lack_of_memory),
        IN_FOLDER(models_survive_any_lack_of_memory),
        IN_FOLDER(structure_and_state_survive_any_lack_of_memory),
        IN_FOLDER(workers_survive_any_lack_of_memory),
        IN_FOLDER(devices_survive_any_lack_of_memory),
        IN_FOLDER(policies_survive_any_lack_of_memory),
        IN_FOLDER(configurations_and_tuning_survive_any_lack_of_memory),
        IN_FOLDER(a_bundle_is_whole_or_memory_ran_out),
    };
    given_paths = argv + 1;
    return argc > 1 ? cmocka_run_group_tests(given, start, stop)
                    : cmocka_run_group_tests(tests, start, stop);
}
