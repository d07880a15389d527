/* Convolutions and matrix products of dequantised bytes. */
#include "plan/integers/pass.h"

/* How far a bias's scale may be from the product of the operands', and still count as that. */
#define SCALE_TOLERANCE 1e-6

/* A converted bias leaves the other half of 32 bits to the sum of products. */
#define MOST_BIAS 0x1p30

enum {
    BIAS_PORT = 8
};

typedef struct product {
    const gri_leaf *leaf;
    const gri_dequantized *left;
    const gri_dequantized *right;
    const gri_value *bias; /* float, or NULL */
    int64_t channels;
} product;

/* ---- The bias */

static double sum_scale(const product *found, size_t channel)
{
    return (double)gri_scale_at(&found->left->grid, 0) * gri_scale_at(&found->right->grid, channel);
}

static bool is_on_the_sums_grid(const product *found, const gri_dequantized *bias, size_t channel)
{
    return bias->grid.type == GR_INT32 && gri_zero_point_at(&bias->grid, channel) == 0 &&
           fabs(gri_scale_at(&bias->grid, channel) / sum_scale(found, channel) - 1) <=
               SCALE_TOLERANCE;
}

static bool can_take_as_it_is(const product *found, const gri_dequantized *bias)
{
    if (!bias || (int64_t)gr_tensor_count(&bias->integers->tensor) != found->channels)
        return false;
    for (size_t channel = 0; channel < (size_t)found->channels; channel++)
        if (!is_on_the_sums_grid(found, bias, channel))
            return false;
    return true;
}

static gri_value *convert_bias(gri_integer_pass *pass, const product *found)
{
    const gri_dequantized *own = gri_integers_of(found->bias);
    const gri_value *source = own ? own->integers : found->bias;
    gri_value *bias =
        gri_is_constant(source) ? gri_new_constant(pass, GR_INT32, GR_INTS(found->channels)) : NULL;
    for (size_t channel = 0; bias && channel < (size_t)found->channels; channel++) {
        double real = gri_load_double(&source->tensor, channel % gr_tensor_count(&source->tensor));
        if (own)
            real =
                (real - gri_zero_point_at(&own->grid, channel)) * gri_scale_at(&own->grid, channel);
        double steps = nearbyint(real / sum_scale(found, channel));
        if (!(fabs(steps) <= MOST_BIAS))
            return NULL;
        gri_store(&bias->tensor, channel, gri_real(steps));
    }
    return bias;
}

/* An int32 vector, in steps of the sum of products. */
static gri_value *integer_bias(gri_integer_pass *pass, const product *found)
{
    const gr_tensor *shape = &found->bias->tensor;
    size_t count = gr_tensor_count(shape);
    if (count != 1 &&
        ((int64_t)count != found->channels || shape->shape[shape->rank - 1] != found->channels))
        return NULL;
    const gri_dequantized *own = gri_integers_of(found->bias);
    if (!can_take_as_it_is(found, own))
        return convert_bias(pass, found);
    gr_tensor vector = gr_tensor_wrap(NULL, GR_INT32, GR_INTS(found->channels));
    return gri_reshaped(pass, found->leaf, own->integers, &vector);
}

/* ---- The product */

/* The axis of the right operand that the output's channels or columns follow. */
static int channel_axis(const gri_leaf *leaf)
{
    if (gri_leaf_is(leaf, "Conv") || ((const gri_product *)leaf->parameters)->transpose_b)
        return 0;
    int rank = leaf->inputs[1]->tensor.rank;
    return rank > 1 ? rank - 1 : GRI_PER_TENSOR;
}

static bool find_product(const gri_leaf *leaf, product *found)
{
    if (!gri_leaf_is_among(leaf, (const char *[]){"Conv", "Gemm", "MatMul", NULL}))
        return false;
    int axis = channel_axis(leaf);
    *found = (product){leaf, gri_plain_bytes_of(leaf->inputs[0]), gri_bytes_of(leaf->inputs[1]),
                       leaf->input_count > 2 ? leaf->inputs[2] : NULL,
                       axis == GRI_PER_TENSOR ? 1 : leaf->inputs[1]->tensor.shape[axis]};
    if (gri_leaf_is(leaf, "Gemm")) {
        const gri_product *gemm = leaf->parameters;
        if (gemm->alpha != 1 || (found->bias && gemm->beta != 1))
            return false;
    }
    return found->left && found->right &&
           (found->right->grid.axis == GRI_PER_TENSOR || found->right->grid.axis == axis);
}

