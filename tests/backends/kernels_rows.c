/* Trials of the kernels that take in a whole row: reductions, normalisations and recurrent cells.
 */
#include "backends/kernels.h"

#include <math.h>

/* Mostly positive, so that a sum has a small relative error. Now and then one is not finite. */
static float *summable_values(rig *on, size_t count)
{
    static const float edges[] = {INFINITY, -INFINITY, NAN};
    float *values = guarded(on, count);
    for (size_t i = 0; i < count; i++)
        values[i] += 0.75F;
    size_t edge = draw(on, 0, 8, 8);
    if (edge < 3)
        values[draw(on, 0, (int)count - 1, 0)] = edges[edge];
    return values;
}

static float folded(const gri_reduce_call *call, const float *first, size_t count, size_t stride,
                    double centre)
{
    double results[] = {[GRI_LARGEST] = -INFINITY, [GRI_SMALLEST] = INFINITY};
    for (size_t i = 0; i < count; i++) {
        double x = first[i * stride];
        if (isnan(x))
            return NAN;
        results[GRI_SUM] += x / call->divisor;
        results[GRI_SUM_OF_MAGNITUDES] += fabs(x) / call->divisor;
        results[GRI_SUM_OF_SQUARES] += (x - centre) * (x - centre) / call->divisor;
        results[GRI_LARGEST] = fmax(results[GRI_LARGEST], x);
        results[GRI_SMALLEST] = fmin(results[GRI_SMALLEST], x);
    }
    return (float)results[call->fold];
}

void try_reduce(rig *on, size_t variant)
{
    static const char *const names[] = {"sum", "sum of magnitudes", "sum of squares", "largest",
                                        "smallest"};
    bool columns = variant % 2;
    size_t results = draw(on, 1, 35, 64);
    size_t count = draw(on, 1, draw(on, 0, 2, 0) ? 70 : 4000, 64);
    gri_reduce_call call = {.fold = (gri_fold)(variant / 2), .divisor = (float)draw(on, 1, 3, 1)};
    gri_map_call *block = &call.block;
    block->rows = columns ? count : results;
    block->length = columns ? results : count;
    block->pitch = block->length + draw(on, 0, 2, 0);
    block->input = summable_values(on, map_floats(block));
    block->output = guarded(on, results);
    call.centres = draw(on, 0, 1, 0) ? guarded(on, results) : NULL;
    float *expected = guarded(on, results);
    for (size_t i = 0; i < results; i++)
        expected[i] = folded(&call, block->input + i * (columns ? 1 : block->pitch), count,
                             columns ? block->pitch : 1, call.centres ? call.centres[i] : 0);
    RUN(on, (columns ? on->kernels->reduce_columns : on->kernels->reduce_rows)(&call),
        results * count, "floats/s  %s of %s", names[call.fold], columns ? "columns" : "rows");
    expect_floats(on, block->output, expected, results, 1e-6);
}

/* The mean of their squares less the square of their mean would lose the variance. */
static float *offset_values(rig *on, size_t count)
{
    float *values = guarded(on, count);
    for (size_t i = 0; i < count; i++)
        values[i] += 100;
    return values;
}

static void normalise_row(const gri_normalise_call *call, const float *input, float *output)
{
    size_t length = call->block.length;
    double mean = 0;
    double variance = 0;
    for (size_t i = 0; call->centres && i < length; i++)
        mean += input[i] / (double)length;
    for (size_t i = 0; i < length; i++)
        variance += (input[i] - mean) * (input[i] - mean) / (double)length;
    for (size_t i = 0; i < length; i++)
        output[i] = (float)((input[i] - mean) / sqrt(variance + call->epsilon) * call->scale[i] +
                            (call->bias ? call->bias[i] : 0));
}

