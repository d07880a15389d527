#include "export/user_calls.h"

#include "export/c_text.h"
#include "export/export.h"

#include <math.h>
#include <string.h>

/* C99 promises no longer string literal. */
enum {
    LONGEST_STRING = 4095
};

static const char *refuse_attributes(const gri_attributes *attributes)
{
    for (size_t i = 0; i < attributes->count; i++) {
        const gri_attribute *one = &attributes->items[i];
        if (one->kind == GRI_STRINGS || one->kind == GRI_TENSOR)
            return "an attribute is a tensor or a list of strings";
        if (one->kind == GRI_STRING && strlen(one->strings[0]) > LONGEST_STRING)
            return "an attribute is a string of over 4095 bytes";
    }
    return NULL;
}

const char *gri_refuse_user_call(const gr_plan *plan, size_t step)
{
    const gri_function_step *node = plan->steps[step].parameters;
    const gri_function *function = node->function;
    if (function->given.create_state)
        return "it has state, and a bundle keeps nothing between calls";
    if (node->shapes_late || node->dynamic_outputs)
        return "its shape depends on data";
    if (node->level_count > 1 || (node->level_count == 1 && node->levels->depth != node->depth))
        return "its parent has instances";
    if (node->level_count == 1) {
        const gri_operand *extents = gri_port_of(plan, step, function->input_count);
        if (extents->storage != GRI_IN_PLAN || gri_instance_count(&extents->tensor) == 0)
            return "its instances are none, or depend on data";
    }
    for (size_t port = 0; port < plan->steps[step].input_count + function->output_count; port++) {
        const gri_operand *operand = gri_port_of(plan, step, port);
        if (operand && operand->tensor.type == GR_POINTER)
            return "a port is a pointer";
    }
    return refuse_attributes(&node->attributes);
}

typedef struct builder {
    gri_arena *arena;
    gri_user_call *call;
    bool is_whole;
} builder;

static const char *kept(builder *made, const char *text)
{
    made->is_whole = made->is_whole && text;
    return text ? text : "";
}

#define FORMAT(made, ...) kept((made), gri_arena_format((made)->arena, __VA_ARGS__))

static void add(builder *made, gri_user_parameter parameter)
{
    made->is_whole = made->is_whole && GRI_PUSH(made->arena, &made->call->parameters, parameter);
}

/* A word never has two '_' in a row, so adding the number after two makes it unique. */
static const char *new_name(builder *made, const char *role, const char *given)
{
    const char *name = FORMAT(made, "%s_%s", role, gri_c_word(given).text);
    for (size_t i = 0; i < made->call->parameters.count; i++)
        if (strcmp(made->call->parameters.items[i].name, name) == 0)
            return FORMAT(made, "%s__%zu", name, made->call->parameters.count);
    return name;
}

static void add_list(builder *made, const char *name, gr_type type, const void *data, size_t count)
{
    add(made,
        (gri_user_parameter){FORMAT(made, "const %s *", gri_c_type(type)), name,
                             .elements = gr_tensor_wrap(data, type, GR_INTS((int64_t)count))});
}

/* The shape is passed only where the function leaves it open. */
static void add_port(builder *made, const gri_function_port *port, const gri_operand *operand)
{
    const gr_tensor *tensor = &operand->tensor;
    bool is_written = port->flags & GR_OUT;
    const char *role = gri_is_in_out(port) ? "in_out" : is_written ? "output" : "input";
    const char *name = new_name(made, role, port->name);
    const char *type = FORMAT(made, "%s%s *", is_written ? "" : "const ", gri_c_type(tensor->type));
    add(made, (gri_user_parameter){type, name, operand});
    gr_tensor declared = port->declared;
    declared.type = tensor->type;
    if (!gri_is_open(&declared))
        return;
    add_list(made, FORMAT(made, "shape_of_%s", name), GR_INT64, tensor->shape,
             (size_t)tensor->rank);
    if (declared.rank == GR_ANY)
        add(made, (gri_user_parameter){"int ", FORMAT(made, "rank_of_%s", name),
                                       .literal = FORMAT(made, "%d", tensor->rank)});
}

