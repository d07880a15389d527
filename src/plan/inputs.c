/* The graph's inputs: what was declared, and what the caller says of them in this compilation. */
#include "base/names.h"
#include "plan/passes.h"

static gr_status mark_fixed(gri_compilation *compilation, const char *name)
{
    if (!name)
        return GRI_FAIL(compilation->error, GR_INVALID, "the name of an input to fix is NULL");
    gr_plan *plan = compilation->plan;
    int index = gr_plan_find_input(plan, name);
    if (index >= 0) {
        plan->inputs.items[index].role = GRI_FIXED;
        return GR_OK;
    }
    gri_suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < plan->inputs.count; i++)
        gri_suggestion_offer(&suggestion, plan->inputs.items[i].name);
    gri_error_set(compilation->error, GR_INVALID, "the graph has no input '%s' to fix", name);
    gri_suggestion_append(&suggestion, compilation->error);
    return GR_INVALID;
}

static gr_status choose_shape(const gri_declared_input *declared, const gr_tensor *given,
                              gr_tensor *tensor, gr_error *error)
{
    const gr_tensor *chosen = declared->fallback ? &declared->fallback->tensor : &declared->tensor;
    if (given)
        chosen = given;
    else if (gri_is_open(chosen))
        return GRI_FAIL(error, GR_INVALID, "it is declared as %s, and no concrete shape was given",
                        gri_tensor_text(chosen).text);
    *tensor = gr_tensor_wrap(NULL, chosen->type, chosen->shape, chosen->rank);
    return gri_port_value_check(tensor, error);
}

/* A constant of the enclosing plan is one of this plan too, and a dynamic value stays dynamic. */
static void inherit_input(gri_compilation *compilation, size_t index)
{
    const gri_value *outer = &compilation->enclosing_inputs[index];
    gri_value *value = compilation->flat.inputs.items[index].value;
    gri_plan_input *input = &compilation->plan->inputs.items[index];
    value->tensor = input->tensor = outer->tensor;
    value->blob = outer->blob;
    value->is_dynamic = input->is_dynamic = outer->is_dynamic;
    input->role = outer->blob ? GRI_FIXED : GRI_FED;
    input->tensor.data = NULL;
}

static gr_status settle_input(gri_compilation *compilation, size_t index)
{
    const gr_compile_options *options = &compilation->options;
    const gri_declared_input *declared = &compilation->root->inputs.items[index];
    bool is_given = index < options->input_count && options->inputs[index].type != GR_NO_TYPE;
    const gr_tensor *given = is_given ? &options->inputs[index] : NULL;
    gri_plan_input *input = &compilation->plan->inputs.items[index];
    gri_value *value = compilation->flat.inputs.items[index].value;
    GRI_TRY(choose_shape(declared, given, &value->tensor, compilation->error));
    /* A short list is a shape or its scales. Anything longer is data, and the shape is dynamic. */
    if (input->role == GRI_FED && value->need == GRI_DECIDES_SHAPES && given && given->data &&
        given->type != GR_POINTER && gr_tensor_count(given) <= (size_t)2 * GR_MAX_RANK)
        input->role = GRI_DECISIVE;

    gri_constant known = {.tensor = value->tensor};
    if (input->role != GRI_FED && given && (given->data || gr_tensor_count(given) == 0))
        GRI_TRY(gri_constant_copy(compilation->arena, given, &known, compilation->error));
    else if (declared->fallback && gri_tensor_fits(&declared->fallback->tensor, &value->tensor))
        known = *declared->fallback;
    else if (input->role != GRI_FED)
        return GRI_FAIL(compilation->error, GR_INVALID,
                        "it is to be a constant, so compiling needs its data");

    if (input->role != GRI_FED) {
        value->tensor = known.tensor;
        value->blob = known.blob;
    }
    /* A fixed input's data is left to the steps that need it, which may have packed it. */
    input->tensor = known.tensor;
    if (input->role == GRI_FIXED)
        input->tensor.data = NULL;
    else if (known.blob && !gri_arena_hold(&compilation->plan->arena, gri_blob_retain(known.blob)))
        return GRI_NO_MEMORY(compilation->error);
    return GR_OK;
}

gr_status gri_settle_inputs(gri_compilation *compilation)
{
    const gr_compile_options *options = &compilation->options;
    gr_plan *plan = compilation->plan;
    size_t count = compilation->flat.inputs.count;
    if (options->input_count > count)
        return GRI_FAIL(compilation->error, GR_INVALID, "%zu inputs were given; the graph has %zu",
                        options->input_count, count);
    if (options->input_count > 0 && !options->inputs)
        return GRI_FAIL(compilation->error, GR_INVALID, "the array of inputs is NULL");
    for (size_t i = 0; i < count; i++) {
        gri_plan_input input = {
            gri_arena_string(&plan->arena, compilation->flat.inputs.items[i].name)};
        if (!input.name || !GRI_PUSH(&plan->arena, &plan->inputs, input))
            return GRI_NO_MEMORY(compilation->error);
    }
    for (size_t i = 0; i < options->constant_count; i++)
        GRI_TRY(mark_fixed(compilation, options->constants ? options->constants[i] : NULL));
    for (size_t i = 0; i < count; i++) {
        if (compilation->enclosing_inputs) {
            inherit_input(compilation, i);
            continue;
        }
        gr_status status = settle_input(compilation, i);
        GRI_TRY(GRI_IN_CONTEXT(status, compilation->error, "input %zu (%s)", i,
                               plan->inputs.items[i].name));
    }
    return GR_OK;
}
