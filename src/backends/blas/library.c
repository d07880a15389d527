#include "backends/blas/library.h"

#include "base/loader.h"
#include "base/memory.h"
#include "base/signals.h"

/* From OpenBLAS's cblas.h, which building does not need. */
enum {
    ROW_MAJOR = 101,
    PLAIN = 111,
    TRANSPOSED = 112,
    PTHREAD_BUILD = 1,
};

enum {
    /* OpenBLAS keeps a product of up to 65,536 x GEMM_MULTITHREAD_THRESHOLD multiplications on the
     * calling thread, and that build setting is 4. This is the side of such a cube. */
    SIDE = 64,
    MOST_UNTHREADED = SIDE * SIDE * SIDE,
};

/* The loader holds all the state. It never unloads the library, which would stop its threads and
 * forget its settings under a host that has begun to use it. */
const char *gri_openblas_load(gri_openblas *library)
{
    sigset_t callers = gri_block_signals(); /* it starts its threads as it is loaded */
    void *handle = dlopen("libopenblas.so.0", RTLD_NOW | RTLD_NODELETE);
    gri_restore_signals(&callers);
    if (!handle) {
        gri_forget_loader_error();
        return "needs OpenBLAS, and libopenblas.so.0 cannot be loaded";
    }
    int (*threading)(void) = dlsym(handle, "openblas_get_parallel");
    library->sgemm = dlsym(handle, "cblas_sgemm");
    dlclose(handle);
    if (!threading || !library->sgemm)
        return "needs OpenBLAS with its C interface, which this libopenblas.so.0 lacks";
    /* Two calls at once spoil each other in the serial build, and no lock of ours could hold back
     * the host's. */
    if (threading() != PTHREAD_BUILD)
        return "needs the pthread build of OpenBLAS, and libopenblas.so.0 is another";
    return NULL;
}

static void multiply(const gri_openblas *library, const gri_blas_call *call)
{
    library->sgemm(ROW_MAJOR, call->left.transposed ? TRANSPOSED : PLAIN,
                   call->right.transposed ? TRANSPOSED : PLAIN, (int)call->rows, (int)call->columns,
                   (int)call->depth, 1, call->left.data, (int)call->left.pitch, call->right.data,
                   (int)call->right.pitch, call->accumulates ? 1 : 0, call->output,
                   (int)call->output_pitch);
}

/* Small calls leave OpenBLAS's threads asleep, whatever count the host sets and whenever it does.
 * They also give the same bits at every count, which whole calls at a count of 1 would not. */
void gri_openblas_multiply(const gri_openblas *library, const gri_blas_call *call)
{
    size_t width = MOST_UNTHREADED / gri_min(call->rows, SIDE) / gri_min(call->depth, SIDE);
    width -= width % SIDE;
    for (size_t column = 0; column < call->columns; column += width) {
        for (size_t row = 0; row < call->rows; row += SIDE) {
            for (size_t done = 0; done < call->depth; done += SIDE) {
                gri_blas_call part = {
                    .left = gri_blas_from(call->left, row, done),
                    .right = gri_blas_from(call->right, done, column),
                    .output = call->output + row * call->output_pitch + column,
                    .output_pitch = call->output_pitch,
                    .rows = gri_min(call->rows - row, SIDE),
                    .depth = gri_min(call->depth - done, SIDE),
                    .columns = gri_min(call->columns - column, width),
                    .accumulates = call->accumulates || done > 0,
                };
                multiply(library, &part);
            }
        }
    }
}