void try_normalise(rig *on, size_t variant)
{
    gri_normalise_call call = {draw_map(on, offset_values), .centres = variant, .epsilon = 0.25F};
    call.scale = guarded(on, call.block.length);
    call.bias = draw(on, 0, 1, 1) ? guarded(on, call.block.length) : NULL;
    size_t floats = map_floats(&call.block);
    float *expected = guarded_copy(on, call.block.output, floats);
    for (size_t start = 0; start < floats; start += call.block.pitch)
        normalise_row(&call, call.block.input + start, expected + start);
    RUN(on, on->kernels->normalise(&call), floats, "floats/s  %s norm", variant ? "layer" : "rms");
    expect_floats(on, call.block.output, expected, floats, variant ? 5e-5 : 1e-6);
}

void try_response(rig *on, size_t variant)
{
    (void)variant;
    gri_response_call call = {draw_map(on, guarded), .bias = 0.5F, .factor = 0.3F, .beta = 0.75F};
    const gri_map_call *block = &call.block;
    call.before = draw(on, 0, 4, 2);
    call.after = draw(on, 0, 4, 2);
    call.scratch = guarded(on, call.before + block->length + call.after);
    size_t floats = map_floats(block);
    float *expected = guarded_copy(on, block->output, floats);
    for (size_t start = 0; start < floats; start += block->pitch) {
        const float *row = block->input + start;
        for (size_t i = 0; i < block->length; i++) {
            double sum = 0;
            for (size_t j = i - gri_min(i, call.before); j <= i + call.after && j < block->length;
                 j++)
                sum += (double)row[j] * row[j];
            expected[start + i] = (float)(row[i] / pow(call.bias + call.factor * sum, call.beta));
        }
    }
    RUN(on, on->kernels->response(&call), floats, "floats/s  local response");
    expect_floats(on, block->output, expected, floats, 1e-6);
}

static double gate_at(const gri_cell_call *call, size_t gate, size_t i)
{
    size_t place = gate * call->size + i;
    return 1 / (1 + exp(-(double)call->from_input[place] - call->from_hidden[place]));
}

static void advance_unit(const gri_cell_call *call, gri_cell kind, size_t i, float *hidden,
                         float *extra)
{
    size_t place = (kind == GRI_LSTM_CELL ? 3 : 2) * call->size + i;
    double reset = kind == GRI_GRU_CELL ? gate_at(call, 1, i) : 1;
    double candidate = tanh(call->from_input[place] + reset * call->from_hidden[place]);
    if (kind == GRI_LSTM_CELL) {
        *extra = (float)(gate_at(call, 2, i) * *extra + gate_at(call, 0, i) * candidate);
        *hidden = (float)(gate_at(call, 1, i) * tanhf(*extra));
    } else if (kind == GRI_GRU_RESET) {
        *extra = (float)(gate_at(call, 1, i) * *hidden);
    } else {
        *hidden = (float)((1 - gate_at(call, 0, i)) * candidate + gate_at(call, 0, i) * *hidden);
    }
}

void try_cell(rig *on, size_t variant)
{
    static const char *const names[] = {"lstm cell", "gru cell", "gru reset", "gru update"};
    gri_cell kind = (gri_cell)variant;
    gri_cell_call call = {.size = draw(on, 1, 70, 512)};
    size_t gates = kind == GRI_LSTM_CELL ? 4 : 3;
    call.from_input = guarded(on, gates * call.size);
    call.from_hidden = guarded(on, gates * call.size);
    call.hidden = guarded(on, call.size);
    call.extra = guarded(on, call.size);
    float *hidden = guarded_copy(on, call.hidden, call.size);
    float *extra = guarded_copy(on, call.extra, call.size);
    for (size_t i = 0; i < call.size; i++)
        advance_unit(&call, kind, i, hidden + i, extra + i);
    RUN(on, on->kernels->cell(&call, kind), call.size, "units/s   %s", names[variant]);
    expect_floats(on, call.hidden, hidden, call.size, 1e-6);
    expect_floats(on, call.extra, extra, call.size, 1e-6);
}
