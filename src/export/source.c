/* Writing a bundle's source: the kernels, the constants, a function for each layer, and the one
 * that calls them in turn. */
#include "export/c_text.h"
#include "export/export.h"

#include <math.h>
#include <string.h>

static bool is_finite(const gr_tensor *tensor)
{
    bool finite = true;
    for (size_t i = 0; tensor->type == GR_FLOAT32 && i < gr_tensor_count(tensor); i++)
        finite = finite && isfinite(((const float *)tensor->data)[i]);
    return finite && tensor->type != GR_FLOAT64;
}

/* Not every compiler for a microcontroller comes with that header, so it is left out if it can be.
 */
static bool needs_math_header(const gri_bundle *bundle)
{
    const gr_plan *plan = bundle->plan;
    for (size_t i = 0; i < plan->operands.count; i++)
        if (bundle->defines_constant[i] && !is_finite(&plan->operands.items[i]->tensor))
            return true;
    for (size_t i = 0; i < plan->report.step_count; i++) {
        const gri_layer *layer = gri_layer_of(plan, i);
        if (bundle->user_calls[i].needs_math_header)
            return true;
        if (layer && (strstr(layer->body.items, "INFINITY") || strstr(layer->body.items, "NAN")))
            return true;
    }
    return false;
}

static void write_constant(FILE *out, const gri_bundle *bundle, const gri_operand *operand)
{
    gr_tensor stored = operand->tensor;
    stored.type = gr_type_size(stored.type) == 1 ? GR_INT8 : stored.type;
    size_t count = gr_tensor_count(&stored);
    fprintf(out, "\nstatic const %s %s[%zu] WEIGHTS = ", gri_c_type(stored.type),
            bundle->constants[operand->index], gri_max(count, 1));
    gri_write_elements(out, &stored, "");
}

static void write_constants(FILE *out, const gri_bundle *bundle)
{
    const char *prefix = bundle->macro_prefix;
    fprintf(
        out,
        "\n/* ---- Constants. Define %s_WEIGHTS_SECTION as a string to choose their section. */\n\n"
        "#ifdef %s_WEIGHTS_SECTION\n"
        "#define WEIGHTS __attribute__((aligned(16), section(%s_WEIGHTS_SECTION)))\n"
        "#else\n#define WEIGHTS __attribute__((aligned(16)))\n#endif\n",
        prefix, prefix, prefix);
    for (size_t i = 0; i < bundle->plan->operands.count; i++)
        if (bundle->defines_constant[i])
            write_constant(out, bundle, bundle->plan->operands.items[i]);
}

static void write_layer(FILE *out, const gri_bundle *bundle, size_t step)
{
    const gri_layer *layer = gri_layer_of(bundle->plan, step);
    fputc('\n', out);
    gri_c_list parameters = {out, (size_t)fprintf(out, "LAYER void %s(", bundle->functions[step]),
                             "    "};
    for (size_t port = 0; port < layer->inputs.count + layer->outputs.count; port++) {
        const gri_operand *operand = gri_port_of(bundle->plan, step, port);
        if (!operand)
            continue;
        bool is_input = port < layer->inputs.count;
        char text[100];
        snprintf(text, sizeof text, "%s%s *%s", is_input ? "const " : "",
                 gri_argument_type(operand->tensor.type),
                 is_input ? layer->inputs.items[port].name
                          : layer->outputs.items[port - layer->inputs.count].name);
        gri_add_item(&parameters, text);
    }
    fprintf(out, ")\n{\n%s}\n", layer->body.items);
}

gri_text gri_pointer_to(const gri_bundle *bundle, const gri_operand *operand, const char *type)
{
    gri_text pointer;
    if (operand->storage == GRI_IN_ARENA) {
        snprintf(pointer.text, sizeof pointer.text, "(%s *)ARENA(%zu)", type, operand->place);
        return pointer;
    }
    const char *name = bundle->constants[operand->index];
    const char *own_type = gri_argument_type(operand->tensor.type);
    if (operand->storage != GRI_IN_PLAN) {
        name =
            (operand->storage == GRI_AT_CALLER ? bundle->inputs : bundle->outputs)[operand->place];
        own_type = gri_c_type(operand->tensor.type);
    }
    if (strcmp(type, own_type) == 0)
        snprintf(pointer.text, sizeof pointer.text, "%s", name);
    else
        snprintf(pointer.text, sizeof pointer.text, "(%s%s *)%s",
                 operand->storage == GRI_IN_OUTPUT ? "" : "const ", type, name);
    return pointer;
}

static void write_copy(FILE *out, const gri_bundle *bundle, const gri_operand *from, const char *to)
{
    if (gr_tensor_count(&from->tensor) > 0)
        fprintf(out, "    for (int32_t i = 0; i < %zu; i++)\n        (%s)[i] = (%s)[i];\n",
                gr_tensor_count(&from->tensor), to,
                gri_pointer_to(bundle, from, gri_c_type(from->tensor.type)).text);
}

