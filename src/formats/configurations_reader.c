/* Reading a configuration file, a line at a time. */
#include "base/names.h"
#include "formats/configurations_file.h"
#include "formats/signature.h"

#include <errno.h>
#include <float.h>
#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_FILE_BYTES = 1 << 26,
    MOST_WORDS = 2 + 3 * GRI_MOST_MERGED_OPS,
};

typedef enum place {
    BETWEEN_BLOCKS,
    AT_HEADER,
    AMONG_NODES,
} place;

typedef struct reader {
    gr_configurations *made;
    gr_error *error;
    locale_t locale; /* the host's may have a decimal comma */
    place place;
    bool has_baseline;
    gri_names ids; /* of the configuration that is being read */
    size_t line;
    char *words[MOST_WORDS + 1];
    int word_count;
} reader;

static gr_status read_real(const reader *state, int word, const char *what, double *real)
{
    char *end;
    *real = strtod_l(state->words[word], &end, state->locale);
    if (*end || !isfinite(*real))
        return GRI_FAIL(state->error, GR_INVALID, "%s must be a number%s, not '%.100s'", what,
                        *end == ',' ? " with a decimal point" : "", state->words[word]);
    return GR_OK;
}

static gr_status read_whole(const reader *state, int word, const char *what, long low, long *number)
{
    char *end;
    errno = 0;
    *number = strtol(state->words[word], &end, 10);
    if (*end || errno || *number < low)
        return GRI_FAIL(state->error, GR_INVALID,
                        "%s must be a whole number from %ld on, not '%.100s'", what, low,
                        state->words[word]);
    return GR_OK;
}

static bool word_is(const reader *state, int word, const char *text)
{
    return word < state->word_count && strcmp(state->words[word], text) == 0;
}

/* ---- Our own lines. */

static gr_status read_version(reader *state)
{
    long format = GRI_CONFIGURATIONS_FORMAT;
    if (state->word_count > 1)
        GRI_TRY(read_whole(state, 1, "the format", 1, &format));
    if (format > GRI_CONFIGURATIONS_FORMAT)
        return GRI_FAIL(state->error, GR_UNSUPPORTED,
                        "it is in format %ld, from a later release; this one reads format %d",
                        format, GRI_CONFIGURATIONS_FORMAT);
    if (state->word_count != 4 || !word_is(state, 2, "model") || strlen(state->words[3]) != 16 ||
        strspn(state->words[3], "0123456789abcdefABCDEF") != 16 || state->made->has_model_hash)
        return GRI_FAIL(state->error, GR_INVALID,
                        "a file has one line 'graphrun 1 model HASH', with 16 hexadecimal digits");
    state->made->has_model_hash = true;
    state->made->model_hash = strtoull(state->words[3], NULL, 16);
    return GR_OK;
}

static gr_status read_range(const reader *state, int word, gri_value_range *range)
{
    double low;
    double high;
    GRI_TRY(read_real(state, word, "a range's low end", &low));
    GRI_TRY(read_real(state, word + 1, "a range's high end", &high));
    if (low > high || low < -FLT_MAX || high > FLT_MAX)
        return GRI_FAIL(state->error, GR_INVALID, "%.100s to %.100s is not a range of float32",
                        state->words[word], state->words[word + 1]);
    *range = (gri_value_range){(float)low, (float)high};
    return GR_OK;
}

static gr_status read_ranges(reader *state)
{
    gr_configurations *made = state->made;
    int last = state->word_count - 3;
    if (!made->has_model_hash)
        return GRI_FAIL(state->error, GR_INVALID,
                        "a range must come after the line 'graphrun 1 model HASH'");
    if ((last != 5 && last != 8) || !word_is(state, 2, "in") || !word_is(state, last - 3, "in") ||
        !word_is(state, last, "out"))
        return GRI_FAIL(state->error, GR_INVALID,
                        "expected 'range OP in LOW HIGH [in LOW HIGH] out LOW HIGH'");
    long op;
    size_t previous = made->ranges.count > 0 ? made->ranges.items[made->ranges.count - 1].op : 0;
    GRI_TRY(read_whole(state, 1, "ranges go by rising op, so this one's", (long)previous + 1, &op));
    gri_range_line line = {(size_t)op};
    GRI_TRY(read_range(state, 3, &line.calibration.inputs[0]));
    if (last == 8)
        GRI_TRY(read_range(state, 6, &line.calibration.inputs[1]));
    GRI_TRY(read_range(state, last + 1, &line.calibration.output));
    return GRI_PUSH(&made->arena, &made->ranges, line) ? GR_OK : GRI_NO_MEMORY(state->error);
}

