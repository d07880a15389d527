/* Gemm and MatMul. */
#include "nodes/families.h"
#include "nodes/number.h"
#include "nodes/parameters.h"
#include "nodes/rules.h"
#include "nodes/walk.h"

enum {
    LEFT,
    RIGHT,
    ADDEND,
};

/* Takes the extents from the last two axes; a vector is a row on the left and a column on the
 * right. The scratch memory holds one column of the right operand. */
static gr_status infer_extents(gri_call *call)
{
    gri_product *product = call->parameters;
    const gr_tensor *a = call->inputs[LEFT];
    const gr_tensor *b = call->inputs[RIGHT];
    const int64_t left[] = {a->rank > 1 ? a->shape[a->rank - 2] : 1, a->shape[a->rank - 1]};
    const int64_t right[] = {b->shape[b->rank > 1 ? b->rank - 2 : 0],
                             b->rank > 1 ? b->shape[b->rank - 1] : 1};
    int64_t depth = left[!product->transpose_a];
    if (right[product->transpose_b] != depth)
        return GRI_BAD_INPUT(call, RIGHT,
                             "%s; the inner extents, %" PRId64 " and %" PRId64 ", must match",
                             gri_input_text(call, LEFT).text, right[product->transpose_b], depth);
    product->rows = (size_t)left[product->transpose_a];
    product->depth = (size_t)depth;
    product->columns = (size_t)right[!product->transpose_b];
    call->scratch_bytes = gri_saturating_multiply(product->depth, sizeof(gri_number));
    return GR_OK;
}

/* Integer products stay exact, which leaves no room for a fraction. */
static gr_status read_factor(const gri_call *call, const char *name, float *factor)
{
    gr_type type = call->inputs[LEFT]->type;
    *factor = gri_float_attribute(call, name, 1);
    if (gri_to_double(gri_convert(gri_real(*factor), type)) == *factor ||
        GRI_TYPE(type) & GRI_FLOAT_TYPES)
        return GR_OK;
    return GRI_FAIL(call->error, GR_UNSUPPORTED,
                    "attribute '%s' is %g, but must be a value of the operands' type, %s", name,
                    *factor, gr_type_name(type));
}

static gr_status infer_gemm(gri_call *call)
{
    gri_product *product = call->parameters;
    GRI_TRY(gri_require_rank(call, LEFT, 2, 2));
    GRI_TRY(gri_require_rank(call, RIGHT, 2, 2));
    GRI_TRY(gri_flag_attribute(call, "transA", false, &product->transpose_a));
    GRI_TRY(gri_flag_attribute(call, "transB", false, &product->transpose_b));
    GRI_TRY(read_factor(call, "alpha", &product->alpha));
    GRI_TRY(read_factor(call, "beta", &product->beta));
    GRI_TRY(infer_extents(call));
    gr_tensor output = gr_tensor_wrap(NULL, call->inputs[LEFT]->type,
                                      GR_INTS((int64_t)product->rows, (int64_t)product->columns));
    gr_tensor widened = output;
    const gr_tensor *addend = call->inputs[ADDEND];
    if (addend && !(gri_broadcast(&widened, addend) && gri_same_shape(&widened, &output)))
        return GRI_BAD_INPUT(call, ADDEND, "must broadcast to the product's shape, %s",
                             gri_shape_text(&output).text);
    gri_set_output(call, 0, &output);
    return GR_OK;
}

/* The shape of the axes before an operand's matrices. */
static gr_tensor batch_of(const gr_tensor *operand)
{
    return gr_tensor_wrap(NULL, operand->type, operand->shape,
                          operand->rank > 2 ? operand->rank - 2 : 0);
}

static bool broadcast_batches(const gri_call *call, gr_tensor *batch)
{
    gr_tensor right = batch_of(call->inputs[RIGHT]);
    *batch = batch_of(call->inputs[LEFT]);
    return gri_broadcast(batch, &right);
}

static gr_status infer_matmul(gri_call *call)
{
    gri_product *product = call->parameters;
    product->alpha = 1;
    GRI_TRY(gri_require_rank(call, LEFT, 1, GR_MAX_RANK));
    GRI_TRY(gri_require_rank(call, RIGHT, 1, GR_MAX_RANK));
    GRI_TRY(infer_extents(call));
    gr_tensor output;
    if (!broadcast_batches(call, &output))
        return GRI_BAD_INPUT(call, RIGHT, "%s; their leading axes do not broadcast",
                             gri_input_text(call, LEFT).text);
    if (call->inputs[LEFT]->rank > 1)
        output.shape[output.rank++] = (int64_t)product->rows;
    if (call->inputs[RIGHT]->rank > 1)
        output.shape[output.rank++] = (int64_t)product->columns;
    gri_set_output(call, 0, &output);
    return GR_OK;
}

