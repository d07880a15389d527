/* A map leaf: its child graph is a plan of its own, for one item. */
#include "plan/passes.h"

#include <inttypes.h>
#include <string.h>

static gr_tensor with_new_axis(const gr_tensor *tensor)
{
    gr_tensor stacked = {.type = tensor->type, .rank = tensor->rank + 1, .shape = {GR_ANY}};
    memcpy(stacked.shape + 1, tensor->shape, sizeof stacked.shape - sizeof *stacked.shape);
    return stacked;
}

static bool keeps_axis(const gr_tensor *arriving, const gr_tensor *declared)
{
    if (arriving->rank == GR_ANY)
        return declared->rank > 0 && declared->shape[0] == 1;
    return declared->rank == arriving->rank;
}

static gr_tensor slice_of(gr_tensor arriving, bool keeps)
{
    arriving.data = NULL;
    if (arriving.rank == GR_ANY)
        return arriving;
    if (!keeps)
        return gr_tensor_wrap(NULL, arriving.type, arriving.shape + 1, arriving.rank - 1);
    arriving.shape[0] = 1;
    return arriving;
}

typedef struct mapping {
    gri_map_step step;
    gri_value *slices; /* what the child is compiled for */
    size_t sliced_count;
    bool keeps_axis; /* the first sliced input does */
    int64_t items;   /* or GR_ANY */
} mapping;

static gr_status count_items(mapping *map, const gri_value *value, bool keeps, gr_error *error)
{
    if (value->tensor.rank == 0)
        return GRI_FAIL(error, GR_INVALID, "%s has no axis to slice; it can be passed whole",
                        gri_tensor_text(&value->tensor).text);
    if (map->sliced_count++ == 0)
        map->keeps_axis = keeps;
    int64_t items = value->is_dynamic ? GR_ANY : value->tensor.shape[0];
    if (items != GR_ANY && map->items != GR_ANY && items != map->items)
        return GRI_FAIL(error, GR_INVALID,
                        "it has %" PRId64 " items, but an earlier input has %" PRId64, items,
                        map->items);
    if (items != GR_ANY)
        map->items = items;
    return GR_OK;
}

static gr_status slice_input(mapping *map, const gri_leaf *leaf, size_t port, gri_map_input *input,
                             gr_error *error)
{
    const gr_node *node = leaf->node;
    const gri_declared_input *declared = &node->inputs.items[port];
    const gri_value *value = leaf->inputs[port];
    bool is_connected = port < node->sources.count && node->sources.items[port].node;
    bool keeps = keeps_axis(&value->tensor, &declared->tensor);
    input->is_sliced = is_connected && !declared->is_whole;
    if (input->is_sliced)
        GRI_TRY(count_items(map, value, keeps, error));
    map->slices[port].blob = input->is_sliced ? NULL : value->blob;
    gr_tensor *slice = &map->slices[port].tensor;
    *slice = gri_fill_open(input->is_sliced ? slice_of(value->tensor, keeps) : value->tensor,
                           &declared->tensor);
    if (gri_is_open(slice))
        return GRI_FAIL(error, GR_INVALID,
                        "only a run can tell the shape of %s, so the port must declare it",
                        gri_tensor_text(slice).text);
    input->expected = input->is_sliced && !keeps ? with_new_axis(slice) : *slice;
    input->expected.data = NULL;
    if (input->is_sliced)
        input->expected.shape[0] = GR_ANY;
    if (input->expected.rank > GR_MAX_RANK)
        return GRI_FAIL(error, GR_OVER_LIMIT, "a stack of %s has too many axes",
                        gri_tensor_text(slice).text);
    return GR_OK;
}

static gr_status stack_output(const mapping *map, const gri_operand *result, gr_tensor *stacked,
                              gri_value *output, gr_error *error)
{
    if (result->storage == GRI_IN_POOL || result->tensor.type == GR_POINTER)
        return GRI_FAIL(error, GR_UNSUPPORTED,
                        "it is dynamic or a pointer, so the items' cannot be stacked");
    bool joins = map->keeps_axis && result->tensor.rank > 0 && result->tensor.shape[0] == 1;
    *stacked = joins ? result->tensor : with_new_axis(&result->tensor);
    stacked->data = NULL;
    stacked->shape[0] = GR_ANY;
    output->tensor = *stacked;
    output->tensor.shape[0] = map->items;
    output->is_dynamic = map->items == GR_ANY;
    return gri_declaration_check(output->tensor, error);
}

gr_status gri_infer_map(gri_compilation *compilation, gri_leaf *leaf)
{
    gri_arena *arena = &compilation->plan->arena;
    gr_error *error = compilation->error;
    gri_map_input *inputs = GRI_NEW(arena, gri_map_input, leaf->input_count);
    gr_tensor *outputs = GRI_NEW(arena, gr_tensor, leaf->output_count);
    mapping map = {.step = {.inputs = inputs, .outputs = outputs},
                   .slices = GRI_NEW(compilation->arena, gri_value, leaf->input_count),
                   .items = GR_ANY};
    if (!inputs || !outputs || !map.slices)
        return GRI_NO_MEMORY(error);
    for (size_t port = 0; port < leaf->input_count; port++) {
        gr_status status = slice_input(&map, leaf, port, &inputs[port], error);
        GRI_TRY(GRI_IN_CONTEXT(status, error, "input %zu (%s)", port,
                               leaf->node->inputs.items[port].name));
    }
    if (map.sliced_count == 0)
        return GRI_FAIL(error, GR_INVALID, "it is a map, but has no input to slice");
    GRI_TRY(gri_compile_child(compilation, leaf, leaf->node, map.slices, &map.step.child, error));
    for (size_t port = 0; port < leaf->output_count; port++) {
        const gri_plan_output *result = &map.step.child->outputs.items[port];
        gr_status status =
            stack_output(&map, result->operand, &outputs[port], leaf->outputs[port], error);
        GRI_TRY(GRI_IN_CONTEXT(status, error, "output %zu (%s)", port, result->name));
    }
    size_t threads = compilation->venue->target.threads;
    map.step.is_dynamic = map.items == GR_ANY;
    map.step.width =
        map.step.is_dynamic || (uint64_t)map.items > threads ? threads : (size_t)map.items;
    map.step.index = compilation->plan->nest_count++;
    gri_add_run_bytes(compilation->plan, map.step.child->run_bytes, map.step.width);
    for (size_t port = 0; !map.step.is_dynamic && port < leaf->input_count; port++)
        if (inputs[port].is_sliced)
            inputs[port].expected.shape[0] = map.items;
    leaf->parameters = gri_arena_copy(arena, &map.step, 1, sizeof map.step);
    return leaf->parameters ? GR_OK : GRI_NO_MEMORY(error);
}

gr_status gri_lower_map(gri_compilation *compilation, gri_leaf *leaf)
{
    gri_step step = gri_step_of(leaf, "map");
    return gri_emit_own(compilation, leaf, GRI_MAP_STEP, &step);
}
