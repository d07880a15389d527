#include "backends/cpu/int8/gemm.h"

#include "backends/cpu/int8/operands.h"

enum {
    /* Rescaling a sum takes about as long as this many of its multiplications. */
    FINISH_COST = 24,
    /* Inputs whose zero point is this low have passed an activation, which leaves few large. */
    LOW_ZERO_POINT = 32,
    /* With a risk in more than one of so many groups, making up for them is the slower way. */
    GROUPS_PER_RISK = 3,
};

const gri_int8_kernels *gri_int8_kernels_for(const gri_target *target,
                                             const gri_int8_product *product, size_t taps,
                                             size_t segments)
{
    const gri_int8_kernels *kernels = target->int8_kernels;
    size_t channels = product->matrices.depth / taps;
    if (gri_weights_are_light(target, product, taps, segments))
        return kernels->for_light_weights;
    if (!kernels->for_large_inputs)
        return kernels;
    const gri_value *given = product->ports[GRI_INPUT_ZERO_POINT];
    if ((given && !gri_is_constant(given)) || channels % kernels->format.group != 0 ||
        product->matrices.depth > UINT32_MAX)
        return kernels->for_large_inputs;
    gri_int8_operand input =
        gri_int8_operand_of(product->ports[GRI_QUANTIZED_INPUT]->tensor.type,
                            given ? (int32_t)gri_load(&given->tensor, 0).integer : 0);
    return input.zero_point <= LOW_ZERO_POINT ? kernels : kernels->for_large_inputs;
}

void gri_int8_gemm_plan(gri_int8_gemm *gemm, const gri_target *target, gri_grid grid,
                        size_t row_bytes)
{
    const gri_int8_kernels *kernels = gemm->packed.kernels;
    const gri_panels *panels = &gemm->packed.panels;
    size_t groups = gemm->grouped ? panels->matrices : 1;
    double weights = (double)groups * (double)gri_packed_count(panels);
    double outputs = (double)(groups * panels->columns);
    gri_product_load load = {
        .panels = groups * panels->per_matrix,
        .weight_bytes = weights * (double)kernels->format.weight_bytes,
        .cycles = (weights + outputs * FINISH_COST) / (double)kernels->multiplies_per_cycle,
        .input_bytes = (double)row_bytes * (double)kernels->format.input_bytes,
        .table_bytes = sizeof(uint8_t *),
        .output_bytes = outputs,
    };
    gemm->tiles = gri_cut_product(target, grid, &load);
    gemm->most_rows =
        gri_split_largest(&gemm->tiles.grid.rows) * gri_split_largest(&gemm->tiles.grid.columns);
}

static size_t most_risks(const gri_int8_panels *packed, size_t rows)
{
    return rows * (packed->panels.depth / packed->kernels->format.group) / GROUPS_PER_RISK;
}

/* The scratch before the staged rows. */
static size_t table_bytes(const gri_int8_gemm *gemm)
{
    const gri_int8_panels *packed = &gemm->packed;
    size_t risks = packed->kernels->list_risks
                       ? most_risks(packed, gemm->most_rows) + packed->panels.lanes
                       : 0;
    return gri_round_up(gemm->most_rows * (sizeof(uint8_t *) + sizeof(int32_t)) +
                            packed->segments * sizeof(size_t) + risks * sizeof(gri_int8_risk),
                        GRI_ALIGNMENT);
}

gri_int8_scratch gri_int8_scratch_of(const gri_int8_gemm *gemm, const gri_tile *tile)
{
    gri_int8_scratch scratch = {.rows = tile->scratch};
    scratch.offsets = (size_t *)(scratch.rows + gemm->most_rows);
    scratch.row_sums = (int32_t *)(scratch.offsets + gemm->packed.segments);
    scratch.risks = (gri_int8_risk *)(scratch.row_sums + gemm->most_rows);
    scratch.staged = (uint8_t *)tile->scratch + table_bytes(gemm);
    return scratch;
}

gr_status gri_emit_int8_gemm(gri_lowering *lowering, const gri_int8_gemm *gemm,
                             const gri_int8_product *product, gri_step step)
{
    const gri_int8_format *format = &gemm->packed.kernels->format;
    gri_value *inputs[GRI_INT8_OPERANDS] = {product->ports[GRI_QUANTIZED_INPUT]};
    GRI_TRY(gri_emit_int8_packing(lowering, &gemm->packed, product->ports[GRI_QUANTIZED_WEIGHTS],
                                  &inputs[GRI_INT8_WEIGHTS]));
    GRI_TRY(gri_emit_terms(lowering, product, format->signed_inputs, &inputs[GRI_INT8_TERMS]));
    size_t overread = format->depth_unit * format->input_bytes;
    step.tiles = gri_product_tile_count(&gemm->tiles);
    step.scratch_bytes = gri_saturating_add(step.scratch_bytes, table_bytes(gemm) + overread);
    step.inputs = inputs;
    step.input_count = GRI_INT8_OPERANDS;
    step.output_count = 1;
    return gri_emit(lowering, &step);
}

