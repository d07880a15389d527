/* Bringing ops of older opsets to opset 24. Shapes are not known yet, so a translation that depends
 * on them is spelt in ops such as Shape and Reshape, which compiling folds away. */
#include "formats/onnx_import.h"

#include <inttypes.h>
#include <string.h>

/* A way in which some ops differed before the opset `until`. */
typedef struct change change;
struct change {
    const char *ops; /* separated by spaces; NULL for all */
    int until;
    gr_status (*apply)(gri_onnx_draft *draft, const change *rule);
    const char *attribute;
    int port;
};

/* ---- Taking attributes out of a draft */

static const GriOnnx__Attribute *take(gri_onnx_draft *draft, const char *name)
{
    for (size_t i = 0; i < draft->message->n_attributes; i++) {
        const GriOnnx__Attribute *attribute = draft->attributes[i];
        if (attribute && strcmp(attribute->name, name) == 0) {
            draft->attributes[i] = NULL;
            return attribute;
        }
    }
    return NULL;
}

static gr_status wrong_kind(const gri_onnx_draft *draft, const char *name,
                            gri_attribute_kind wanted)
{
    return GRI_FAIL(draft->import->error, GR_INVALID, "attribute '%s' must be %s", name,
                    gri_attribute_kind_text(wanted));
}

/* Leaves `value` alone if the attribute is absent. */
static gr_status take_int(gri_onnx_draft *draft, const char *name, int64_t *value)
{
    const GriOnnx__Attribute *attribute = take(draft, name);
    if (!attribute)
        return GR_OK;
    if (gri_onnx_attribute_kind(attribute) != GRI_ONNX__ATTRIBUTE__KIND__INT)
        return wrong_kind(draft, name, GRI_INT);
    *value = attribute->integer;
    return GR_OK;
}

/* ---- Adding nodes beside a draft's. A failure is left as the graph's mistake. */

static gri_onnx_value output_of(const gr_node *node)
{
    return (gri_onnx_value){.source.node = node};
}

/* Such as "softmax.flat". */
static const char *helper_name(gri_onnx_draft *draft, const char *role)
{
    const char *name =
        gri_arena_format(&draft->import->arena, "%s.%s", gri_node_name(draft->node), role);
    gri_got_memory(draft->node, name);
    return name;
}

static gr_node *add_op(gri_onnx_draft *draft, const char *role, const char *op,
                       gri_onnx_value first, gri_onnx_value second)
{
    gr_node *node = gr_create_node(draft->import->parent, helper_name(draft, role), op);
    gri_onnx_feed(draft->import, first, node, 0);
    gri_onnx_feed(draft->import, second, node, 1);
    return node;
}

static gr_node *add_unary(gri_onnx_draft *draft, const char *role, const char *op,
                          gri_onnx_value input)
{
    return add_op(draft, role, op, input, (gri_onnx_value){0});
}

static gr_node *add_reshape(gri_onnx_draft *draft, const char *role, gri_onnx_value data,
                            const gr_node *shape)
{
    gr_node *node = add_op(draft, role, "Reshape", data, output_of(shape));
    gr_set_int(node, "allowzero", 1);
    return node;
}

static gr_node *add_ints(gri_onnx_draft *draft, const char *role, const int64_t *values, int count)
{
    gr_tensor tensor = gr_tensor_wrap(values, GR_INT64, GR_INTS(count));
    return gr_create_constant(draft->import->parent, helper_name(draft, role), &tensor);
}

/* A scalar of the type of the draft's first input, which is a float. */
static gr_node *add_float(gri_onnx_draft *draft, const char *role, float value)
{
    gr_tensor tensor = gr_tensor_wrap(&value, GR_FLOAT32, NULL, 0);
    gr_node *node = gr_create_constant(draft->import->parent, helper_name(draft, role), &tensor);
    return add_op(draft, "cast", "CastLike", output_of(node), draft->inputs.items[0]);
}

static gr_status require_inputs(const gri_onnx_draft *draft, size_t count)
{
    for (size_t port = 0; port < count; port++)
        if (port >= draft->message->n_inputs || !*draft->message->inputs[port])
            return GRI_FAIL(draft->import->error, GR_INVALID, "input %zu is not connected", port);
    return GR_OK;
}

