/* The sweep of the integers pass, and the way back from a QuantizeLinear. It applies under every
 * hint, so that all back ends give the same bytes. */
#include "plan/integers/pass.h"

/* Models stay far below both. Beyond them, ops are left in float. */
enum {
    MOST_DEPTH = 32,
    VISITS_PER_PORT = 8,
};

/* ---- Going back */

bool gri_remember_supply(gri_integer_pass *pass, gri_value *value, const gri_demand *demand,
                         gri_value *supply)
{
    gri_integer_facts *facts = gri_facts_of(pass, value);
    if (!facts)
        return false;
    facts->demand = gri_pass_allocate(pass, demand, sizeof *demand);
    facts->supply = supply;
    return facts->demand != NULL;
}

/* A table with NaN serves only a QuantizeLinear that reads it directly. */
static bool was_demanded(const gri_value *value, const gri_demand *demand)
{
    const gri_demand *last = value->integer ? value->integer->demand : NULL;
    return last && gri_same_grid(&last->grid, &demand->grid) &&
           last->result.low == demand->result.low && last->result.high == demand->result.high &&
           (!value->integer->table || (last->depth == 0) == (demand->depth == 0));
}

static gri_value *supply_constant(gri_integer_pass *pass, const gr_tensor *reals,
                                  const gri_demand *demand)
{
    gri_value *bytes = gri_new_constant(pass, demand->grid.type, reals->shape, reals->rank);
    size_t count = bytes ? gr_tensor_count(reals) : 0;
    for (size_t i = 0; i < count; i++)
        gri_store(&bytes->tensor, i,
                  gri_signed(gri_to_grid(demand, (float)gri_load_double(reals, i))));
    return bytes;
}

/* Quantising keeps order, so a clamp before it is a clamp after it. */
static gri_value *supply_clamped(gri_integer_pass *pass, const gri_leaf *leaf,
                                 const gri_demand *demand)
{
    gri_call call;
    gri_activation clamp;
    pass->status = gri_leaf_call(leaf, pass->compilation->arena, &call, pass->compilation->error);
    if (pass->status != GR_OK || !leaf->op->as_activation(&call, &clamp) || clamp.kind != GRI_CLAMP)
        return NULL;
    gri_demand inner = *demand;
    inner.result.low = gri_to_grid(demand, fminf(clamp.alpha, clamp.beta));
    inner.result.high = gri_to_grid(demand, clamp.beta);
    inner.hint = leaf->hint;
    inner.absorbed = gri_absorb(pass, leaf, demand->absorbed);
    return inner.absorbed ? gri_supply(pass, leaf->inputs[0], &inner) : NULL;
}

/* Clamps with another hint than the op before them get a step of their own. */
static gri_value *supply_then_clamp(gri_integer_pass *pass, gri_value *value,
                                    const gri_demand *demand)
{
    gri_demand plain = {demand->grid, gri_full_range(demand->grid.type, demand->result.rounding),
                        .depth = demand->depth};
    gri_value *bytes = gri_supply(pass, value, &plain);
    return bytes ? gri_add_clamp(pass, bytes, demand) : NULL;
}

static gri_value *supply_by_op(gri_integer_pass *pass, gri_value *value, const gri_demand *demand)
{
    static gri_supplier *const suppliers[] = {gri_supply_product, gri_supply_binary,
                                              gri_supply_average, gri_supply_softmax};
    const gri_leaf *leaf = value->producer;
    if (!leaf || leaf->kind != GRI_OP_LEAF)
        return NULL;
    if (!gri_hint_yields(demand->hint, leaf->hint))
        return supply_then_clamp(pass, value, demand);
    size_t ports = leaf->input_count + leaf->output_count;
    if (ports > pass->allowance)
        return NULL;
    pass->allowance -= ports;
    if (leaf->op->as_activation)
        return supply_clamped(pass, leaf, demand);
    if (gri_only_moves(leaf))
        return gri_supply_moved(pass, value, demand);
    gri_value *supply = NULL;
    for (size_t i = 0; i < GRI_COUNT(suppliers) && !supply && pass->status == GR_OK; i++)
        supply = suppliers[i](pass, leaf, demand);
    return supply;
}

