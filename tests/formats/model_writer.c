#include "formats/model_writer.h"

#include <stdlib.h>
#include <string.h>

static void *copy(const void *data, size_t bytes)
{
    void *memory = sandbox_allocate(bytes + 1, 1);
    return bytes > 0 ? memcpy(memory, data, bytes) : memory;
}

static char *copy_text(const char *text)
{
    return copy(text, strlen(text));
}

static void *new_message(const ProtobufCMessageDescriptor *descriptor)
{
    void *message = sandbox_allocate(1, descriptor->sizeof_message);
    protobuf_c_message_init(descriptor, message);
    return message;
}

void *append_message(void *field, size_t *count, const ProtobufCMessageDescriptor *descriptor)
{
    void *old;
    memcpy(&old, field, sizeof old);
    char *items = sandbox_allocate(*count + 1, sizeof(void *));
    if (*count > 0)
        memcpy(items, old, *count * sizeof(void *));
    void *message = new_message(descriptor);
    memcpy(items + (*count)++ * sizeof message, &message, sizeof message);
    memcpy(field, &items, sizeof items);
    return message;
}

static char **split(const char *list, size_t *count)
{
    char **words = SANDBOX_NEW(char *, strlen(list) + 1);
    *count = 0;
    for (char *rest = *list ? copy_text(list) : NULL; rest;)
        words[(*count)++] = strsep(&rest, ",");
    return words;
}

GriOnnx__Model *new_model(int opset)
{
    GriOnnx__Model *model = new_message(&gri_onnx__model__descriptor);
    model->has_ir_version = true;
    model->ir_version = 8;
    model->graph = new_message(&gri_onnx__graph__descriptor);
    GriOnnx__Opset *imported = APPEND(model, opsets, gri_onnx__opset__descriptor);
    imported->has_version = true;
    imported->version = opset;
    return model;
}

GriOnnx__Port *add_input(GriOnnx__Model *model, const char *name, int type, const char *shape)
{
    GriOnnx__Port *port = APPEND(model->graph, inputs, gri_onnx__port__descriptor);
    port->name = copy_text(name);
    port->type = new_message(&gri_onnx__type__descriptor);
    GriOnnx__TensorType *tensor = new_message(&gri_onnx__tensor_type__descriptor);
    port->type->tensor = tensor;
    tensor->has_type = true;
    tensor->type = type;
    if (!shape)
        return port;
    tensor->shape = new_message(&gri_onnx__shape__descriptor);
    size_t rank;
    char **words = split(shape, &rank);
    for (size_t axis = 0; axis < rank; axis++) {
        GriOnnx__Extent *extent = APPEND(tensor->shape, extents, gri_onnx__extent__descriptor);
        char *end;
        extent->value = strtoll(words[axis], &end, 10);
        extent->has_value = end != words[axis];
        if (!extent->has_value)
            extent->symbol = words[axis];
    }
    return port;
}

void add_output(GriOnnx__Model *model, const char *name)
{
    GriOnnx__Port *port = APPEND(model->graph, outputs, gri_onnx__port__descriptor);
    port->name = copy_text(name);
}

GriOnnx__Tensor *new_tensor(gr_tensor value)
{
    GriOnnx__Tensor *tensor = new_message(&gri_onnx__tensor__descriptor);
    tensor->has_type = true;
    tensor->type = (int32_t)value.type;
    tensor->n_shape = (size_t)value.rank;
    tensor->shape = copy(value.shape, sizeof value.shape);
    tensor->has_raw = value.data != NULL;
    tensor->raw.len = value.data ? gr_tensor_bytes(&value) : 0;
    tensor->raw.data = copy(value.data, tensor->raw.len);
    return tensor;
}

GriOnnx__Tensor *add_weight(GriOnnx__Model *model, const char *name, gr_tensor value)
{
    GriOnnx__Tensor *tensor = APPEND(model->graph, initializers, gri_onnx__tensor__descriptor);
    *tensor = *new_tensor(value);
    tensor->name = copy_text(name);
    return tensor;
}

void store_externally(GriOnnx__Tensor *tensor, const char *location)
{
    tensor->has_raw = false;
    tensor->has_is_external = tensor->is_external = true;
    add_entry(tensor, "location", location);
}

