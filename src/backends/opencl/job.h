/* A job is what a node becomes: launches of kernels, with every argument set but the buffers. */
#ifndef GRI_BACKENDS_OPENCL_JOB_H
#define GRI_BACKENDS_OPENCL_JOB_H

#include "backends/device.h"
#include "backends/opencl/device.h"
#include "backends/opencl/kernels/arguments.h"

/* A port is an input's number, GRI_CL_OUTPUT plus an output's, or GRI_CL_NO_PORT for a null buffer.
 */
enum {
    GRI_CL_NO_PORT = -1,
    GRI_CL_OUTPUT = 64, /* no operation has more inputs */
};

typedef struct gri_cl_ports {
    const int *items;
    size_t count;
} gri_cl_ports;

#define GRI_CL_PORTS(...)                                                                          \
    ((gri_cl_ports){(const int[]){__VA_ARGS__}, sizeof((int[]){__VA_ARGS__}) / sizeof(int)})

typedef struct gri_cl_launch {
    cl_kernel kernel;
    void *arguments;    /* if not NULL, a buffer that is the kernel's first argument */
    gri_cl_ports ports; /* the next ones */
    cl_uint dimensions;
    size_t global[3];
    size_t local[3]; /* zeros leave it to the driver */
} gri_cl_launch;

typedef struct gri_cl_job {
    gri_arena arena;
    uv_mutex_t lock;                /* a kernel's arguments are shared until it is enqueued */
    struct gri_clblast_call *first; /* a product that comes before the launches, or NULL */
    GRI_LIST(gri_cl_launch) launches;
} gri_cl_job;

/* A job in the making. */
typedef struct gri_cl_draft {
    gri_cl_device *device;
    const gr_operation *operation;
    int variant; /* from the table of ops */
    gr_kernel *kernel;
    gri_cl_job *job;
    gr_error *error;
} gri_cl_draft;

/* Makes the kernel's state, and has `write` fill it. Inputs that no launch has are ignored. */
gr_status gri_cl_make_job(gri_cl_draft *draft, gr_status (*write)(gri_cl_draft *draft));
void gri_cl_discard(void *device, void *state);
gr_status gri_cl_start(void *queue, void *state, const gr_tensor *const *inputs,
                       const gr_tensor *const *outputs, gr_error *error);

/* Adds a launch that has no range yet. It may move when the next is added. */
gr_status gri_cl_add_launch(gri_cl_draft *draft, cl_program program, const char *name,
                            gri_cl_ports ports, gri_cl_launch **added);

/* Adds a launch of one of our kernels, on at least so many work-items. */
#define GRI_CL_LAUNCH(draft, name, work_items, arguments, ...)                                     \
    gri_cl_launch_ours((draft), (name), (size_t)(work_items), (arguments), sizeof *(arguments),    \
                       GRI_CL_PORTS(__VA_ARGS__))
gr_status gri_cl_launch_ours(gri_cl_draft *draft, const char *name, size_t work_items,
                             const void *arguments, size_t bytes, gri_cl_ports ports);

/* ---- CLBlast. */

/* If CLBlast suits the product, which is of inputs `left` and `right`, has it leave the bare sums
 * in the output, and sets job->first. */
gr_status gri_clblast_offer(gri_cl_draft *draft, const gri_cl_product *product, int left,
                            int right);
gr_status gri_clblast_start(const struct gri_clblast_call *call, cl_command_queue queue,
                            const gr_tensor *const *inputs, const gr_tensor *const *outputs,
                            gr_error *error);

#endif
