/* The cores that a hint can keep a node to. */
#ifndef GRI_BASE_CORES_H
#define GRI_BASE_CORES_H

#include <stddef.h>

typedef enum gri_cores {
    GRI_ANY_CORES,
    GRI_BIG_CORES,
    GRI_LITTLE_CORES,
    GRI_CORES_END,
} gri_cores;

/* As a hint spells it; NULL for any. */
static inline const char *gri_cores_name(gri_cores cores)
{
    return cores == GRI_BIG_CORES ? "big" : cores == GRI_LITTLE_CORES ? "little" : NULL;
}

#endif
