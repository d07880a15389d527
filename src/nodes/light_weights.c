#include "nodes/light_weights.h"

#include "base/memory.h"

#include <math.h>

static double weight_at(const gri_filter *filter, size_t index)
{
    if (filter->type == GR_INT8)
        return ((const int8_t *)filter->weights)[index];
    return ((const float *)filter->weights)[index];
}

double gri_heaviest_strand(const gri_filter *filter)
{
    double heaviest = 0;
    double sums[2][2] = {{0}}; /* by strand and sign */
    size_t place = 0;
    size_t run_end = (size_t)GRI_LIGHT_RUN * GRI_LIGHT_GROUP;
    size_t left = filter->segment;
    for (size_t tap = 0; tap < filter->taps; tap++) {
        for (size_t input = 0; input < filter->inputs; input++) {
            if (place == run_end) {
                sums[0][0] = sums[0][1] = sums[1][0] = sums[1][1] = 0;
                run_end += (size_t)GRI_LIGHT_RUN * GRI_LIGHT_GROUP;
            }
            double weight = weight_at(filter, input * filter->input_pitch + tap);
            double *sum = &sums[place / 2 % 2][weight < 0];
            *sum += fabs(weight);
            heaviest = *sum > heaviest ? *sum : heaviest;
            place += filter->segment > 0;
            if (filter->segment > 0 && --left == 0) {
                left = filter->segment;
                place = gri_round_up(place, GRI_LIGHT_GROUP);
            }
        }
    }
    return heaviest;
}
