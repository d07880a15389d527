/* HPVM's names for ops, and its numbers for knobs. */
#include "base/names.h"
#include "stores/configurations.h"

#include <string.h>

const char *const gri_hpvm_op_names[GRI_HPVM_OPS] = {
    "conv",         "group_conv", "mul",      "add",       "batchnorm", "relu",
    "clipped_relu", "tanh",       "pool_max", "pool_mean", "pool_min",  "softmax",
};

enum {
    TO_HALF = 30, /* from a knob's number to that of its fp16 form */
    FIRST_WINDOW_KNOB = 41,
};

/* Each has a number for every offset below its rate. */
static const struct series {
    const char *kinds[2]; /* by is_half */
    gri_knob_kind kind;
    int rate;
    long first;
} series[] = {
    {{"perf", "perf_fp16"}, GRI_PERFORATE_COLUMNS, 2, 121},
    {{"perf", "perf_fp16"}, GRI_PERFORATE_ROWS, 2, 123},
    {{"perf", "perf_fp16"}, GRI_PERFORATE_COLUMNS, 3, 125},
    {{"perf", "perf_fp16"}, GRI_PERFORATE_ROWS, 3, 128},
    {{"perf", "perf_fp16"}, GRI_PERFORATE_COLUMNS, 4, 131},
    {{"perf", "perf_fp16"}, GRI_PERFORATE_ROWS, 4, 135},
    {{"samp", "samp_fp16"}, GRI_SAMPLE_FILTER, 2, 231},
    {{"samp", "samp_fp16"}, GRI_SAMPLE_FILTER, 3, 233},
    {{"samp", "samp_fp16"}, GRI_SAMPLE_FILTER, 4, 236},
};

/* Each has two numbers, of which the second is in fp16. HPVM states the shares to skip. */
static const int kept_percents[] = {50, 60, 75};

static gr_status read_series(gri_hpvm_op op, gri_knob_spelling spelling, gri_knob *knob,
                             gr_error *error)
{
    if (op != GRI_HPVM_CONV && op != GRI_HPVM_GROUP_CONV)
        return GRI_FAIL(error, GR_INVALID, "'%s' is for convolutions, not for '%s'", spelling.kind,
                        gri_hpvm_op_names[op]);
    for (const struct series *each = series; each < series + GRI_COUNT(series); each++) {
        bool says_half = strcmp(spelling.kind, each->kinds[1]) == 0;
        long offset = spelling.number - each->first;
        if ((says_half || strcmp(spelling.kind, each->kinds[0]) == 0) && offset >= 0 &&
            offset < TO_HALF + each->rate && offset % TO_HALF < each->rate) {
            *knob = (gri_knob){each->kind, each->rate, (int)(offset % TO_HALF),
                               .is_half = says_half || offset >= TO_HALF};
            return GR_OK;
        }
    }
    return GRI_FAIL(error, GR_INVALID, "'%s' takes a number from %s, not %ld", spelling.kind,
                    spelling.kind[0] == 'p' ? "121 to 138 or 151 to 168"
                                            : "231 to 239 or 261 to 269",
                    spelling.number);
}

static gr_status read_window(gri_hpvm_op op, gri_knob_spelling spelling, gri_knob *knob,
                             gr_error *error)
{
    if (op < GRI_HPVM_POOL_MAX || op > GRI_HPVM_POOL_MIN)
        return GRI_FAIL(error, GR_INVALID, "'red_samp' is for pools, not for '%s'",
                        gri_hpvm_op_names[op]);
    long place = spelling.number - FIRST_WINDOW_KNOB;
    if (place < 0 || place >= 2 * (long)GRI_COUNT(kept_percents))
        return GRI_FAIL(error, GR_INVALID, "'red_samp' takes a number from 41 to 46, not %ld",
                        spelling.number);
    *knob = (gri_knob){GRI_SAMPLE_WINDOW, .kept_percent = kept_percents[place / 2],
                       .is_half = place % 2 == 1};
    return GR_OK;
}

gr_status gri_read_knob(gri_hpvm_op op, gri_knob_spelling spelling, gri_knob *knob, gr_error *error)
{
    /* After the first three, the number means nothing. */
    static const struct {
        const char *kind;
        gri_knob knob;
        gr_status (*read)(gri_hpvm_op, gri_knob_spelling, gri_knob *, gr_error *);
    } kinds[] = {
        {"fp32"},
        {"fp16", {.is_half = true}},
        {"int8", {GRI_IN_INT8}},
        {"perf", .read = read_series},
        {"perf_fp16", .read = read_series},
        {"samp", .read = read_series},
        {"samp_fp16", .read = read_series},
        {"red_samp", .read = read_window},
    };
    gri_suggestion suggestion = {.typed = spelling.kind};
    for (size_t i = 0; i < GRI_COUNT(kinds); i++) {
        if (strcmp(kinds[i].kind, spelling.kind) == 0) {
            *knob = kinds[i].knob;
            return kinds[i].read ? kinds[i].read(op, spelling, knob, error) : GR_OK;
        }
        gri_suggestion_offer(&suggestion, kinds[i].kind);
    }
    gri_error_set(error, GR_INVALID, "'%.100s' is not a kind of knob", spelling.kind);
    gri_suggestion_append(&suggestion, error);
    return GR_INVALID;
}

gri_knob_spelling gri_spell_knob(gri_knob knob)
{
    for (const struct series *each = series; each < series + GRI_COUNT(series); each++)
        if (each->kind == knob.kind && each->rate == knob.rate)
            return (gri_knob_spelling){each->kinds[knob.is_half],
                                       each->first + knob.offset + (knob.is_half ? TO_HALF : 0)};
    for (long i = 0; knob.kind == GRI_SAMPLE_WINDOW && i < (long)GRI_COUNT(kept_percents); i++)
        if (kept_percents[i] == knob.kept_percent)
            return (gri_knob_spelling){"red_samp", FIRST_WINDOW_KNOB + 2 * i + knob.is_half};
    if (knob.kind == GRI_IN_INT8)
        return (gri_knob_spelling){"int8", 1};
    return (gri_knob_spelling){knob.is_half ? "fp16" : "fp32", 1};
}
