/* Reading an input from whatever file holds it: .npy, ONNX's .pb, an image, or raw elements. */
#ifndef APP_INPUT_FILE_H
#define APP_INPUT_FILE_H

#include "environment.h"

/* `wanted` may be open. `is_image` is only ever set; an image needs finish_image too. The caller
 * destroys the tensor, even after a failure. */
gr_status read_input_file(const environment *shared, const char *path, const gr_tensor *wanted,
                          gr_tensor **tensor, bool *is_image, gr_error *error);

#endif
