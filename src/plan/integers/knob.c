/* The pass of the int8 knob. Activations become uint8, which the x86 kernels read as they lie. */
#include "plan/integers/knob.h"

/* Of a range, so that every step of its grid is finite. */
#define MOST_MAGNITUDE 0x1p127

static bool has_knob(const gri_leaf *leaf)
{
    return leaf && leaf->approximation && leaf->approximation->knob.kind == GRI_IN_INT8;
}

/* The leaf that alone reads the value, if that is in int8 too and has the same hint; or NULL. */
static gri_leaf *follower_of(const gri_value *value)
{
    gri_leaf *reader = value->readers == 1 && !value->is_output ? value->reader : NULL;
    return reader && has_knob(reader) && reader->kind == GRI_OP_LEAF &&
                   gri_same_hint(reader, value->producer)
               ? reader
               : NULL;
}

static bool is_clamp(const gri_leaf *leaf)
{
    return gri_leaf_is(leaf, "Relu") || gri_leaf_is(leaf, "Clip");
}

static bool is_max_pool(const gri_leaf *leaf)
{
    return gri_leaf_is(leaf, "MaxPool") || gri_leaf_is(leaf, "GlobalMaxPool");
}

static size_t count_data_ports(const gri_leaf *leaf)
{
    return gri_leaf_is(leaf, "Add") ? 2 : 1;
}

/* Why a leaf cannot be in int8 by itself, or NULL. */
static const char *obstacle_of(const gri_leaf *leaf)
{
    if (leaf->kind != GRI_OP_LEAF)
        return "its shapes depend on data";
    if (leaf->outputs[0]->tensor.type != GR_FLOAT32)
        return "it does not compute in float32";
    if (gri_has_weights(leaf))
        return gri_obstacle_to_weights(leaf);
    if (gri_leaf_is(leaf, "BatchNormalization"))
        return "it cannot be folded into a convolution or a product in int8 before it";
    if (is_max_pool(leaf) && !gri_only_moves(leaf))
        return "it gives indices, or has a window of nothing but padding";
    for (size_t port = 1; is_clamp(leaf) && port < leaf->input_count; port++)
        if (leaf->inputs[port] && !gri_is_constant(leaf->inputs[port]))
            return "its bounds are not constants";
    return NULL;
}

/* The next leaf to fold into the weights of `product`, whose result so far is `value`; or NULL. */
static gri_leaf *next_to_fold(const gri_leaf *product, const gri_value *value)
{
    gri_leaf *next = gri_has_weights(product) ? follower_of(value) : NULL;
    return next && gri_folds_into_weights(product, value, next) ? next : NULL;
}

/* ---- Grids */

/* It covers the range and has 0 on it, so that padding and Relu are exact. */
static bool make_grid(gri_integer_pass *pass, gri_value_range range, gri_grid *grid)
{
    double low = fmax(fmin(range.low, 0), -MOST_MAGNITUDE);
    double high = fmin(fmax(range.high, 0), MOST_MAGNITUDE);
    float scale = (float)fmax((high > low ? high - low : 1) / UINT8_MAX, GRI_LEAST_SCALE);
    *grid = (gri_grid){GR_UINT8, gri_new_constant(pass, GR_FLOAT32, NULL, 0),
                       gri_new_constant(pass, GR_UINT8, NULL, 0), GRI_PER_TENSOR};
    if (pass->status != GR_OK)
        return false;
    *(float *)grid->scales->tensor.data = scale;
    *(uint8_t *)grid->zero_points->tensor.data = (uint8_t)nearbyint(-low / scale);
    return true;
}

static gri_value_range range_of_constant(const gr_tensor *tensor)
{
    gri_value_range range = {0, 0};
    for (size_t i = 0, count = gr_tensor_count(tensor); i < count; i++) {
        float element = ((const float *)tensor->data)[i];
        if (isfinite(element))
            range = (gri_value_range){fminf(range.low, element), fmaxf(range.high, element)};
    }
    return range;
}

static gri_value *add_conversion(gri_integer_pass *pass, const gri_leaf *served, gri_value *from,
                                 const gri_grid *grid)
{
    bool quantizes = from->tensor.type == GR_FLOAT32;
    gri_value *inputs[] = {from, grid->scales, grid->zero_points};
    gri_quantization parameters = {.axis = grid->axis == GRI_PER_TENSOR ? 0 : grid->axis,
                                   .precision = GR_FLOAT32};
    gri_recipe recipe = {gri_op_find(quantizes ? "QuantizeLinear" : "DequantizeLinear"),
                         inputs,
                         GRI_COUNT(inputs),
                         &parameters,
                         quantizes ? grid->type : GR_FLOAT32,
                         &from->tensor};
    gri_value *made = gri_add_leaf(pass, served, &recipe);
    if (made) {
        made->producer->flops = (double)gr_tensor_count(&from->tensor);
        made->producer->approximation = NULL;
    }
    return made;
}

