/* The identifiers of a bundle. Each starts with a word of ours, so none is a keyword or a kernel's.
 */
#include "export/c_text.h"
#include "export/export.h"

#include <string.h>

static bool is_among(const char *const *names, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (names[i] && strcmp(names[i], name) == 0)
            return true;
    return false;
}

/* A parameter of the run function must not hide what that function uses. */
static bool is_global(const gri_bundle *bundle, const char *name)
{
    size_t length = strlen(bundle->name);
    return (strncmp(name, bundle->name, length) == 0 && strcmp(name + length, "_run") == 0) ||
           is_among(bundle->functions, bundle->plan->report.step_count, name) ||
           is_among(bundle->constants, bundle->plan->operands.count, name);
}

/* A word never has two '_' in a row, so adding the number after two makes it unique. */
static bool name_port(const gri_bundle *bundle, const char **names, size_t index, const char *side,
                      const char *port)
{
    gri_arena *arena = &bundle->plan->arena;
    gri_text word = gri_c_word(port);
    size_t length = strlen(side);
    bool says_side = strncmp(word.text, side, length) == 0;
    const char *name = gri_arena_format(arena, "%s%s%s", says_side ? "" : side,
                                        says_side || !word.text[0] ? "" : "_", word.text);
    while (name && (is_among(names, index, name) || is_global(bundle, name)))
        name = gri_arena_format(arena, "%s__%zu", name, index);
    names[index] = name;
    return name != NULL;
}

static bool name_ports(gri_bundle *bundle)
{
    gr_plan *plan = bundle->plan;
    bundle->inputs = GRI_NEW(&plan->arena, const char *, plan->inputs.count);
    bundle->outputs = GRI_NEW(&plan->arena, const char *, plan->outputs.count);
    bool named = bundle->inputs && bundle->outputs;
    for (size_t i = 0; named && i < plan->inputs.count; i++)
        named = name_port(bundle, bundle->inputs, i, "input", plan->inputs.items[i].name);
    for (size_t i = 0; named && i < plan->outputs.count; i++)
        named = name_port(bundle, bundle->outputs, i, "output", plan->outputs.items[i].name);
    return named;
}

static bool same_function(const gr_plan *plan, size_t first, size_t second)
{
    const gri_layer *a = gri_layer_of(plan, first);
    const gri_layer *b = gri_layer_of(plan, second);
    return a && strcmp(a->kind, b->kind) == 0 && strcmp(a->body.items, b->body.items) == 0;
}

static bool same_elements(const gr_tensor *a, const gr_tensor *b)
{
    return gr_tensor_bytes(a) == gr_tensor_bytes(b) &&
           strcmp(gri_argument_type(a->type), gri_argument_type(b->type)) == 0 &&
           memcmp(a->data, b->data, gr_tensor_bytes(a)) == 0;
}

/* It is named for its first use. */
static bool name_constant(gri_bundle *bundle, const gri_operand *operand, const char *kind,
                          size_t number, const char *role)
{
    gr_plan *plan = bundle->plan;
    if (!operand || operand->storage != GRI_IN_PLAN || bundle->constants[operand->index])
        return true;
    const char **name = &bundle->constants[operand->index];
    for (size_t i = 0; !*name && i < plan->operands.count; i++)
        if (bundle->defines_constant[i] &&
            same_elements(&plan->operands.items[i]->tensor, &operand->tensor))
            *name = bundle->constants[i];
    if (*name)
        return true;
    bundle->defines_constant[operand->index] = true;
    *name = gri_arena_format(&plan->arena, "%s_of_%s_%zu", role, kind, number);
    return *name != NULL;
}

/* Nodes that give one function different parameters each have a declaration of their own. */
static bool name_user_call(gri_bundle *bundle, size_t index)
{
    gri_arena *arena = &bundle->plan->arena;
    gri_user_call *call = &bundle->user_calls[index];
    if (!gri_describe_user_call(bundle->plan, index, call))
        return false;
    size_t first = 0;
    while (!gri_same_user_function(&bundle->user_calls[first], call))
        first++;
    bundle->defines_function[index] = first == index;
    const char *name = bundle->functions[first];
    if (first == index) {
        name = gri_arena_format(arena, "%s_user_%s", bundle->name, gri_c_word(call->function).text);
        if (name && is_among(bundle->functions, index, name))
            name = gri_arena_format(arena, "%s__%zu", name, index);
    }
    bundle->functions[index] = name;
    return name != NULL;
}

static bool name_step(gri_bundle *bundle, size_t index)
{
    gr_plan *plan = bundle->plan;
    const gri_plan_step *step = &plan->steps[index];
    const gri_layer *layer = gri_layer_of(plan, index);
    /* The extents of a function's instances come last, and are passed as a list. */
    bool is_user = gri_is_user_step(plan, index);
    size_t count = is_user ? ((const gri_function_step *)step->parameters)->function->input_count
                           : step->input_count;
    for (size_t port = 0; port < count; port++) {
        const gri_operand *operand = gri_port_of(plan, index, port);
        bool is_new = operand && !bundle->constants[operand->index];
        char numbered[32];
        snprintf(numbered, sizeof numbered, "constant_%zu", port);
        if (!name_constant(bundle, operand, layer ? layer->kind : "step", index,
                           layer ? layer->inputs.items[port].name : numbered))
            return false;
        if (is_new && bundle->defines_constant[operand->index])
            bundle->constant_bytes[index] += gr_tensor_bytes(&operand->tensor);
    }
    if (!layer)
        return !is_user || name_user_call(bundle, index);
    size_t first = 0;
    while (!same_function(plan, first, index))
        first++;
    bundle->defines_function[index] = first == index;
    bundle->functions[index] =
        gri_arena_format(&plan->arena, "%s_%s_%zu", bundle->name, layer->kind, first);
    return bundle->functions[index] != NULL;
}

bool gri_name_bundle(gri_bundle *bundle)
{
    gr_plan *plan = bundle->plan;
    gri_arena *arena = &plan->arena;
    char *upper = gri_arena_string(arena, bundle->name);
    for (char *letter = upper; letter && *letter; letter++)
        *letter = (char)(*letter >= 'a' ? *letter - 'a' + 'A' : *letter);
    bundle->macro_prefix = upper;
    bundle->name = gri_arena_string(arena, bundle->name);
    bundle->functions = GRI_NEW(arena, const char *, plan->report.step_count);
    bundle->defines_function = GRI_NEW(arena, bool, plan->report.step_count);
    bundle->constants = GRI_NEW(arena, const char *, plan->operands.count);
    bundle->defines_constant = GRI_NEW(arena, bool, plan->operands.count);
    bundle->constant_bytes = GRI_NEW(arena, size_t, plan->report.step_count);
    bundle->user_calls = GRI_NEW(arena, gri_user_call, plan->report.step_count);
    bool named = upper && bundle->name && bundle->functions && bundle->defines_function &&
                 bundle->constants && bundle->defines_constant && bundle->constant_bytes &&
                 bundle->user_calls;
    for (size_t i = 0; named && i < plan->report.step_count; i++)
        named = name_step(bundle, i);
    for (size_t i = 0; named && i < plan->outputs.count; i++)
        named = name_constant(bundle, plan->outputs.items[i].operand, "output", i, "value");
    return named && name_ports(bundle);
}
