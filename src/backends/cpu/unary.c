/* Functions of each element. They keep the layout of their input. */
#include "backends/cpu/ops.h"
#include "backends/cpu/tiling.h"
#include "nodes/number.h"

#include <math.h>

typedef struct mapping {
    const gri_cpu_kernels *kernels;
    gri_split elements;
    gri_activation activation;
    gri_unary function; /* if there is no activation */
    float parameter;
} mapping;

static gr_status run_mapping(const gri_tile *tile)
{
    const mapping *step = tile->parameters;
    gri_range range = gri_split_part(&step->elements, tile->index);
    gri_map_call call = {
        .input = gri_input_floats(tile, 0) + range.first,
        .output = gri_output_floats(tile) + range.first,
        .rows = 1,
        .length = gri_range_count(range),
    };
    if (step->activation.kind != GRI_NO_ACTIVATION)
        step->kernels->activate(&call, step->activation);
    else
        step->kernels->unary(&call, step->function, step->parameter);
    return GR_OK;
}

static gr_status emit_mapping(gri_lowering *lowering, gri_leaf *leaf, mapping parameters,
                              bool computes)
{
    /* What the dearer functions cost, in multiplications. */
    const double cost = computes ? 20 : 0;
    size_t count = gr_tensor_count(&leaf->outputs[0]->tensor);
    size_t tiles = gri_tile_count(lowering->target, cost * (double)count, 2 * (double)count);
    parameters.kernels = lowering->target->kernels;
    parameters.elements = gri_split_make(count, GRI_LINE_FLOATS, tiles);
    leaf->outputs[0]->layout = leaf->inputs[0]->layout;
    gri_step step = {
        .kernel = parameters.function == GRI_ROUND_TO_HALF ? "round.fp16" : "unary",
        .run = run_mapping,
        GRI_PARAMETERS(parameters),
        .tiles = parameters.elements.parts,
        .inputs = leaf->inputs,
        .input_count = 1,
        .outputs = leaf->outputs,
        .output_count = 1,
        .in_place = 1,
        .flushes_denormals = computes,
    };
    return gri_emit(lowering, &step);
}

gr_status gri_lower_activation(gri_lowering *lowering, gri_leaf *leaf, gri_activation activation)
{
    return emit_mapping(lowering, leaf, (mapping){.activation = activation},
                        activation.kind != GRI_CLAMP);
}

gr_status gri_lower_unary(gri_lowering *lowering, gri_leaf *leaf, int variant)
{
    return emit_mapping(lowering, leaf, (mapping){.function = (gri_unary)variant},
                        variant != GRI_NEGATE && variant != GRI_ABSOLUTE);
}

static double exponent_of(const gri_leaf *leaf)
{
    return gri_load_double(&leaf->inputs[1]->tensor, 0);
}

bool gri_has_a_fixed_exponent(const gri_leaf *leaf)
{
    const gri_value *given = leaf->inputs[1];
    if (!gri_is_constant(given) || gr_tensor_count(&given->tensor) != 1 ||
        given->tensor.rank > leaf->inputs[0]->tensor.rank)
        return false;
    double exponent = exponent_of(leaf);
    return fabs(exponent) <= GRI_MOST_WHOLE_POWER && (float)exponent == exponent;
}

gr_status gri_lower_power(gri_lowering *lowering, gri_leaf *leaf, int variant)
{
    (void)variant;
    float exponent = (float)exponent_of(leaf);
    mapping parameters = {
        .function = exponent == truncf(exponent) ? GRI_WHOLE_POWER : GRI_FRACTIONAL_POWER,
        .parameter = exponent,
    };
    return emit_mapping(lowering, leaf, parameters, true);
}
