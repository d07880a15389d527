/* Checks every 8-bit kernel of every instruction set that this processor runs, bit for bit. With
 * --time, prints the speed of each instead. */
#include "backends/int8_kernels.h"

#include "backends/backend.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

size_t next_count(const rig *on, size_t timed)
{
    return on->timing ? timed : on->trial + 1;
}

const char *rounding_name(gr_rounding rounding)
{
    return rounding == GR_ROUND_FIXED ? "fixed" : "onnx";
}

uint8_t *guarded_bytes(rig *on, size_t count)
{
    uint8_t *bytes = guarded_memory(on, count);
    for (size_t i = 0; i < count; i += sizeof(uint32_t)) {
        uint32_t bits = random_bits(&on->seed);
        memcpy(bytes + i, &bits, gri_min(count - i, sizeof bits));
    }
    return bytes;
}

uint8_t *copy_of_bytes(rig *on, const void *bytes, size_t count)
{
    return memcpy(guarded_memory(on, count), bytes, count);
}

int16_t *draw_values(rig *on, size_t count, int low, int high)
{
    int16_t *values = guarded_memory(on, count * sizeof *values);
    size_t kind = draw(on, 0, 6, 6);
    for (size_t i = 0; i < count; i++) {
        if (kind < 3)
            values[i] = (int16_t)(kind == 0 || (kind == 1 && draw(on, 0, 1, 0)) ? low : high);
        else
            values[i] = (int16_t)random_between(&on->seed, low, high);
    }
    return values;
}

uint8_t *draw_input(rig *on, size_t count, uint8_t flip)
{
    const int16_t *values = draw_values(on, count, 0, UINT8_MAX);
    uint8_t *bytes = guarded_memory(on, count);
    for (size_t i = 0; i < count; i++)
        bytes[i] = (uint8_t)(values[i] ^ flip);
    return bytes;
}

size_t block_size(size_t rows, size_t length, size_t pitch)
{
    return (rows - 1) * pitch + length;
}

gri_int8_operand draw_operand(rig *on, bool is_signed)
{
    const uint8_t zero_points[] = {0, UINT8_MAX, 128, (uint8_t)draw(on, 0, UINT8_MAX, 100)};
    return (gri_int8_operand){is_signed ? 0x80 : 0, zero_points[gri_min(draw(on, 0, 6, 3), 3)]};
}

gri_int8_result draw_result(rig *on, size_t variant)
{
    gri_int8_operand operand = draw_operand(on, draw(on, 0, 1, variant / 2 % 2));
    gri_int8_result result = {variant % 2 ? GR_ROUND_FIXED : GR_ROUND_ONNX, operand.flip,
                              operand.zero_point, .low = 0, .high = UINT8_MAX};
    if (draw(on, 0, 3, 1) == 0) {
        result.low = (uint8_t)draw(on, 0, 150, 0);
        result.high = (uint8_t)draw(on, result.low, UINT8_MAX, 0);
    }
    return result;
}

gri_multiplier draw_multiplier(rig *on, double spread, int most_bits)
{
    double ratio = (1 + ldexp(random_bits(&on->seed), -32)) * 64 / fmax(spread, 1);
    int exponent;
    double mantissa = frexp(ratio, &exponent);
    size_t kind = draw(on, 0, 15, 15);
    if (kind == 0)
        ratio = draw(on, 0, 1, 0) ? 0 : ldexp(draw(on, 0, 1, 0) ? 1 : 1 - 0x1p-31, most_bits);
    else if (kind == 1)
        ratio = ldexp(mantissa, random_between(&on->seed, -150, most_bits));
    else if (kind < 4)
        ratio = ldexp(mantissa, random_between(&on->seed, -33, most_bits < 33 ? most_bits : 33));
    else if (kind < 9)
        ratio = ldexp((double)draw(on, 2, 3, 0), exponent - 2 - (int)draw(on, 0, 2, 0));
    return gri_multiplier_from(draw(on, 0, 7, 1) ? ratio : -ratio);
}

uint8_t stored_byte(const gri_int8_result *result, int64_t rescaled)
{
    int64_t value = rescaled + result->zero_point;
    value = value < result->low ? result->low : value;
    return (uint8_t)((value > result->high ? result->high : value) ^ result->flip);
}

int32_t *draw_channel_array(rig *on, size_t channels)
{
    return (int32_t *)guarded_bytes(on, (channels + GRI_INT8_SLACK) * sizeof(int32_t));
}

