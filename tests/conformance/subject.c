#include "conformance/subject.h"

#include "support/backends.h"

#include "base/error.h"
#include "base/tensor.h"
#include "graph/registry.h"

#include <stdio.h>
#include <string.h>

static const test_device_settings modes[] = {
    {"queued"},
    {"direct", .is_synchronous = true, .takes_constants = true},
    {"queued-shared", .uses_host_memory = true, .takes_constants = true},
    {"direct-shared", .uses_host_memory = true, .is_synchronous = true},
    {"memoising", .ops = "Conv,MatMul,Add,Relu,Softmax", .memoises = true},
};

static gr_registry *registry;
static subject subjects[32];
static size_t subject_count;

const subject *candidate;

const subject *subject_at(size_t index)
{
    return index < subject_count ? &subjects[index] : NULL;
}

const subject *subject_named(const char *name)
{
    for (size_t i = 0; i < subject_count; i++)
        if (strcmp(subjects[i].name, name) == 0)
            return &subjects[i];
    return NULL;
}

static subject *add_subject(const char *name, bool has_own_memory)
{
    require(subject_count < GRI_COUNT(subjects));
    subject *added = &subjects[subject_count++];
    *added = (subject){name, .has_own_memory = has_own_memory};
    snprintf(added->hint, sizeof added->hint, "%s,cpu", name);
    return added;
}

gr_status gather_subjects(char *const *plugins, int count, gr_error *error)
{
    GRI_TRY(gr_registry_create(&registry, error));
    for (int i = 0; i < count; i++)
        GRI_TRY(gr_registry_add_plugin(registry, plugins[i], error));
    for (size_t i = 0; i < registry->backends.count; i++) {
        const gr_backend *foreign = registry->backends.items[i];
        add_subject(foreign->name, foreign->allocate)->is_foreign = true;
    }
    if (count > 0 && subject_count == 0)
        return GRI_FAIL(error, GR_INVALID, "no plug-in has registered a back end");

    add_subject("reference", false);
    const tested_backend *built_in;
    for (size_t i = 0; (built_in = tested_backend_at(i)); i++)
        add_subject(built_in->ops ? built_in->name : default_backend(),
                    strcmp(built_in->name, "opencl") == 0);
    for (size_t i = 0; i < GRI_COUNT(modes); i++) {
        subject *added = add_subject(modes[i].name, !modes[i].uses_host_memory);
        if (!(added->simulated = test_device_create(&modes[i])))
            return GRI_NO_MEMORY(error);
        GRI_TRY(gr_registry_add_backend(registry, test_device_backend(added->simulated), error));
    }
    return GR_OK;
}

void dismiss_subjects(void)
{
    gr_registry_destroy(registry);
    for (size_t i = 0; i < subject_count; i++)
        test_device_destroy(subjects[i].simulated);
}

gr_status create_runtime(int threads, const gr_allocator *allocator, gr_runtime **runtime,
                         gr_error *error)
{
    gr_runtime_options options = {sizeof options, allocator, .registry = registry};
    return gr_runtime_create(threads, &options, runtime, error);
}

fixture start_with_hint(const gr_graph *graph, int threads, const char *hint)
{
    gr_compile_options options = {.size = sizeof options, .hint = hint, .strict = true};
    return fixture_start_with(registry, graph, threads, &options);
}

size_t count_steps_on(const gri_plan_report *report, const char *backend)
{
    size_t count = 0;
    for (size_t i = 0; i < report->step_count; i++) {
        const gri_step_report *step = &report->steps[i];
        count += strcmp(step->backend, backend) == 0 && strcmp(step->kernel, "upload") != 0 &&
                 strcmp(step->kernel, "download") != 0;
    }
    return count;
}

void assert_same_tensor(gr_tensor actual, gr_tensor expected, double tolerance)
{
    assert_string_equal(gri_tensor_text(&actual).text, gri_tensor_text(&expected).text);
    if (expected.type == GR_FLOAT32)
        assert_floats_near(actual.data, expected.data, gr_tensor_count(&expected), tolerance);
    else
        assert_memory_equal(actual.data, expected.data, gr_tensor_bytes(&expected));
}

void assert_same_outputs(const fixture *actual, const fixture *expected, double tolerance)
{
    for (int i = 0; i < gr_plan_output_count(expected->plan); i++)
        assert_same_tensor(fixture_output(actual, i), fixture_output(expected, i), tolerance);
}

int check_devices(void **state)
{
    (void)state;
    for (size_t i = 0; i < subject_count; i++)
        if (subjects[i].simulated)
            assert_holds_nothing(subjects[i].simulated);
    return 0;
}
