#include "support/sketch.h"

#include "support/backends.h"

#include "backends/backend.h"
#include "backends/cpu/int8/kernels.h"
#include "base/error.h"
#include "base/tensor.h"
#include "graph/graph.h"
#include "plan/report.h"
#include "run/runtime.h"

#include <stdio.h>
#include <string.h>

int pick(sketch *draft, int low, int high)
{
    return random_between(&draft->seed, low, high);
}

gr_tensor pick_shape(sketch *draft, int rank, int most)
{
    gr_tensor shape = {.type = draft->type, .rank = rank};
    for (int axis = 0; axis < rank; axis++)
        shape.shape[axis] = pick(draft, 0, 5) == 0 ? 1 : pick(draft, 1, most);
    return shape;
}

const char *pick_name(sketch *draft, const char *const *names, size_t count)
{
    return names[pick(draft, 0, (int)count - 1)];
}

gr_type pick_byte_type(sketch *draft)
{
    return pick(draft, 0, 1) ? GR_INT8 : GR_UINT8;
}

source scalar(sketch *draft, float value)
{
    if (draft->type == GR_FLOAT32)
        return constant_of(draft, &(gr_tensor){.data = &value, .type = GR_FLOAT32});
    uint8_t byte = (uint8_t)(int)value;
    return constant_of(draft, &(gr_tensor){.data = &byte, .type = draft->type});
}

gr_tensor narrow(sketch *draft, const gr_tensor *full, int least_rank)
{
    gr_tensor shape = *full;
    if (pick(draft, 0, 2) == 0)
        return shape;
    shape.rank = pick(draft, least_rank, full->rank);
    for (int axis = 0; axis < shape.rank; axis++)
        shape.shape[axis] = pick(draft, 0, 2) ? full->shape[full->rank - shape.rank + axis] : 1;
    return shape;
}

gr_tensor pick_any_shape(sketch *draft, int least_rank)
{
    static const int most_extent[] = {1, 90000, 400, 70, 26, 12};
    int rank = pick(draft, 0, 1) ? 4 : pick(draft, least_rank, 5);
    return pick_shape(draft, rank, most_extent[rank]);
}

source integers(sketch *draft, const int64_t *values, int count)
{
    gr_tensor list = gr_tensor_wrap(values, GR_INT64, GR_INTS(count));
    return constant_of(draft, &list);
}

typedef struct name {
    char text[24];
} name;

static name next_name(sketch *draft)
{
    name next;
    snprintf(next.text, sizeof next.text, "node%d", draft->node_count++);
    return next;
}

source constant_of(sketch *draft, const gr_tensor *value)
{
    return (source){gr_create_constant_node(gr_root(draft->graph), next_name(draft).text, value)};
}

/* The caller destroys what these two return. */
static gr_tensor *copy_of(const gr_tensor *value)
{
    gr_error error;
    gr_tensor *copy;
    assert_ok(gr_tensor_create(value->type, value->shape, value->rank, &copy, &error), error);
    if (value->data)
        memcpy(copy->data, value->data, gr_tensor_bytes(value));
    return copy;
}

static gr_tensor *random_value(sketch *draft, const gr_tensor *shape)
{
    if (shape->type == GR_FLOAT32)
        return random_tensor(&draft->seed, shape->shape, shape->rank);
    gr_tensor *value = copy_of(shape);
    bool is_extreme = pick(draft, 0, 3) == 0;
    uint8_t least = shape->type == GR_INT8 ? 0x80 : 0;
    size_t bytes = gr_tensor_bytes(value);
    for (size_t i = 0; i < bytes; i++) {
        uint8_t byte = (uint8_t)random_bits(&draft->seed);
        ((uint8_t *)value->data)[i] = !is_extreme ? byte : byte & 1 ? least : (uint8_t)~least;
    }
    return value;
}

source random_constant(sketch *draft, const gr_tensor *shape)
{
    gr_tensor *value = random_value(draft, shape);
    source constant = constant_of(draft, value);
    gr_tensor_destroy(value);
    return constant;
}

source input_of(sketch *draft, const gr_tensor *value)
{
    require(draft->input_count < GRI_COUNT(draft->inputs));
    draft->inputs[draft->input_count++] = copy_of(value);
    return (source){.input = gr_add_input(gr_root(draft->graph), next_name(draft).text, value->type,
                                          value->shape, value->rank)};
}

