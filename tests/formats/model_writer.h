/* Making ONNX files. Everything here lives in the sandbox's memory. */
#ifndef TESTS_FORMATS_MODEL_WRITER_H
#define TESTS_FORMATS_MODEL_WRITER_H

#include "formats/onnx.pb-c.h"
#include "formats/sandbox.h"

/* Adds an item to a repeated field of messages, initialised from `descriptor`, and gives it. */
#define APPEND(message, field, descriptor)                                                         \
    append_message(&(message)->field, &(message)->n_##field, &(descriptor))
void *append_message(void *field, size_t *count, const ProtobufCMessageDescriptor *descriptor);

GriOnnx__Model *new_model(int opset);

/* `shape` is a list such as "1,batch,3"; NULL leaves the rank open. */
GriOnnx__Port *add_input(GriOnnx__Model *model, const char *name, int type, const char *shape);
void add_output(GriOnnx__Model *model, const char *name);

/* The elements go in the `raw` field. */
GriOnnx__Tensor *new_tensor(gr_tensor value);
GriOnnx__Tensor *add_weight(GriOnnx__Model *model, const char *name, gr_tensor value);

/* Puts a reference to a file in place of the elements; and adds a detail, such as "offset". */
void store_externally(GriOnnx__Tensor *tensor, const char *location);
void add_entry(GriOnnx__Tensor *tensor, const char *key, const char *value);

/* `inputs` and `outputs` are lists such as "x,,max". */
GriOnnx__Node *add_node(GriOnnx__Model *model, const char *op, const char *inputs,
                        const char *outputs);

GriOnnx__Attribute *add_attribute(GriOnnx__Node *node, const char *name,
                                  GriOnnx__Attribute__Kind kind);
void set_int(GriOnnx__Node *node, const char *name, int64_t value);
void set_ints(GriOnnx__Node *node, const char *name, const int64_t *values, int count);
void set_float(GriOnnx__Node *node, const char *name, float value);
void set_floats(GriOnnx__Node *node, const char *name, const float *values, int count);
void set_string(GriOnnx__Node *node, const char *name, const char *value);

/* The attribute gets the model's graph as it now is. */
void set_graph(GriOnnx__Node *node, const char *name, const GriOnnx__Model *holder);

/* A function of the domain "local", with the nodes and the opset of `body`; and a call of one. */
GriOnnx__Function *add_function(GriOnnx__Model *model, const char *name, const char *inputs,
                                const char *outputs, const GriOnnx__Model *body);
GriOnnx__Node *add_call(GriOnnx__Model *model, const char *name, const char *inputs,
                        const char *outputs);

/* These return `path`. */
const char *save_model(const GriOnnx__Model *model, const char *path);
const char *save_tensor(const GriOnnx__Tensor *tensor, const char *path);

#endif
