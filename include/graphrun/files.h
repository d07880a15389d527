/* Reading graphs and tensors from files, and writing tensors. The format is told from the content,
 * and no hold is kept on a file or buffer. These calls are safe from any thread, but
 * gr_create_model_node builds a graph, under the rules of graph.h. */
#ifndef GRAPHRUN_FILES_H
#define GRAPHRUN_FILES_H

#include <graphrun/graph.h>

/* Reads a graph.json or an ONNX model. The caller destroys the graph. */
GR_API gr_status gr_graph_load(const char *path, const gr_graph_options *options, gr_graph **graph,
                               gr_error *error);

/* The same from memory. The files that it refers to are found from `folder`; if that is NULL they
 * are refused, and nothing is opened. */
GR_API gr_status gr_graph_load_bytes(const void *data, size_t bytes, const char *folder,
                                     const gr_graph_options *options, gr_graph **graph,
                                     gr_error *error);

/* Reads such a file as an internal node of a larger graph, with the file's ports in their order. */
GR_API gr_node *gr_create_model_node(gr_node *parent, const char *name, const char *path);

/* Reads a NumPy .npy file or an ONNX tensor (.pb). The caller destroys the tensor. */
GR_API gr_status gr_tensor_load(const char *path, gr_tensor **tensor, gr_error *error);

/* The same from memory. An ONNX tensor whose data is in another file is refused. */
GR_API gr_status gr_tensor_load_bytes(const void *data, size_t bytes, gr_tensor **tensor,
                                      gr_error *error);

/* Writes a .npy file. An existing file is replaced whole or not at all. */
GR_API gr_status gr_tensor_save(const gr_tensor *tensor, const char *path, gr_error *error);

#endif