source random_input(sketch *draft, const gr_tensor *shape)
{
    source input = dense_input(draft, shape);
    if (shape->rank < 3 || shape->rank > 5 || pick(draft, 0, 1))
        return input;
    source pooled = APPLY(draft, "MaxPool", input);
    gr_set_ints(pooled.node, "kernel_shape", (const int64_t[]){1, 1, 1}, shape->rank - 2);
    return pooled;
}

source random_condition(sketch *draft, const gr_tensor *shape)
{
    gr_error error;
    gr_tensor *value;
    assert_ok(gr_tensor_create(GR_BOOL, shape->shape, shape->rank, &value, &error), error);
    for (size_t i = 0; i < gr_tensor_count(value); i++)
        ((uint8_t *)value->data)[i] = (uint8_t)pick(draft, 0, 1);
    source constant = constant_of(draft, value);
    gr_tensor_destroy(value);
    return constant;
}

source random_operand(sketch *draft, const gr_tensor *shape)
{
    return pick(draft, 0, 1) ? random_input(draft, shape) : random_constant(draft, shape);
}

source apply(sketch *draft, const char *op, const source *operands, size_t count)
{
    gr_node *node = gr_create_node(gr_root(draft->graph), next_name(draft).text, op);
    for (size_t port = 0; port < count; port++) {
        if (operands[port].node)
            gr_create_edge(operands[port].node, node, GR_ALL_TO_ALL, operands[port].output,
                           (int)port);
        else if (operands[port].input >= 0)
            gr_bind_input(node, operands[port].input, (int)port);
    }
    return (source){node};
}

source transposed(sketch *draft, source input, const int64_t *order, int rank)
{
    source result = APPLY(draft, "Transpose", input);
    gr_set_ints(result.node, "perm", order, rank);
    return result;
}

source dense_input(sketch *draft, const gr_tensor *shape)
{
    gr_tensor *value = random_value(draft, shape);
    source input = input_of(draft, value);
    gr_tensor_destroy(value);
    return input;
}

source in_either_order(sketch *draft, const char *op, source a, source b)
{
    return pick(draft, 0, 1) ? APPLY(draft, op, a, b) : APPLY(draft, op, b, a);
}

window pick_window(sketch *draft, int64_t channels, int least_kernel, int most_kernel)
{
    static const int most_extent[] = {0, 300, 24, 7};
    int axes = pick(draft, 0, 2) ? 2 : 1 + 2 * pick(draft, 0, 1);
    window drawn = {.input = pick_shape(draft, 2 + axes, most_extent[axes])};
    drawn.input.shape[0] = pick(draft, 0, 2) ? 1 : pick(draft, 2, 3);
    drawn.input.shape[1] = channels;
    drawn.output = drawn.input;
    for (int i = 0; i < axes; i++) {
        drawn.kernel[i] = pick(draft, least_kernel, axes == 3 && most_kernel > 3 ? 3 : most_kernel);
        drawn.strides[i] = pick(draft, 0, 1) ? 1 : pick(draft, 2, 3);
        drawn.dilations[i] = pick(draft, 0, 4) ? 1 : pick(draft, 2, 3);
        int reach = (int)((drawn.kernel[i] - 1) * drawn.dilations[i]) + 1;
        drawn.pads[i] = pick(draft, 0, reach);
        drawn.pads[axes + i] = pick(draft, 0, reach);
        int64_t room = drawn.input.shape[2 + i] + drawn.pads[i] + drawn.pads[axes + i] - reach;
        drawn.input.shape[2 + i] += room < 0 ? -room : 0;
        drawn.output.shape[2 + i] = (room < 0 ? 0 : room) / drawn.strides[i] + 1;
    }
    return drawn;
}

void set_window(gr_node *node, const window *drawn)
{
    int axes = drawn->input.rank - 2;
    gr_set_ints(node, "kernel_shape", drawn->kernel, axes);
    gr_set_ints(node, "strides", drawn->strides, axes);
    gr_set_ints(node, "dilations", drawn->dilations, axes);
    gr_set_ints(node, "pads", drawn->pads, 2 * axes);
}

/* One graph, in one rounding mode. */
typedef struct trial {
    sketch draft;
    int number;
    const char *kernel;
    gr_rounding rounding;
    double tolerance;
} trial;

/* "conv.winograd.2x2" is a kind of "conv.winograd". */
static bool is_kind_of(const char *kernel, const char *kind)
{
    size_t length = strlen(kind);
    return strncmp(kernel, kind, length) == 0 && (kernel[length] == '\0' || kernel[length] == '.');
}

