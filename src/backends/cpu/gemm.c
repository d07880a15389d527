#include "backends/cpu/gemm.h"

#include "backends/cpu/epilogue.h"

#include <string.h>

enum {
    /* With less, adding up a narrow kernel's lanes costs more than it has saved. */
    NARROW_LEAST_DEPTH = 24,
    /* Its last rows go one by one. */
    NARROW_LEAST_ROWS = 40,
};

/* Whole segments, or part of a long one. */
typedef struct gri_gemm_block {
    size_t first_segment;
    size_t segments;
    size_t offset;
    size_t depth;
} gri_gemm_block;

size_t gri_block_depth(const gri_panels *panels, const gri_target *target)
{
    size_t row_bytes = gri_panel_at(panels, 0).vectors * panels->lanes * sizeof(float);
    return gri_max(target->l1_bytes * 2 / 3 / row_bytes, 1);
}

/* Blocks decide the order of the additions, so they must not depend on the tiles. With NULL, they
 * are only counted. */
static size_t list_blocks(const gri_gemm *gemm, const gri_target *target, gri_gemm_block *blocks)
{
    const gri_panels *panels = &gemm->panels;
    size_t most = gri_block_depth(panels, target);
    size_t fair = gri_divide_up(panels->depth, gri_max(1, gri_divide_up(panels->depth, most)));
    size_t count = 0;
    for (size_t next = 0; next < gemm->segments;) {
        gri_gemm_block block = {next, 0, 0, 0};
        do
            block.depth += gemm->lengths[next++];
        while (next < gemm->segments && block.depth < fair &&
               block.depth + gemm->lengths[next] <= most);
        block.segments = next - block.first_segment;
        size_t whole = block.depth;
        if (whole == 0)
            continue;
        size_t share = gri_divide_up(whole, gri_divide_up(whole, most));
        share = gri_round_up(share, gemm->narrow ? gemm->narrow->span : 1);
        for (; block.offset < whole; block.offset += share, count++) {
            block.depth = gri_min(share, whole - block.offset);
            if (blocks)
                blocks[count] = block;
        }
    }
    return count;
}

static const gri_narrow_gemm *find_narrow(const gri_gemm *gemm, const gri_grid *grid)
{
    const gri_cpu_kernels *kernels = gemm->kernels;
    size_t bits = 0; /* of all the lengths */
    for (size_t i = 0; i < gemm->segments; i++)
        bits |= gemm->lengths[i];
    if (gemm->panels.depth < NARROW_LEAST_DEPTH ||
        grid->rows.extent * grid->columns.extent < NARROW_LEAST_ROWS)
        return NULL;
    for (const gri_narrow_gemm *each = kernels->narrow_gemms; each && each->span > 0; each++)
        if (bits % each->span == 0 &&
            gri_divide_up(gemm->panels.columns, kernels->lanes / each->span) == each->vectors)
            return each;
    return NULL;
}

/* `lengths` comes with those of whole segments, which are equal. */
static gr_status list_picks(gri_lowering *lowering, gri_gemm *gemm, const gri_gemm_input *input,
                            size_t *lengths)
{
    uint32_t *picks = GRI_NEW(lowering->plan_arena, uint32_t, input->kept_count);
    if (!picks)
        return GRI_NO_MEMORY(lowering->error);
    size_t whole = lengths[0];
    memset(lengths, 0, gemm->segments * sizeof *lengths);
    for (size_t i = 0; i < input->kept_count; i++) {
        lengths[input->kept[i] / whole]++;
        picks[i] = (uint32_t)(input->kept[i] % whole);
    }
    gemm->picks = picks;
    gemm->panels.depth = input->kept_count;
    return GR_OK;
}