/* A MatMul by a matrix, and then an Add that may be its bias. */
static bool find_product_and_bias(const gri_leaf *add, product *found)
{
    for (size_t port = 0; gri_leaf_is(add, "Add") && port < 2; port++) {
        const gri_leaf *leaf = add->inputs[port]->producer;
        if (gri_leaf_is(leaf, "MatMul") && leaf->inputs[1]->tensor.rank == 2 &&
            gri_hint_yields(add->hint, leaf->hint) && find_product(leaf, found)) {
            found->bias = add->inputs[1 - port];
            return true;
        }
    }
    return false;
}

static const gri_op *integer_op(const product *found)
{
    if (gri_leaf_is(found->leaf, "Conv"))
        return gri_op_find("QLinearConv");
    bool is_gemm = found->bias || gri_leaf_is(found->leaf, "Gemm");
    return is_gemm ? &gri_integer_gemm_op : gri_op_find("QLinearMatMul");
}

/* The op's shape rule reads the float node's attributes, which it shares. */
static bool settle(gri_integer_pass *pass, gri_leaf *leaf, gri_requantization result)
{
    gr_status status = gri_infer_op(pass->compilation, leaf);
    if (status == GR_NO_MEMORY)
        pass->status = status;
    if (status == GR_OK)
        *gri_requantization_of(leaf) = result;
    leaf->is_rewritten = leaf->op == &gri_integer_gemm_op;
    return status == GR_OK;
}

/* Copies of the leaves that the int8 knob has folded into a product, before `rest`. */
static gri_leaf *absorb_folded(gri_integer_pass *pass, const gri_leaf *folded, gri_leaf *rest)
{
    gri_leaf *first = rest;
    for (gri_leaf **link = &first; folded && (*link = gri_absorb(pass, folded, rest));
         folded = folded->fused)
        link = &(*link)->fused;
    return first;
}

gri_value *gri_supply_product(gri_integer_pass *pass, const gri_leaf *leaf,
                              const gri_demand *demand)
{
    product found;
    if (!find_product(leaf, &found) && !find_product_and_bias(leaf, &found))
        return NULL;
    const gri_dequantized *left = found.left;
    const gri_dequantized *right = found.right;
    gri_value *inputs[BIAS_PORT + 1] = {
        left->integers,      left->grid.scales,        left->grid.zero_points,
        right->integers,     right->grid.scales,       right->grid.zero_points,
        demand->grid.scales, demand->grid.zero_points,
    };
    if (found.bias && !(inputs[BIAS_PORT] = integer_bias(pass, &found)))
        return NULL;
    const gri_op *op = integer_op(&found);
    const gr_tensor *shape = &leaf->outputs[0]->tensor;
    gri_recipe recipe = {op,
                         inputs,
                         gri_op_input_count(op, 0),
                         NULL,
                         demand->grid.type,
                         shape,
                         absorb_folded(pass, leaf->fused, demand->absorbed)};
    if (found.leaf != leaf) {
        const gr_tensor *rows = &left->integers->tensor;
        int last = rows->rank - 1;
        gr_tensor matrix =
            gr_tensor_wrap(NULL, rows->type,
                           GR_INTS((int64_t)gri_extent_product(rows, 0, last), rows->shape[last]));
        inputs[0] = gri_reshaped(pass, found.leaf, left->integers, &matrix);
        recipe.absorbed = gri_absorb(pass, leaf, recipe.absorbed);
    }
    gri_value *output = inputs[0] ? gri_add_leaf(pass, found.leaf, &recipe) : NULL;
    if (!output || !settle(pass, output->producer, demand->result))
        return NULL;
    return gri_reshaped(pass, found.leaf, output, shape);
}
