/* Bringing the ops of other opsets to opset 24: the table of how they differ, and the differences
 * that lie only in attributes. */
#include "formats/onnx_rewrites.h"

#include <inttypes.h>
#include <limits.h>
#include <string.h>

/* A way in which some ops differ from opset 24 in the opsets [since, until). */
typedef struct change change;
struct change {
    const char *ops; /* separated by spaces; NULL for all */
    int until;
    gr_status (*apply)(gri_onnx_draft *draft, const change *rule);
    const char *attribute;
    size_t port;
    int since;
    gr_status (*rewrite)(gri_onnx_draft *draft); /* in place of `apply` */
    size_t needed_inputs;
};

#define REWRITE(function, inputs) .rewrite = (function), .needed_inputs = (inputs)

/* ---- Attributes that became inputs */

static gr_status set_input(gri_onnx_draft *draft, const change *rule, gri_onnx_value value)
{
    if (gri_draft_has_input(draft, rule->port))
        return GRI_FAIL(draft->import->error, GR_INVALID,
                        "'%s' is given both as an attribute and as input %zu", rule->attribute,
                        rule->port);
    gri_draft_set_input(draft, rule->port, value);
    return GR_OK;
}

static gr_status ints_to_input(gri_onnx_draft *draft, const change *rule)
{
    const GriOnnx__Attribute *list;
    GRI_TRY(gri_draft_take(draft, rule->attribute, GRI_INTS, &list));
    /* An empty list of these meant the same as none, which an empty input does not always. */
    bool is_optional =
        strcmp(rule->attribute, "axes") == 0 || strcmp(rule->attribute, "split") == 0;
    if (!list || (list->n_integers == 0 && is_optional))
        return GR_OK;
    return set_input(draft, rule, gri_draft_ints(draft, list->integers, (int)list->n_integers));
}

static gr_status int_to_input(gri_onnx_draft *draft, const change *rule)
{
    const GriOnnx__Attribute *number;
    GRI_TRY(gri_draft_take(draft, rule->attribute, GRI_INT, &number));
    return number ? set_input(draft, rule, gri_draft_ints(draft, &number->integer, 1)) : GR_OK;
}

static gr_status floats_to_input(gri_onnx_draft *draft, const change *rule)
{
    const GriOnnx__Attribute *list;
    GRI_TRY(gri_draft_take(draft, rule->attribute, GRI_FLOATS, &list));
    if (!list)
        return GR_OK;
    gr_tensor tensor = gr_tensor_wrap(list->reals, GR_FLOAT32, GR_INTS((int64_t)list->n_reals));
    return set_input(draft, rule, gri_draft_constant(draft, tensor));
}

/* The input is a scalar of the type of the data. */
static gr_status float_to_input(gri_onnx_draft *draft, const change *rule)
{
    const GriOnnx__Attribute *number;
    GRI_TRY(gri_draft_take(draft, rule->attribute, GRI_FLOAT, &number));
    if (!number)
        return GR_OK;
    GRI_TRY(gri_draft_require_inputs(draft, 1));
    gri_onnx_value scalar =
        gri_draft_constant(draft, gr_tensor_wrap(&number->real, GR_FLOAT32, NULL, 0));
    return set_input(draft, rule, GRI_DRAFT_OP(draft, "CastLike", scalar, draft->inputs.items[0]));
}

/* ---- Attributes that went, or changed their defaults or spellings */

static gr_status drop(gri_onnx_draft *draft, const change *rule)
{
    gri_onnx_take(draft, rule->attribute);
    return GR_OK;
}

static gr_status default_to_one(gri_onnx_draft *draft, const change *rule)
{
    int64_t value = 1;
    GRI_TRY(gri_draft_take_int(draft, rule->attribute, &value));
    gr_set_int(draft->node, rule->attribute, value);
    return GR_OK;
}

static gr_status keep_short_selu_defaults(gri_onnx_draft *draft)
{
    float alpha = 1.6732F;
    float gamma = 1.0507F;
    GRI_TRY(gri_draft_take_float(draft, "alpha", &alpha));
    GRI_TRY(gri_draft_take_float(draft, "gamma", &gamma));
    gr_set_float(draft->node, "alpha", alpha);
    gr_set_float(draft->node, "gamma", gamma);
    return GR_OK;
}

static gr_status split_evenly(gri_onnx_draft *draft)
{
    if (gri_draft_has_input(draft, 1))
        return GR_OK;
    int64_t count = (int64_t)draft->message->n_outputs;
    GRI_TRY(gri_draft_take_int(draft, "num_outputs", &count));
    gr_set_int(draft->node, "num_outputs", count);
    return GR_OK;
}

static gr_status rename_sampling(gri_onnx_draft *draft)
{
    const char *mode = "bilinear";
    GRI_TRY(gri_draft_take_string(draft, "mode", &mode));
    bool has_prefix = strcmp(mode, "bilinear") == 0 || strcmp(mode, "bicubic") == 0;
    gr_set_string(draft->node, "mode", has_prefix ? mode + strlen("bi") : mode);
    return GR_OK;
}

/* ---- What cannot be translated */

