/* Making an image into the tensor that an input wants. */
#ifndef APP_IMAGE_INPUT_H
#define APP_IMAGE_INPUT_H

#include "environment.h"

/* The file is a PNG or a JPEG. `wanted` may be open. */
gr_status read_image_input(const environment *shared, const gri_file *file, const gr_tensor *wanted,
                           gr_tensor **tensor, gr_error *error);

#endif
