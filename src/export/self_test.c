/* Writing a program that runs a bundle on known inputs, and checks its outputs. */
#include "export/c_text.h"
#include "export/export.h"

static const char checks[] =
    "\n/* NaN matches only NaN. */\n"
    "#define IS_NEAR(found, wanted) \\\n"
    "    ((found) == (wanted) || ((found) != (found) && (wanted) != (wanted)) || \\\n"
    "     ((wanted) - (wanted) == 0 && \\\n"
    "      SIZE((found) - (wanted)) <= 1e-4f * (SIZE(wanted) > 1 ? SIZE(wanted) : 1)))\n"
    "#define SIZE(value) ((value) < 0 ? -(value) : (value))\n"
    "#define IS_EQUAL(found, wanted) ((found) == (wanted))\n\n"
    "#define CHECK(number, count, matches) \\\n"
    "    for (long i = 0; i < (count); i++) \\\n"
    "        if (!matches(found_##number[i], expected_##number[i]) && wrong++ == 0) \\\n"
    "            printf(\"element %ld of output %d is wrong\\n\", i, number)\n";

static void write_data(FILE *out, const gri_bundle *bundle, const gri_samples *samples)
{
    const gr_plan *plan = bundle->plan;
    for (size_t i = 0; i < plan->inputs.count; i++) {
        if (plan->inputs.items[i].role == GRI_FIXED)
            continue;
        fprintf(out, "\nstatic const %s given_%zu[] = ", gri_c_type(samples->inputs[i].type), i);
        gri_write_elements(out, &samples->inputs[i], "");
    }
    for (size_t i = 0; i < plan->outputs.count; i++) {
        const gr_tensor *output = &samples->outputs[i];
        const char *type = gri_c_type(output->type);
        fprintf(out, "\nstatic %s found_%zu[%zu];\nstatic const %s expected_%zu[] = ", type, i,
                gri_max(gr_tensor_count(output), 1), type, i);
        gri_write_elements(out, output, "");
    }
    fprintf(out, "\nstatic uint8_t arena[%s_ARENA_BYTES] __attribute__((aligned(16)));\n",
            bundle->macro_prefix);
}

static void write_main(FILE *out, const gri_bundle *bundle, const gri_samples *samples)
{
    const gr_plan *plan = bundle->plan;
    fprintf(out, "\nint main(void)\n{\n    int status = %s_run(", bundle->name);
    for (size_t i = 0; i < plan->inputs.count; i++)
        if (plan->inputs.items[i].role != GRI_FIXED)
            fprintf(out, "given_%zu, ", i);
    for (size_t i = 0; i < plan->outputs.count; i++)
        fprintf(out, "found_%zu, ", i);
    fprintf(out,
            "arena);\n    if (status != 0) {\n"
            "        printf(\"%s: FAILED with status %%d\\n\", status);\n        return 1;\n    }\n"
            "    long wrong = 0;\n",
            bundle->name);
    for (size_t i = 0; i < plan->outputs.count; i++) {
        gr_type type = samples->outputs[i].type;
        fprintf(out, "    CHECK(%zu, %s_OUTPUT_%zu_COUNT, %s);\n", i, bundle->macro_prefix, i,
                type == GR_FLOAT32 || type == GR_FLOAT64 ? "IS_NEAR" : "IS_EQUAL");
    }
    fprintf(out,
            "    if (wrong > 0)\n        printf(\"%s: FAILED in %%ld elements\\n\", wrong);\n"
            "    else\n        printf(\"%s: passed\\n\");\n    return wrong > 0;\n}\n",
            bundle->name, bundle->name);
}

bool gri_write_self_test(FILE *out, const gri_bundle *bundle)
{
    fprintf(out,
            "/* Runs %s once, and returns 0 if its outputs are those of graphrun: integers\n"
            " * exactly, and floats within 1e-4 (relative above 1). Link it with %s.c. */\n"
            "#include \"%s.h\"\n\n#include <math.h>\n#include <stdio.h>\n%s",
            bundle->name, bundle->name, bundle->name, checks);
    write_data(out, bundle, bundle->samples);
    write_main(out, bundle, bundle->samples);
    return true;
}
