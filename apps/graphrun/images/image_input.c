#include "images/image_input.h"

#include "elements.h"

#include "base/tensor.h"
#include "nodes/number.h"

#include <math.h>

/* The input's type and shape, of which only the height and the width may be open. */
typedef struct layout {
    gr_tensor tensor;
    size_t channels;
    bool channels_last;
    int height_axis; /* the width's is next */
} layout;

/* ---- Reading the input's shape. */

/* How surely an extent counts channels: 0 if it cannot. */
static size_t channel_likelihood(int64_t extent)
{
    static const int64_t rising[] = {GR_ANY, 4, 1, 3};
    for (size_t i = 0; i < GRI_COUNT(rising); i++)
        if (extent == rising[i])
            return i + 1;
    return 0;
}

static bool place_channels(layout *found)
{
    int rank = found->tensor.rank;
    int64_t *first = &found->tensor.shape[rank - 3];
    int64_t *last = &found->tensor.shape[rank - 1];
    found->channels_last = channel_likelihood(*last) > channel_likelihood(*first);
    found->height_axis = rank - 2 - found->channels_last;
    int64_t *channels = found->channels_last ? last : first;
    /* The first of only three axes is more often a batch of grey images. */
    if (*channels == GR_ANY)
        *channels = channels == found->tensor.shape ? 1 : 3;
    found->channels = (size_t)*channels;
    return channel_likelihood(*channels) > 0;
}

static bool place_axes(layout *found)
{
    gr_tensor *tensor = &found->tensor;
    if (tensor->rank < 2 || (tensor->rank > 2 && !place_channels(found)))
        return false;
    for (int axis = 0; axis < tensor->rank - 3; axis++) {
        if (tensor->shape[axis] != 1 && tensor->shape[axis] != GR_ANY)
            return false;
        tensor->shape[axis] = 1;
    }
    return tensor->shape[found->height_axis] != 0 && tensor->shape[found->height_axis + 1] != 0;
}

static gr_status refuse_type(gr_type type, gr_error *error)
{
    return GRI_FAIL(error, GR_INVALID,
                    "it is an image, but the input is %s, which cannot hold 0 to 255%s",
                    gr_type_name(type), type == GR_INT8 ? ", and has no scale" : "");
}

static bool may_be_quantized(gr_type type)
{
    return type == GR_INT8 || type == GR_UINT8 || type == GR_INT16 || type == GR_UINT16;
}

static gr_status find_layout(const gr_tensor *wanted, layout *found, gr_error *error)
{
    *found = (layout){*wanted, .channels = 1};
    gr_type type = wanted->type == GR_NO_TYPE ? GR_FLOAT32 : wanted->type;
    if (wanted->rank == GR_ANY)
        found->tensor = gr_tensor_wrap(NULL, type, GR_INTS(1, 3, GR_ANY, GR_ANY));
    found->tensor.type = type;
    if (type == GR_BOOL)
        return refuse_type(type, error);
    if (!place_axes(found))
        return GRI_FAIL(error, GR_INVALID,
                        "it is an image, but the input is %s, not one image of 1, 3 or 4 channels",
                        gri_tensor_text(wanted).text);
    return GR_OK;
}

/* ---- Fitting the image to it. In each pair of extents the height comes first. */

/* As in torchvision: the longer side is rounded down. */
static void scale_shorter_side(int64_t sides[2], int64_t length)
{
    int longer = sides[1] > sides[0];
    sides[longer] = length * sides[longer] / sides[!longer];
    sides[!longer] = length;
}

/* To the least size of the same proportions that covers the input. */
static void scale_to_cover(int64_t sides[2], const int64_t extents[2])
{
    int tight = extents[1] * sides[0] > extents[0] * sides[1];
    sides[!tight] = extents[tight] * sides[!tight] / sides[tight];
    sides[tight] = extents[tight];
}

/* As in torchvision: half a pixel goes to the even side, and of padding to the end. */
static axis_scaling keep_centre(int64_t scaled, int64_t kept)
{
    int64_t spare = scaled - kept;
    return (axis_scaling){scaled, spare < 0 ? spare / 2 : llrint((double)spare / 2), (size_t)kept};
}

/* Settles the input's open `extents` too. */
static gr_status fit_image(const environment *shared, image *picture, int64_t extents[2],
                           gr_error *error)
{
    const image_recipe *recipe = &shared->recipe;
    int64_t sides[2] = {(int64_t)picture->height, (int64_t)picture->width};
    if (recipe->shorter_side)
        scale_shorter_side(sides, (int64_t)recipe->shorter_side);
    if (recipe->shorter_side && !recipe->crops && (extents[0] != GR_ANY || extents[1] != GR_ANY))
        return GRI_FAIL(error, WRONG_CALL,
                        "the input's size is set, so --resize needs --crop; with neither, the "
                        "image is stretched to fit");
    for (int i = 0; i < 2; i++)
        if (extents[i] == GR_ANY)
            extents[i] = recipe->crops ? sides[sides[1] < sides[0]] : sides[i];
    GRI_TRY(check_image_size((size_t)extents[1], (size_t)extents[0], shared->limits.pixels, error));

    if (recipe->crops && !recipe->shorter_side)
        scale_to_cover(sides, extents);
    const int64_t *scaled = recipe->crops ? sides : extents;
    return resample(picture, keep_centre(scaled[1], extents[1]), keep_centre(scaled[0], extents[0]),
                    error);
}

