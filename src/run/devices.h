/* A run's part of each device: a queue, and the buffers of its values. */
#ifndef GRI_RUN_DEVICES_H
#define GRI_RUN_DEVICES_H

#include "run/run.h"

struct gr_completion {
    void (*on_end)(gr_completion *completion, const gr_error *failure);
};

typedef struct gri_queue {
    gri_device *device;
    void *handle;
    uv_mutex_t lock;           /* held for each call on it, if it is the run's own */
    _Atomic uint64_t last_end; /* of a traced step */
} gri_queue;

/* An output that was asked for in the memory where the plan does not leave it. */
typedef struct gri_brought_output {
    unsigned launch; /* whose result it holds */
    gri_block on_host;
    gri_blob *on_device;
} gri_brought_output;

typedef struct gri_run_devices {
    gri_queue *queues; /* as the plan's devices */
    size_t queue_count;
    struct gri_device_work_item *work; /* by device step */
    gri_brought_output *brought;       /* by output */
} gri_run_devices;

/* Sets run->devices, if the plan has any, and the data of the tensors that are on them. */
gr_status gri_make_run_devices(gr_run *run, gr_error *error);

/* The rest goes with the run's arena. */
void gri_free_run_devices(gr_run *run);

extern const gri_behaviour gri_device_behaviour;

/* Starts a copy, in the direction that `work` says. */
gr_status gri_start_transfer(const gri_queue *queue, gri_device_work work, const gr_tensor *from,
                             const gr_tensor *to, gr_error *reported);

/* gr_request_tensor, for an output of a run that has succeeded. */
gr_status gri_bring_output(gr_run *run, size_t output, gr_memory where, gr_tensor *tensor,
                           gr_error *error);

#endif
