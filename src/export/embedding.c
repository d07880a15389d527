/* Copying kernels' files into a bundle. Their guards and their includes of each other go, and so
 * does the side of each `#if FIXED_ROUNDING` that is for the other mode. */
#include "export/export.h"

#include "kernel_texts.h"

#include <string.h>

static const struct kernel_file {
    const char *path;
    const char *text;
} files[] = {KERNEL_TEXTS};

typedef struct embedding {
    FILE *out;
    bool is_fixed;
    bool is_written[GRI_COUNT(files)];
} embedding;

static const char own_include[] = "#include \"";

static bool starts_with(const char *line, const char *start)
{
    return strncmp(line, start, strlen(start)) == 0;
}

static const char *next_line(const char *line)
{
    return strchr(line, '\n') + 1;
}

static void write_lines(const embedding *state, const char *text)
{
    bool in_choice = false;
    bool is_skipping = false;
    bool after_blank = true;
    for (const char *line = text; *line; line = next_line(line)) {
        bool is_guard = starts_with(line, "#ifndef GRI_") || starts_with(line, "#define GRI_") ||
                        !*next_line(line);
        bool is_choice = starts_with(line, "#if FIXED_ROUNDING") ||
                         (in_choice && (starts_with(line, "#else") || starts_with(line, "#endif")));
        if (is_choice) {
            in_choice = !starts_with(line, "#endif");
            is_skipping = in_choice && starts_with(line, "#else") == state->is_fixed;
        }
        if (is_guard || is_choice || is_skipping || starts_with(line, own_include) ||
            (after_blank && *line == '\n'))
            continue;
        after_blank = *line == '\n';
        fwrite(line, 1, (size_t)(next_line(line) - line), state->out);
    }
}

/* The path ends at a quote or a NUL. Gives false if the build has no such file. */
static bool embed(embedding *state, const char *path)
{
    size_t length = strcspn(path, "\"");
    size_t index = 0;
    while (index < GRI_COUNT(files) &&
           (strncmp(files[index].path, path, length) != 0 || files[index].path[length]))
        index++;
    if (index == GRI_COUNT(files) || state->is_written[index])
        return index < GRI_COUNT(files);
    state->is_written[index] = true;
    for (const char *line = files[index].text; *line; line = next_line(line))
        if (starts_with(line, own_include) && !embed(state, line + strlen(own_include)))
            return false;
    write_lines(state, files[index].text);
    return true;
}

bool gri_embed_kernels(FILE *out, const gri_bundle *bundle)
{
    embedding state = {out, bundle->plan->report.rounding == GR_ROUND_FIXED};
    fputs("\n/* ---- Kernels. */\n\n", out);
    for (size_t i = 0; i < bundle->plan->report.step_count; i++) {
        const gri_layer *layer = gri_layer_of(bundle->plan, i);
        for (size_t k = 0; layer && k < layer->files.count; k++)
            if (!embed(&state, layer->files.items[k]))
                return false;
    }
    return true;
}
