/* A graph as the hint `auto` sees it: the pieces of work that it can measure and place, and the
 * tensors between them. */
#ifndef GRI_PLAN_OUTLINE_H
#define GRI_PLAN_OUTLINE_H

#include <graphrun/policy.h>

#include "backends/backend.h"

/* A site is a back end that `auto` may choose. The first is `cpu`, in whose memory the graph's
 * inputs start and its outputs end. */
enum {
    GRI_HOST_SITE = 0,
    GRI_MAX_SITES = 8,
};

/* A tensor that is no constant, together with its views. */
typedef struct gri_parcel {
    double bytes;
    uint32_t maker;       /* a unit, or GR_NONE for an input */
    uint32_t last_reader; /* likewise */
    bool is_output;
} gri_parcel;

/* A leaf, with what every site that takes it would fuse into it. */
typedef struct gri_unit {
    const char *name;
    const char *op;
    const char *work;          /* all that its time depends on, in words */
    unsigned sites;            /* a bit for each that can take it */
    bool is_pinned;            /* its hint does not lead to `auto`, so it has one site */
    GRI_LIST(uint32_t) inputs; /* parcels */
    GRI_LIST(uint32_t) outputs;
} gri_unit;

/* A leaf whose hint leads to `auto`. It is zeroed if it is a view, or is not rehearsed. */
typedef struct gri_automatic_leaf {
    const char *name;
    uint32_t unit;
} gri_automatic_leaf;

typedef struct gri_outline {
    GRI_LIST(gri_unit) units; /* makers before readers */
    GRI_LIST(gri_parcel) parcels;
    GRI_LIST(gri_automatic_leaf) automatic; /* in the order that they have before fusion */
} gri_outline;

/* Every rehearsal leaves out what has effects or depends on data: C functions that bring no OpenCL
 * source or have state, maps, Ifs, delay edges and dynamic shapes. What those make becomes more
 * inputs of the plan, and what they read, more outputs. */
typedef enum gri_rehearsal_kind {
    GRI_OUTLINING,    /* compiling stops at the outline, and the plan can only be freed */
    GRI_UNIT_BY_UNIT, /* one site has all that it takes, and no step works for two units */
    GRI_IN_EARNEST,   /* placed and fused as in the real plan */
} gri_rehearsal_kind;

typedef struct gri_rehearsal {
    gri_rehearsal_kind kind;
    const gri_backend *sites[GRI_MAX_SITES];
    size_t site_count;
    size_t site; /* the one, for GRI_UNIT_BY_UNIT */

    /* The results, but for GRI_IN_EARNEST. The outline is the same whichever the site. */
    gri_arena *arena;
    gri_outline outline;
    uint32_t *units_of_steps; /* GR_NONE for a copy between memories */
} gri_rehearsal;

#endif
