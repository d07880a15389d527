/* A back end of your own, for an NPU or another accelerator. It claims the nodes that it can run,
 * prepares a kernel for each, and starts them on queues. graphrun plans its memory, copies tensors
 * to it and from it, and runs the other nodes. It sees only dense, row-major tensors.
 *
 * Unlike the other headers, this one may change between releases. GR_BACKEND_VERSION then changes,
 * and a back end that was built for another version is refused. */
#ifndef GRAPHRUN_BACKEND_H
#define GRAPHRUN_BACKEND_H

#include <graphrun/devices.h>
#include <graphrun/registry.h>

#define GR_BACKEND_VERSION 1

/* ---- What is to be done. */

/* Output o reads the inputs o * stride - pad_before + k * dilation, for each k below `kernel`. */
typedef struct gr_window_axis {
    int64_t kernel;
    int64_t stride;
    int64_t dilation;
    int64_t pad_before;
    int64_t pad_after;
} gr_window_axis;

/* A node, already checked, with fixed shapes. It lasts for the call that it was passed to. */
typedef struct gr_operation {
    const char *name;            /* of an ONNX op, as opset 24 has it, or of a C function */
    const gr_function *function; /* NULL for an op */
    int64_t instances[3];        /* of a function */

    /* An input is NULL if it is not connected. Only constants have data, in the host's memory. */
    const gr_tensor *const *inputs;
    int input_count;
    const gr_tensor *const *outputs;
    int output_count;

    /* Of Conv, MaxPool and AveragePool, by spatial axis and with auto_pad resolved; else NULL. */
    const gr_window_axis *window;

    /* Of QLinearConv and QLinearMatMul. Each result is clamped to these bounds, which are narrower
     * than its type's where a Relu or a Clip has been merged into the op. */
    gr_rounding rounding;
    int32_t lowest;
    int32_t highest;

    const void *node; /* the library's */
} gr_operation;

/* Attributes, as gr_call_int and its kin give them. They last as long as the operation. */
GR_API int64_t gr_operation_int(const gr_operation *operation, const char *name, int64_t fallback);
GR_API float gr_operation_float(const gr_operation *operation, const char *name, float fallback);
GR_API const char *gr_operation_string(const gr_operation *operation, const char *name,
                                       const char *fallback);
GR_API const int64_t *gr_operation_ints(const gr_operation *operation, const char *name,
                                        int *count);
GR_API const float *gr_operation_floats(const gr_operation *operation, const char *name,
                                        int *count);
GR_API const char *const *gr_operation_strings(const gr_operation *operation, const char *name,
                                               int *count);
GR_API const gr_tensor *gr_operation_tensor(const gr_operation *operation, const char *name);

typedef struct gr_kernel {
    const char *name; /* for reports and traces; it must last as long as the device */
    void *state;      /* the back end's. Runs share it, so several queues may use it at once */
    size_t workspace_bytes;  /* if not 0, one more output has so many bytes of working memory */
    uint64_t ignored_inputs; /* a bit for each input that it does not read, as when it has taken a
                              * constant into its state. Those are NULL when it is started */
} gr_kernel;

/* ---- Work that ends later. */

typedef struct gr_completion gr_completion;

/* Says, from any thread, that the work has ended: with `failure` NULL, or the error. */
GR_API void gr_complete(gr_completion *completion, const gr_error *failure);

/* ---- The back end. */

/* What `open` tells of the device. Each string must last as long as the device. */
typedef struct gr_opening {
    void *device;            /* at first, `user` */
    gr_device_kind kind;     /* at first, GR_ACCELERATOR */
    const char *description; /* its model and driver. Measured costs are kept under this */
    const char *repertoire;  /* follows "runs only", in the message for a node that it refuses */
} gr_opening;

/* Only `version`, `name`, `claims`, `prepare` and `start` are required. A function that fails sets
 * error->message. Any may be called from several threads at once, but for one queue in turn. */
struct gr_backend {
    uint32_t version; /* GR_BACKEND_VERSION */
    const char *name; /* in hints: letters, digits, '_' and '-' */
    void *user;

    /* A runtime opens it once, when a hint or a listing first needs it. If that fails, hints fall
     * back and give the message. It is closed once the runtime, its plans, and the graphs whose
     * weights it holds have been destroyed. This and create_queue are called with signals blocked,
     * so that the threads which they start take none of the host's. */
    gr_status (*open)(gr_opening *opening, gr_error *error);
    void (*close)(void *device);

    /* It may be asked about a node more than once, and before the node's inputs are constants. */
    bool (*claims)(void *device, const gr_operation *operation);
    gr_status (*prepare)(void *device, const gr_operation *operation, gr_kernel *kernel,
                         gr_error *error);
    void (*discard)(void *device, void *state);

    /* Each run has a queue, on which work is done in the order in which it was started. Without
     * these, the queue is the device, and several threads may use it at once. */
    gr_status (*create_queue)(void *device, void **queue, gr_error *error);
    void (*destroy_queue)(void *device, void *queue);

    /* Starts a kernel. The arrays and the tensors stay as they are until it has ended. */
    gr_status (*start)(void *queue, void *state, const gr_tensor *const *inputs,
                       const gr_tensor *const *outputs, gr_error *error);

    /* Has gr_complete called exactly once, perhaps before this returns, when all that has been
     * started on the queue has ended, with the first failure since the last such call. It needs
     * create_queue. Without this, work must have ended when the call that started it returns. */
    void (*notify)(void *queue, gr_completion *completion);

    /* Memory of its own: all four, or none. With them, a tensor's `data` in `start` is a buffer,
     * and the tensor is at its beginning. `contents`, unless NULL, are copied before `allocate`
     * returns. A transfer is work on the queue, like a kernel. No size is 0. */
    gr_status (*allocate)(void *device, size_t bytes, const void *contents, void **buffer,
                          gr_error *error);
    void (*release)(void *device, void *buffer);
    gr_status (*upload)(void *queue, void *buffer, const void *from, size_t bytes, gr_error *error);
    gr_status (*download)(void *queue, void *to, void *buffer, size_t bytes, gr_error *error);
};

/* Borrows the back end, which must outlive the registry, and its devices. Runtimes that are then
 * made with the registry (gr_runtime_options.registry) have it. */
GR_API gr_status gr_registry_add_backend(gr_registry *registry, const gr_backend *backend,
                                         gr_error *error);

#endif
