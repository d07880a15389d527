#include "backends/cpu/sweep.h"

gri_sweep gri_sweep_make(void)
{
    gri_sweep sweep = {0};
    for (size_t i = 0; i < GR_MAX_RANK; i++)
        sweep.axes[i].extent = 1;
    return sweep;
}

void gri_sweep_add(gri_sweep *sweep, size_t extent, size_t a_stride, size_t b_stride)
{
    if (extent == 1)
        return;
    if (sweep->rank > 0) {
        gri_sweep_axis *last = &sweep->axes[sweep->rank - 1];
        if (a_stride == last->strides[GRI_SWEEP_A] * last->extent &&
            b_stride == last->strides[GRI_SWEEP_B] * last->extent) {
            last->extent *= extent;
            return;
        }
    }
    size_t output_stride = gri_sweep_count(sweep, 0);
    sweep->axes[sweep->rank++] = (gri_sweep_axis){extent, {a_stride, b_stride, output_stride}};
}

size_t gri_sweep_count(const gri_sweep *sweep, size_t first)
{
    size_t count = 1;
    for (size_t i = first; i < sweep->rank; i++)
        count *= sweep->axes[i].extent;
    return count;
}

void gri_sweep_locate(const gri_sweep *sweep, size_t first, size_t position,
                      size_t offsets[GRI_SWEEP_OPERANDS])
{
    for (size_t operand = 0; operand < GRI_SWEEP_OPERANDS; operand++)
        offsets[operand] = 0;
    for (size_t i = first; i < sweep->rank; i++) {
        const gri_sweep_axis *axis = &sweep->axes[i];
        for (size_t operand = 0; operand < GRI_SWEEP_OPERANDS; operand++)
            offsets[operand] += position % axis->extent * axis->strides[operand];
        position /= axis->extent;
    }
}
