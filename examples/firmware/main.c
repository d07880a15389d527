/* Firmware that classifies one picture with the exported classifier. The script `run` writes the
 * files that this includes. */
#include "classifier.h"

#include <stdio.h>

static const float image[CLASSIFIER_INPUT_0_COUNT] = {
#include "image.inc"
};

static const char *const labels[CLASSIFIER_OUTPUT_0_COUNT] = {
#include "labels.inc"
};

static char arena[CLASSIFIER_ARENA_BYTES] __attribute__((aligned(16)));

int main(void)
{
    float scores[CLASSIFIER_OUTPUT_0_COUNT];
    if (classifier_run(image, scores, arena) != 0)
        return 1;
    int best = 0;
    for (int i = 1; i < CLASSIFIER_OUTPUT_0_COUNT; i++)
        best = scores[i] > scores[best] ? i : best;
    printf("%s, with probability %.3f\n", labels[best], (double)scores[best]);
    return 0;
}
