/* The writers of each op's job, and what they share. */
#ifndef GRI_BACKENDS_OPENCL_OPS_H
#define GRI_BACKENDS_OPENCL_OPS_H

#include "backends/opencl/job.h"
#include "nodes/parameters.h"
#include "nodes/walk.h"

/* Kernels count in ints, and need room to round a count up. */
enum {
    GRI_CL_MOST_ELEMENTS = 1 << 30
};

static inline int gri_cl_count(const gr_tensor *tensor)
{
    return (int)gr_tensor_count(tensor);
}

static inline const void *gri_cl_parameters(const gr_operation *operation)
{
    return gri_leaf_of(operation)->parameters;
}

/* The op's own inputs, which come before the epilogue's. */
static inline int gri_cl_input_count(const gr_operation *operation)
{
    return (int)gri_leaf_of(operation)->input_count;
}

static inline int gri_cl_optional_port(const gr_operation *operation, int port)
{
    return port < gri_cl_input_count(operation) && operation->inputs[port] ? port : GRI_CL_NO_PORT;
}

bool gri_cl_can_hold(const gri_cl_device *device, size_t floats);

/* ---- Sweeps. */

#define GRI_CL_ONE_POSITION ((gri_cl_sweep){.count = 1})

/* Adds an axis outside the others. It merges with the last where both operands allow. */
void gri_cl_sweep_add(gri_cl_sweep *sweep, int64_t extent, int64_t first_stride,
                      int64_t second_stride);

/* Over `shape`, through two tensors that broadcast to it. */
gri_cl_sweep gri_cl_broadcast(const gr_tensor *shape, const gr_tensor *first,
                              const gr_tensor *second);

/* ---- Teams. */

/* `are_dense` says that a line's elements are neighbours; if not, those of successive lines are
 * taken to be. */
gri_cl_teams gri_cl_form_teams(const gri_cl_device *device, int lines, int length, bool are_dense);

static inline int gri_cl_members(gri_cl_teams teams)
{
    return teams.lines * teams.lanes;
}

/* ---- Epilogues. */

/* What is fused after the op, if anything. */
gri_cl_function gri_cl_activation(const gr_operation *operation);

/* An element for each place along an axis, or just one if there is no such axis. */
gri_cl_spread gri_cl_spread_along(const gr_tensor *tensor, int axis);

/* For an output whose channels are on that axis, and an addend that has an element for each. */
gri_cl_epilogue gri_cl_epilogue_along(const gr_operation *operation, int axis);

static inline int gri_cl_fused_port(const gr_operation *operation, int part)
{
    return gri_leaf_of(operation)->epilogue ? gri_cl_input_count(operation) + part : GRI_CL_NO_PORT;
}

/* The kernels' EPILOGUE_PARAMETERS. */
#define GRI_CL_EPILOGUE_PORTS(operation, addend)                                                   \
    (addend), gri_cl_fused_port((operation), GRI_SCALE_INPUT),                                     \
        gri_cl_fused_port((operation), GRI_BIAS_INPUT),                                            \
        gri_cl_fused_port((operation), GRI_RESIDUAL_INPUT),                                        \
        gri_cl_fused_port((operation), GRI_SLOPES_INPUT), GRI_CL_OUTPUT

/* ---- Products. */

size_t gri_cl_tile_members(const gri_cl_device *device, int matrices, int rows, int columns);

/* Multiplies two inputs by whichever kernel suits, into the output and through the epilogue. */
gr_status gri_cl_multiply(gri_cl_draft *draft, gri_cl_product product, int left, int right,
                          int addend);

/* The same into the workspace, with no epilogue. */
gr_status gri_cl_multiply_aside(gri_cl_draft *draft, gri_cl_product product, int left, int right);

/* ---- The ops. */

typedef bool gri_cl_condition(const gri_cl_device *device, const gr_operation *operation);
gri_cl_condition gri_cl_window_fits, gri_cl_terms_fit, gri_cl_picks_one, gri_cl_claims_function;

typedef gr_status gri_cl_writer(gri_cl_draft *draft);
gri_cl_writer gri_cl_write_unary, gri_cl_write_clip, gri_cl_write_binary, gri_cl_write_batch_norm;
gri_cl_writer gri_cl_write_product, gri_cl_write_convolution, gri_cl_write_transposed_convolution;
gri_cl_writer gri_cl_write_pool, gri_cl_write_global_pool, gri_cl_write_reduction;
gri_cl_writer gri_cl_write_softmax, gri_cl_write_layer_norm, gri_cl_write_group_norm;
gri_cl_writer gri_cl_write_concat, gri_cl_write_split, gri_cl_write_transpose, gri_cl_write_walk;
gri_cl_writer gri_cl_write_shuffle, gri_cl_write_expand, gri_cl_write_gather;
gri_cl_writer gri_cl_write_function;

#endif
