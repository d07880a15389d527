/* Making an image into the tensor that an input wants. */
#ifndef APP_IMAGE_INPUT_H
#define APP_IMAGE_INPUT_H

#include "environment.h"

/* The file is a PNG or a JPEG. `wanted` may be open. */
gr_status read_image_input(const environment *shared, const gri_file *file, const gr_tensor *wanted,
                           gr_tensor **tensor, gr_error *error);

/* Only the plan knows the scale of an input that may be quantised. So such a tensor is read as bare
 * samples, and this, given the plan's port, makes them its values. It leaves other types alone. */
gr_status finish_image(const image_recipe *recipe, const gr_tensor *wanted, const gr_port *port,
                       const gr_tensor *tensor, gr_error *error);

#endif
