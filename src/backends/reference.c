/* The `reference` back end: each leaf is one tile that calls its op's plain implementation. */
#include "backends/backend.h"

#include <stdalign.h>
#include <string.h>

typedef struct reference_parameters {
    const gri_op *op;
    size_t input_count;
    size_t output_count;
    size_t scratch_bytes;
    alignas(max_align_t) char of_op[];
} reference_parameters;

static gr_status run_reference(const gri_tile *tile)
{
    const reference_parameters *parameters = tile->parameters;
    return gri_op_compute(&(gri_call){
        .op = parameters->op,
        .inputs = tile->inputs,
        .input_count = parameters->input_count,
        .outputs = tile->outputs,
        .output_count = parameters->output_count,
        .parameters = (void *)parameters->of_op,
        .scratch_bytes = parameters->scratch_bytes,
        .scratch = tile->scratch,
        .error = tile->error,
    });
}

gr_status gri_lower_reference(gri_lowering *lowering, gri_leaf *leaf)
{
    if (leaf->op->is_view && leaf->output_count == 1)
        return gri_emit_view(lowering, leaf->inputs[0], leaf->outputs[0]);
    size_t bytes = sizeof(reference_parameters) + leaf->op->parameter_bytes;
    reference_parameters *parameters = gri_arena_allocate(lowering->arena, 1, bytes);
    if (!parameters)
        return GRI_NO_MEMORY(lowering->error);
    parameters->op = leaf->op;
    parameters->input_count = leaf->input_count;
    parameters->output_count = leaf->output_count;
    parameters->scratch_bytes = leaf->scratch_bytes;
    memcpy(parameters->of_op, leaf->parameters, leaf->op->parameter_bytes);
    gri_step step = {
        .kernel = "reference",
        .run = run_reference,
        .parameters = parameters,
        .parameter_bytes = bytes,
        .tiles = 1,
        .scratch_bytes = leaf->scratch_bytes,
        .inputs = leaf->inputs,
        .input_count = leaf->input_count,
        .outputs = leaf->outputs,
        .output_count = leaf->output_count,
    };
    return gri_emit(lowering, &step);
}

const gri_backend gri_reference_backend = {
    .name = "reference",
    .description = "plain C",
    .lower = gri_lower_reference,
    .unoptimised = true,
};
