/* Writing a configuration file. One that has no ranges is just as HPVM's tools write it. */
#include "formats/configurations_file.h"

#include <inttypes.h>
#include <locale.h>
#include <stdio.h>
#include <string.h>

/* For a few numbers, and our own words. */
static GRI_PRINTF(2) void put(gri_sink *sink, const char *format, ...)
{
    char text[160];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    gri_sink_put(sink, text, strlen(text));
}

static void put_range(gri_sink *sink, const char *side, gri_value_range range)
{
    put(sink, " %s %.9g %.9g", side, range.low, range.high);
}

static void put_ranges(gri_sink *sink, const gri_range_line *line)
{
    const gri_value_range *inputs = line->calibration.inputs;
    put(sink, "range %zu", line->op);
    put_range(sink, "in", inputs[0]);
    if (inputs[1].low != 0 || inputs[1].high != 0)
        put_range(sink, "in", inputs[1]);
    put_range(sink, "out", line->calibration.output);
    put(sink, "\n");
}

static void put_configuration(gri_sink *sink, const gri_configuration *configuration)
{
    const gr_configuration *stated = &configuration->stated;
    put(sink, "+++++\n");
    gri_sink_put(sink, stated->name, strlen(stated->name));
    put(sink, " %.15g %.15g %.15g %.15g\n", stated->speedup, stated->energy_gain, stated->accuracy,
        stated->loss);
    for (size_t i = 0; i < configuration->lines.count; i++) {
        const gri_node_line *line = &configuration->lines.items[i];
        put(sink, "%zu %s", line->id, line->is_on_gpu ? "gpu" : "cpu");
        for (int op = 0; op < line->setting_count; op++) {
            gri_knob_spelling knob = gri_spell_knob(line->settings[op].knob);
            put(sink, " %s %s %ld", gri_hpvm_op_names[line->settings[op].op], knob.kind,
                knob.number);
        }
        put(sink, "\n");
    }
    put(sink, "-----\n");
}

static void put_file(gri_sink *sink, const void *source)
{
    const gr_configurations *configurations = source;
    put(sink, "%.15g\n", configurations->baseline_ms);
    if (configurations->has_model_hash)
        put(sink, "graphrun %d model %016" PRIx64 "\n", GRI_CONFIGURATIONS_FORMAT,
            configurations->model_hash);
    for (size_t i = 0; i < configurations->ranges.count; i++)
        put_ranges(sink, &configurations->ranges.items[i]);
    for (size_t i = 0; i < configurations->list.count; i++)
        put_configuration(sink, &configurations->list.items[i]);
}

gr_status gr_configurations_save(const gr_configurations *configurations, const char *path,
                                 gr_error *error)
{
    if (!configurations)
        return GRI_FAIL(error, GR_INVALID, "the configurations are NULL");
    /* The host's locale may have a decimal comma. */
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    if (!plain)
        return GRI_NO_MEMORY(error);
    locale_t hosts = uselocale(plain);
    gr_status status = gri_file_produce(path, put_file, configurations, error);
    uselocale(hosts);
    freelocale(plain);
    return status;
}
