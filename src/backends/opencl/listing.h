/* The OpenCL devices of this machine, for `graphrun devices`. */
#ifndef GRI_BACKENDS_OPENCL_LISTING_H
#define GRI_BACKENDS_OPENCL_LISTING_H

#include <graphrun/devices.h>

enum {
    GRI_CL_MOST_DEVICES = 32
};

typedef struct gri_cl_entry {
    void *id; /* a cl_device_id */
    gr_device_kind kind;
    char description[400]; /* its name, and then its driver's version */
} gri_cl_entry;

/* Those that are available and can compile OpenCL C 1.2. */
typedef struct gri_cl_listing {
    gri_cl_entry entries[GRI_CL_MOST_DEVICES];
    size_t count;
} gri_cl_listing;

/* Fails if there is none. */
gr_status gri_cl_list(gri_cl_listing *listing, gr_error *error);

#endif