static void write_user_call(FILE *out, const gri_bundle *bundle, size_t step)
{
    const gri_user_parameter *parameters = bundle->user_calls[step].parameters.items;
    size_t count = bundle->user_calls[step].parameters.count;
    fputs("    {\n", out);
    for (size_t i = 0; i < count; i++) {
        if (parameters[i].elements.rank == 0)
            continue;
        fprintf(out,
                "        static const %s list_%zu[] = ", gri_c_type(parameters[i].elements.type),
                i);
        gri_write_elements(out, &parameters[i].elements, "        ");
    }
    gri_c_list arguments = {
        out, (size_t)fprintf(out, "        int status = %s(", bundle->functions[step]),
        "            "};
    for (size_t i = 0; i < count; i++) {
        const gri_operand *operand = parameters[i].operand;
        gri_text text;
        if (operand)
            text = gri_pointer_to(bundle, operand, gri_c_type(operand->tensor.type));
        else
            snprintf(text.text, sizeof text.text, "list_%zu", i);
        gri_add_item(&arguments, parameters[i].literal ? parameters[i].literal : text.text);
    }
    fputs(");\n        if (status != 0)\n            return status;\n    }\n", out);
}

static void write_step(FILE *out, const gri_bundle *bundle, size_t step)
{
    const gri_step_report *report = &bundle->plan->report.steps[step];
    fprintf(out, "\n    /* %s '%s'", gri_c_comment(report->nodes->op).text,
            gri_c_comment(report->nodes->name).text);
    fprintf(out, "%s%s */\n", report->output ? ": " : "",
            report->output ? gri_tensor_text(report->output).text : "");
    if (gri_is_user_step(bundle->plan, step)) {
        write_user_call(out, bundle, step);
        return;
    }
    const gri_layer *layer = gri_layer_of(bundle->plan, step);
    if (!layer) {
        const gri_operand *to = gri_port_of(bundle->plan, step, 1);
        write_copy(out, bundle, gri_port_of(bundle->plan, step, 0),
                   gri_pointer_to(bundle, to, gri_c_type(to->tensor.type)).text);
        return;
    }
    gri_c_list arguments = {out, (size_t)fprintf(out, "    %s(", bundle->functions[step]),
                            "        "};
    for (size_t port = 0; port < layer->inputs.count + layer->outputs.count; port++) {
        const gri_operand *operand = gri_port_of(bundle->plan, step, port);
        if (operand)
            gri_add_item(
                &arguments,
                gri_pointer_to(bundle, operand, gri_argument_type(operand->tensor.type)).text);
    }
    fputs(");\n", out);
}

static void write_run(FILE *out, const gri_bundle *bundle)
{
    const gr_plan *plan = bundle->plan;
    fputs("\n#define ARENA(offset) (void *)((char *)arena + (offset))\n\n", out);
    gri_write_signature(out, bundle);
    fputs("\n{\n    if ((uintptr_t)arena % 16 != 0)\n        return -1;\n", out);
    for (size_t i = 0; i < plan->inputs.count; i++)
        if (plan->inputs.items[i].role != GRI_FIXED)
            fprintf(out, "    (void)%s;\n", bundle->inputs[i]);
    for (size_t i = 0; i < plan->report.step_count; i++)
        write_step(out, bundle, i);
    /* A constant, or the same bytes as an earlier output. */
    for (size_t i = 0; i < plan->outputs.count; i++) {
        const gri_operand *operand = plan->outputs.items[i].operand;
        if (gr_tensor_count(&operand->tensor) == 0)
            fprintf(out, "    (void)%s;\n", bundle->outputs[i]);
        else if (operand->storage != GRI_IN_OUTPUT || operand->place != i)
            write_copy(out, bundle, operand, bundle->outputs[i]);
    }
    fputs("    return 0;\n}\n", out);
}

bool gri_write_source(FILE *out, const gri_bundle *bundle)
{
    fprintf(
        out,
        "/* %s: a network exported by graphrun for the target '%s'. Do not edit: export again. */\n"
        "#include \"%s.h\"\n%s",
        bundle->name, bundle->target->name, bundle->name,
        needs_math_header(bundle) ? "\n#include <math.h>\n" : "");
    if (!gri_embed_kernels(out, bundle))
        return false;
    write_constants(out, bundle);
    fputs("\n/* ---- Layers. */\n", out);
    for (size_t i = 0; i < bundle->plan->report.step_count; i++)
        if (bundle->defines_function[i] && gri_layer_of(bundle->plan, i))
            write_layer(out, bundle, i);
    write_run(out, bundle);
    return true;
}
