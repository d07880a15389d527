/* A second layout of the arena, made with every lifetime known. */
#ifndef GRI_PLAN_MEMORY_REPACK_H
#define GRI_PLAN_MEMORY_REPACK_H

#include "plan/passes.h"

/* Bytes of the arena that one buffer holds, and then each of its heirs. */
typedef struct gri_tenancy {
    gri_buffer *first;
    size_t bytes;
} gri_tenancy;

/* Moves the buffers if that lowers `top`, and may add dependencies to come near `least`, which is
 * what a serial order needs. The tenancies are in the order of their writers. */
gr_status gri_repack(gri_compilation *compilation, const gri_tenancy *tenancies, size_t count,
                     size_t least, size_t *top);

#endif
