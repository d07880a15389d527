/* The sweeps, teams and epilogues of ops.h. */
#include "backends/opencl/ops.h"

enum {
    /* A member with fewer elements than these would spend longer on the team's fold. */
    LEAST_SHARE = 4,
    /* So many neighbouring floats make one transaction with memory. */
    COALESCED = 16,
};

void gri_cl_sweep_add(gri_cl_sweep *sweep, int64_t extent, int64_t first_stride,
                      int64_t second_stride)
{
    sweep->count *= (int)extent;
    if (extent == 1)
        return;
    if (sweep->rank > 0) {
        int *inner = &sweep->axes[sweep->rank - 1].extent;
        const int *strides = sweep->axes[sweep->rank - 1].strides;
        if (first_stride == (int64_t)strides[0] * *inner &&
            second_stride == (int64_t)strides[1] * *inner) {
            *inner *= (int)extent;
            return;
        }
    }
    sweep->axes[sweep->rank++] =
        (gri_cl_sweep_axis){(int)extent, {(int)first_stride, (int)second_stride}};
}

static int64_t broadcast_stride(const gr_tensor *tensor, const gr_tensor *shape, int axis)
{
    int own = axis - (shape->rank - tensor->rank);
    return own < 0 || tensor->shape[own] == 1 ? 0 : gri_stride(tensor, own);
}

gri_cl_sweep gri_cl_broadcast(const gr_tensor *shape, const gr_tensor *first,
                              const gr_tensor *second)
{
    gri_cl_sweep sweep = GRI_CL_ONE_POSITION;
    for (int axis = shape->rank - 1; axis >= 0; axis--)
        gri_cl_sweep_add(&sweep, shape->shape[axis], broadcast_stride(first, shape, axis),
                         broadcast_stride(second, shape, axis));
    return sweep;
}

gri_cl_teams gri_cl_form_teams(const gri_cl_device *device, int lines, int length, bool are_dense)
{
    int group = (int)(device->side * device->side);
    int most = are_dense ? group : group / COALESCED;
    int lanes = 1;
    while (2 * lanes <= most && 2 * lanes <= length / LEAST_SHARE &&
           2 * lanes <= GRI_CL_MOST_ELEMENTS / lines)
        lanes *= 2;
    return (gri_cl_teams){lines, length, lanes, are_dense ? 1 : group / lanes};
}

gri_cl_function gri_cl_activation(const gr_operation *operation)
{
    const gri_epilogue *fused = gri_leaf_of(operation)->epilogue;
    gri_activation activation = fused ? fused->activation : (gri_activation){GRI_NO_ACTIVATION};
    return (gri_cl_function){(int)activation.kind, activation.alpha, activation.beta};
}

gri_cl_spread gri_cl_spread_along(const gr_tensor *tensor, int axis)
{
    return axis >= 0 && axis < tensor->rank
               ? (gri_cl_spread){(int)gri_stride(tensor, axis), (int)tensor->shape[axis]}
               : (gri_cl_spread){1, 1};
}

gri_cl_epilogue gri_cl_epilogue_along(const gr_operation *operation, int axis)
{
    const gr_tensor *output = operation->outputs[0];
    gri_cl_spread channels = gri_cl_spread_along(output, axis);
    return (gri_cl_epilogue){gri_cl_count(output),        .alpha = 1, .beta = 1, channels, channels,
                             gri_cl_activation(operation)};
}
