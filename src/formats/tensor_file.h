/* Tensor files, whatever their format. */
#ifndef GRI_FORMATS_TENSOR_FILE_H
#define GRI_FORMATS_TENSOR_FILE_H

#include "formats/origin.h"

/* Reads a file that another mentions, into a blob that the other's arena holds. */
gr_status gri_read_tensor_file(const char *name, const gri_origin *mention, gri_constant *constant,
                               gr_error *error);

#endif
