/* Nodes placed at random across all the back ends: the results must be right, and no copy needless.
 */
#include "conformance/networks.h"
#include "conformance/subject.h"
#include "plan/random_network.h"

#include "base/error.h"
#include "graph/graph.h"
#include "plan/plan.h"

#include <string.h>

static uint64_t seed;
static gr_error error;

/* Neighbours often share a hint, so that values stay on a device. */
static void place_at_random(const gr_node *root)
{
    int count = 0;
    while (subject_at((size_t)count))
        count++;
    const subject *chosen = NULL;
    for (size_t i = 0; i < root->children.count; i++) {
        if (!chosen || random_between(&seed, 0, 2) == 0)
            chosen = subject_at((size_t)random_between(&seed, 0, count - 1));
        gr_set_hint(root->children.items[i], chosen->hint);
    }
}

static bool is_copy(const gri_step_report *step)
{
    return strcmp(step->kernel, "upload") == 0 || strcmp(step->kernel, "download") == 0;
}

/* ---- The copies that a network needs, from its wiring and from where its nodes went. */

/* NULL stands for the host's memory. */
static const subject *memory_of(const gri_plan_report *report, const layer *placed)
{
    for (size_t i = 0; !placed->is_input && i < report->step_count; i++) {
        const gri_step_report *step = &report->steps[i];
        const subject *owner = subject_named(step->backend);
        for (size_t j = 0; !is_copy(step) && j < step->node_count; j++)
            if (strcmp(step->nodes[j].name, placed->name) == 0 && owner->has_own_memory)
                return owner;
    }
    return NULL;
}

static bool is_read_in(const network *net, const gri_plan_report *report, int source,
                       const subject *memory)
{
    for (int i = source + 1; i < net->layer_count; i++) {
        const layer *reader = &net->layers[i];
        if (reader->sources[0] != source && reader->sources[1] != source)
            continue;
        if (reader->is_view ? is_read_in(net, report, i, memory)
                            : memory_of(report, reader) == memory)
            return true;
    }
    return source == net->layer_count - 1 && !memory;
}

/* A value goes from one device to another through the host. Gives the number of copies. */
static size_t check_copies(const network *net, const fixture *placed)
{
    size_t uploads = 0;
    size_t downloads = 0;
    for (int i = 0; i < net->layer_count; i++) {
        if (net->layers[i].is_view)
            continue;
        const subject *home = memory_of(placed->report, &net->layers[i]);
        size_t visits = 0;
        const subject *other;
        for (size_t j = 0; (other = subject_at(j)); j++)
            visits += other != home && is_read_in(net, placed->report, i, other);
        uploads += visits;
        downloads += home && (visits > 0 || is_read_in(net, placed->report, i, NULL));
    }
    assert_int_equal(count_kernels(placed, "upload"), uploads);
    assert_int_equal(count_kernels(placed, "download"), downloads);
    return uploads + downloads;
}

static size_t transfers_so_far(const test_device *device)
{
    test_device_counts counts = test_device_count((test_device *)device);
    return counts.calls[TEST_UPLOAD] + counts.calls[TEST_DOWNLOAD];
}

/* A test device must see the copies that the plan lists, and no others. */
static void run_and_count(const network *net, const fixture *placed)
{
    size_t due[32] = {0};
    const subject *each;
    for (size_t i = 0; (each = subject_at(i)); i++) {
        due[i] = each->simulated ? transfers_so_far(each->simulated) : 0;
        for (size_t j = 0; j < placed->report->step_count; j++)
            due[i] += is_copy(&placed->report->steps[j]) &&
                      strcmp(placed->report->steps[j].backend, each->name) == 0;
    }
    fixture_run(placed, net->inputs, net->input_count);
    for (size_t i = 0; (each = subject_at(i)); i++)
        if (each->simulated)
            assert_int_equal(transfers_so_far(each->simulated), due[i]);
}

/* Alone, with no back end to fall back on. */
static void check_on_opencl(const network *net, const fixture *expected, double tolerance)
{
    fixture placed = start_with_hint(net->graph, 2, "opencl");
    assert_int_equal(count_kernels(&placed, "upload"), net->input_count);
    assert_int_equal(count_kernels(&placed, "download"), 1);
    assert_int_equal(count_steps_on(placed.report, "opencl") + net->input_count + 1,
                     placed.report->step_count);
    fixture_run(&placed, net->inputs, net->input_count);
    assert_same_outputs(&placed, expected, tolerance);
    fixture_stop(&placed);
}

