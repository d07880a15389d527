/* An activation as a layer of its own. */
#ifndef GRI_BACKENDS_ARM_HELIUM_ACTIVATE_F32_H
#define GRI_BACKENDS_ARM_HELIUM_ACTIVATE_F32_H

#include "backends/arm/helium/floats.h"
#include "export/kernels/activate_f32.h"

KERNEL void helium_activate_f32(const struct activate_f32_shape *shape, const float *input,
                                float *output)
{
    if (!has_vector_form(&shape->activation)) {
        activate_f32(shape, input, output);
        return;
    }
    int32_t count = shape->count;
    OPAQUE(count);
    for (; count > 0; count -= 4, input += 4, output += 4) {
        mve_pred16_t active = vctp32q((uint32_t)count);
        vstrwq_p_f32(output, activate_lanes(&shape->activation, vldrwq_z_f32(input, active)),
                     active);
    }
}

#endif
