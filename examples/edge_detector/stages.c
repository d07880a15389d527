#include "stages.h"

#include "stages_opencl.h"

#include <math.h>
#include <stdatomic.h>

/* ---- Reading images. */

static int64_t clamp(int64_t index, int64_t extent)
{
    return index < 0 ? 0 : index < extent ? index : extent - 1;
}

/* Beyond the border, the nearest pixel repeats. */
static float pixel(const gr_tensor *image, int64_t x, int64_t y)
{
    const float *pixels = image->data;
    return pixels[clamp(y, image->shape[0]) * image->shape[1] + clamp(x, image->shape[1])];
}

static float convolve(const gr_tensor *image, const gr_tensor *filter, int64_t x, int64_t y)
{
    int64_t left = x - filter->shape[1] / 2;
    int64_t top = y - filter->shape[0] / 2;
    float sum = 0;
    for (int64_t row = 0; row < filter->shape[0]; row++)
        for (int64_t column = 0; column < filter->shape[1]; column++)
            sum += pixel(filter, column, row) * pixel(image, left + column, top + row);
    return sum;
}

typedef struct extremes {
    float least;
    float most;
} extremes;

/* Erosion and dilation, over a pixel and the neighbours that are not 0 in `mask`. */
static extremes extremes_near(const gr_tensor *image, const gr_tensor *mask, int64_t x, int64_t y)
{
    int64_t left = x - mask->shape[1] / 2;
    int64_t top = y - mask->shape[0] / 2;
    extremes found = {pixel(image, x, y), pixel(image, x, y)};
    for (int64_t row = 0; row < mask->shape[0]; row++) {
        for (int64_t column = 0; column < mask->shape[1]; column++) {
            float value = pixel(image, left + column, top + row);
            if (pixel(mask, column, row) != 0)
                found = (extremes){fminf(found.least, value), fmaxf(found.most, value)};
        }
    }
    return found;
}

/* ---- What five of the stages make of one pixel. */

typedef float pixel_rule(const gr_tensor *const *inputs, int64_t x, int64_t y);

static float smooth_pixel(const gr_tensor *const *inputs, int64_t x, int64_t y)
{
    return convolve(inputs[0], inputs[1], x, y);
}

static float laplacian_pixel(const gr_tensor *const *inputs, int64_t x, int64_t y)
{
    extremes near = extremes_near(inputs[0], inputs[1], x, y);
    return near.most + near.least - 2 * pixel(inputs[0], x, y);
}

static float crossings_pixel(const gr_tensor *const *inputs, int64_t x, int64_t y)
{
    extremes near = extremes_near(inputs[0], inputs[1], x, y);
    return near.least <= 0 && near.most > 0 ? 1 : 0;
}

static float gradient_pixel(const gr_tensor *const *inputs, int64_t x, int64_t y)
{
    return hypotf(convolve(inputs[0], inputs[1], x, y), convolve(inputs[0], inputs[2], x, y));
}

/* An edge is a zero crossing with over a tenth of the image's steepest gradient. */
static float reject_pixel(const gr_tensor *const *inputs, int64_t x, int64_t y)
{
    const float *maximum = inputs[2]->data;
    return pixel(inputs[0], x, y) != 0 && pixel(inputs[1], x, y) > *maximum / 10 ? 255 : 0;
}

/* ---- The functions. A call is for a range of pixels within one row. */

/* A graph file may ask for any instances, and connect any shapes. */
static gr_status check_instances(gr_call *call, int input)
{
    const gr_tensor *image = gr_call_input(call, input);
    if (gr_call_extent(call, 0, 0) == image->shape[1] &&
        gr_call_extent(call, 0, 1) == image->shape[0])
        return GR_OK;
    return gr_call_fail(call, "it needs an instance for each pixel of input %d", input);
}

