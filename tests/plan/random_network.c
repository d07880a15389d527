#include "plan/random_network.h"

#include "support/graphs.h"

#include <math.h>

/* A node whose output is [batch, channels, height, width]. */
typedef struct image {
    gr_node *node;
    int64_t channels;
    int64_t height;
    int64_t width;
} image;

static gr_node *root;
static uint64_t seed;
static int64_t batch;

static int pick(int low, int high)
{
    return random_between(&seed, low, high);
}

static image with_node(image like, gr_node *node)
{
    like.node = node;
    return like;
}

static gr_node *channel_weights(image x, float low, float high)
{
    return add_random(root, &seed, low, high, GR_INTS(x.channels));
}

static void slide(gr_node *node, image *x, int64_t kernel, int64_t stride, int64_t dilation)
{
    int64_t reach = (kernel - 1) * dilation;
    int64_t before = pick(0, (int)kernel - 1);
    int64_t after = reach - before < kernel ? reach - before : kernel - 1;
    if (x->height + before + after <= reach || x->width + before + after <= reach) {
        slide(node, x, kernel, stride, 1);
        return;
    }
    gr_set_ints(node, "kernel_shape", GR_INTS(kernel, kernel));
    gr_set_ints(node, "strides", GR_INTS(stride, stride));
    gr_set_ints(node, "dilations", GR_INTS(dilation, dilation));
    gr_set_ints(node, "pads", GR_INTS(before, after, after, before));
    x->node = node;
    x->height = (x->height + before + after - reach - 1) / stride + 1;
    x->width = (x->width + before + after - reach - 1) / stride + 1;
}

static image convolve_to(image x, int64_t channels, int64_t groups, int64_t kernel, int64_t stride)
{
    int64_t depth = x.channels / groups;
    float bound = sqrtf(3 / (float)(depth * kernel * kernel));
    gr_node *filter =
        add_random(root, &seed, -bound, bound, GR_INTS(channels, depth, kernel, kernel));
    x.channels = channels;
    gr_node *bias = pick(0, 1) ? channel_weights(x, -1, 1) : NULL;
    gr_node *conv = add_op(root, NULL, "Conv", x.node, filter, bias);
    gr_set_int(conv, "group", groups);
    slide(conv, &x, kernel, stride, stride == 1 && pick(0, 5) == 0 ? 2 : 1);
    return x;
}

static image convolve(image x)
{
    int64_t groups = pick(1, (int)x.channels);
    groups = pick(0, 2) == 0 ? x.channels : x.channels % groups == 0 ? groups : 1;
    int64_t channels = groups * pick(1, groups > 8 ? 2 : 40 / (int)groups);
    int64_t kernel = pick(1, 5);
    return convolve_to(x, channels, groups, kernel, pick(0, 3) == 0 ? 2 : 1);
}

static image pool(image x)
{
    gr_node *node = add_op(root, NULL, pick(0, 1) ? "MaxPool" : "AveragePool", x.node);
    int64_t kernel = pick(2, 3);
    slide(node, &x, kernel, pick(1, 2), 1);
    return x;
}

static image activate(image x)
{
    static const char *const ops[] = {"Relu",      "Sigmoid", "Tanh", "HardSwish", "HardSigmoid",
                                      "LeakyRelu", "Gelu",    "Erf",  "Elu",       "Softplus",
                                      "Mish",      "Swish",   "Abs"};
    return with_node(x, add_op(root, NULL, ops[pick(0, 12)], x.node));
}

static image normalise(image x)
{
    gr_node *scale = channel_weights(x, 0.5F, 1.5F);
    gr_node *bias = channel_weights(x, -1, 1);
    if (pick(0, 2) > 0)
        return with_node(
            x, add_op(root, NULL, "BatchNormalization", x.node, scale, bias, bias, scale));
    gr_node *norm = add_op(root, NULL, "InstanceNormalization", x.node, scale, bias);
    gr_set_float(norm, "epsilon", 0.1F);
    return with_node(x, norm);
}

static image excite(image x)
{
    image mean = {add_op(root, NULL, "GlobalAveragePool", x.node), x.channels, 1, 1};
    gr_node *gate = add_op(root, NULL, "Sigmoid", convolve_to(mean, x.channels, 1, 1, 1).node);
    return with_node(x, add_op(root, NULL, "Mul", x.node, gate));
}

static gr_node *transpose(gr_node *node, const int64_t *order, int rank)
{
    gr_node *turned = add_op(root, NULL, "Transpose", node);
    gr_set_ints(turned, "perm", order, rank);
    return turned;
}

/* As ConvNeXt and transformers do: with the channels last, a layer norm, a product and a softmax.
 */