/* Arithmetic follows its formula where a table could serve too, so that its bytes do not depend on
 * whether an operand is a constant. */
static gri_value *find_supply(gri_integer_pass *pass, gri_value *value, const gri_demand *demand)
{
    if (gri_is_constant(value))
        return supply_constant(pass, &value->tensor, demand);
    if (!gri_has_table(value))
        return supply_by_op(pass, value, demand);
    gri_value *supply = gri_ends_in_arithmetic(value) ? supply_by_op(pass, value, demand) : NULL;
    return supply || pass->status != GR_OK ? supply : gri_supply_by_table(pass, value, demand);
}

gri_value *gri_supply(gri_integer_pass *pass, gri_value *value, const gri_demand *demand)
{
    if (was_demanded(value, demand))
        return value->integer->supply;
    if (demand->depth == MOST_DEPTH || pass->status != GR_OK)
        return NULL;
    gri_demand deeper = *demand;
    deeper.depth++;
    gri_value *supply = find_supply(pass, value, &deeper);
    return pass->status == GR_OK && gri_remember_supply(pass, value, demand, supply) ? supply
                                                                                     : NULL;
}

/* ---- The sweep */

static bool replace_quantize(gri_integer_pass *pass, const gri_leaf *leaf)
{
    gri_value *output = leaf->outputs[0];
    gr_type type = output->tensor.type;
    gri_demand demand = {.result = gri_full_range(type, pass->compilation->options.rounding)};
    if (!(GRI_TYPE(type) & GRI_BYTE_TYPES) || leaf->inputs[0]->tensor.type != GR_FLOAT32 ||
        ((const gri_quantization *)leaf->parameters)->precision != GR_FLOAT32 ||
        !gri_read_grid(pass, leaf, type, &demand.grid) || demand.grid.axis != GRI_PER_TENSOR)
        return false;
    gri_integer_facts *facts = gri_facts_of(pass, output);
    demand.absorbed = gri_absorb(pass, leaf, NULL);
    gri_value *supply =
        facts && demand.absorbed ? gri_supply(pass, leaf->inputs[0], &demand) : NULL;
    if (!supply)
        return false;
    /* The supply may have other readers, which an in-out port does not allow. And an output needs a
     * leaf to make it, which an input of the graph lacks. */
    bool needs_a_copy = facts->is_written || (output->is_output && !supply->producer);
    facts->replacement = needs_a_copy ? gri_add_clamp(pass, supply, &demand) : supply;
    return true;
}

/* PyTorch's exporter casts bytes to their own type before each DequantizeLinear. */
static bool leave_out_copy(gri_integer_pass *pass, const gri_leaf *leaf)
{
    static const char *const copying_ops[] = {"Cast", "CastLike", "Identity", NULL};
    gri_value *output = leaf->outputs[0];
    if (!gri_leaf_is_among(leaf, copying_ops) || output->is_output ||
        output->tensor.type != leaf->inputs[0]->tensor.type)
        return false;
    gri_integer_facts *facts = gri_facts_of(pass, output);
    if (!facts || facts->is_written)
        return false;
    facts->replacement = leaf->inputs[0];
    return true;
}

static void note_dequantize(gri_integer_pass *pass, const gri_leaf *leaf)
{
    gri_dequantized found = {leaf->inputs[0], .leaf = leaf};
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): only optional inputs may be NULL */
    gr_type type = found.integers->tensor.type;
    if (leaf->outputs[0]->tensor.type == GR_FLOAT32 &&
        gri_read_grid(pass, leaf, type, &found.grid) && gri_facts_of(pass, leaf->outputs[0]))
        leaf->outputs[0]->integer->dequantized = found;
}

static bool is_not_dequantize(const gri_compilation *compilation, const gri_leaf *leaf)
{
    (void)compilation;
    return !gri_leaf_is(leaf, "DequantizeLinear");
}

