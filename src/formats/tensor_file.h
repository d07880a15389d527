/* Tensor files, whatever their format. */
#ifndef GRI_FORMATS_TENSOR_FILE_H
#define GRI_FORMATS_TENSOR_FILE_H

#include "base/tensor.h"

/* As gr_tensor_load, but into a blob that the arena holds. */
gr_status gri_read_tensor_file(const char *path, gri_arena *arena, gri_constant *constant,
                               gr_error *error);

#endif