static gr_status paint(gr_call *call, pixel_rule *rule)
{
    if (check_instances(call, 0))
        return GR_FAILED;
    const gr_tensor *inputs[] = {gr_call_input(call, 0), gr_call_input(call, 1),
                                 gr_call_input(call, 2)};
    const gr_tensor *output = gr_call_output(call, 0);
    gr_range range = gr_call_range(call);
    float *row = (float *)output->data + range.y * output->shape[1];
    for (int64_t x = range.first; x < range.end; x++)
        row[x] = rule(inputs, x, range.y);
    return GR_OK;
}

static gr_status smooth(gr_call *call)
{
    return paint(call, smooth_pixel);
}

static gr_status laplacian(gr_call *call)
{
    return paint(call, laplacian_pixel);
}

static gr_status crossings(gr_call *call)
{
    return paint(call, crossings_pixel);
}

static gr_status gradient(gr_call *call)
{
    return paint(call, gradient_pixel);
}

static gr_status reject(gr_call *call)
{
    return check_instances(call, 1) ? GR_FAILED : paint(call, reject_pixel);
}

/* A reduction: each call raises the shared maximum to its own, and after the barrier one instance
 * writes it out. */
static gr_status maximum(gr_call *call)
{
    _Atomic float *shared = gr_call_shared(call);
    gr_range range = gr_call_range(call);
    if (gr_call_phase(call) == 1) {
        if (range.first == 0 && range.y == 0 && range.z == 0)
            *(float *)gr_call_output(call, 0)->data = *shared;
        return GR_OK;
    }
    if (check_instances(call, 0))
        return GR_FAILED;
    float own = 0;
    for (int64_t x = range.first; x < range.end; x++)
        own = fmaxf(own, pixel(gr_call_input(call, 0), x, range.y));
    float seen = *shared;
    while (own > seen && !atomic_compare_exchange_weak(shared, &seen, own))
        continue;
    return gr_call_next_phase(call);
}

/* ---- Their ports. An output's open extents are those of input 0. */

#define PLANE .type = GR_FLOAT32, .rank = 2, .shape = {GR_ANY, GR_ANY}
#define SCALAR .type = GR_FLOAT32, .rank = 0

static const gr_function_port filter_ports[] = {
    {"image", GR_IN, PLANE},
    {"filter", GR_IN, PLANE},
    {"result", GR_OUT, PLANE},
};

static const gr_function_port gradient_ports[] = {
    {"image", GR_IN, PLANE},
    {"along_x", GR_IN, PLANE},
    {"along_y", GR_IN, PLANE},
    {"gradient", GR_OUT, PLANE},
};

static const gr_function_port maximum_ports[] = {
    {"gradient", GR_IN, PLANE},
    {"maximum", GR_OUT, SCALAR},
};

static const gr_function_port reject_ports[] = {
    {"crossings", GR_IN, PLANE},
    {"gradient", GR_IN, PLANE},
    {"maximum", GR_IN, SCALAR},
    {"edges", GR_OUT, PLANE},
};

/* It has an instance for each pixel of the input that is named, whatever its size. */
#define STAGE(function, list, plane)                                                               \
    .size = sizeof(gr_function), .name = #function, .run = (function), .ports = (list),            \
    .port_count = sizeof(list) / sizeof *(list),                                                   \
    .instances = (const gr_extent[]){{.input = (plane), .input_axis = 1},                          \
                                     {.input = (plane), .input_axis = 0}},                         \
    .instance_rank = 2

const gr_function smooth_stage = {STAGE(smooth, filter_ports, "image"),
                                  .opencl_source = opencl_stages};
const gr_function laplacian_stage = {STAGE(laplacian, filter_ports, "image"),
                                     .opencl_source = opencl_stages};
const gr_function crossings_stage = {STAGE(crossings, filter_ports, "image"),
                                     .opencl_source = opencl_stages};
const gr_function gradient_stage = {STAGE(gradient, gradient_ports, "image"),
                                    .opencl_source = opencl_stages};
const gr_function maximum_stage = {STAGE(maximum, maximum_ports, "gradient"),
                                   .shared_bytes = sizeof(_Atomic float), .has_phases = true};
const gr_function reject_stage = {STAGE(reject, reject_ports, "crossings"),
                                  .opencl_source = opencl_stages};
