/* Making the leaves and values of the integers pass. */
#include "plan/integers/pass.h"

bool gri_hint_yields(const char *own, const char *other)
{
    return !own || (other && strcmp(own, other) == 0);
}

static bool has_memory(gri_integer_pass *pass, bool allocated)
{
    if (!allocated)
        pass->status = GRI_NO_MEMORY(pass->compilation->error);
    return allocated;
}

void *gri_pass_allocate(gri_integer_pass *pass, const void *from, size_t bytes)
{
    void *memory = gri_arena_allocate(pass->compilation->arena, 1, bytes);
    return has_memory(pass, memory) && from ? memcpy(memory, from, bytes) : memory;
}

gri_integer_facts *gri_facts_of(gri_integer_pass *pass, gri_value *value)
{
    if (!value->integer)
        value->integer = gri_pass_allocate(pass, NULL, sizeof *value->integer);
    return value->integer;
}

gri_value *gri_new_constant(gri_integer_pass *pass, gr_type type, const int64_t *shape, int rank)
{
    gri_compilation *compilation = pass->compilation;
    gri_value constant = {gr_tensor_wrap(NULL, type, shape, rank)};
    size_t bytes = gri_saturating_multiply(gr_tensor_count(&constant.tensor), gr_type_size(type));
    gr_status status =
        gri_spend(compilation->budget, bytes, "a constant result", compilation->error);
    if (status != GR_OK) {
        pass->status = status;
        return NULL;
    }
    gri_arena *arena = compilation->arena;
    constant.blob = gri_arena_hold(arena, gri_blob_create(&arena->allocator, bytes));
    if (!has_memory(pass, constant.blob))
        return NULL;
    constant.tensor.data = constant.blob->data;
    return gri_pass_allocate(pass, &constant, sizeof constant);
}

bool gri_list_leaf(gri_integer_pass *pass, gri_leaf *leaf)
{
    gri_compilation *compilation = pass->compilation;
    return has_memory(pass, GRI_PUSH(compilation->arena, &compilation->flat.leaves, leaf));
}

gri_leaf *gri_absorb(gri_integer_pass *pass, const gri_leaf *leaf, gri_leaf *rest)
{
    gri_leaf *copy = gri_pass_allocate(pass, leaf, sizeof *leaf);
    if (copy)
        copy->fused = rest;
    return copy;
}

gri_value *gri_add_leaf(gri_integer_pass *pass, const gri_leaf *main, const gri_recipe *recipe)
{
    gri_leaf *leaf = gri_absorb(pass, main, recipe->absorbed);
    gri_value *output = gri_pass_allocate(pass, NULL, sizeof *output);
    if (!leaf || !output)
        return NULL;
    output->tensor = gr_tensor_wrap(NULL, recipe->type, recipe->shape->shape, recipe->shape->rank);
    output->producer = leaf;
    leaf->op = recipe->op;
    leaf->is_rewritten = true;
    leaf->inputs =
        gri_pass_allocate(pass, recipe->inputs, recipe->input_count * sizeof(gri_value *));
    leaf->input_count = recipe->input_count;
    leaf->outputs = gri_pass_allocate(pass, &output, sizeof(gri_value *));
    leaf->output_count = 1;
    leaf->parameters = gri_pass_allocate(pass, recipe->parameters, recipe->op->parameter_bytes);
    leaf->scratch_bytes = 0;
    return pass->status == GR_OK && gri_list_leaf(pass, leaf) ? output : NULL;
}

gri_value *gri_reshaped(gri_integer_pass *pass, const gri_leaf *main, gri_value *value,
                        const gr_tensor *shape)
{
    if (!value || gri_same_shape(&value->tensor, shape))
        return value;
    gri_value *inputs[] = {value, gri_new_constant(pass, GR_INT64, GR_INTS(shape->rank))};
    if (!inputs[1])
        return NULL;
    memcpy(inputs[1]->tensor.data, shape->shape, gr_tensor_bytes(&inputs[1]->tensor));
    gri_recipe recipe = {gri_op_find("Reshape"), inputs, 2, NULL, value->tensor.type, shape};
    gri_value *view = gri_add_leaf(pass, main, &recipe);
    if (view)
        view->producer->flops = 0;
    return view;
}
