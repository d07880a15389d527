#include "export/layer.h"

#include "export/c_text.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum {
    LINE_LENGTH = 96
};

gri_layer gri_start_layer(gri_lowering *lowering, const char *kind)
{
    return (gri_layer){.kind = kind, .lowering = lowering};
}

static bool got_memory(gri_layer *layer, bool got)
{
    if (!got && layer->status == GR_OK)
        layer->status = GRI_NO_MEMORY(layer->lowering->error);
    return got;
}

static void put(gri_layer *layer, const char *text)
{
    gri_code *body = &layer->body;
    size_t length = text ? strlen(text) : 0;
    if (!got_memory(layer, text && GRI_RESERVE(layer->lowering->plan_arena, body,
                                               body->count + length + 1)))
        return;
    memcpy(body->items + body->count, text, length + 1);
    const char *line_end = strrchr(text, '\n');
    if (line_end)
        layer->line_start = body->count + (size_t)(line_end - text) + 1;
    body->count += length;
}

#define FORMAT(layer, ...) gri_arena_format((layer)->lowering->arena, __VA_ARGS__)

/* Puts it after a space, or on a new line if it would not fit. */
static void put_wrapped(gri_layer *layer, const char *text)
{
    bool fits = text && layer->body.count - layer->line_start + strlen(text) < LINE_LENGTH;
    put(layer, fits ? " " : "\n        ");
    put(layer, text);
}

/* Kernels count in 32 bits, so a tensor has under 2^31 bytes. */
static gri_argument make_argument(gri_layer *layer, const char *name, gri_value *value)
{
    if (value && gr_tensor_bytes(&value->tensor) > INT32_MAX && layer->status == GR_OK)
        layer->status = GRI_FAIL(layer->lowering->error, GR_OVER_LIMIT,
                                 "%s is too large for a bundle, whose limit is 2 GiB",
                                 gri_tensor_text(&value->tensor).text);
    gri_argument argument = {gri_arena_string(layer->lowering->plan_arena, name), value};
    got_memory(layer, argument.name);
    return argument;
}

void gri_layer_read(gri_layer *layer, const char *name, gri_value *value)
{
    gri_argument argument = make_argument(layer, name, value);
    got_memory(layer, GRI_PUSH(layer->lowering->plan_arena, &layer->inputs, argument));
}

void gri_layer_write(gri_layer *layer, const char *name, gri_value *value)
{
    gri_argument argument = make_argument(layer, name, value);
    got_memory(layer, GRI_PUSH(layer->lowering->plan_arena, &layer->outputs, argument));
}

void gri_layer_scratch(gri_layer *layer, const char *name, gr_type type, size_t count)
{
    gri_value *value;
    gr_tensor like = gr_tensor_wrap(NULL, type, GR_INTS((int64_t)count));
    if (layer->status == GR_OK &&
        (layer->status = gri_new_value(layer->lowering, &like, &value)) == GR_OK)
        gri_layer_write(layer, name, value);
}

void *gri_layer_table(gri_layer *layer, const char *name, gr_type type, size_t count)
{
    gri_value *value;
    gr_tensor like = gr_tensor_wrap(NULL, type, GR_INTS((int64_t)count));
    if (layer->status != GR_OK ||
        (layer->status = gri_new_blank(layer->lowering, &like, &value)) != GR_OK)
        return NULL;
    gri_layer_read(layer, name, value);
    return memset(value->tensor.data, 0, gr_tensor_bytes(&like));
}

static const char *shape_name(gri_layer *layer)
{
    return layer->call_count == 0 ? "shape" : FORMAT(layer, "shape_%d", layer->call_count + 1);
}

void gri_layer_shape(gri_layer *layer, const char *type)
{
    put(layer, FORMAT(layer, "    static const struct %s ", type));
    put(layer, shape_name(layer));
    put(layer, " = {\n       ");
}

void gri_layer_word(gri_layer *layer, const char *field, const char *word)
{
    put_wrapped(layer, FORMAT(layer, ".%s = %s,", field, word));
}

void gri_layer_int(gri_layer *layer, const char *field, int64_t value)
{
    if ((value < INT32_MIN || value > INT32_MAX) && layer->status == GR_OK)
        layer->status =
            GRI_FAIL(layer->lowering->error, GR_OVER_LIMIT,
                     "its %s is %" PRId64 ", and a bundle counts in 32 bits", field, value);
    put_wrapped(layer, FORMAT(layer, ".%s = %" PRId64 ",", field, value));
}

void gri_layer_ints(gri_layer *layer, const char *field, const int64_t *values, int count)
{
    const char *list = "";
    for (int i = 0; list && i < count; i++)
        list = FORMAT(layer, "%s%s%" PRId64, list, i > 0 ? ", " : "", values[i]);
    put_wrapped(layer, list ? FORMAT(layer, ".%s = {%s},", field, list) : NULL);
}

void gri_layer_float(gri_layer *layer, const char *field, float value)
{
    gri_layer_word(layer, field, gri_c_float(value).text);
}

static void put_arguments(gri_layer *layer, const gri_argument *arguments, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        put(layer, ",");
        put_wrapped(layer, arguments[i].value ? arguments[i].name : "0");
    }
}

void gri_layer_call(gri_layer *layer, gri_kernel kernel, const char *arguments)
{
    const gri_substitute *other = gri_export_target_of(layer->lowering)->substitutes;
    while (other && other->generic && strcmp(other->generic, kernel.name) != 0)
        other++;
    if (other && other->generic)
        kernel = other->kernel;
    got_memory(layer, GRI_PUSH(layer->lowering->plan_arena, &layer->files, kernel.file));
    if (!layer->kernel)
        layer->kernel = kernel.name;
    put(layer, FORMAT(layer, "\n    };\n    %s(&", kernel.name));
    put(layer, shape_name(layer));
    if (arguments) {
        put(layer, FORMAT(layer, ", %s", arguments));
    } else {
        put_arguments(layer, layer->inputs.items, layer->inputs.count);
        put_arguments(layer, layer->outputs.items, layer->outputs.count);
    }
    put(layer, ");\n");
    layer->call_count++;
}

static gri_value **values_of(gri_layer *layer, const gri_argument *arguments, size_t count)
{
    gri_value **values = GRI_NEW(layer->lowering->arena, gri_value *, count);
    for (size_t i = 0; values && i < count; i++)
        values[i] = arguments[i].value;
    got_memory(layer, values);
    return values;
}

gr_status gri_emit_layer(gri_layer *layer)
{
    gri_step step = {.kernel = layer->kernel ? layer->kernel : layer->kind,
                     .parameters = layer,
                     .parameter_bytes = sizeof *layer,
                     .tiles = 1,
                     .inputs = values_of(layer, layer->inputs.items, layer->inputs.count),
                     .input_count = layer->inputs.count,
                     .outputs = values_of(layer, layer->outputs.items, layer->outputs.count),
                     .output_count = layer->outputs.count,
                     .in_place = layer->overwrites,
                     .lead = layer->lead};
    GRI_TRY(layer->status);
    return gri_emit(layer->lowering, &step);
}

gr_status gri_refuse_layer(gri_lowering *lowering, const gri_leaf *leaf, const char *why)
{
    gri_layer layer = gri_start_layer(lowering, "refused");
    layer.refusal = why;
    for (size_t port = 0; port < leaf->output_count; port++)
        gri_layer_write(&layer, "output", leaf->outputs[port]);
    return gri_emit_layer(&layer);
}

const char *gri_argument_type(gr_type type)
{
    return gri_c_type(gr_type_size(type) == 1 ? GR_INT8 : type);
}
