/* NumPy's .npy format. */
#ifndef GRI_FORMATS_NPY_H
#define GRI_FORMATS_NPY_H

#include "formats/origin.h"

/* Decodes a file that starts with NumPy's signature. The origin's arena holds the blob. */
gr_status gri_npy_read(const gri_file *file, const gri_origin *origin, gri_constant *constant,
                       gr_error *error);

/* What comes before the elements of a valid tensor, in version 1.0. */
typedef struct gri_npy_header {
    char data[320];
    size_t bytes;
} gri_npy_header;

gri_npy_header gri_npy_header_for(const gr_tensor *tensor);

#endif