static void check_placements(network *net, int rounds, double tolerance)
{
    gr_runtime *runtime;
    assert_ok(create_runtime(2, NULL, &runtime, &error), error);
    fixture expected = start_with_hint(net->graph, 0, "reference");
    fixture_run(&expected, net->inputs, net->input_count);
    if (subject_named("opencl"))
        check_on_opencl(net, &expected, tolerance);
    size_t copies = 0;
    seed = 1;
    for (int round = 0; round < affordable(rounds); round++) {
        place_at_random(gr_root(net->graph));
        gr_compile_options strict = {sizeof strict, .strict = true};
        fixture placed = fixture_on(runtime, net->graph, &strict);
        copies += check_copies(net, &placed);
        for (int launch = 0; launch < 2; launch++) {
            run_and_count(net, &placed);
            assert_same_outputs(&placed, &expected, tolerance);
        }
        fixture_stop(&placed);
    }
    assert_true(copies > 0);
    fixture_stop(&expected);
    gr_runtime_destroy(runtime);
    destroy_network(net);
}

TEST(the_reference_graph_is_right_with_just_the_copies_that_it_needs)
{
    network net;
    build_reference_graph(&net, NULL);
    check_placements(&net, 100, 1e-5);
}

TEST(a_residual_network_is_right_with_just_the_copies_that_it_needs)
{
    network net;
    build_residual_network(&net, NULL);
    check_placements(&net, 90, 1e-5);
}

TEST(a_narrow_resnet18_is_right_with_just_the_copies_that_it_needs)
{
    network net;
    build_narrow_resnet18(&net, NULL);
    check_placements(&net, 30, 1e-4);
}

/* ---- Networks of many more ops. */

/* Nothing is copied to one place twice, nor there and back. */
static void check_operands(const gr_plan *plan)
{
    const gri_step_report *steps = plan->report.steps;
    for (size_t later = 0; later < plan->report.step_count; later++) {
        const gri_operand *read = plan->ports.items[plan->steps[later].first_port];
        for (size_t earlier = 0; is_copy(&steps[later]) && earlier < later; earlier++) {
            const gri_operand *const *ports = &plan->ports.items[plan->steps[earlier].first_port];
            if (is_copy(&steps[earlier]) &&
                strcmp(steps[earlier].backend, steps[later].backend) == 0)
                require(read != ports[0] && read != ports[1]);
        }
    }
}

TEST(random_networks_are_right_and_copy_no_value_twice)
{
    gr_runtime *runtime;
    assert_ok(create_runtime(3, NULL, &runtime, &error), error);
    seed = 2;
    for (int round = 0; round < affordable(60); round++) {
        gr_graph *graph = gr_graph_create();
        gr_tensor *input = draw_network(graph, (uint64_t)round);
        gr_compile_options options = {sizeof options, .hint = "reference", .strict = true};
        fixture expected = fixture_on(runtime, graph, &options);
        fixture_run(&expected, input, 1);
        for (int placement = 0; placement < 3; placement++) {
            place_at_random(gr_root(graph));
            fixture placed = fixture_on(runtime, graph, &options);
            check_operands(placed.plan);
            fixture_run(&placed, input, 1);
            assert_same_outputs(&placed, &expected, 1e-4);
            fixture_stop(&placed);
        }
        fixture_stop(&expected);
        gr_tensor_destroy(input);
        gr_graph_destroy(graph);
    }
    gr_runtime_destroy(runtime);
}

int try_placements(void)
{
    const struct CMUnitTest placements[] = {
        CHECKED(the_reference_graph_is_right_with_just_the_copies_that_it_needs),
        CHECKED(a_residual_network_is_right_with_just_the_copies_that_it_needs),
        CHECKED(a_narrow_resnet18_is_right_with_just_the_copies_that_it_needs),
        CHECKED(random_networks_are_right_and_copy_no_value_twice),
    };
    return cmocka_run_group_tests(placements, NULL, NULL);
}