static image mix_channels(image x)
{
    gr_node *last = transpose(x.node, GR_INTS(0, 2, 3, 1));
    gr_node *norm = add_op(root, NULL, "LayerNormalization", last, channel_weights(x, 0.5F, 1));
    gr_set_float(norm, "epsilon", 0.1F);
    gr_node *mixed = add_op(root, NULL, "MatMul", norm,
                            add_random(root, &seed, -0.3F, 0.3F, GR_INTS(x.channels, x.channels)));
    mixed = add_op(root, NULL, "Add", mixed, channel_weights(x, -1, 1));
    return with_node(x, transpose(pick(0, 1) ? add_op(root, NULL, "Softmax", mixed) : mixed,
                                  GR_INTS(0, 3, 1, 2)));
}

static image split_or_shuffle(image x)
{
    if (x.channels % 2 == 0) {
        gr_node *pairs = add_op(root, NULL, "Reshape", x.node,
                                add_ints(root, GR_INTS(batch, 2, -1, x.height, x.width)));
        gr_node *turned = transpose(pairs, GR_INTS(0, 2, 1, 3, 4));
        return with_node(x, add_op(root, NULL, "Reshape", turned,
                                   add_ints(root, GR_INTS(batch, -1, x.height, x.width))));
    }
    int64_t kept = pick(1, (int)x.channels);
    gr_node *split =
        add_op(root, NULL, "Split", x.node, add_ints(root, GR_INTS(x.channels - kept, kept)));
    gr_set_int(split, "axis", 1);
    x.channels = kept;
    x.node = gr_create_node(root, NULL, "Identity");
    gr_create_edge(split, x.node, GR_ALL_TO_ALL, 1, 0);
    return x;
}

static image upsample(image x)
{
    if (x.height > 12 || x.width > 12)
        return pool(x);
    gr_node *node = add_op(root, NULL, "ConvTranspose", x.node,
                           add_random(root, &seed, -0.3F, 0.3F, GR_INTS(x.channels, 7, 3, 3)));
    gr_set_ints(node, "strides", GR_INTS(2, 2));
    return (image){node, 7, x.height * 2 + 1, x.width * 2 + 1};
}

static image resize_like(image x, image like)
{
    if (x.height == like.height && x.width == like.width)
        return x;
    gr_node *node;
    if (pick(0, 2) == 0 && x.height <= like.height && x.width <= like.width) {
        node = add_op(root, NULL, "Pad", x.node,
                      add_ints(root, GR_INTS(0, 0, like.height - x.height, 0, 0, 0, 0,
                                             like.width - x.width)));
    } else {
        node = add_op(root, NULL, "Resize", x.node, NULL, NULL,
                      add_ints(root, GR_INTS(batch, x.channels, like.height, like.width)));
        gr_set_string(node, "mode", pick(0, 1) ? "linear" : "nearest");
    }
    return (image){node, x.channels, like.height, like.width};
}

static image join(image a, image b)
{
    static const char *const ops[] = {"Add", "Add", "Sub", "Max"};
    b = resize_like(b, a);
    if (pick(0, 2) == 0 && a.channels + b.channels < 80) {
        gr_node *both = add_op(root, NULL, "Concat", a.node, b.node);
        gr_set_int(both, "axis", 1);
        a.channels += b.channels;
        return with_node(a, both);
    }
    if (a.channels != b.channels)
        b = convolve_to(b, a.channels, 1, 1, 1);
    return with_node(a, add_op(root, NULL, ops[pick(0, 3)], a.node, b.node));
}

static void grow_network(image input)
{
    static image (*const layers[])(image) = {convolve,     convolve,         convolve, activate,
                                             activate,     normalise,        pool,     excite,
                                             mix_channels, split_or_shuffle, upsample};
    image made[24] = {input};
    int count = pick(4, 24);
    for (int i = 1; i < count; i++) {
        image from = made[pick(0, 3) > 0 ? i - 1 : pick(0, i - 1)];
        int kind = pick(0, 13);
        made[i] = kind < 11 ? layers[kind](from) : join(from, made[pick(0, i - 1)]);
        if (i == count - 1 || pick(0, 5) == 0)
            add_result(root, made[i].node, "y");
    }
}

gr_tensor *draw_network(gr_graph *graph, uint64_t round)
{
    seed = round;
    root = gr_root(graph);
    batch = pick(0, 3) > 0 ? 1 : 3;
    image x = {.channels = pick(1, 35)};
    x.height = 2 * pick(0, 9) + 1;
    x.width = 2 * pick(0, 9) + 1;
    x.node = add_source(root, "x", GR_INTS(batch, x.channels, x.height, x.width));
    grow_network(x);
    return random_tensor(&seed, GR_INTS(batch, x.channels, x.height, x.width));
}