/* Runs the op on its input flattened to a matrix at `axis`, and gives the result the old shape. */
static void run_on_matrix(gri_onnx_draft *draft, int64_t axis)
{
    gri_onnx_value input = draft->inputs.items[0];
    gr_node *flat = add_unary(draft, "flat", "Flatten", input);
    gr_set_int(flat, "axis", axis);
    draft->inputs.items[0] = output_of(flat);
    gr_node *shape = add_unary(draft, "shape", "Shape", input);
    draft->last = add_reshape(draft, "restored", output_of(draft->node), shape);
}

/* ---- The changes */

static gr_status drop(gri_onnx_draft *draft, const change *rule)
{
    take(draft, rule->attribute);
    return GR_OK;
}

static gr_status refuse(gri_onnx_draft *draft, const change *rule)
{
    return GRI_FAIL(draft->import->error, GR_UNSUPPORTED,
                    "this op is supported from opset %d, but the model's is %" PRId64, rule->until,
                    draft->import->opset);
}

static gr_status set_input(gri_onnx_draft *draft, const change *rule, const gr_node *source)
{
    if (!GRI_EXTEND(&draft->import->arena, &draft->inputs, (size_t)rule->port + 1))
        return GRI_NO_MEMORY(draft->import->error);
    if (draft->inputs.items[rule->port].name)
        return GRI_FAIL(draft->import->error, GR_INVALID,
                        "'%s' is given both as an attribute and as input %d", rule->attribute,
                        rule->port);
    draft->inputs.items[rule->port] = output_of(source);
    return GR_OK;
}

static gr_status ints_to_input(gri_onnx_draft *draft, const change *rule)
{
    const GriOnnx__Attribute *attribute = take(draft, rule->attribute);
    if (!attribute)
        return GR_OK;
    if (gri_onnx_attribute_kind(attribute) != GRI_ONNX__ATTRIBUTE__KIND__INTS)
        return wrong_kind(draft, rule->attribute, GRI_INTS);
    /* An empty list of axes meant the same as none, which an empty input does not always. */
    if (attribute->n_integers == 0 && strcmp(rule->attribute, "axes") == 0)
        return GR_OK;
    int count = (int)attribute->n_integers;
    return set_input(draft, rule, add_ints(draft, rule->attribute, attribute->integers, count));
}

static gr_status float_to_input(gri_onnx_draft *draft, const change *rule)
{
    const GriOnnx__Attribute *attribute = take(draft, rule->attribute);
    if (!attribute)
        return GR_OK;
    if (gri_onnx_attribute_kind(attribute) != GRI_ONNX__ATTRIBUTE__KIND__FLOAT)
        return wrong_kind(draft, rule->attribute, GRI_FLOAT);
    GRI_TRY(require_inputs(draft, 1));
    return set_input(draft, rule, add_float(draft, rule->attribute, attribute->real));
}

static gr_status default_to_one(gri_onnx_draft *draft, const change *rule)
{
    int64_t value = 1;
    GRI_TRY(take_int(draft, rule->attribute, &value));
    gr_set_int(draft->node, rule->attribute, value);
    return GR_OK;
}

/* The op took all the axes from `axis` on as one. */
static gr_status merge_trailing_axes(gri_onnx_draft *draft, const change *rule)
{
    int64_t axis = 1;
    GRI_TRY(take_int(draft, rule->attribute, &axis));
    GRI_TRY(require_inputs(draft, 1));
    if (axis != -1)
        run_on_matrix(draft, axis);
    return GR_OK;
}

/* B's axes lined up with A's from `axis` on, where now the last ones do. So B gains extents of 1
 * until it has as many axes as A has from there. */
static gr_status align_broadcast(gri_onnx_draft *draft, const change *rule)
{
    int64_t broadcast = 0;
    int64_t axis = INT64_MAX;
    GRI_TRY(take_int(draft, "broadcast", &broadcast));
    GRI_TRY(take_int(draft, rule->attribute, &axis));
    if (!broadcast || axis == INT64_MAX)
        return GR_OK;
    GRI_TRY(require_inputs(draft, 2));
    gri_onnx_value *inputs = draft->inputs.items;
    gr_node *covered = add_unary(draft, "covered", "Shape", inputs[0]);
    gr_set_int(covered, "start", axis);
    gr_node *rank = add_unary(draft, "rank", "Shape", output_of(covered));

    _Static_assert(GR_MAX_RANK == 8, "a 1 for each axis");
    gr_node *ones = add_ints(draft, "ones", GR_INTS(1, 1, 1, 1, 1, 1, 1, 1));
    gr_node *own = add_unary(draft, "own", "Shape", inputs[1]);
    gr_node *padded = add_op(draft, "padded", "Concat", output_of(own), output_of(ones));
    gr_set_int(padded, "axis", 0);

    gr_node *zero = add_ints(draft, "zero", GR_INTS(0));
    gr_node *shape = add_op(draft, "shape", "Slice", output_of(padded), output_of(zero));
    gri_onnx_feed(draft->import, output_of(rank), shape, 2);
    inputs[1] = output_of(add_reshape(draft, "aligned", inputs[1], shape));
    return GR_OK;
}

