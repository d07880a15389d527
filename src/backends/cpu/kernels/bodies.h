/* Every kernel body. An instruction set's file includes this last, and starts its table with
 * KERNEL_BODIES. */
#ifndef GRI_BACKENDS_CPU_KERNELS_BODIES_H
#define GRI_BACKENDS_CPU_KERNELS_BODIES_H

#include "backends/cpu/kernels/approximate.h"
#include "backends/cpu/kernels/attention.h"
#include "backends/cpu/kernels/cells.h"
#include "backends/cpu/kernels/depthwise.h"
#include "backends/cpu/kernels/elementwise.h"
#include "backends/cpu/kernels/gemm.h"
#include "backends/cpu/kernels/mix.h"
#include "backends/cpu/kernels/normalise.h"
#include "backends/cpu/kernels/reduce.h"
#include "backends/cpu/kernels/softmax.h"
#include "backends/cpu/kernels/transpose.h"
#include "backends/cpu/kernels/window.h"
#include "backends/cpu/kernels/winograd.h"

#define KERNEL_BODIES                                                                              \
    .lanes = LANES, .gemm = {GEMM_TILES(LIST_GEMM)}, .pack = pack,                                 \
    .winograd_inputs = winograd_inputs, .winograd_weights = winograd_weights,                      \
    .winograd_outputs = winograd_outputs, .depthwise = depthwise, .max_pool = max_pool,            \
    .average_pool = average_pool, .activate = activate, .unary = unary, .binary = binary,          \
    .select = select_elements, .softmax_rows = softmax_rows, .softmax_columns = softmax_columns,   \
    .reduce_rows = reduce_rows, .reduce_columns = reduce_columns, .normalise = normalise,          \
    .response = response, .mix = mix, .cell = cell, .attention_vectors = ATTENTION_VECTORS,        \
    .attend = attend, .transpose = transpose, .picking_gemm = {GEMM_TILES(LIST_PICKING_GEMM)},     \
    .blend = blend, .fold_listed = fold_listed

#endif
