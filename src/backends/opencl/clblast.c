/* Large matrix products on a GPU go to CLBlast, which is tuned for each model. It takes seconds to
 * compile on its first call, so that call is made here, on buffers of no meaning. */
#include "backends/opencl/job.h"

#include "base/signals.h"

/* From clblast_c.h. */
enum {
    ROW_MAJOR = 101,
    PLAIN = 111,
    TRANSPOSED = 112,
};

/* With a shorter side, a product is not worth the second pass that its epilogue then needs. */
enum {
    LEAST_SIDE = 256
};

typedef struct factor {
    int port;
    int transposition;
    size_t pitch;
} factor;

typedef struct gri_clblast_call {
    gri_clblast library;
    size_t rows;
    size_t columns;
    size_t depth;
    factor left;
    factor right;
    size_t workspace_bytes;
} gri_clblast_call;

enum {
    LEFT,
    RIGHT,
    SUMS,
    WORKSPACE,
    BUFFERS,
};

static gr_status multiply(const gri_clblast_call *call, cl_command_queue queue,
                          void *const buffers[BUFFERS], gr_error *error)
{
    cl_int code = call->library.sgemm(
        ROW_MAJOR, call->left.transposition, call->right.transposition, call->rows, call->columns,
        call->depth, 1, buffers[LEFT], 0, call->left.pitch, buffers[RIGHT], 0, call->right.pitch, 0,
        buffers[SUMS], 0, call->columns, &queue, NULL, buffers[WORKSPACE]);
    return gri_cl_check(code, "start CLBlast's Sgemm", error);
}

gr_status gri_clblast_start(const gri_clblast_call *call, cl_command_queue queue,
                            const gr_tensor *const *inputs, const gr_tensor *const *outputs,
                            gr_error *error)
{
    void *buffers[] = {inputs[call->left.port]->data, inputs[call->right.port]->data,
                       outputs[0]->data, call->workspace_bytes ? outputs[1]->data : NULL};
    return multiply(call, queue, buffers, error);
}

static gr_status rehearse(gri_cl_device *device, cl_command_queue queue, gri_clblast_call *call,
                          gr_error *error)
{
    cl_int code = call->library.workspace_bytes(
        ROW_MAJOR, call->left.transposition, call->right.transposition, call->rows, call->columns,
        call->depth, 0, call->left.pitch, 0, call->right.pitch, 0, call->columns, &queue,
        &call->workspace_bytes);
    gr_status status = gri_cl_check(code, "plan CLBlast's Sgemm", error);
    const size_t bytes[] = {call->rows * call->depth * sizeof(float),
                            call->depth * call->columns * sizeof(float),
                            call->rows * call->columns * sizeof(float), call->workspace_bytes};
    void *buffers[BUFFERS] = {NULL};
    for (size_t i = 0; status == GR_OK && i < BUFFERS && bytes[i] > 0; i++)
        status = gri_cl_allocate(device, bytes[i], NULL, &buffers[i], error);
    if (status == GR_OK)
        status = multiply(call, queue, buffers, error);
    code = device->cl.Finish(queue);
    for (size_t i = 0; i < BUFFERS && buffers[i]; i++)
        gri_cl_release(device, buffers[i]);
    return status == GR_OK ? gri_cl_check(code, "finish CLBlast's Sgemm", error) : status;
}

static factor factor_of(int port, int row_stride, int column_stride)
{
    return column_stride == 1 ? (factor){port, PLAIN, (size_t)row_stride}
                              : (factor){port, TRANSPOSED, (size_t)column_stride};
}

gr_status gri_clblast_offer(gri_cl_draft *draft, const gri_cl_product *product, int left, int right)
{
    gri_clblast_call call = {
        .rows = (size_t)product->left.lines,
        .columns = (size_t)product->right.lines,
        .depth = (size_t)product->depth,
        .left = factor_of(left, product->left.line_stride, product->left.depth_stride),
        .right = factor_of(right, product->right.depth_stride, product->right.line_stride),
    };
    if (draft->device->entry.kind != GR_GPU || product->batch.count > 1 ||
        gri_min(gri_min(call.rows, call.columns), call.depth) < LEAST_SIDE ||
        !gri_clblast_load(&call.library))
        return GR_OK;
    void *queue;
    sigset_t callers = gri_block_signals();
    gr_status status = gri_cl_create_queue(draft->device, &queue, draft->error);
    gri_restore_signals(&callers);
    GRI_TRY(status);
    status = rehearse(draft->device, ((gri_cl_queue *)queue)->commands, &call, NULL);
    gri_cl_destroy_queue(draft->device, queue);
    /* Where CLBlast does not work, our own kernel still may. */
    if (status != GR_OK)
        return GR_OK;
    draft->kernel->workspace_bytes = call.workspace_bytes;
    draft->kernel->ignored_inputs &= ~(UINT64_C(1) << left | UINT64_C(1) << right);
    draft->job->first = gri_arena_copy(&draft->job->arena, &call, 1, sizeof call);
    return draft->job->first ? GR_OK : GRI_NO_MEMORY(draft->error);
}