/* ---- HPVM's. */

static gr_status read_header(reader *state)
{
    gr_configurations *made = state->made;
    if (state->word_count != 5)
        return GRI_FAIL(state->error, GR_INVALID,
                        "expected a name with no spaces, and the speed-up, energy gain, accuracy "
                        "and loss");
    if (made->list.count == GRI_MAX_CONFIGURATIONS)
        return GRI_FAIL(state->error, GR_OVER_LIMIT, "there are over %d configurations",
                        GRI_MAX_CONFIGURATIONS);
    const gri_configuration *namesake;
    if (gri_find_configuration(made, state->words[0], &namesake, NULL) == GR_OK)
        return GRI_FAIL(state->error, GR_INVALID, "there is a configuration '%.100s' already",
                        state->words[0]);
    gr_configuration stated = {sizeof stated, gri_arena_string(&made->arena, state->words[0])};
    GRI_TRY(read_real(state, 1, "the speed-up", &stated.speedup));
    GRI_TRY(read_real(state, 2, "the energy gain", &stated.energy_gain));
    GRI_TRY(read_real(state, 3, "the accuracy", &stated.accuracy));
    GRI_TRY(read_real(state, 4, "the loss", &stated.loss));
    if (stated.speedup <= 0)
        return GRI_FAIL(state->error, GR_INVALID, "the speed-up must be above 0, not %.100s",
                        state->words[1]);
    state->place = AMONG_NODES;
    state->ids = (gri_names){0};
    return stated.name && GRI_PUSH(&made->arena, &made->list, (gri_configuration){stated})
               ? GR_OK
               : GRI_NO_MEMORY(state->error);
}

static gr_status read_setting(const reader *state, int word, gri_setting *setting)
{
    gri_suggestion suggestion = {.typed = state->words[word]};
    for (setting->op = 0; setting->op < GRI_HPVM_OPS; setting->op++) {
        if (word_is(state, word, gri_hpvm_op_names[setting->op])) {
            gri_knob_spelling spelling = {state->words[word + 1]};
            GRI_TRY(read_whole(state, word + 2, "a knob's number", 0, &spelling.number));
            return gri_read_knob(setting->op, spelling, &setting->knob, state->error);
        }
        gri_suggestion_offer(&suggestion, gri_hpvm_op_names[setting->op]);
    }
    gri_error_set(state->error, GR_INVALID, "'%.100s' is not one of HPVM's ops", suggestion.typed);
    gri_suggestion_append(&suggestion, state->error);
    return GR_INVALID;
}

static gr_status read_node(reader *state)
{
    gri_arena *arena = &state->made->arena;
    long id;
    GRI_TRY(read_whole(state, 0, "a node's id", 1, &id));
    if (state->word_count < 5 || state->word_count > MOST_WORDS || state->word_count % 3 != 2)
        return GRI_FAIL(state->error, GR_INVALID,
                        "expected an id, a device, and then an op, a kind and a number for each "
                        "of 1 to %d ops",
                        GRI_MOST_MERGED_OPS);
    gri_node_line line = {state->line, (size_t)id, word_is(state, 1, "gpu"), state->word_count / 3};
    if (!line.is_on_gpu && !word_is(state, 1, "cpu"))
        return GRI_FAIL(state->error, GR_INVALID, "the device must be 'cpu' or 'gpu', not '%.100s'",
                        state->words[1]);
    for (int i = 0; i < line.setting_count; i++)
        GRI_TRY(read_setting(state, 2 + 3 * i, &line.settings[i]));

    char *key = gri_arena_format(arena, "%ld", id);
    if (key && gri_names_find(&state->ids, key))
        return GRI_FAIL(state->error, GR_INVALID, "node %ld has a line already", id);
    gri_configuration *current = &state->made->list.items[state->made->list.count - 1];
    return key && gri_names_put(&state->ids, arena, key, key) &&
                   GRI_PUSH(arena, &current->lines, line)
               ? GR_OK
               : GRI_NO_MEMORY(state->error);
}

