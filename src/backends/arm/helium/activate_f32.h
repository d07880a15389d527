/* An activation as a layer of its own. */
#ifndef GRI_BACKENDS_ARM_HELIUM_ACTIVATE_F32_H
#define GRI_BACKENDS_ARM_HELIUM_ACTIVATE_F32_H

#include "backends/arm/helium/floats.h"
#include "export/kernels/activate_f32.h"

KERNEL void activate_floats(const struct activation *activation, const float *input, float *output,
                            int32_t count)
{
    if (!has_vector_form(activation)) {
        for (int32_t i = 0; i < count; i++)
            output[i] = activate(activation, input[i]);
        return;
    }
    OPAQUE(count);
    for (; count > 0; count -= 4, input += 4, output += 4) {
        mve_pred16_t active = vctp32q((uint32_t)count);
        vstrwq_p_f32(output, activate_lanes(activation, vldrwq_z_f32(input, active)), active);
    }
}

KERNEL void helium_activate_f32(const struct activate_f32_shape *shape, const float *input,
                                float *output)
{
    activate_floats(&shape->activation, input, output, shape->count);
}

#endif
