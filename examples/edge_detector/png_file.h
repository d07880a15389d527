/* PNG files as grey images: float32 [height, width], from 0 to 255. */
#ifndef EDGE_DETECTOR_PNG_FILE_H
#define EDGE_DETECTOR_PNG_FILE_H

#include <graphrun/tensor.h>

/* The caller destroys the image. What is transparent comes out black. */
gr_status read_png(const char *path, gr_tensor **image, gr_error *error);

gr_status write_png(const char *path, const gr_tensor *image, gr_error *error);

#endif
