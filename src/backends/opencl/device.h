/* An open OpenCL device, with its programs and its queues. */
#ifndef GRI_BACKENDS_OPENCL_DEVICE_H
#define GRI_BACKENDS_OPENCL_DEVICE_H

#include <graphrun/backend.h>

#include "backends/opencl/library.h"
#include "backends/opencl/listing.h"
#include "base/arena.h"

#include <uv.h>

typedef struct gri_cl_program {
    const char *source;
    cl_program built;
} gri_cl_program;

typedef struct gri_cl_device {
    gri_cl_calls cl;
    gri_cl_entry entry;
    cl_context context;
    size_t most_buffer_bytes;
    size_t most_local_bytes;
    size_t most_group_size;
    size_t most_group_extents[3];

    uv_mutex_t lock; /* for the rest. It is held while a program builds, so runs never take it */
    gri_arena arena;
    cl_program kernels;                /* ours, once they are built */
    size_t side;                       /* of their square work-groups */
    GRI_LIST(gri_cl_program) programs; /* users' */
} gri_cl_device;

gr_status gri_cl_open(gr_opening *opening, gr_error *error);
void gri_cl_close(void *device);

/* ---- Programs. Each is built once, and belongs to the device. */

/* Sets device->kernels and device->side, which do not change afterwards. */
gr_status gri_cl_build_kernels(gri_cl_device *device, gr_error *error);
gr_status gri_cl_build_source(gri_cl_device *device, const char *source, cl_program *program,
                              gr_error *error);

/* The cache on disk. Loading gives a built program, or NULL; neither has failures to report. */
cl_program gri_cl_load_binary(const gri_cl_device *device, const char *source, const char *options);
void gri_cl_save_binary(const gri_cl_device *device, const char *source, const char *options,
                        cl_program program);

/* ---- Queues and memory, as gr_backend has them. A buffer is a cl_mem. */

typedef struct gri_cl_queue {
    const gri_cl_calls *cl;
    cl_command_queue commands;
} gri_cl_queue;

gr_status gri_cl_create_queue(void *device, void **queue, gr_error *error);
void gri_cl_destroy_queue(void *device, void *queue);
void gri_cl_notify(void *queue, gr_completion *completion);
gr_status gri_cl_allocate(void *device, size_t bytes, const void *contents, void **buffer,
                          gr_error *error);
void gri_cl_release(void *device, void *buffer);
gr_status gri_cl_upload(void *queue, void *buffer, const void *from, size_t bytes, gr_error *error);
gr_status gri_cl_download(void *queue, void *to, void *buffer, size_t bytes, gr_error *error);

#endif