bool gri_needs_no_staging(const gri_int8_kernels *kernels, gr_type type, size_t length)
{
    return kernels->format.input_bytes == 1 && length % kernels->format.depth_unit == 0 &&
           gri_staging_flip(kernels, gri_flip_of(type)) == 0;
}

/* Multiplies the call's rows by the panel of ones. */
static void sum_rows(const gri_int8_kernels *kernels, gri_int8_gemm_call call, const char *ones,
                     int32_t *sums)
{
    static const int32_t zeros[1 + GRI_INT8_SLACK];
    call.weights = ones;
    call.columns = 1;
    call.terms.start = zeros;
    call.row_sums = NULL;
    call.result.keeps_sums = true;
    call.output = sums;
    call.output_pitch = 1;
    call.upcoming_bytes = 0;
    kernels->gemm(&call);
}

/* Works out what the call's rows have in common for all the panels. */
static void study_rows(const gri_int8_panels *packed, gri_int8_scratch scratch, const char *ones,
                       gri_int8_gemm_call *call)
{
    const gri_int8_kernels *kernels = packed->kernels;
    bool has_few_risks =
        kernels->list_risks &&
        kernels->list_risks(call, scratch.risks, most_risks(packed, call->row_count));
    call->risks = has_few_risks ? scratch.risks : NULL;
    if (packed->has_ones)
        sum_rows(kernels, *call, ones, scratch.row_sums);
}

/* Moves the segments' offsets on by so many groups of channels. */
static void skip_groups(const gri_int8_panels *packed, size_t *offsets, size_t groups)
{
    size_t bytes = packed->matrices.depth / packed->segments * packed->kernels->format.input_bytes;
    for (size_t segment = 0; groups != 0 && segment < packed->segments; segment++)
        offsets[segment] += groups * bytes;
}

void gri_int8_multiply(const gri_int8_gemm *gemm, const gri_tile *tile, gri_int8_rows rows)
{
    const gri_int8_panels *packed = &gemm->packed;
    const gri_panels *panels = &packed->panels;
    const gr_tensor *output = tile->outputs[0];
    const char *weights = tile->inputs[GRI_INT8_WEIGHTS]->data;
    size_t weight_bytes = packed->kernels->format.weight_bytes;
    const char *ones = weights + gri_ones_offset(packed) * weight_bytes;
    gri_int8_scratch scratch = gri_int8_scratch_of(gemm, tile);
    gri_int8_finish finish = gri_int8_finish_of(tile);
    gri_int8_gemm_call call = {
        .rows = scratch.rows,
        .row_count = rows.count,
        .offsets = scratch.offsets,
        .segments = packed->segments,
        .length = packed->length,
        .row_sums = packed->has_ones ? scratch.row_sums : NULL,
        .result = finish.result,
        .output_pitch = (gemm->grouped ? panels->matrices : 1) * panels->columns,
    };
    gri_range range = gri_product_panels(&gemm->tiles, tile->index);
    for (size_t i = range.first, group = 0; i < range.end; i++) {
        gri_panel panel = gri_panel_at(panels, rows.matrix * panels->per_matrix + i);
        size_t skipped = gemm->grouped ? panel.matrix - group : 0;
        skip_groups(packed, scratch.offsets, skipped);
        group += skipped;
        size_t place =
            rows.first * call.output_pitch + group * panels->columns + panel.columns.first;
        size_t panel_bytes = panel.vectors * panels->lanes * panels->depth * weight_bytes;
        call.weights = weights + panel.offset * weight_bytes;
        call.columns = gri_range_count(panel.columns);
        call.terms = gri_int8_terms_from(&finish.terms,
                                         panel.matrix * panels->columns + panel.columns.first);
        call.output = (char *)output->data + place * gr_type_size(output->type);
        call.upcoming = (const char *)call.weights + panel_bytes;
        call.upcoming_bytes = gri_min(panel_bytes, (size_t)(ones - call.upcoming));
        if (i == range.first || skipped > 0)
            study_rows(packed, scratch, ones, &call);
        packed->kernels->gemm(&call);
    }
}