/* Only some instruction sets have the kernels of integer Winograd. */
static bool can_have(const gr_runtime *runtime, const char *kernel)
{
    return runtime->venue.target.int8_kernels->winograd ||
           strcmp(kernel, "int8.conv.winograd") != 0;
}

static void check_kernels(const trial *tried, const gr_runtime *runtime, const gr_plan *plan)
{
    const gri_plan_report *report = gri_plan_describe(plan);
    bool found = !tried->kernel || !can_have(runtime, tried->kernel);
    bool has_dequantized = false;
    size_t conversions = 0;
    for (size_t i = 0; i < report->step_count; i++) {
        const gri_step_report *step = &report->steps[i];
        if (strcmp(step->kernel, "reference") == 0 ||
            (has_dequantized && strcmp(step->kernel, "quantize") == 0))
            stop_test(__FILE__, __LINE__, "graph %d: %s uses %s", tried->number, step->nodes[0].op,
                      step->kernel);
        has_dequantized = has_dequantized || strcmp(step->kernel, "dequantize") == 0;
        conversions += strncmp(step->kernel, "layout.", strlen("layout.")) == 0;
        if (tried->draft.shunned && is_kind_of(step->kernel, tried->draft.shunned))
            stop_test(__FILE__, __LINE__, "graph %d uses %s", tried->number, step->kernel);
        found = found || is_kind_of(step->kernel, tried->kernel);
    }
    if (tried->draft.steps > 0 && report->step_count - conversions != tried->draft.steps)
        stop_test(__FILE__, __LINE__, "graph %d has %zu steps, not %zu", tried->number,
                  report->step_count - conversions, tried->draft.steps);
    if (tried->draft.most_scratch_bytes > 0)
        assert_in_range(report->scratch_bytes, 0, tried->draft.most_scratch_bytes);
    if (!found)
        stop_test(__FILE__, __LINE__, "graph %d: no step uses %s", tried->number, tried->kernel);
    if (tried->draft.most_conversions > 0 && conversions > tried->draft.most_conversions)
        stop_test(__FILE__, __LINE__, "graph %d changes layout %zu times", tried->number,
                  conversions);
}

static gr_plan *compile_sketch(const trial *tried, gr_runtime *runtime, const char *hint)
{
    gr_error error;
    gr_plan *plan;
    gr_compile_options options = {.size = sizeof options,
                                  .hint = hint,
                                  .strict = true,
                                  .rounding = tried->rounding,
                                  .no_winograd = !tried->draft.allows_winograd};
    assert_ok(gr_compile(runtime, tried->draft.graph, &options, &plan, &error), error);
    return plan;
}

/* Destroys the plan. The caller destroys the result. */
static gr_tensor *run_sketch(const sketch *draft, gr_plan *plan)
{
    gr_error error;
    gr_tensor inputs[GRI_COUNT(draft->inputs)];
    for (size_t i = 0; i < draft->input_count; i++)
        inputs[i] = *draft->inputs[i];
    gr_run *run;
    gr_tensor output;
    assert_ok(gr_run_create(plan, &run, &error), error);
    assert_ok(gr_launch(run, inputs, draft->input_count, NULL, &error), error);
    assert_ok(gr_wait(run, &error), error);
    assert_ok(gr_request_tensor(run, 0, GR_HOST, &output, &error), error);
    gr_tensor *result = copy_of(&output);
    gr_run_destroy(run);
    gr_plan_destroy(plan);
    return result;
}

typedef struct machine {
    const char *name;
    gr_runtime *alone;
    gr_runtime *three;
} machine;

static void check_bytes(const trial *tried, const machine *on, const gr_tensor *actual,
                        const gr_tensor *expected)
{
    const uint8_t *found = actual->data;
    const uint8_t *wanted = expected->data;
    size_t bytes = gr_tensor_bytes(expected);
    for (size_t i = 0; i < bytes; i++) {
        if (found[i] != wanted[i])
            stop_test(__FILE__, __LINE__,
                      "graph %d on %s, rounding %d: byte %zu of %s is %d, not %d", tried->number,
                      on->name, (int)tried->rounding, i, gri_shape_text(expected).text, found[i],
                      wanted[i]);
    }
}

static gr_tensor *run_on(const trial *tried, const tested_backend *backend, gr_runtime *runtime)
{
    gr_plan *plan = compile_sketch(tried, runtime, backend->hint);
    if (!backend->ops)
        check_kernels(tried, runtime, plan);
    assert_runs_its_ops(backend, plan);
    return run_sketch(&tried->draft, plan);
}

