/* Writing a bundle's header. */
#include "export/c_text.h"
#include "export/export.h"

#include <inttypes.h>

void gri_write_signature(FILE *out, const gri_bundle *bundle)
{
    const gr_plan *plan = bundle->plan;
    fprintf(out, "int %s_run(", bundle->name);
    for (size_t i = 0; i < plan->inputs.count; i++)
        if (plan->inputs.items[i].role != GRI_FIXED)
            fprintf(out, "const %s *%s, ", gri_c_type(plan->inputs.items[i].tensor.type),
                    bundle->inputs[i]);
    for (size_t i = 0; i < plan->outputs.count; i++)
        fprintf(out, "%s *%s, ", gri_c_type(plan->outputs.items[i].operand->tensor.type),
                bundle->outputs[i]);
    fputs("void *arena)", out);
}

/* Its macros start with `stem`, which is numbered so that a program need not know the model's
 * names. */
static void write_port(FILE *out, const char *stem, const char *parameter, const gr_port *port)
{
    const gr_tensor *tensor = &port->tensor;
    fprintf(out, "\n/* %s: '%s', %s */\n", parameter, gri_c_comment(port->name).text,
            gri_tensor_text(tensor).text);
    fprintf(out, "#define %s_TYPE %s\n#define %s_RANK %d\n", stem, gri_c_type(tensor->type), stem,
            tensor->rank);
    for (int axis = 0; axis < tensor->rank; axis++) {
        if (axis == 0)
            fprintf(out, "#define %s_SHAPE {", stem);
        fprintf(out, "%" PRId64 "%s", tensor->shape[axis], axis + 1 < tensor->rank ? ", " : "}\n");
    }
    fprintf(out, "#define %s_COUNT %zu\n", stem, gr_tensor_count(tensor));
    if (port->scale != 0)
        fprintf(out, "#define %s_SCALE %s\n#define %s_ZERO_POINT (%" PRId32 ")\n", stem,
                gri_c_float(port->scale).text, stem, port->zero_point);
}

static void write_ports(FILE *out, const gri_bundle *bundle)
{
    gr_port port = {.size = sizeof port};
    char stem[100];
    for (int i = 0, number = 0; gr_plan_input(bundle->plan, i, &port); i++) {
        if (bundle->plan->inputs.items[i].role == GRI_FIXED)
            continue;
        snprintf(stem, sizeof stem, "%s_INPUT_%d", bundle->macro_prefix, number++);
        write_port(out, stem, bundle->inputs[i], &port);
    }
    for (int i = 0; gr_plan_output(bundle->plan, i, &port); i++) {
        snprintf(stem, sizeof stem, "%s_OUTPUT_%d", bundle->macro_prefix, i);
        write_port(out, stem, bundle->outputs[i], &port);
    }
}

static void write_user_function(FILE *out, const gri_bundle *bundle, size_t step)
{
    const gri_user_call *call = &bundle->user_calls[step];
    fprintf(out, "\n/* Define this as the graph's function '%s'. It returns 0 on success.\n",
            gri_c_comment(call->function).text);
    fprintf(out, " * At its first node, '%s':",
            gri_c_comment(bundle->plan->report.steps[step].nodes->name).text);
    const gri_user_parameter *parameters = call->parameters.items;
    for (size_t i = 0; i < call->parameters.count; i++)
        if (parameters[i].operand)
            fprintf(out, "\n *     %s is %s", parameters[i].name,
                    gri_tensor_text(&parameters[i].operand->tensor).text);
    fputs(" */\n", out);
    gri_c_list list = {out, (size_t)fprintf(out, "int %s(", bundle->functions[step]), "    "};
    for (size_t i = 0; i < call->parameters.count; i++) {
        char text[100];
        snprintf(text, sizeof text, "%s%s", parameters[i].type, parameters[i].name);
        gri_add_item(&list, text);
    }
    fputs(list.count > 0 ? ");\n" : "void);\n", out);
}

bool gri_write_header(FILE *out, const gri_bundle *bundle)
{
    const char *prefix = bundle->macro_prefix;
    fprintf(out,
            "/* %s: a network exported by graphrun for the target '%s'. Compile %s.c as C99.\n"
            " * Tensors are dense and row-major. A quantised element q stands for\n"
            " * (q - ZERO_POINT) * SCALE. */\n"
            "#ifndef %s_BUNDLE_H\n#define %s_BUNDLE_H\n\n#include <stdint.h>\n\n"
            "#ifdef __cplusplus\nextern \"C\" {\n#endif\n\n"
            "/* Working memory, aligned to 16 bytes. It keeps nothing between calls. */\n"
            "#define %s_ARENA_BYTES %zu\n",
            bundle->name, bundle->target->name, bundle->name, prefix, prefix, prefix,
            gri_arena_bytes_of(bundle));
    write_ports(out, bundle);
    for (size_t i = 0; i < bundle->plan->report.step_count; i++)
        if (bundle->defines_function[i] && bundle->user_calls[i].function)
            write_user_function(out, bundle, i);
    fputs("\n/* Returns 0; or -1 if the arena is not aligned; or the failure of a function of "
          "yours.\n"
          " * Inputs are never written, and no two of the arguments may overlap. Calls with\n"
          " * different arenas may run at once. */\n",
          out);
    gri_write_signature(out, bundle);
    fputs(";\n\n#ifdef __cplusplus\n}\n#endif\n\n#endif\n", out);
    return true;
}