/* Returns the bias. */
static uint32_t draw_channel(rig *on, const product_sums *sums, size_t channel,
                             gri_multiplier *multiplier)
{
    uint32_t first = (uint32_t)sums->values[channel];
    uint32_t nudge = (uint32_t)random_between(&on->seed, -2, 2);
    size_t spread = 0;
    for (size_t place = 0; place < sums->places; place++)
        spread = gri_max(spread, (size_t)llabs(sums->values[place * sums->channels + channel]));
    *multiplier = draw_multiplier(on, (double)spread, 128);
    size_t kind = draw(on, 0, 7, 7);
    if (kind == 0) {
        *multiplier = draw_multiplier(on, 0x1p31, 128);
        return draw(on, 0, 1, 0) ? random_bits(&on->seed) : INT32_MAX + nudge - first;
    }
    if (kind < 3) {
        int bits = (int)draw(on, 1, 26, 0);
        uint32_t odd = (uint32_t)(2 * random_between(&on->seed, -30, 30) + 1);
        *multiplier = gri_multiplier_from(ldexp(1, -bits));
        return (odd << (bits - 1)) + (draw(on, 0, 1, 0) ? nudge : 0) - first;
    }
    return kind == 3 ? nudge - first : (uint32_t)random_between(&on->seed, -1000, 1000);
}

gri_int8_terms draw_channel_terms(rig *on, const product_sums *sums)
{
    int32_t *bias = draw_channel_array(on, sums->channels);
    float *reals = (float *)draw_channel_array(on, sums->channels);
    int32_t *mantissas = draw_channel_array(on, sums->channels);
    int32_t *exponents = draw_channel_array(on, sums->channels);
    for (size_t channel = 0; channel < sums->channels + GRI_INT8_SLACK; channel++) {
        gri_multiplier multiplier = {0};
        if (channel < sums->channels)
            bias[channel] = (int32_t)draw_channel(on, sums, channel, &multiplier);
        reals[channel] = multiplier.real;
        mantissas[channel] = multiplier.mantissa;
        exponents[channel] = multiplier.exponent;
    }
    const int32_t *zeros = guarded_memory(on, (sums->channels + GRI_INT8_SLACK) * sizeof *zeros);
    return (gri_int8_terms){bias, bias, zeros, reals, mantissas, exponents};
}

size_t result_bytes(const gri_int8_result *result)
{
    return result->keeps_sums ? sizeof(int32_t) : 1;
}

void store_product(const gri_int8_result *result, const gri_int8_terms *terms, size_t channel,
                   int32_t sum, uint8_t *output, size_t index)
{
    gri_multiplier multiplier = {terms->reals[channel], terms->mantissas[channel],
                                 terms->exponents[channel]};
    sum = (int32_t)((uint32_t)sum + (uint32_t)terms->bias[channel]);
    if (result->keeps_sums)
        memcpy(output + index * sizeof sum, &sum, sizeof sum);
    else
        output[index] = stored_byte(result, gri_rescale(sum, multiplier, result->rounding));
}

void expect_bytes(const rig *on, const void *actual, const void *expected, size_t count)
{
    if (on->timing || memcmp(actual, expected, count) == 0)
        return;
    const uint8_t *got = actual;
    const uint8_t *wanted = expected;
    size_t i = 0;
    while (got[i] == wanted[i])
        i++;
    stop_test(__FILE__, __LINE__, "with a count of %zu, byte %zu of %zu is %d and not %d",
              next_count(on, 0), i, count, got[i], wanted[i]);
}

static const trial_family families[] = {
    {"staging_flips_and_widens_rows", try_stage, 4},
    {"gemm_panels_never_saturate", try_gemm, (size_t)8 * MODES_AND_SIGNS},
    {"risks_are_the_pairs_that_add_up_to_more_than_256", try_risks, 1},
    {"winograd_gives_the_plain_sums", try_winograd, MODES_AND_SIGNS},
    {"transposition_turns_a_block", try_transpose, 5},
    {"depthwise_borders_leave_out_the_padding", try_depthwise, (size_t)4 * MODES_AND_SIGNS},
    {"pool_padding_never_wins_the_maximum", try_max_pool, 2},
    {"averages_round_as_their_mode_says", try_average_pool, (size_t)2 * MODES_AND_SIGNS},
    {"binary_functions_broadcast", try_binary, ((size_t)GRI_INTEGER_MINIMUM + 1) * MODES_AND_SIGNS},
    {"lookups_follow_their_table", try_lookup, 1},
    {"quantization_rounds_the_true_quotient", try_quantize, 2},
    {"dequantization_rounds_once", try_dequantize, 2},
};

int main(int argc, char **argv)
{
    trial_suite suite = {families, GRI_COUNT(families), .trials = 67, .of_integers = true};
#if defined(__x86_64__)
    extern const gri_int8_kernels evex_vnni_kernels; /* see meson.build */
    const gri_instruction_set evex = {"avx2-vnni as EVEX", NULL, &evex_vnni_kernels,
                                      __builtin_cpu_supports("avx512vl") &&
                                          __builtin_cpu_supports("avx512vnni")};
    suite.extra_set = &evex;
#endif
    return run_suite(&suite, argc, argv);
}