/* ---- Filling the tensor. */

static gr_status fill_channel(const image_recipe *recipe, const image *picture, size_t channel,
                              bool channels_last, const gr_tensor *tensor, gr_error *error)
{
    uint64_t room[UINT8_MAX + 1] = {0};
    gr_type type = tensor->type == GR_INT8 ? GR_UINT8 : tensor->type;
    gr_tensor table = gr_tensor_wrap(room, type, GR_INTS(GRI_COUNT(room)));
    for (unsigned sample = 0; sample <= UINT8_MAX; sample++) {
        double value = is_float(table.type) ? normalise(recipe, channel, sample) : sample;
        if (!set_element(&table, sample, (exact_value){value}, GR_FLOAT64))
            return GRI_FAIL(error, WRONG_CALL, "--mean and --std give %g, which %s cannot hold",
                            value, gr_type_name(table.type));
    }

    size_t channels = picture->channels;
    size_t source = recipe->is_bgr && channels >= 3 && channel < 3 ? 2 - channel : channel;
    size_t pixels = picture->width * picture->height;
    size_t size = gr_type_size(tensor->type);
    for (size_t i = 0; i < pixels; i++) {
        size_t place = channels_last ? i * channels + channel : channel * pixels + i;
        memcpy((char *)tensor->data + place * size,
               (const char *)room + picture->samples[i * channels + source] * size, size);
    }
    return GR_OK;
}

static gr_status make_tensor(const environment *shared, image *picture, layout *found,
                             gr_tensor **tensor, gr_error *error)
{
    GRI_TRY(convert_channels(picture, found->channels, error));
    GRI_TRY(fit_image(shared, picture, found->tensor.shape + found->height_axis, error));
    GRI_TRY(create_within_limits(&shared->limits, &found->tensor, tensor, error));
    for (size_t channel = 0; channel < found->channels; channel++)
        GRI_TRY(
            fill_channel(&shared->recipe, picture, channel, found->channels_last, *tensor, error));
    return GR_OK;
}

gr_status read_image_input(const environment *shared, const gri_file *file, const gr_tensor *wanted,
                           gr_tensor **tensor, gr_error *error)
{
    layout found;
    GRI_TRY(find_layout(wanted, &found, error));
    if (!may_be_quantized(found.tensor.type))
        GRI_TRY(check_recipe(&shared->recipe, found.channels, found.tensor.type, error));
    image picture = {0};
    gr_status status =
        (is_png(file) ? decode_png : decode_jpeg)(file, shared->limits.pixels, &picture, error);
    if (status == GR_OK)
        status = make_tensor(shared, &picture, &found, tensor, error);
    free(picture.samples);
    return status;
}

/* ---- Quantised inputs. */

/* As QuantizeLinear would make of what a float32 input gets. */
static void quantize_channel(const image_recipe *recipe, const layout *found, size_t channel,
                             const gr_port *port, const gr_tensor *tensor)
{
    uint16_t room[UINT8_MAX + 1] = {0};
    gr_tensor table = gr_tensor_wrap(room, tensor->type, GR_INTS(GRI_COUNT(room)));
    for (unsigned sample = 0; sample <= UINT8_MAX; sample++) {
        float steps = (float)normalise(recipe, channel, sample) / port->scale;
        gri_store(&table, sample, gri_real((double)nearbyintf(steps) + port->zero_point));
    }

    size_t pixels = gr_tensor_count(tensor) / found->channels;
    size_t size = gr_type_size(tensor->type);
    for (size_t i = 0; i < pixels; i++) {
        size_t place = found->channels_last ? i * found->channels + channel : channel * pixels + i;
        uint8_t sample = (uint8_t)gri_load(tensor, place).bits;
        memcpy((char *)tensor->data + place * size, (const char *)room + sample * size, size);
    }
}

gr_status finish_image(const image_recipe *recipe, const gr_tensor *wanted, const gr_port *port,
                       const gr_tensor *tensor, gr_error *error)
{
    if (!may_be_quantized(tensor->type))
        return GR_OK;
    bool is_quantized = port->scale != 0;
    if (!is_quantized && tensor->type == GR_INT8)
        return refuse_type(tensor->type, error);
    layout found;
    GRI_TRY(find_layout(wanted, &found, error));
    GRI_TRY(check_recipe(recipe, found.channels, is_quantized ? GR_FLOAT32 : tensor->type, error));
    for (size_t channel = 0; is_quantized && channel < found.channels; channel++)
        quantize_channel(recipe, &found, channel, port, tensor);
    return GR_OK;
}