static gr_status cut_depth(gri_lowering *lowering, gri_gemm *gemm, const gri_gemm_input *input)
{
    size_t pieces = gri_max(input->pieces.count, 1);
    gemm->segments = input->taps * pieces;
    size_t *lengths = GRI_NEW(lowering->plan_arena, size_t, gemm->segments);
    if (!lengths)
        return GRI_NO_MEMORY(lowering->error);
    for (size_t i = 0; i < gemm->segments; i++)
        lengths[i] =
            pieces > 1 ? input->pieces.items[i % pieces].count : gemm->panels.depth / input->taps;
    gemm->lengths = lengths;
    gemm->group_pitch = lengths[0];
    gri_panels *panels = &gemm->panels;
    if (input->kept)
        GRI_TRY(list_picks(lowering, gemm, input, lengths));
    else if ((gemm->narrow = find_narrow(gemm, &input->grid)))
        *panels = gri_panels_make(panels->lanes / gemm->narrow->span, panels->matrices,
                                  panels->columns, panels->depth, gemm->narrow->vectors);
    gemm->block_count = list_blocks(gemm, lowering->target, NULL);
    gri_gemm_block *blocks = GRI_NEW(lowering->plan_arena, gri_gemm_block, gemm->block_count);
    if (!blocks)
        return GRI_NO_MEMORY(lowering->error);
    list_blocks(gemm, lowering->target, blocks);
    gemm->blocks = blocks;
    return GR_OK;
}

gr_status gri_gemm_plan(gri_lowering *lowering, gri_gemm *gemm, const gri_gemm_input *input)
{
    gemm->kernels = lowering->target->kernels;
    GRI_TRY(cut_depth(lowering, gemm, input));
    const gri_panels *panels = &gemm->panels;
    size_t groups = gemm->grouped ? panels->matrices : 1;
    double weights = (double)groups * (double)gri_packed_count(panels);
    gri_product_load load = {
        .panels = groups * panels->per_matrix,
        .weight_bytes = weights * sizeof(float),
        .cycles = weights / (double)gemm->kernels->multiplies_per_cycle,
        .input_bytes = (double)input->row_floats * sizeof(float),
        .table_bytes = (double)gemm->segments * sizeof(float *),
        .output_bytes = (double)(groups * panels->columns) * sizeof(float),
    };
    gemm->keeps_weights = gri_weights_stay_cached(lowering->target, load.weight_bytes);
    gemm->tiles = gri_cut_product(lowering->target, input->grid, &load);
    return GR_OK;
}

/* The heights differ by one at most. */
static gri_row_cover cover_with(gri_gemm_kernel *const *by_height, size_t tallest, size_t rows)
{
    size_t repeats = gri_divide_up(rows, tallest);
    size_t height = rows / repeats;
    size_t taller = rows % repeats;
    return (gri_row_cover){{taller > 0 ? by_height[height] : NULL, by_height[height - 1]},
                           {taller, repeats - taller},
                           height + 1};
}

gri_row_cover gri_cover_rows(const gri_cpu_kernels *kernels, size_t rows, size_t vectors)
{
    return cover_with(kernels->gemm[vectors - 1], kernels->gemm_rows[vectors - 1], rows);
}

static gri_row_cover cover_narrowly(const gri_narrow_gemm *narrow, size_t rows)
{
    return (gri_row_cover){
        {narrow->tall, narrow->single}, {rows / narrow->rows, rows % narrow->rows}, narrow->rows};
}

static gri_row_cover choose_cover(const gri_gemm *gemm, size_t rows, size_t vectors)
{
    const gri_cpu_kernels *kernels = gemm->kernels;
    if (gemm->picks)
        return cover_with(kernels->picking_gemm[vectors - 1], kernels->gemm_rows[vectors - 1],
                          rows);
    return gemm->narrow ? cover_narrowly(gemm->narrow, rows)
                        : gri_cover_rows(kernels, rows, vectors);
}

void gri_multiply_block(const gri_row_cover *cover, size_t depth, gri_gemm_call *call)
{
    call->repeats = cover->repeats[0];
    if (call->repeats > 0)
        cover->kernels[0](call);
    if (cover->repeats[1] == 0)
        return;
    size_t done = call->repeats * cover->first_height;
    call->table += done;
    call->output += done * call->output_pitch;
    if (call->finish.addend)
        call->finish.addend += done * call->output_pitch;
    call->upcoming += call->repeats * depth * call->upcoming_step;
    call->repeats = cover->repeats[1];
    cover->kernels[1](call);
}

/* `whole` describes the panel's full depth. Each block adds its sums to those before it. Little by
 * little, it fetches what `whole` says is upcoming, or else the block that follows it. */