gri_value *gri_add_dequantize(gri_integer_pass *pass, const gri_leaf *served, gri_value *bytes,
                              const gri_grid *grid)
{
    return add_conversion(pass, served, bytes, grid);
}

/* The value after a round trip through bytes. */
static gri_value *add_rounding(gri_integer_pass *pass, const gri_leaf *served, gri_value *value,
                               gri_value_range range)
{
    gri_grid grid;
    gri_value *bytes =
        make_grid(pass, range, &grid) ? add_conversion(pass, served, value, &grid) : NULL;
    gri_value *rounded = bytes ? add_conversion(pass, served, bytes, &grid) : NULL;
    if (!rounded || !gri_facts_of(pass, rounded))
        return NULL;
    rounded->integer->knob_scale = gri_scale_at(&grid, 0);
    return rounded;
}

static float scale_of(const gri_value *value)
{
    return value->integer ? value->integer->knob_scale : 0;
}

/* ---- The sweep */

/* A value that is on a grid already stays on it, whatever range its reader has. */
static bool round_input(gri_integer_pass *pass, gri_leaf *leaf, size_t port)
{
    gri_value *input = leaf->inputs[port];
    if (scale_of(input) > 0)
        return true;
    gri_integer_facts *facts = gri_facts_of(pass, input);
    if (!facts)
        return false;
    if (!facts->rounded)
        facts->rounded =
            add_rounding(pass, leaf, input,
                         gri_is_constant(input) ? range_of_constant(&input->tensor)
                                                : leaf->approximation->calibration.inputs[port]);
    if (pass->status == GR_OK)
        leaf->inputs[port] = facts->rounded;
    return pass->status == GR_OK;
}

/* The leaf, which is listed, gets a new output, and its readers' one is made from that. */
static void round_output(gri_integer_pass *pass, gri_leaf *leaf, gri_value_range range)
{
    gri_value *output = leaf->outputs[0];
    gri_value *raw =
        gri_pass_allocate(pass, &(gri_value){output->tensor, .producer = leaf}, sizeof *raw);
    const gri_value *rounded = raw ? add_rounding(pass, leaf, raw, range) : NULL;
    if (!rounded)
        return;
    leaf->outputs[0] = raw;
    output->integer = rounded->integer;
    output->producer = rounded->producer;
    output->producer->outputs[0] = output;
}

/* A clamp that follows rounds for the leaf, since its range is the narrower. */
static bool leaves_rounding_to_clamp(const gri_leaf *leaf)
{
    const gri_leaf *next = leaf ? follower_of(leaf->outputs[0]) : NULL;
    return has_knob(leaf) && is_clamp(next) && !obstacle_of(next) && !is_max_pool(leaf);
}

static void pass_on_grid(gri_integer_pass *pass, const gri_leaf *leaf)
{
    bool may_mix = gri_leaf_is(leaf, "Concat") || gri_leaf_is(leaf, "Pad");
    if (leaf->kind != GRI_OP_LEAF || may_mix || !gri_only_moves(leaf))
        return;
    for (size_t port = 0; scale_of(leaf->inputs[0]) > 0 && port < leaf->output_count; port++)
        if (gri_facts_of(pass, leaf->outputs[port]))
            leaf->outputs[port]->integer->knob_scale = scale_of(leaf->inputs[0]);
}

/* Gives the range of the last result. The absorbed leaves are taken out of `leaves`. */
static gri_value_range absorb_followers(gri_leaf *leaf, gri_leaf **leaves)
{
    gri_leaf *last = leaf;
    for (gri_leaf *next; (next = next_to_fold(leaf, leaf->outputs[0])); last = next) {
        last->fused = next;
        leaves[next->position] = NULL;
        leaf->outputs[0] = next->outputs[0];
        leaf->outputs[0]->producer = leaf;
    }
    return last->approximation->calibration.output;
}

static void quantize_leaf(gri_integer_pass *pass, gri_leaf *leaf, gri_leaf **leaves)
{
    bool ends_its_source = is_clamp(leaf) && leaves_rounding_to_clamp(leaf->inputs[0]->producer);
    for (size_t port = 0; !ends_its_source && port < count_data_ports(leaf); port++)
        if (!round_input(pass, leaf, port))
            return;
    gri_value_range range = absorb_followers(leaf, leaves);
    if ((gri_has_weights(leaf) && !gri_quantize_weights(pass, leaf, scale_of(leaf->inputs[0]))) ||
        !gri_list_leaf(pass, leaf))
        return;
    if (is_max_pool(leaf))
        pass_on_grid(pass, leaf);
    else if (!leaves_rounding_to_clamp(leaf))
        round_output(pass, leaf, range);
}

