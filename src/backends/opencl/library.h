/* The OpenCL loader and CLBlast, which are opened on first use and never unloaded. */
#ifndef GRI_BACKENDS_OPENCL_LIBRARY_H
#define GRI_BACKENDS_OPENCL_LIBRARY_H

#include "base/error.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#define GRI_CL_CALLS(EACH)                                                                         \
    EACH(BuildProgram)                                                                             \
    EACH(CreateBuffer)                                                                             \
    EACH(CreateCommandQueue)                                                                       \
    EACH(CreateContext)                                                                            \
    EACH(CreateKernel)                                                                             \
    EACH(CreateKernelsInProgram)                                                                   \
    EACH(CreateProgramWithBinary)                                                                  \
    EACH(CreateProgramWithSource)                                                                  \
    EACH(EnqueueMarkerWithWaitList)                                                                \
    EACH(EnqueueNDRangeKernel)                                                                     \
    EACH(EnqueueReadBuffer)                                                                        \
    EACH(EnqueueWriteBuffer)                                                                       \
    EACH(Finish)                                                                                   \
    EACH(Flush)                                                                                    \
    EACH(GetDeviceIDs)                                                                             \
    EACH(GetDeviceInfo)                                                                            \
    EACH(GetKernelArgInfo)                                                                         \
    EACH(GetKernelInfo)                                                                            \
    EACH(GetKernelWorkGroupInfo)                                                                   \
    EACH(GetPlatformIDs)                                                                           \
    EACH(GetProgramBuildInfo)                                                                      \
    EACH(GetProgramInfo)                                                                           \
    EACH(ReleaseCommandQueue)                                                                      \
    EACH(ReleaseContext)                                                                           \
    EACH(ReleaseEvent)                                                                             \
    EACH(ReleaseKernel)                                                                            \
    EACH(ReleaseMemObject)                                                                         \
    EACH(ReleaseProgram)                                                                           \
    EACH(SetEventCallback)                                                                         \
    EACH(SetKernelArg)

/* A pointer to clFlush, called Flush, and so on. */
typedef struct gri_cl_calls {
#define GRI_CL_POINTER(name) __typeof__(cl##name) *(name);
    GRI_CL_CALLS(GRI_CL_POINTER)
#undef GRI_CL_POINTER
} gri_cl_calls;

gr_status gri_cl_load(gri_cl_calls *calls, gr_error *error);

/* From CLBlast's clblast_c.h, which building does not need. */
typedef struct gri_clblast {
    cl_int (*sgemm)(int layout, int transpose_a, int transpose_b, size_t rows, size_t columns,
                    size_t depth, float alpha, cl_mem a, size_t a_offset, size_t a_pitch, cl_mem b,
                    size_t b_offset, size_t b_pitch, float beta, cl_mem c, size_t c_offset,
                    size_t c_pitch, cl_command_queue *queue, cl_event *event, cl_mem workspace);
    cl_int (*workspace_bytes)(int layout, int transpose_a, int transpose_b, size_t rows,
                              size_t columns, size_t depth, size_t a_offset, size_t a_pitch,
                              size_t b_offset, size_t b_pitch, size_t c_offset, size_t c_pitch,
                              cl_command_queue *queue, size_t *bytes);
} gri_clblast;

bool gri_clblast_load(gri_clblast *library);

/* Unless `code` is CL_SUCCESS, fails with "cannot <action>: <the code's name>". */
gr_status gri_cl_check(cl_int code, const char *action, gr_error *error);

#endif
