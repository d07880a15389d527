#include "images/recipe.h"

#include "elements.h"

#include <math.h>

/* A number or a fraction. NaN if there is neither. */
static double take_value(const char **text)
{
    char *end;
    double value = strtod(*text, &end);
    if (end == *text)
        return NAN;
    if (*end == '/')
        value /= strtod(end + 1, &end);
    *text = end;
    return value;
}

static gr_status parse_values(const char *name, const char *text, channel_values *values,
                              gr_error *error)
{
    if (!text)
        return GR_OK;
    for (const char *next = text; values->count < MOST_CHANNELS; next++) {
        double value = values->items[values->count++] = take_value(&next);
        if (isfinite(value) && !*next)
            return GR_OK;
        if (!isfinite(value) || *next != ',')
            break;
    }
    return GRI_FAIL(error, WRONG_CALL,
                    "%s takes a number, or one for each channel with commas between, not '%s'",
                    name, text);
}

gr_status parse_recipe(const options *given, image_recipe *recipe, gr_error *error)
{
    *recipe = (image_recipe){(size_t)given->resize, given->crop, given->bgr};
    GRI_TRY(parse_values("--mean", given->mean, &recipe->mean, error));
    GRI_TRY(parse_values("--std", given->deviation, &recipe->deviation, error));
    for (size_t i = 0; i < recipe->deviation.count; i++)
        if (recipe->deviation.items[i] == 0)
            return GRI_FAIL(error, WRONG_CALL, "--std divides, so it cannot be 0");
    return GR_OK;
}

static gr_status check_values(const char *name, const channel_values *values, size_t channels,
                              gr_type type, gr_error *error)
{
    if (values->count > 0 && !is_float(type))
        return GRI_FAIL(error, WRONG_CALL,
                        "%s is for floats, but the input is %s, and gets 0 to 255", name,
                        gr_type_name(type));
    if (values->count > 1 && values->count != channels)
        return GRI_FAIL(error, WRONG_CALL, "%s has %zu values, but the input has %zu channel%s",
                        name, values->count, channels, plural(channels));
    return GR_OK;
}

gr_status check_recipe(const image_recipe *recipe, size_t channels, gr_type type, gr_error *error)
{
    GRI_TRY(check_values("--mean", &recipe->mean, channels, type, error));
    return check_values("--std", &recipe->deviation, channels, type, error);
}

static double value_for(const channel_values *values, size_t channel, double otherwise)
{
    return values->count == 0 ? otherwise : values->items[channel % values->count];
}

double normalise(const image_recipe *recipe, size_t channel, unsigned sample)
{
    return (sample / 255.0 - value_for(&recipe->mean, channel, 0)) /
           value_for(&recipe->deviation, channel, 1);
}

static void warn_of_units(const char *name, const channel_values *values)
{
    for (size_t i = 0; i < values->count; i++) {
        double value = values->items[i];
        if (value <= 1)
            continue;
        print_message("warning: %s has %g, but an image's values are 0 to 1; if it is for values "
                      "of 0 to 255, write %g/255",
                      name, value, value);
        return;
    }
}

void warn_of_recipe(const image_recipe *recipe, bool has_image)
{
    if (has_image) {
        warn_of_units("--mean", &recipe->mean);
        warn_of_units("--std", &recipe->deviation);
    } else if (recipe->shorter_side || recipe->crops || recipe->is_bgr || recipe->mean.count ||
               recipe->deviation.count) {
        print_message("warning: --resize, --crop, --mean, --std and --bgr are for PNG and JPEG "
                      "images, and no input is one");
    }
}