/* Which matrix of each tensor. */
typedef struct matrices {
    size_t left;
    size_t right;
    size_t output;
} matrices;

static void load_column(const gri_call *call, size_t matrix, size_t column)
{
    const gri_product *product = call->parameters;
    gri_number *values = call->scratch;
    size_t first = matrix * product->depth * product->columns +
                   column * (product->transpose_b ? product->depth : 1);
    size_t step = product->transpose_b ? 1 : product->columns;
    for (size_t i = 0; i < product->depth; i++)
        values[i] = gri_load(call->inputs[RIGHT], first + i * step);
}

static gri_number row_times_column(const gri_call *call, size_t matrix, size_t row,
                                   gri_domain domain)
{
    const gri_product *product = call->parameters;
    const gri_number *column = call->scratch;
    size_t first =
        matrix * product->rows * product->depth + row * (product->transpose_a ? 1 : product->depth);
    size_t step = product->transpose_a ? product->rows : 1;
    gri_number sum = gri_zero(domain);
    for (size_t i = 0; i < product->depth; i++)
        sum = gri_add(sum, gri_multiply(gri_load(call->inputs[LEFT], first + i * step), column[i]));
    return sum;
}

static gri_number load_addend(const gr_tensor *addend, size_t row, size_t column)
{
    size_t rows = addend->rank == 2 ? (size_t)addend->shape[0] : 1;
    size_t columns = addend->rank > 0 ? (size_t)addend->shape[addend->rank - 1] : 1;
    return gri_load(addend, row % rows * columns + column % columns);
}

static void multiply(const gri_call *call, matrices at)
{
    const gri_product *product = call->parameters;
    const gr_tensor *output = call->outputs[0];
    /* As in BLAS, a beta of 0 leaves the addend unread, even if it holds NaN. */
    const gr_tensor *addend = product->beta != 0 ? call->inputs[ADDEND] : NULL;
    gr_type exact = GRI_TYPE(output->type) & GRI_FLOAT_TYPES ? GR_FLOAT64 : output->type;
    gri_number alpha = gri_convert(gri_real(product->alpha), exact);
    gri_number beta = gri_convert(gri_real(product->beta), exact);
    for (size_t column = 0; column < product->columns; column++) {
        load_column(call, at.right, column);
        for (size_t row = 0; row < product->rows; row++) {
            gri_number sum =
                gri_multiply(alpha, row_times_column(call, at.left, row, alpha.domain));
            if (addend)
                sum = gri_add(sum, gri_multiply(beta, load_addend(addend, row, column)));
            gri_store(output, (at.output * product->rows + row) * product->columns + column, sum);
        }
    }
}

static gr_status compute_product(const gri_call *call)
{
    gr_tensor batch;
    broadcast_batches(call, &batch);
    gr_tensor left_batch = batch_of(call->inputs[LEFT]);
    gr_tensor right_batch = batch_of(call->inputs[RIGHT]);
    gri_walk left = gri_walk_broadcast(&left_batch, &batch);
    gri_walk right = gri_walk_broadcast(&right_batch, &batch);
    for (size_t i = 0; i < left.count; i++)
        multiply(call, (matrices){gri_walk_next(&left), gri_walk_next(&right), i});
    return GR_OK;
}

static double product_flops(const gri_call *call)
{
    const gri_product *product = call->parameters;
    return 2 * (double)gr_tensor_count(call->outputs[0]) * (double)product->depth;
}

const gri_op gri_product_ops[] = {
    {
        "Gemm",
        GRI_INPUTS({"A", GRI_NUMBER_TYPES}, {"B", GRI_LIKE_FIRST},
                   {"C", GRI_LIKE_FIRST, GRI_OPTIONAL}),
        GRI_ATTRIBUTES({"alpha", GRI_FLOAT, GRI_OPTIONAL}, {"beta", GRI_FLOAT, GRI_OPTIONAL},
                       {"transA", GRI_INT, GRI_OPTIONAL}, {"transB", GRI_INT, GRI_OPTIONAL}),
        .parameter_bytes = sizeof(gri_product),
        .infer = infer_gemm,
        .compute = compute_product,
        .flops = product_flops,
    },
    {
        "MatMul",
        GRI_INPUTS({"A", GRI_NUMBER_TYPES}, {"B", GRI_LIKE_FIRST}),
        .parameter_bytes = sizeof(gri_product),
        .infer = infer_matmul,
        .compute = compute_product,
        .flops = product_flops,
    },
    {NULL},
};
