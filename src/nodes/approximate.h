/* The ops that only the knobs pass makes. They have no shape rule, are in no table, and work on
 * float32 with at most two spatial axes. docs/approximation.md has their arithmetic. */
#ifndef GRI_NODES_APPROXIMATE_H
#define GRI_NODES_APPROXIMATE_H

#include "base/knob.h"
#include "nodes/op.h"
#include "nodes/parameters.h"

/* The parameters of all but the rounding. The window is that of the exact op. */
typedef struct gri_approximate_window {
    gri_window window;
    gri_knob knob;
} gri_approximate_window;

extern const gri_op gri_perforated_conv_op;
extern const gri_op gri_sampled_conv_op;
extern const gri_op gri_sampled_max_pool_op;
extern const gri_op gri_sampled_average_pool_op;

/* Rounds each element to half precision. The output may have another shape of the same count. */
extern const gri_op gri_round_to_half_op;

/* The lines of one output axis that perforation skips: `offset`, and each `rate`th after it. With
 * a rate of 0 there are none; otherwise the axis has at least two lines. */
typedef struct gri_gaps {
    size_t rate;
    size_t offset;
} gri_gaps;

static inline gri_gaps gri_gaps_along(gri_knob knob, int axis)
{
    bool has_gaps = knob.kind == (axis == GRI_HEIGHT ? GRI_PERFORATE_ROWS : GRI_PERFORATE_COLUMNS);
    return has_gaps ? (gri_gaps){(size_t)knob.rate, (size_t)knob.offset} : (gri_gaps){0};
}

static inline bool gri_is_gap(gri_gaps gaps, size_t line)
{
    return gaps.rate > 0 && line % gaps.rate == gaps.offset;
}

/* How many of the lines before that one are computed. */
static inline size_t gri_kept_before(gri_gaps gaps, size_t line)
{
    return gaps.rate > 0 ? line - (line + gaps.rate - 1 - gaps.offset) / gaps.rate : line;
}

/* The computed line that has `index` others before it. */
static inline size_t gri_kept_line(gri_gaps gaps, size_t index)
{
    return gaps.rate > 0 ? index + (index + gaps.rate - 1 - gaps.offset) / (gaps.rate - 1) : index;
}

/* The two computed lines, which may be the same, whose mean a line is. */
typedef struct gri_neighbours {
    size_t before;
    size_t after;
} gri_neighbours;

static inline gri_neighbours gri_neighbours_of(gri_gaps gaps, size_t line, size_t extent)
{
    if (!gri_is_gap(gaps, line))
        return (gri_neighbours){line, line};
    return (gri_neighbours){line > 0 ? line - 1 : 1, line + 1 < extent ? line + 1 : line - 1};
}

/* Whether sampling drops a weight of a filter that has `taps` for each of its channels. */
static inline bool gri_drops_weight(gri_knob knob, size_t taps, size_t channel, size_t tap)
{
    if (knob.kind != GRI_SAMPLE_FILTER)
        return false;
    size_t rate = (size_t)knob.rate;
    size_t offset = (size_t)knob.offset;
    return taps % rate == 0 ? tap % rate == (offset + channel) % rate
                            : (channel * taps + tap) % rate == offset;
}

/* What makes up for the dropped weights. */
static inline float gri_sampling_factor(gri_knob knob)
{
    return knob.kind == GRI_SAMPLE_FILTER ? (float)knob.rate / (float)(knob.rate - 1) : 1;
}

/* How many of a pool's `count` elements are read. The i-th of them is i * count / that many. */
static inline uint64_t gri_sample_size(gri_knob knob, uint64_t count)
{
    return (count * (uint64_t)knob.kept_percent + 99) / 100;
}

#endif
