#include "onnx/scope.h"

#include "support/testing.h"

#include "formats/file.h"

#include <stdio.h>
#include <string.h>

/* Each has a space on both sides. */
static const char promised_ops[] =
    " Abs Add And ArgMax ArgMin AveragePool BatchNormalization Cast CastLike Ceil Celu Clip "
    "Concat Constant ConstantOfShape Conv ConvInteger ConvTranspose Cos CumSum DepthToSpace "
    "DequantizeLinear Div Dropout DynamicQuantizeLinear Einsum Elu Equal Erf Exp Expand Flatten "
    "Floor GRU Gather GatherElements GatherND Gelu Gemm GlobalAveragePool GlobalMaxPool Greater "
    "GreaterOrEqual GridSample GroupNormalization HardSigmoid HardSwish Identity If "
    "InstanceNormalization IsInf IsNaN LRN LSTM LayerNormalization LeakyRelu Less LessOrEqual "
    "Log LogSoftmax LpNormalization MatMul MatMulInteger Max MaxPool Mean Min Mish Mod Mul Neg "
    "NonMaxSuppression NonZero Not OneHot Or PRelu Pad Pow QLinearConv QLinearMatMul "
    "QuantizeLinear RMSNormalization Range Reciprocal ReduceL1 ReduceL2 ReduceLogSum "
    "ReduceLogSumExp ReduceMax ReduceMean ReduceMin ReduceProd ReduceSum ReduceSumSquare Relu "
    "Reshape Resize Round ScatterElements ScatterND Selu Shape Sigmoid Sign Sin Size Slice "
    "Softmax Softplus Softsign SpaceToDepth Split Sqrt Squeeze Sub Sum Swish Tanh Tile TopK "
    "Transpose Trilu Unsqueeze Upsample Where Xor ";

/* The numbers of the fields that matter here, from onnx.proto. */
enum {
    MODEL_GRAPH = 7,
    GRAPH_NODE = 1,
    GRAPH_INITIALIZER = 5,
    GRAPH_INPUT = 11,
    GRAPH_OUTPUT = 12,
    NODE_INPUT = 1,
    NODE_OUTPUT = 2,
    NODE_OP = 4,
    NODE_ATTRIBUTE = 5,
    NODE_DOMAIN = 7,
    ATTRIBUTE_NAME = 1,
    ATTRIBUTE_INTEGER = 3,
    ATTRIBUTE_TENSOR = 5,
    ATTRIBUTE_GRAPH = 6,
    PORT_TYPE = 2,
    TYPE_TENSOR = 1,
    TENSOR_TYPE_ELEMENT = 1,
    TENSOR_ELEMENT = 2,
};

/* A field of protobuf's wire format. A message or a text is its bytes. */
typedef struct field {
    uint64_t number;
    uint64_t integer;
    const char *bytes;
    size_t size;
} field;

static const char *take_bytes(field *message, size_t size)
{
    require(size <= message->size);
    message->bytes += size;
    message->size -= size;
    return message->bytes - size;
}

static uint64_t take_integer(field *message)
{
    uint64_t value = 0;
    for (unsigned shift = 0;; shift += 7) {
        require(shift < 64);
        uint64_t byte = (unsigned char)*take_bytes(message, 1);
        value |= (byte & 127) << shift;
        if (byte < 128)
            return value;
    }
}

static bool take_field(field *message, field *taken)
{
    enum {
        VARIABLE = 0,
        EIGHT_BYTES = 1,
        COUNTED = 2
    };
    if (message->size == 0)
        return false;
    uint64_t key = take_integer(message);
    *taken = (field){.number = key / 8};
    if (key % 8 == VARIABLE)
        taken->integer = take_integer(message);
    else if (key % 8 == COUNTED)
        taken->size = take_integer(message);
    else
        taken->size = key % 8 == EIGHT_BYTES ? 8 : 4;
    taken->bytes = take_bytes(message, taken->size);
    return true;
}

/* An absent field is empty, and 0. */
static field find(field message, uint64_t number)
{
    for (field next; take_field(&message, &next);)
        if (next.number == number)
            return next;
    return (field){.bytes = ""};
}

static size_t count(field message, uint64_t number)
{
    size_t found = 0;
    for (field next; take_field(&message, &next);)
        found += next.number == number;
    return found;
}

/* `words` has a space on both sides of each. */
static bool is_among(field text, const char *words)
{
    char word[128];
    snprintf(word, sizeof word, " %.*s ", (int)text.size, text.bytes);
    return strstr(words, word);
}

static scope both(scope first, scope second)
{
    return first > second ? first : second;
}

/* ONNX numbers float32, float16, float64, bool and the 8 to 64-bit integers 1 to 13, but for 8. */
static scope scope_of_element(field type)
{
    enum {
        FLOAT = 1,
        STRING = 8,
        UINT64 = 13
    };
    bool promised = type.integer >= FLOAT && type.integer <= UINT64 && type.integer != STRING;
    return promised ? IN_SCOPE : OTHER_TYPE;
}

/* A branch's output may have no declared type. */
static scope scope_of_port(field port)
{
    field type = find(port, PORT_TYPE);
    if (type.size == 0)
        return IN_SCOPE;
    return scope_of_element(find(find(type, TYPE_TENSOR), TENSOR_TYPE_ELEMENT));
}

static scope scope_of_graph(field graph);

static scope scope_of_attribute(field attribute)
{
    field name = find(attribute, ATTRIBUTE_NAME);
    field integer = find(attribute, ATTRIBUTE_INTEGER);
    field tensor = find(attribute, ATTRIBUTE_TENSOR);
    if (tensor.size > 0)
        return scope_of_element(find(tensor, TENSOR_ELEMENT));
    if (integer.integer != 0 && is_among(name, " to output_dtype "))
        return scope_of_element(integer);
    if (integer.integer != 0 && is_among(name, " training_mode "))
        return TRAINING;
    return scope_of_graph(find(attribute, ATTRIBUTE_GRAPH));
}

/* Dropout's third input is training_mode; only in training does a batch norm give statistics. */
static bool trains(field node)
{
    field op = find(node, NODE_OP);
    return (is_among(op, " Dropout ") && count(node, NODE_INPUT) > 2) ||
           (is_among(op, " BatchNormalization ") && count(node, NODE_OUTPUT) > 1);
}

static scope scope_of_node(field node)
{
    field domain = find(node, NODE_DOMAIN);
    if ((domain.size > 0 && !is_among(domain, " ai.onnx ")) ||
        !is_among(find(node, NODE_OP), promised_ops))
        return OTHER_OP;
    scope found = trains(node) ? TRAINING : IN_SCOPE;
    for (field next; take_field(&node, &next);)
        if (next.number == NODE_ATTRIBUTE)
            found = both(found, scope_of_attribute(next));
    return found;
}

static scope scope_of_graph(field graph)
{
    scope found = IN_SCOPE;
    for (field next; take_field(&graph, &next);) {
        if (next.number == GRAPH_NODE)
            found = both(found, scope_of_node(next));
        else if (next.number == GRAPH_INITIALIZER)
            found = both(found, scope_of_element(find(next, TENSOR_ELEMENT)));
        else if (next.number == GRAPH_INPUT || next.number == GRAPH_OUTPUT)
            found = both(found, scope_of_port(next));
    }
    return found;
}

scope scope_of_model(const char *path)
{
    gri_file file;
    gr_error error;
    assert_ok(gri_file_read(path, NULL, &file, &error), error);
    scope found =
        scope_of_graph(find((field){.bytes = file.data, .size = file.bytes}, MODEL_GRAPH));
    gri_file_release(&file);
    return found;
}