static gr_status refuse(gri_onnx_draft *draft, const change *rule)
{
    return GRI_FAIL(draft->import->error, GR_UNSUPPORTED,
                    "this op is supported from opset %d, but the model's is %" PRId64, rule->until,
                    draft->scope->opset);
}

/* Outputs after the first were what asked for training. */
static gr_status refuse_training(gri_onnx_draft *draft)
{
    for (size_t port = 1; port < draft->message->n_outputs; port++)
        if (*draft->message->outputs[port])
            return GRI_FAIL(draft->import->error, GR_UNSUPPORTED,
                            "it has the outputs of training mode, which is not supported");
    return GR_OK;
}

/* Range does not add up its steps, so it loses nothing that a wider type would keep. */
static gr_status check_range_precision(gri_onnx_draft *draft)
{
    int64_t type = GR_FLOAT32;
    GRI_TRY(gri_draft_take_int(draft, "stash_type", &type));
    if (type != GR_FLOAT32 && type != GR_FLOAT64)
        return GRI_FAIL(draft->import->error, GR_UNSUPPORTED,
                        "attribute 'stash_type' is %" PRId64 ", but must be float32 or float64",
                        type);
    return GR_OK;
}

/* Every row that fits a node is applied, in this order. An op that only gained attributes, inputs
 * or types on its way to opset 24 needs none. */
static const change changes[] = {
    {NULL, 6, drop, "consumed_inputs"},
    {"Add Sub Mul Div Pow And Or Xor Equal Greater Less", 7, REWRITE(gri_rewrite_broadcast, 2)},
    {"BatchNormalization", 14, REWRITE(refuse_training, 0)},
    {"BatchNormalization Dropout", 7, drop, "is_test"},
    {"BatchNormalization", 7, drop, "spatial"}, /* until then it bore only on training */
    {"BatchNormalization", 9, REWRITE(gri_rewrite_spatial, 5)},
    {"Cast Tile", 6, refuse},
    {"Clip", 11, float_to_input, "min", 1},
    {"Clip", 11, float_to_input, "max", 2},
    {"Concat", 4, default_to_one, "axis"},
    {"Dropout", 10, REWRITE(gri_rewrite_mask, 1)},
    {"Dropout", 12, drop, "ratio"}, /* it had no training mode for the ratio to act in */
    {"Gemm", 7, drop, "broadcast"},
    {"GridSample", 20, REWRITE(rename_sampling, 0)},
    {"GroupNormalization", 21, REWRITE(gri_rewrite_group_weights, 3)},
    {"GRU LSTM", 7, drop, "output_sequence"},
    {"OneHot", 11, REWRITE(gri_rewrite_negative_classes, 1)},
    {"Pad", 2, refuse},
    {"Pad", 11, ints_to_input, "pads", 1},
    {"Pad", 11, float_to_input, "value", 2},
    {"PRelu", 7, REWRITE(gri_rewrite_slope, 2)},
    {"ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMax ReduceMean ReduceMin ReduceProd "
     "ReduceSumSquare",
     18, ints_to_input, "axes", 1},
    {"ReduceSum Squeeze Unsqueeze", 13, ints_to_input, "axes", 1},
    {"Reshape", 5, ints_to_input, "shape", 1},
    {"Resize", 11, REWRITE(gri_rewrite_first_resize, 2)},
    {"Resize", 13, .since = 11, REWRITE(gri_rewrite_pixel_centres, 0)},
    {"Selu", 6, REWRITE(keep_short_selu_defaults, 0)},
    {"Slice", 10, ints_to_input, "starts", 1},
    {"Slice", 10, ints_to_input, "ends", 2},
    {"Slice", 10, ints_to_input, "axes", 3},
    {"Softmax LogSoftmax", 13, REWRITE(gri_rewrite_softmax, 1)},
    {"Split", 13, ints_to_input, "split", 1},
    {"Split", 18, REWRITE(split_evenly, 0)},
    {"TopK", 10, int_to_input, "k", 1},
    {"Upsample", 7, REWRITE(gri_rewrite_image_scales, 0)},
    {"Upsample", 9, floats_to_input, "scales", 1},
    {"Upsample", INT_MAX, REWRITE(gri_rewrite_upsample, 2)},

    {"Gemm", INT_MAX, .since = 29, REWRITE(gri_rewrite_gemm, 2)},
    {"Range", INT_MAX, .since = 27, REWRITE(check_range_precision, 0)},
    {"SpaceToDepth", INT_MAX, .since = 28, REWRITE(gri_rewrite_block_order, 1)},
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
    int64_t opset = draft->scope->opset;
    if (opset == 0)
        return GRI_FAIL(draft->import->error, GR_INVALID,
                        "the model states no opset for ONNX's own ops");
    for (const change *rule = changes; rule < changes + GRI_COUNT(changes); rule++) {
        if (opset < rule->since || opset >= rule->until ||
            (rule->ops && !lists(rule->ops, draft->message->op)))
            continue;
        GRI_TRY(gri_draft_require_inputs(draft, rule->needed_inputs));
        GRI_TRY(rule->rewrite ? rule->rewrite(draft) : rule->apply(draft, rule));
    }
    return GR_OK;
}