static void multiply_panel(const gri_gemm *gemm, const gri_gemm_call *whole, size_t vectors,
                           const float *weights_end)
{
    size_t rows = whole->table_pitch;
    gri_row_cover cover = choose_cover(gemm, rows, vectors);
    size_t repeats = gri_cover_repeats(&cover);
    size_t width = vectors * gemm->panels.lanes;
    size_t step = gri_min(gri_divide_up(width * sizeof(float), repeats), GRI_ALIGNMENT);
    const float *weights = whole->weights;
    for (size_t i = 0; i < gemm->block_count; i++) {
        const gri_gemm_block *block = &gemm->blocks[i];
        gri_gemm_call call = *whole;
        call.table += block->first_segment * rows;
        if (gemm->picks)
            call.picks = gemm->picks + (size_t)(weights - whole->weights) / width;
        else
            call.offset += block->offset;
        call.segments = block->segments;
        call.lengths = block->segments > 1 ? gemm->lengths + block->first_segment : &block->depth;
        call.weights = weights;
        if (i > 0) {
            call.finish.bias = NULL;
            call.finish.addend = call.output;
        }
        call.finish.clamps &= i + 1 == gemm->block_count;
        weights += block->depth * width;
        size_t left = (size_t)(weights_end - weights) * sizeof(float);
        if (whole->upcoming) {
            call.upcoming_step = gri_min(whole->upcoming_step / repeats, GRI_ALIGNMENT);
            call.upcoming +=
                (size_t)(call.weights - whole->weights) / width * repeats * call.upcoming_step;
        } else {
            call.upcoming = (const char *)(left > 0 ? weights : call.weights);
            call.upcoming_step = gri_min(step, left / (block->depth * repeats));
        }
        gri_multiply_block(&cover, block->depth, &call);
    }
}

void gri_gemm_multiply(const gri_gemm *gemm, const gri_tile *tile, const gri_gemm_rows *rows)
{
    const gri_panels *panels = &gemm->panels;
    const float *weights = gri_input_floats(tile, GRI_STEP_WEIGHTS);
    const float *weights_end = weights + panels->matrices * gri_packed_count(panels);
    size_t pitch = (gemm->grouped ? panels->matrices : 1) * panels->columns;
    for (size_t i = rows->panels.first; i < rows->panels.end; i++) {
        gri_panel panel = gri_panel_at(panels, rows->matrix * panels->per_matrix + i);
        size_t group = gemm->grouped ? panel.matrix : 0;
        size_t column = group * panels->columns + panel.columns.first;
        gri_gemm_call call = {
            .table = rows->table,
            .table_pitch = rows->count,
            .offset = group * gemm->group_pitch,
            .weights = weights + panel.offset,
            .output = gri_output_floats(tile) + (rows->first - rows->origin) * pitch + column,
            .output_pitch = pitch,
            .columns = gri_range_count(panel.columns),
            .finish = gri_finish_at(tile, gemm->activation, column, rows->first * pitch + column),
        };
        if (rows->next_input && gemm->keeps_weights) {
            size_t share = rows->next_floats / gri_range_count(rows->panels);
            call.upcoming = (const char *)(rows->next_input + (i - rows->panels.first) * share);
            call.upcoming_step = share * sizeof(float) / panels->depth;
        }
        multiply_panel(gemm, &call, panel.vectors, weights_end);
        gri_activate_late(gemm->kernels, tile, gemm->activation, column,
                          (gri_map_call){NULL, call.output, rows->count, call.columns, pitch});
    }
}

void gri_multiply_rows(const gri_cpu_kernels *kernels, const gri_panels *panels,
                       const float *weights, size_t matrix, const gri_gemm_call *rows)
{
    for (size_t i = 0; i < panels->per_matrix; i++) {
        gri_panel panel = gri_panel_at(panels, matrix * panels->per_matrix + i);
        gri_gemm_call call = *rows;
        call.segments = 1;
        call.lengths = &panels->depth;
        call.weights = weights + panel.offset;
        call.upcoming = (const char *)call.weights;
        call.output += panel.columns.first;
        call.columns = gri_range_count(panel.columns);
        if (call.finish.bias)
            call.finish.bias += panel.columns.first;
        gri_row_cover cover = gri_cover_rows(kernels, call.table_pitch, panel.vectors);
        gri_multiply_block(&cover, panels->depth, &call);
    }
}