void add_entry(GriOnnx__Tensor *tensor, const char *key, const char *value)
{
    GriOnnx__Entry *entry = APPEND(tensor, external, gri_onnx__entry__descriptor);
    entry->key = copy_text(key);
    entry->value = copy_text(value);
}

GriOnnx__Node *add_node(GriOnnx__Model *model, const char *op, const char *inputs,
                        const char *outputs)
{
    GriOnnx__Node *node = APPEND(model->graph, nodes, gri_onnx__node__descriptor);
    node->op = copy_text(op);
    node->inputs = split(inputs, &node->n_inputs);
    node->outputs = split(outputs, &node->n_outputs);
    return node;
}

GriOnnx__Attribute *add_attribute(GriOnnx__Node *node, const char *name,
                                  GriOnnx__Attribute__Kind kind)
{
    GriOnnx__Attribute *attribute = APPEND(node, attributes, gri_onnx__attribute__descriptor);
    attribute->name = copy_text(name);
    attribute->has_kind = true;
    attribute->kind = kind;
    return attribute;
}

void set_int(GriOnnx__Node *node, const char *name, int64_t value)
{
    GriOnnx__Attribute *attribute = add_attribute(node, name, GRI_ONNX__ATTRIBUTE__KIND__INT);
    attribute->has_integer = true;
    attribute->integer = value;
}

void set_ints(GriOnnx__Node *node, const char *name, const int64_t *values, int count)
{
    GriOnnx__Attribute *attribute = add_attribute(node, name, GRI_ONNX__ATTRIBUTE__KIND__INTS);
    attribute->n_integers = (size_t)count;
    attribute->integers = copy(values, (size_t)count * sizeof *values);
}

void set_float(GriOnnx__Node *node, const char *name, float value)
{
    GriOnnx__Attribute *attribute = add_attribute(node, name, GRI_ONNX__ATTRIBUTE__KIND__FLOAT);
    attribute->has_real = true;
    attribute->real = value;
}

void set_floats(GriOnnx__Node *node, const char *name, const float *values, int count)
{
    GriOnnx__Attribute *attribute = add_attribute(node, name, GRI_ONNX__ATTRIBUTE__KIND__FLOATS);
    attribute->n_reals = (size_t)count;
    attribute->reals = copy(values, (size_t)count * sizeof *values);
}

void set_string(GriOnnx__Node *node, const char *name, const char *value)
{
    add_attribute(node, name, GRI_ONNX__ATTRIBUTE__KIND__STRING)->text = copy_text(value);
}

static ProtobufCBinaryData encode(const ProtobufCMessage *message)
{
    uint8_t *bytes = SANDBOX_NEW(uint8_t, protobuf_c_message_get_packed_size(message));
    return (ProtobufCBinaryData){protobuf_c_message_pack(message, bytes), bytes};
}

void set_graph(GriOnnx__Node *node, const char *name, const GriOnnx__Model *holder)
{
    GriOnnx__Attribute *attribute = add_attribute(node, name, GRI_ONNX__ATTRIBUTE__KIND__GRAPH);
    attribute->has_graph = true;
    attribute->graph = encode(&holder->graph->base);
}

GriOnnx__Function *add_function(GriOnnx__Model *model, const char *name, const char *inputs,
                                const char *outputs, const GriOnnx__Model *body)
{
    GriOnnx__Function *function = APPEND(model, functions, gri_onnx__function__descriptor);
    function->domain = "local";
    function->name = copy_text(name);
    function->inputs = split(inputs, &function->n_inputs);
    function->outputs = split(outputs, &function->n_outputs);
    function->nodes = body->graph->nodes;
    function->n_nodes = body->graph->n_nodes;
    function->opsets = body->opsets;
    function->n_opsets = body->n_opsets;
    return function;
}

GriOnnx__Node *add_call(GriOnnx__Model *model, const char *name, const char *inputs,
                        const char *outputs)
{
    GriOnnx__Node *node = add_node(model, name, inputs, outputs);
    node->domain = "local";
    return node;
}

static const char *save(const ProtobufCMessage *message, const char *path)
{
    ProtobufCBinaryData encoded = encode(message);
    write_bytes(path, encoded.data, encoded.len);
    return path;
}

const char *save_model(const GriOnnx__Model *model, const char *path)
{
    return save(&model->base, path);
}

const char *save_tensor(const GriOnnx__Tensor *tensor, const char *path)
{
    return save(&tensor->base, path);
}