static bool is_rule_of(const reader *state, const char *character)
{
    return state->word_count == 1 && !state->words[0][strspn(state->words[0], character)];
}

static gr_status read_between_blocks(reader *state)
{
    if (word_is(state, 0, "graphrun"))
        return read_version(state);
    if (word_is(state, 0, "range"))
        return read_ranges(state);
    if (state->word_count > 1 || state->has_baseline || state->made->list.count > 0)
        return GRI_FAIL(state->error, GR_INVALID, "expected '+++++', not '%.100s'",
                        state->words[0]);
    state->has_baseline = true;
    return read_real(state, 0, "the baseline time", &state->made->baseline_ms);
}

static gr_status read_line(reader *state, char *text)
{
    char *rest;
    state->word_count = 0;
    for (char *word = strtok_r(text, " \t", &rest);
         word && *word != '#' && state->word_count <= MOST_WORDS;
         word = strtok_r(NULL, " \t", &rest))
        state->words[state->word_count++] = word;
    if (state->word_count == 0)
        return GR_OK;
    if (state->place == AT_HEADER)
        return read_header(state);
    if (state->place == AMONG_NODES && is_rule_of(state, "+"))
        return GRI_FAIL(state->error, GR_INVALID, "the configuration before has no '-----'");
    if (!is_rule_of(state, state->place == AMONG_NODES ? "-" : "+"))
        return state->place == AMONG_NODES ? read_node(state) : read_between_blocks(state);
    state->place = state->place == AMONG_NODES ? BETWEEN_BLOCKS : AT_HEADER;
    return GR_OK;
}

/* Cuts off the next line, which may end in LF, CRLF or CR. NULL after the last. */
static char *take_line(char **rest)
{
    const char *end = *rest ? *rest + strcspn(*rest, "\r\n") : "";
    bool is_crlf = end[0] == '\r' && end[1] == '\n';
    char *line = strsep(rest, "\r\n");
    if (is_crlf)
        ++*rest;
    return line;
}

static gr_status read_lines(reader *state, gri_file *file)
{
    gri_signature signature = gri_signature_of(file);
    if (signature.format == GRI_FOREIGN_FORMAT || signature.format == GRI_NPY_FORMAT ||
        memchr(file->data, '\0', file->bytes))
        return GRI_FAIL(state->error, GR_INVALID, "it is %s, not a file of configurations",
                        signature.description ? signature.description : "not UTF-8 text");
    char *rest = file->data + gri_byte_order_mark_bytes(file);
    for (char *text; (text = take_line(&rest));) {
        state->line++;
        gr_status status = read_line(state, text);
        GRI_TRY(GRI_IN_CONTEXT(status, state->error, "line %zu", state->line));
    }
    if (state->place != BETWEEN_BLOCKS)
        return GRI_FAIL(state->error, GR_INVALID,
                        "its last configuration has no '-----', so it may be cut short");
    if (state->made->list.count == 0)
        return GRI_FAIL(state->error, GR_INVALID, "it has no configuration");
    return GR_OK;
}

gr_status gri_configurations_decode(gri_file *file, gr_configurations **configurations,
                                    gr_error *error)
{
    const char *path = file->path ? file->path : "the configurations";
    GRI_TRY(gri_configurations_create(path, configurations, error));
    reader state = {*configurations, error, newlocale(LC_ALL_MASK, "C", NULL)};
    gr_status status = state.locale ? read_lines(&state, file) : GRI_NO_MEMORY(error);
    if (state.locale)
        freelocale(state.locale);
    if (status != GR_OK) {
        gr_configurations_destroy(*configurations);
        *configurations = NULL;
    }
    return GRI_IN_CONTEXT(status, error, "%s", path);
}

gr_status gr_configurations_load(const char *path, gr_configurations **configurations,
                                 gr_error *error)
{
    *configurations = NULL;
    gri_file file;
    GRI_TRY(gri_file_read_within(path, MAX_FILE_BYTES, NULL, &file, error));
    gr_status status = gri_configurations_decode(&file, configurations, error);
    gri_file_release(&file);
    return status;
}
