/* How images are made into inputs: --resize, --crop, --mean, --std and --bgr. */
#ifndef APP_RECIPE_H
#define APP_RECIPE_H

#include "images/image.h"
#include "options.h"

/* One value for all the channels, or one for each. */
typedef struct channel_values {
    double items[MOST_CHANNELS];
    size_t count; /* 0 if the flag is not given */
} channel_values;

typedef struct image_recipe {
    size_t shorter_side; /* or 0 */
    bool crops;
    bool is_bgr;
    channel_values mean;
    channel_values deviation;
} image_recipe;

gr_status parse_recipe(const options *given, image_recipe *recipe, gr_error *error);

/* Whether the flags suit an input of that many channels, and that type. */
gr_status check_recipe(const image_recipe *recipe, size_t channels, gr_type type, gr_error *error);

/* What a sample becomes in a channel of a float input. */
double normalise(const image_recipe *recipe, size_t channel, unsigned sample);

/* Warns of flags that have had no image to apply to, or that seem to be in the wrong units. */
void warn_of_recipe(const image_recipe *recipe, bool has_image);

#endif