static void check_backend(const trial *tried, const tested_backend *backend, const machine *on,
                          const gr_tensor *expected)
{
    gr_tensor *alone = run_on(tried, backend, on->alone);
    gr_tensor *three = run_on(tried, backend, on->three);
    if (expected->type == GR_FLOAT32)
        assert_floats_near(alone->data, expected->data, gr_tensor_count(expected),
                           tried->tolerance);
    else
        check_bytes(tried, on, alone, expected);
    check_bytes(tried, on, three, alone);
    gr_tensor_destroy(alone);
    gr_tensor_destroy(three);
}

/* A back end of only some ops gets the float graphs that have one, on the best instruction set. */
static size_t machines_for(const tested_backend *backend, const sketch *draft, size_t count)
{
    if (!backend->ops)
        return count;
    const gr_node *root = gr_root(draft->graph);
    for (size_t i = 0; draft->type == GR_FLOAT32 && i < root->children.count; i++)
        if (must_run(backend, root->children.items[i]->op))
            return 1;
    return 0;
}

static void check_trial(const trial *tried, const machine *machines, size_t count)
{
    gr_tensor *expected =
        run_sketch(&tried->draft, compile_sketch(tried, machines[0].alone, "reference"));
    const tested_backend *backend;
    for (size_t row = 0; (backend = tested_backend_at(row)); row++)
        for (size_t i = 0; i < machines_for(backend, &tried->draft, count); i++)
            check_backend(tried, backend, &machines[i], expected);
    gr_tensor_destroy(expected);
}

/* Whatever the processor's caches are, a plan is for these. */
static void set_caches(const machine *on, size_t l2_bytes)
{
    gr_runtime *runtimes[] = {on->alone, on->three};
    for (size_t i = 0; i < GRI_COUNT(runtimes); i++) {
        runtimes[i]->venue.target.l1_bytes = 32 << 10;
        runtimes[i]->venue.target.l2_bytes = l2_bytes;
    }
}

/* `tried` comes with its number, its tolerance and the draft's type. */
static void check_sketch(sketcher *draw, trial tried, const machine *machines, size_t count)
{
    sketch *draft = &tried.draft;
    bool is_quantized = draft->type != GR_FLOAT32;
    draft->seed = (uint64_t)tried.number;
    draft->graph = gr_graph_create();
    source result = draw(draft, &tried.kernel);
    for (size_t i = 0; i < count; i++)
        set_caches(&machines[i], draft->l2_bytes > 0 ? draft->l2_bytes : 1 << 20);
    gr_bind_output(result.node, result.output, gr_add_output(gr_root(draft->graph), "result"));
    check_trial(&tried, machines, count);
    if (is_quantized) {
        tried.rounding = GR_ROUND_FIXED;
        check_trial(&tried, machines, count);
    }
    for (size_t i = 0; i < draft->input_count; i++)
        gr_tensor_destroy(draft->inputs[i]);
    gr_graph_destroy(draft->graph);
}

/* Graphs take the two types in turn. */
static void check_all(sketcher *draw, int count, double tolerance, const gr_type types[2])
{
    machine machines[8];
    size_t available = 0;
    gri_instruction_set set;
    for (size_t i = 0; gri_instruction_set_at(i, &set); i++) {
        require(i < GRI_COUNT(machines));
        gr_error error;
        gr_runtime_options options = {.size = sizeof options, .instruction_set = set.name};
        machines[available].name = set.name;
        if (gr_runtime_create(1, &options, &machines[available].alone, &error) == GR_OK)
            assert_ok(gr_runtime_create(3, &options, &machines[available++].three, &error), error);
    }
    require(available > 0);
    for (int number = 0; number < affordable(count); number++) {
        trial tried = {.draft.type = types[number % 2], .number = number, .tolerance = tolerance};
        check_sketch(draw, tried, machines, available);
    }
    for (size_t i = 0; i < available; i++) {
        gr_runtime_destroy(machines[i].alone);
        gr_runtime_destroy(machines[i].three);
    }
}

void check_sketches(sketcher *draw, int count, double tolerance)
{
    check_all(draw, count, tolerance, (gr_type[]){GR_FLOAT32, GR_FLOAT32});
}

void check_int8_sketches(sketcher *draw, int count)
{
    check_all(draw, count, 0, (gr_type[]){GR_UINT8, GR_INT8});
}