/* Octal escapes have a fixed length, so none can take in the character after it. */
static const char *string_literal(builder *made, const char *text)
{
    char *literal = GRI_NEW(made->arena, char, 4 * strlen(text) + 3);
    if (!literal)
        return kept(made, NULL);
    char *end = literal;
    *end++ = '"';
    for (; *text; text++) {
        if (*text >= ' ' && *text <= '~' && !strchr("\"\\?", *text))
            *end++ = *text;
        else
            end += snprintf(end, 5, "\\%03o", (unsigned char)*text);
    }
    *end = '"';
    return literal;
}

/* The rule has the kind that the function expects: an integer may have been given for a float. */
static void add_attribute(builder *made, const gri_attribute_rule *rule, const gri_attribute *given)
{
    const char *name = new_name(made, "attribute", rule->name);
    if (rule->kind == GRI_STRING) {
        add(made, (gri_user_parameter){"const char *", name,
                                       .literal = string_literal(made, given->strings[0])});
        return;
    }
    bool is_float = rule->kind == GRI_FLOAT || rule->kind == GRI_FLOATS;
    gr_type type = is_float ? GR_FLOAT32 : GR_INT64;
    const void *data = is_float ? (const void *)given->floats : given->ints;
    for (size_t i = 0; is_float && i < given->count; i++)
        made->call->needs_math_header |= !isfinite(given->floats[i]);
    if (rule->kind == GRI_INT || rule->kind == GRI_FLOAT) {
        gr_tensor value = gr_tensor_wrap(data, type, NULL, 0);
        add(made,
            (gri_user_parameter){is_float ? "float " : "int64_t ", name,
                                 .literal = FORMAT(made, "%s", gri_c_element(&value, 0).text)});
        return;
    }
    add_list(made, name, type, data, given->count);
    add(made, (gri_user_parameter){"int ", FORMAT(made, "count_of_%s", name),
                                   .literal = FORMAT(made, "%zu", given->count)});
}

bool gri_describe_user_call(gr_plan *plan, size_t step, gri_user_call *call)
{
    const gri_function_step *node = plan->steps[step].parameters;
    const gri_function *function = node->function;
    builder made = {&plan->arena, call, true};
    *call = (gri_user_call){function->given.name};
    size_t first_output = plan->steps[step].input_count;
    for (size_t i = 0; i < function->input_count; i++) {
        const gri_function_port *port = &function->inputs[i];
        const gri_operand *operand =
            gri_port_of(plan, step, gri_is_in_out(port) ? first_output + port->counterpart : i);
        if (operand)
            add_port(&made, port, operand);
    }
    for (size_t i = 0; i < function->output_count; i++)
        if (!gri_is_in_out(&function->outputs[i]))
            add_port(&made, &function->outputs[i], gri_port_of(plan, step, first_output + i));
    for (const gri_attribute_rule *rule = function->attribute_rules; rule && rule->name; rule++) {
        const gri_attribute *given = gri_attribute_find(&node->attributes, rule->name);
        if (given)
            add_attribute(&made, rule, given);
    }
    if (node->level_count > 0) {
        const gr_tensor *extents = &gri_port_of(plan, step, function->input_count)->tensor;
        add_list(&made, "instances", GR_INT64, extents->data, gr_tensor_count(extents));
    }
    return made.is_whole;
}

bool gri_same_user_function(const gri_user_call *a, const gri_user_call *b)
{
    bool same = a->function && b->function && strcmp(a->function, b->function) == 0 &&
                a->parameters.count == b->parameters.count;
    for (size_t i = 0; same && i < a->parameters.count; i++)
        same = strcmp(a->parameters.items[i].type, b->parameters.items[i].type) == 0 &&
               strcmp(a->parameters.items[i].name, b->parameters.items[i].name) == 0;
    return same;
}