gr_status gri_fold_before_integers(gri_compilation *compilation)
{
    return gri_fold_where(compilation, is_not_dequantize);
}

/* Scalars and biases are wanted as floats too. Weights must wait until it is known who reads them.
 */
static bool may_be_weights(const gri_value *value)
{
    return value->tensor.type != GR_INT32 && gr_tensor_count(&value->tensor) > 1;
}

/* Gives whether the leaf has been folded or replaced. */
static bool rewrite_op(gri_integer_pass *pass, gri_leaf *leaf)
{
    if (gri_leaf_is(leaf, "DequantizeLinear")) {
        note_dequantize(pass, leaf);
        if (pass->status != GR_OK || may_be_weights(leaf->inputs[0]))
            return false;
    }
    pass->status = gri_try_folding(pass->compilation, leaf);
    if (pass->status != GR_OK || gri_is_constant(leaf->outputs[0]))
        return true;
    if (leave_out_copy(pass, leaf))
        return true;
    if (gri_leaf_is(leaf, "QuantizeLinear"))
        return replace_quantize(pass, leaf);
    if (gri_only_moves(leaf))
        return gri_move_before_dequantizing(pass, leaf);
    gri_note_table(pass, leaf);
    return false;
}

static gri_value *as_replaced(gri_value *value)
{
    return value && value->integer && value->integer->replacement ? value->integer->replacement
                                                                  : value;
}

static bool passes_on_to_writer(const gri_leaf *leaf, size_t port)
{
    if (leaf->kind == GRI_FUNCTION_LEAF)
        return gri_is_in_out(&leaf->node->function->inputs[port]);
    const gri_integer_facts *output =
        leaf->op && leaf->op->is_view && port == 0 ? leaf->outputs[0]->integer : NULL;
    return output && output->is_written;
}

static void survey(gri_integer_pass *pass, const gri_flat *flat)
{
    for (size_t i = flat->leaves.count; i-- > 0;) {
        const gri_leaf *leaf = flat->leaves.items[i];
        pass->allowance += VISITS_PER_PORT * (leaf->input_count + leaf->output_count);
        for (size_t port = 0; port < leaf->input_count; port++)
            if (leaf->inputs[port] && passes_on_to_writer(leaf, port) &&
                gri_facts_of(pass, leaf->inputs[port]))
                leaf->inputs[port]->integer->is_written = true;
    }
}

static bool is_quantized(const gri_flat *flat)
{
    for (size_t i = 0; i < flat->leaves.count; i++)
        if (gri_leaf_is(flat->leaves.items[i], "DequantizeLinear"))
            return true;
    return false;
}

static gr_status sweep(gri_integer_pass *pass, gri_flat *flat)
{
    gri_leaf **leaves = flat->leaves.items;
    size_t count = flat->leaves.count;
    gri_restart_leaves(flat);
    for (size_t i = 0; i < count; i++) {
        gri_leaf *leaf = leaves[i];
        for (size_t port = 0; port < leaf->input_count; port++)
            leaf->inputs[port] = as_replaced(leaf->inputs[port]);
        if (leaf->kind != GRI_OP_LEAF || !rewrite_op(pass, leaf))
            gri_list_leaf(pass, leaf);
        GRI_TRY(gri_blame(pass->compilation, leaf, pass->status));
    }
    for (size_t i = 0; i < flat->outputs.count; i++)
        flat->outputs.items[i].value = as_replaced(flat->outputs.items[i].value);
    return GR_OK;
}

gr_status gri_find_integer_ops(gri_compilation *compilation)
{
    gri_flat *flat = &compilation->flat;
    if (!is_quantized(flat))
        return GR_OK;
    GRI_TRY(gri_fold_before_integers(compilation));
    gri_integer_pass pass = {compilation};
    survey(&pass, flat);
    GRI_TRY(pass.status);
    GRI_TRY(sweep(&pass, flat));
    GRI_TRY(gri_fold_before_integers(compilation));
    gri_merge_clamps(&pass);
    return pass.status;
}