static gr_status report_obstacle(gri_compilation *compilation, const gri_leaf *leaf,
                                 const char *obstacle)
{
    if (compilation->options.strict)
        return GRI_FAIL(compilation->error, GR_UNSUPPORTED, "it cannot be in int8: %s", obstacle);
    gr_plan *plan = compilation->plan;
    const char *warning = gri_arena_format(&plan->arena, "'%s' (%s) stays exact, not in int8: %s",
                                           leaf->name, leaf->node->op, obstacle);
    return warning && GRI_PUSH(&plan->arena, &plan->warnings, warning)
               ? GR_OK
               : GRI_NO_MEMORY(compilation->error);
}

static gr_status sweep(gri_integer_pass *pass, gri_flat *flat)
{
    gri_leaf **leaves = flat->leaves.items;
    size_t count = flat->leaves.count;
    gri_restart_leaves(flat);
    for (size_t i = 0; i < count; i++) {
        gri_leaf *leaf = leaves[i];
        if (!leaf)
            continue;
        const char *obstacle = has_knob(leaf) ? obstacle_of(leaf) : NULL;
        if (obstacle) {
            pass->status = report_obstacle(pass->compilation, leaf, obstacle);
            leaf->approximation = NULL;
        }
        if (has_knob(leaf))
            quantize_leaf(pass, leaf, leaves);
        else if (gri_list_leaf(pass, leaf))
            pass_on_grid(pass, leaf);
        GRI_TRY(gri_blame(pass->compilation, leaf, pass->status));
    }
    return GR_OK;
}

/* ---- Calibration's view of the same leaves */

static int probe_value(gri_integer_pass *pass, const gri_leaf *leaf, gri_value *value)
{
    gri_flat *flat = &pass->compilation->flat;
    gri_integer_facts *facts = gri_is_constant(value) ? NULL : gri_facts_of(pass, value);
    if (!facts)
        return GRI_NO_PROBE;
    if (facts->probe == 0) {
        gri_flat_port port = {leaf->name, value};
        if (!GRI_PUSH(pass->compilation->arena, &flat->outputs, port))
            pass->status = GRI_NO_MEMORY(pass->compilation->error);
        facts->probe = flat->outputs.count;
    }
    return (int)facts->probe - 1;
}

static void probe_leaf(gri_integer_pass *pass, const gri_leaf *leaf)
{
    gri_probes *probes = pass->compilation->placement->probes;
    gri_probe probe = {
        leaf->node, {GRI_NO_PROBE, GRI_NO_PROBE}, .gives_a_result = leaf->outputs[0]->is_output};
    for (size_t port = 0; port < count_data_ports(leaf); port++)
        probe.inputs[port] = probe_value(pass, leaf, leaf->inputs[port]);
    probe.output = probe_value(pass, leaf, leaf->outputs[0]);
    if (!GRI_PUSH(probes->arena, &probes->list, probe))
        pass->status = GRI_NO_MEMORY(pass->compilation->error);
}

static gr_status add_probes(gri_integer_pass *pass, const gri_flat *flat)
{
    for (size_t i = 0, count = flat->leaves.count; i < count && pass->status == GR_OK; i++) {
        gri_leaf *first = flat->leaves.items[i];
        if (!has_knob(first) || obstacle_of(first))
            continue;
        for (gri_leaf *leaf = first; leaf; leaf = next_to_fold(first, leaf->outputs[0])) {
            probe_leaf(pass, leaf);
            leaf->approximation = NULL;
        }
    }
    for (size_t i = 0; i < flat->leaves.count; i++)
        flat->leaves.items[i]->approximation = NULL;
    return pass->status;
}

gr_status gri_apply_int8_knob(gri_compilation *compilation)
{
    gri_flat *flat = &compilation->flat;
    bool is_asked_for = false;
    for (size_t i = 0; i < flat->leaves.count; i++)
        is_asked_for |= has_knob(flat->leaves.items[i]);
    if (!is_asked_for)
        return GR_OK;
    GRI_TRY(gri_fold_before_integers(compilation));
    gri_integer_pass pass = {compilation};
    const gri_probes *probes = compilation->placement->probes;
    if (!probes)
        return sweep(&pass, flat);
    /* The values inside a map or a branch cannot be outputs. */
    for (size_t i = 0; compilation->root != probes->root && i < flat->leaves.count; i++)
        flat->leaves.items[i]->approximation = NULL;
    return add_probes(&pass, flat);
}
