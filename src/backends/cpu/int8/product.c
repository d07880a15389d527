/* The 8-bit matrix products: QLinearMatMul, QLinearGemm and MatMulInteger. */
#include "backends/cpu/int8/gemm.h"
#include "backends/cpu/int8/operands.h"
#include "backends/cpu/layout.h"

typedef struct multiplying {
    gri_int8_gemm gemm;
    gri_sweep batch; /* in matrices */
    bool stages;
} multiplying;

static void list_rows(const multiplying *step, const gri_tile *tile, size_t first, size_t count)
{
    const gri_int8_kernels *kernels = step->gemm.packed.kernels;
    const gr_tensor *left = tile->inputs[GRI_INT8_INPUT];
    gri_int8_scratch scratch = gri_int8_scratch_of(&step->gemm, tile);
    size_t pitch = step->gemm.packed.matrices.depth;
    const uint8_t *rows = (const uint8_t *)left->data + first * pitch;
    if (step->stages) {
        kernels->stage(&(gri_int8_stage_call){
            .input = rows,
            .output = scratch.staged,
            .rows = 1,
            .length = count * pitch,
            .flip = gri_staging_flip(kernels, gri_flip_of(left->type)),
        });
        rows = scratch.staged;
        pitch *= kernels->format.input_bytes;
    }
    for (size_t i = 0; i < count; i++)
        scratch.rows[i] = rows + i * pitch;
    scratch.offsets[0] = 0;
}

static gr_status run_product(const gri_tile *tile)
{
    const multiplying *step = tile->parameters;
    size_t height = step->gemm.tiles.grid.rows.extent;
    gri_patch patch = gri_product_patch(&step->gemm.tiles, tile->index);
    size_t count = gri_range_count(patch.rows);
    for (size_t image = patch.images.first; image < patch.images.end; image++) {
        size_t matrices[GRI_SWEEP_OPERANDS];
        gri_sweep_locate(&step->batch, 0, image, matrices);
        list_rows(step, tile, matrices[GRI_SWEEP_A] * height + patch.rows.first, count);
        gri_int8_multiply(
            &step->gemm, tile,
            (gri_int8_rows){image * height + patch.rows.first, count, matrices[GRI_SWEEP_B]});
    }
    return GR_OK;
}

static bool is_single(const gri_value *value)
{
    return !value || gr_tensor_count(&value->tensor) == 1;
}

/* One for all, for the columns of any matrix, or for those of each. */
static bool follows_columns(const gri_value *value, const gr_tensor *right, gri_product shape)
{
    size_t count = value ? gr_tensor_count(&value->tensor) : 1;
    return count == 1 || count == gr_tensor_count(right) / shape.depth ||
           (count == shape.columns && gri_extent_from_end(&value->tensor, 1) == count);
}

bool gri_scales_only_columns(const gri_leaf *leaf)
{
    gri_product shape = ((const gri_integer_product *)leaf->parameters)->product;
    gri_value *ports[GRI_QUANTIZED_PORTS];
    gri_list_quantized_ports(leaf, ports);
    const gr_tensor *right = &ports[GRI_QUANTIZED_WEIGHTS]->tensor;
    return is_single(ports[GRI_INPUT_SCALE]) && is_single(ports[GRI_INPUT_ZERO_POINT]) &&
           follows_columns(ports[GRI_WEIGHT_SCALE], right, shape) &&
           follows_columns(ports[GRI_WEIGHT_ZERO_POINT], right, shape);
}

gr_status gri_lower_int8_product(gri_lowering *lowering, gri_leaf *leaf, int variant)
{
    (void)variant;
    const gri_integer_product *given = leaf->parameters;
    const gri_product *shape = &given->product;
    gri_int8_product product = {.result = given->result};
    gri_list_quantized_ports(leaf, product.ports);
    gri_value **left = &product.ports[GRI_QUANTIZED_INPUT];
    gri_value **right = &product.ports[GRI_QUANTIZED_WEIGHTS];
    GRI_TRY(gri_require_layout(lowering, left, GRI_ROW_MAJOR));
    GRI_TRY(gri_require_layout(lowering, right, GRI_ROW_MAJOR));
    GRI_TRY(gri_transpose_left(lowering, shape, left));
    size_t matrices = gr_tensor_count(&(*right)->tensor) / (shape->depth * shape->columns);
    product.matrices =
        (gri_int8_matrices){matrices, shape->columns, shape->depth, shape->transpose_b};

    const gri_int8_kernels *kernels = gri_int8_kernels_for(lowering->target, &product, 1, 1);
    multiplying parameters = {
        .gemm.packed = gri_int8_panels_make(kernels, &product, 1, 1),
        .stages = !gri_needs_no_staging(kernels, (*left)->tensor.type, shape->depth),
    };
    gri_grid grid = gri_matrix_grid(shape, &(*left)->tensor, &(*right)->tensor, &parameters.batch);
    gri_int8_gemm_plan(&parameters.gemm, lowering->target, grid, shape->depth);
    size_t staged = parameters.stages ? parameters.gemm.most_rows * shape->depth : 0;
    gri_step step = {
        .kernel = "int8.gemm",
        .run = run_product,
        GRI_PARAMETERS(parameters),
        .scratch_bytes = gri_saturating_multiply(staged, kernels->format.input_bytes),
        .outputs = leaf->outputs,
    };
    return gri_emit_int8_gemm(lowering, &parameters.gemm, &product, step);
}
