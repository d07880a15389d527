#include "tune/scores.h"

#include "base/half.h"
#include "base/tensor.h"

#include <inttypes.h>
#include <math.h>

/* ---- What can be scored. */

static bool is_vector(const gr_tensor *output, size_t width)
{
    for (int axis = 0; axis < output->rank; axis++)
        if ((size_t)output->shape[axis] == width)
            return width > 1;
    return false;
}

static gr_status add_part(const gr_port *port, size_t batch, gri_arena *arena, gri_scoring *scoring,
                          gr_error *error)
{
    const gr_tensor *output = &port->tensor;
    if (gri_is_open(output) || output->type == GR_POINTER)
        return GRI_FAIL(error, GR_UNSUPPORTED,
                        "output '%s' is %s, and only tensors of a fixed shape can be compared",
                        port->name, gri_tensor_text(output).text);
    if (batch > 1 && (output->rank == 0 || (size_t)output->shape[0] != batch))
        return GRI_FAIL(error, GR_UNSUPPORTED,
                        "a run takes %zu samples, but output '%s' is %s, without a row for each",
                        batch, port->name, gri_shape_text(output).text);
    gri_answer_part part = {gr_tensor_count(output) / batch, output->type == GR_FLOAT16 ||
                                                                 output->type == GR_FLOAT32 ||
                                                                 output->type == GR_FLOAT64};
    scoring->width += part.width;
    return GRI_PUSH(arena, &scoring->parts, part) ? GR_OK : GRI_NO_MEMORY(error);
}

static gr_status check_labels(const gri_samples *samples, size_t classes, gr_error *error)
{
    for (size_t i = 0; samples->labels && classes > 1 && i < samples->count; i++)
        if (samples->labels[i] < 0 || samples->labels[i] >= (int64_t)classes)
            return GRI_FAIL(error, GR_INVALID,
                            "the label of sample %zu is %" PRId64
                            ", but the model's classes are 0 to %zu",
                            i, samples->labels[i], classes - 1);
    return GR_OK;
}

gr_status gri_plan_scoring(const gr_plan *plan, const gri_tuning_options *options, gri_arena *arena,
                           gri_scoring *scoring, gr_error *error)
{
    *scoring = (gri_scoring){options->metric};
    gr_port port = {.size = sizeof port};
    for (int i = 0; gr_plan_output(plan, i, &port); i++)
        GRI_TRY(add_part(&port, options->samples.batch, arena, scoring, error));
    if (scoring->width == 0)
        return GRI_FAIL(error, GR_UNSUPPORTED, "the graph has no output to compare");

    gr_plan_output(plan, 0, &port);
    gri_answer_part first = scoring->parts.items[0];
    bool has_scores = is_vector(&port.tensor, first.width);
    if (options->samples.labels)
        scoring->metric = GRI_BY_CLASS;
    else if (scoring->metric == GRI_BY_SHAPE)
        scoring->metric =
            scoring->parts.count == 1 && has_scores && first.is_float ? GRI_BY_CLASS : GRI_BY_VALUE;
    if (scoring->metric == GRI_BY_CLASS && !has_scores && (first.width != 1 || first.is_float))
        return GRI_FAIL(error, GR_INVALID,
                        "output '%s' is %s, which is neither a score for each class nor a class's "
                        "number; it can be tuned without labels, by its values",
                        port.name, gri_tensor_text(&port.tensor).text);
    return check_labels(&options->samples, first.width, error);
}

#define CONVERT(type, conversion)                                                                  \
    for (size_t i = 0; i < count; i++)                                                             \
        values[i] = conversion(((const type *)tensor->data)[first + i]);                           \
    return

void gri_read_floats(const gr_tensor *tensor, size_t first, size_t count, float *values)
{
    switch (tensor->type) {
    case GR_FLOAT32:
        CONVERT(float, (float));
    case GR_FLOAT64:
        CONVERT(double, (float));
    case GR_FLOAT16:
        CONVERT(uint16_t, gri_half_to_float);
    case GR_INT8:
        CONVERT(int8_t, (float));
    case GR_INT16:
        CONVERT(int16_t, (float));
    case GR_UINT16:
        CONVERT(uint16_t, (float));
    case GR_INT32:
        CONVERT(int32_t, (float));
    case GR_UINT32:
        CONVERT(uint32_t, (float));
    case GR_INT64:
        CONVERT(int64_t, (float));
    case GR_UINT64:
        CONVERT(uint64_t, (float));
    default:
        CONVERT(uint8_t, (float));
    }
}

/* ---- Scoring. */

static bool are_same(float a, float b)
{
    return a == b || (isnan(a) && isnan(b));
}

/* A width of 1 is a class's number. Scores with a NaN name no class. */
static double top_class(const float *scores, size_t width)
{
    size_t best = 0;
    for (size_t i = 0; i < width; i++) {
        if (isnan(scores[i]))
            return -1;
        if (scores[i] > scores[best])
            best = i;
    }
    return width == 1 ? (double)scores[0] : (double)best;
}

/* From 0 to 1: for floats in the L2 norm, and for integers the share that differ. */
static double relative_error(gri_answer_part part, const float *answer, const float *exact)
{
    double distance = 0;
    double size = 0;
    size_t differing = 0;
    for (size_t i = 0; i < part.width; i++) {
        if (isfinite(exact[i]))
            size += (double)exact[i] * exact[i];
        if (are_same(answer[i], exact[i]))
            continue;
        double difference = (double)answer[i] - exact[i];
        distance += difference * difference;
        differing++;
    }
    if (differing == 0)
        return 0;
    if (!part.is_float)
        return (double)differing / (double)part.width;
    return distance < size ? sqrt(distance / size) : 1;
}

void gri_tally_answer(const gri_scoring *scoring, const float *answer, const float *exact,
                      const int64_t *label, gri_tally *tally)
{
    const gri_answer_part *parts = scoring->parts.items;
    bool is_by_class = scoring->metric == GRI_BY_CLASS;
    double worst = 0;
    for (size_t i = 0, first = 0; i < (is_by_class ? 1 : scoring->parts.count);
         first += parts[i++].width)
        worst = fmax(worst, relative_error(parts[i], answer + first, exact + first));

    double score = 1 - worst;
    double exact_score = 1;
    if (is_by_class) {
        double exact_class = top_class(exact, parts->width);
        double right_class = label ? (double)*label : exact_class;
        score = top_class(answer, parts->width) == right_class;
        exact_score = exact_class == right_class;
    }
    double loss = exact_score - score;
    tally->count++;
    tally->score += score;
    tally->loss += loss;
    tally->squared_loss += loss * loss;
    tally->squared_error += worst * worst;
}

double gri_loss_bound(const gri_tally *tally, double standard_errors)
{
    /* With these, no loss in n samples has at 90% about the binomial's own bound, 2.3 / n. */
    static const double unseen_spread = 1.5;
    static const double skew = 0.6;
    double count = (double)tally->count;
    double spread = fmax(tally->squared_loss - tally->loss * tally->loss / count, 0);
    return 100 * (tally->loss + standard_errors * (sqrt(spread + unseen_spread) + skew)) / count;
}

double gri_attainable_limit(double max_loss, size_t count, double standard_errors)
{
    return fmax(max_loss, gri_loss_bound(&(gri_tally){count}, standard_errors));
}
