/* Gemm and MatMul, and the choice of a kernel for any matrix product. */
#include "backends/opencl/ops.h"

/* A product with no more rows or columns than this is a set of dot products. */
enum {
    THIN = 4
};

size_t gri_cl_tile_members(const gri_cl_device *device, int matrices, int rows, int columns)
{
    size_t tile = device->side * GRI_CL_BLOCK;
    size_t tiles =
        (size_t)matrices * gri_divide_up((size_t)rows, tile) * gri_divide_up((size_t)columns, tile);
    return gri_saturating_multiply(tiles, device->side * device->side);
}

static gr_status launch_product(gri_cl_draft *draft, gri_cl_product product, gri_cl_ports ports)
{
    int rows = product.left.lines;
    int columns = product.right.lines;
    if (rows > THIN && columns > THIN) {
        size_t members = gri_cl_tile_members(draft->device, product.batch.count, rows, columns);
        draft->kernel->name = "product.tiles";
        return gri_cl_launch_ours(draft, "multiply_tiles", members, &product, sizeof product,
                                  ports);
    }
    const gri_cl_factor *larger = rows > columns ? &product.left : &product.right;
    product.teams = gri_cl_form_teams(draft->device, product.epilogue.count, product.depth,
                                      larger->depth_stride == 1);
    draft->kernel->name = "product.dots";
    return gri_cl_launch_ours(draft, "dot_products", (size_t)gri_cl_members(product.teams),
                              &product, sizeof product, ports);
}

gr_status gri_cl_multiply(gri_cl_draft *draft, gri_cl_product product, int left, int right,
                          int addend)
{
    const gr_operation *operation = draft->operation;
    GRI_TRY(gri_clblast_offer(draft, &product, left, right));
    if (!draft->job->first)
        return launch_product(draft, product,
                              GRI_CL_PORTS(left, right, GRI_CL_EPILOGUE_PORTS(operation, addend)));
    draft->kernel->name = "product.clblast";
    if (product.epilogue.alpha == 1 && addend == GRI_CL_NO_PORT &&
        !gri_leaf_of(operation)->epilogue)
        return GR_OK;
    return GRI_CL_LAUNCH(draft, "finish_in_place", product.epilogue.count, &product.epilogue,
                         GRI_CL_EPILOGUE_PORTS(operation, addend));
}

gr_status gri_cl_multiply_aside(gri_cl_draft *draft, gri_cl_product product, int left, int right)
{
    int count = product.batch.count * product.left.lines * product.right.lines;
    product.epilogue = (gri_cl_epilogue){count, .alpha = 1, .channels = {1, 1}};
    draft->kernel->workspace_bytes = (size_t)count * sizeof(float);
    const int none = GRI_CL_NO_PORT;
    return launch_product(
        draft, product, GRI_CL_PORTS(left, right, none, none, none, none, none, GRI_CL_OUTPUT + 1));
}

/* Over the axes before the matrices. */
static gri_cl_sweep sweep_batch(const gr_tensor *a, const gr_tensor *b, const gri_product *shape)
{
    const gr_tensor *operands[] = {a, b};
    int64_t strides[] = {(int64_t)(shape->rows * shape->depth),
                         (int64_t)(shape->depth * shape->columns)};
    gri_cl_sweep sweep = GRI_CL_ONE_POSITION;
    for (int back = 3; back <= a->rank || back <= b->rank; back++) {
        int64_t extents[2];
        for (int i = 0; i < 2; i++)
            extents[i] =
                back <= operands[i]->rank ? operands[i]->shape[operands[i]->rank - back] : 1;
        gri_cl_sweep_add(&sweep, extents[extents[0] == 1], extents[0] > 1 ? strides[0] : 0,
                         extents[1] > 1 ? strides[1] : 0);
        strides[0] *= extents[0];
        strides[1] *= extents[1];
    }
    return sweep;
}

static gri_cl_factor factor_of(int lines, int depth, bool is_dense_in_depth)
{
    return is_dense_in_depth ? (gri_cl_factor){lines, depth, 1} : (gri_cl_factor){lines, 1, lines};
}

gr_status gri_cl_write_product(gri_cl_draft *draft)
{
    const gr_operation *operation = draft->operation;
    const gri_product *shape = gri_cl_parameters(operation);
    int depth = (int)shape->depth;
    gri_cl_product product = {
        gri_cl_epilogue_along(operation, operation->outputs[0]->rank - 1),
        sweep_batch(operation->inputs[0], operation->inputs[1], shape),
        factor_of((int)shape->rows, depth, !shape->transpose_a),
        factor_of((int)shape->columns, depth, shape->transpose_b),
        depth,
    };
    /* Matrices that all meet the same one are the rows of a taller matrix. */
    if (product.batch.rank == 1 && product.batch.axes[0].strides[1] == 0) {
        product.left.lines *= product.batch.count;
        product.batch = GRI_CL_ONE_POSITION;
    }
    /* As in BLAS, a beta of 0 leaves the addend unread. */
    int addend = shape->beta != 0 ? gri_cl_optional_port(operation, 2) : GRI_CL_NO_PORT;
    if (addend != GRI_CL_NO_PORT) {
        const gr_tensor *c = operation->inputs[addend];
        bool is_column = c->rank == 2 && c->shape[1] == 1;
        product.epilogue.addend =
            (gri_cl_spread){is_column ? product.right.lines : 1, gri_cl_count(c)};
    }
    product.epilogue.alpha = shape->alpha;
    product.epilogue.beta = shape->beta;
    return gri_cl_multiply(draft, product, 0, 1, addend);
}