/* Outputs after the first were what asked for training. */
static gr_status refuse_training(gri_onnx_draft *draft, const change *rule)
{
    (void)rule;
    for (size_t port = 1; port < draft->message->n_outputs; port++)
        if (*draft->message->outputs[port])
            return GRI_FAIL(draft->import->error, GR_UNSUPPORTED,
                            "it has the outputs of training mode, which is not supported");
    return GR_OK;
}

/* With spatial = 0, every element of a sample has its own statistics, as a channel would. */
static gr_status normalize_per_element(gri_onnx_draft *draft, const change *rule)
{
    static const char *const roles[] = {NULL, "scale", "bias", "mean", "variance"};
    int64_t spatial = 1;
    GRI_TRY(take_int(draft, rule->attribute, &spatial));
    if (spatial)
        return GR_OK;
    GRI_TRY(require_inputs(draft, GRI_COUNT(roles)));
    run_on_matrix(draft, 1);
    gr_node *vector = add_ints(draft, "vector", GR_INTS(-1));
    gri_onnx_value *inputs = draft->inputs.items;
    for (size_t port = 1; port < GRI_COUNT(roles); port++)
        inputs[port] =
            output_of(add_op(draft, roles[port], "Reshape", inputs[port], output_of(vector)));
    return GR_OK;
}

/* Every row that fits a node is applied, in this order. */
static const change changes[] = {
    {NULL, 6, drop, "consumed_inputs"},
    {"Add Sub Mul Div", 7, align_broadcast, "axis"},
    {"BatchNormalization", 14, refuse_training},
    {"BatchNormalization Dropout", 7, drop, "is_test"},
    {"BatchNormalization", 7, drop, "spatial"}, /* until then it bore only on training */
    {"BatchNormalization", 9, normalize_per_element, "spatial"},
    {"Cast", 6, refuse},
    {"Clip", 11, float_to_input, "min", 1},
    {"Clip", 11, float_to_input, "max", 2},
    {"Concat", 4, default_to_one, "axis"},
    {"Dropout", 12, drop, "ratio"}, /* it had no training mode for the ratio to act in */
    {"Gemm", 7, drop, "broadcast"},
    {"Pad", 2, refuse},
    {"Pad", 11, ints_to_input, "pads", 1},
    {"Pad", 11, float_to_input, "value", 2},
    {"ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMax ReduceMean ReduceMin ReduceProd "
     "ReduceSumSquare",
     18, ints_to_input, "axes", 1},
    {"ReduceSum Squeeze Unsqueeze", 13, ints_to_input, "axes", 1},
    {"Reshape", 5, ints_to_input, "shape", 1},
    {"Slice", 10, ints_to_input, "starts", 1},
    {"Slice", 10, ints_to_input, "ends", 2},
    {"Slice", 10, ints_to_input, "axes", 3},
    {"Softmax LogSoftmax Hardmax", 13, merge_trailing_axes, "axis"},
};

static bool lists(const char *words, const char *word)
{
    size_t wanted = strlen(word);
    while (*words) {
        size_t length = strcspn(words, " ");
        if (length == wanted && memcmp(words, word, length) == 0)
            return true;
        words += length + (words[length] == ' ');
    }
    return false;
}

gr_status gri_onnx_translate(gri_onnx_draft *draft)
{
    int64_t opset = draft->import->opset;
    if (opset == 0)
        return GRI_FAIL(draft->import->error, GR_INVALID,
                        "the model states no opset for ONNX's own ops");
    for (const change *rule = changes; rule < changes + GRI_COUNT(changes); rule++)
        if (opset < rule->until && (!rule->ops || lists(rule->ops, draft->message->op)))
            GRI_TRY(rule->apply(draft, rule));
    return GR_OK;
}
