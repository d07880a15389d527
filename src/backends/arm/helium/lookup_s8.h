/* Any function of one byte. */
#ifndef GRI_BACKENDS_ARM_HELIUM_LOOKUP_S8_H
#define GRI_BACKENDS_ARM_HELIUM_LOOKUP_S8_H

#include "backends/arm/helium/vectors.h"
#include "export/kernels/lookup_s8.h"

KERNEL void helium_lookup_s8(const struct lookup_s8_shape *shape, const int8_t *input,
                             const int8_t *table, int8_t *output)
{
    int32_t count = shape->count;
    OPAQUE(count);
    for (; count > 0; count -= 16, input += 16, output += 16) {
        mve_pred16_t active = vctp8q((uint32_t)count);
        uint8x16_t places = vreinterpretq_u8_s8(vldrbq_z_s8(input, active));
        vstrbq_p_s8(output, vldrbq_gather_offset_z_s8(table, places, active), active);
    }
}

#endif
