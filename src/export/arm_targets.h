/* The targets cortex-m4, helium and neon, and what their choosers share. */
#ifndef GRI_EXPORT_ARM_TARGETS_H
#define GRI_EXPORT_ARM_TARGETS_H

#include "export/convolution.h"

extern const gri_export_target gri_cortex_m4_target;
extern const gri_export_target gri_helium_target;
extern const gri_export_target gri_neon_target;

static inline int64_t gri_output_pixels(const gri_convolution_job *job)
{
    return job->batch * job->rows.output * job->columns.output;
}

/* Whether each of at least `width` channels has a filter of its own. */
static inline bool gri_is_depthwise_of(const gri_convolution_job *job, int64_t width)
{
    return job->groups >= width && job->groups == job->input_channels &&
           job->groups == job->output_channels;
}

static inline int32_t gri_weight_zero(const gri_convolution_job *job, int64_t channel)
{
    return job->weight_zeros ? job->weight_zeros[channel] : 0;
}

/* As it is stored. Past the filter's end it is the zero point, and so adds nothing. */
static inline int32_t gri_byte_weight(const gri_convolution_job *job, int64_t channel,
                                      int64_t place)
{
    int64_t length = gri_filter_length(job);
    if (place >= length)
        return gri_weight_zero(job, channel);
    return gri_byte_value(((const uint8_t *)job->weights->tensor.data)[channel * length + place],
                          GR_INT8);
}

/* For point_at_taps of backends/arm/bundle/walk.h: the input "padding", and the scratch "taps" for
 * that many windows. */
void gri_add_tap_pointers(gri_layer *layer, const gri_convolution_job *job, int64_t windows);

/* A target's builds of backends/arm/bundle/conv_f32.h and depthwise_f32.h. */
typedef struct gri_float_kernels {
    gri_kernel general;
    gri_kernel depthwise;
    int64_t width; /* the general one's block of output channels */
} gri_float_kernels;

gr_status gri_convolve_floats(gri_lowering *lowering, const gri_convolution_job *job,
                              const gri_float_kernels *kernels, bool *taken);

#endif
