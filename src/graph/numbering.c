#include "graph/numbering.h"

#include <string.h>

/* One internal node's children, while they are numbered. The arrays go by their indices. */
typedef struct family {
    gri_numbering *numbering;
    gri_arena *arena;
    size_t *reader_counts;
    const gr_node **readers; /* the last of each */
    bool *is_numbered;
} family;

/* GRI_HPVM_OPS if HPVM has no such op. */
static gri_hpvm_op hpvm_op_of(const gr_node *node)
{
    static const struct {
        const char *name;
        gri_hpvm_op op;
    } ops[] = {
        {"Conv", GRI_HPVM_CONV},
        {"MatMul", GRI_HPVM_MUL},
        {"Gemm", GRI_HPVM_MUL},
        {"Add", GRI_HPVM_ADD},
        {"BatchNormalization", GRI_HPVM_BATCHNORM},
        {"Relu", GRI_HPVM_RELU},
        {"Clip", GRI_HPVM_CLIPPED_RELU},
        {"Tanh", GRI_HPVM_TANH},
        {"MaxPool", GRI_HPVM_POOL_MAX},
        {"GlobalMaxPool", GRI_HPVM_POOL_MAX},
        {"AveragePool", GRI_HPVM_POOL_MEAN},
        {"GlobalAveragePool", GRI_HPVM_POOL_MEAN},
        {"Softmax", GRI_HPVM_SOFTMAX},
    };
    for (size_t i = 0; node && node->kind == GRI_OP_NODE && i < GRI_COUNT(ops); i++) {
        if (strcmp(ops[i].name, node->op) != 0)
            continue;
        const gri_attribute *group = gri_attribute_find(&node->attributes, "group");
        bool has_groups = group && group->kind == GRI_INT && group->ints[0] > 1;
        return ops[i].op == GRI_HPVM_CONV && has_groups ? GRI_HPVM_GROUP_CONV : ops[i].op;
    }
    return GRI_HPVM_OPS;
}

static bool has_own_bias(const gr_node *node, gri_hpvm_op op)
{
    return op <= GRI_HPVM_MUL && node->sources.count > 2 && node->sources.items[2].node;
}

static bool add_op(family *within, gri_numbered_op op, bool is_merged)
{
    gri_numbering *numbering = within->numbering;
    gri_merged_node node = {numbering->ops.count};
    if ((!is_merged && !GRI_PUSH(within->arena, &numbering->nodes, node)) ||
        !GRI_PUSH(within->arena, &numbering->ops, op))
        return false;
    numbering->nodes.items[numbering->nodes.count - 1].op_count++;
    within->is_numbered[op.node->index] = true;
    return true;
}

/* An Add of two branches goes with the later one. */
static bool awaits_later_op(const family *within, const gr_node *reader)
{
    for (size_t port = 0; port < reader->sources.count; port++) {
        gri_source source = reader->sources.items[port];
        if (!source.initial && hpvm_op_of(source.node) != GRI_HPVM_OPS &&
            !within->is_numbered[source.node->index])
            return true;
    }
    return false;
}

/* Merges the only reader of `*last` if its op is from `low` to `high`, and then moves `*last` on.
 * Gives false when out of memory. */
static bool merge_reader(family *within, const gr_node **last, gri_hpvm_op low, gri_hpvm_op high)
{
    size_t index = (*last)->index;
    const gr_node *reader = within->reader_counts[index] == 1 ? within->readers[index] : NULL;
    gri_hpvm_op op = hpvm_op_of(reader);
    if (!reader || op < low || op > high || within->is_numbered[reader->index] ||
        awaits_later_op(within, reader))
        return true;
    *last = reader;
    return add_op(within, (gri_numbered_op){op, reader}, true);
}

static bool number_op(family *within, const gr_node *node, gri_hpvm_op op)
{
    bool merges = op == GRI_HPVM_CONV || op == GRI_HPVM_MUL;
    bool has_bias = has_own_bias(node, op);
    const gr_node *last = node;
    if (!add_op(within, (gri_numbered_op){op, node}, false) ||
        (has_bias && !add_op(within, (gri_numbered_op){GRI_HPVM_ADD, node, true}, merges)) ||
        (merges && !has_bias && !merge_reader(within, &last, GRI_HPVM_ADD, GRI_HPVM_ADD)))
        return false;
    if (!merges || (!has_bias && last == node))
        return true;
    return merge_reader(within, &last, GRI_HPVM_RELU, GRI_HPVM_TANH) &&
           (op == GRI_HPVM_MUL ||
            merge_reader(within, &last, GRI_HPVM_POOL_MAX, GRI_HPVM_POOL_MIN));
}

/* `reader` is NULL for the parent's output, and for the next frame. */
static void count_reader(family *within, const gr_node *parent, gri_source source,
                         const gr_node *reader)
{
    if (!source.node || source.node == parent)
        return;
    within->reader_counts[source.node->index]++;
    within->readers[source.node->index] = source.initial ? NULL : reader;
}

static bool number_children(const gr_node *parent, gri_arena *arena, gri_numbering *numbering)
{
    size_t count = parent->children.count;
    gr_node *const *children = parent->children.items;
    family within = {numbering, arena, GRI_NEW(arena, size_t, count),
                     GRI_NEW(arena, const gr_node *, count), GRI_NEW(arena, bool, count)};
    if (!within.reader_counts || !within.readers || !within.is_numbered)
        return false;
    for (size_t i = 0; i < count; i++)
        for (size_t port = 0; children[i] && port < children[i]->sources.count; port++)
            count_reader(&within, parent, children[i]->sources.items[port], children[i]);
    for (size_t port = 0; port < parent->outputs.count; port++)
        count_reader(&within, parent, parent->outputs.items[port].source, NULL);

    for (size_t i = 0; i < count; i++) {
        if (!children[i])
            continue;
        gri_hpvm_op op = hpvm_op_of(children[i]);
        if (op != GRI_HPVM_OPS && !within.is_numbered[i] && !number_op(&within, children[i], op))
            return false;
        if (children[i]->children.count > 0 && !number_children(children[i], arena, numbering))
            return false;
    }
    return true;
}

gr_status gri_number_graph(const gr_graph *graph, gri_arena *arena, gri_numbering *numbering,
                           gr_error *error)
{
    *numbering = (gri_numbering){0};
    return number_children(&graph->root, arena, numbering) ? GR_OK : GRI_NO_MEMORY(error);
}

/* ---- The hash guards against a mistake, not an adversary. */

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0x9E3779B97F4A7C15;
    return hash ^ hash >> 32;
}

static uint64_t hash_tensor(const gr_tensor *tensor)
{
    if (!tensor || (tensor->type != GR_FLOAT32 && tensor->type != GR_FLOAT16))
        return 0;
    uint64_t hash = 1;
    for (size_t i = 0, count = gr_tensor_count(tensor); i < count; i++) {
        uint32_t bits;
        if (tensor->type == GR_FLOAT16)
            bits = ((const uint16_t *)tensor->data)[i];
        else
            memcpy(&bits, (const float *)tensor->data + i, sizeof bits);
        hash = mix(hash, bits);
    }
    return hash;
}

/* A sum, so that the order of the constants does not count. */
static uint64_t hash_weights(const gr_node *node)
{
    if (!node)
        return 0;
    uint64_t sum = node->constant ? hash_tensor(&node->constant->tensor) : 0;
    for (size_t i = 0; i < node->attributes.count; i++)
        sum += hash_tensor(node->attributes.items[i].tensor);
    for (size_t i = 0; i < node->inputs.count; i++)
        if (node->inputs.items[i].fallback)
            sum += hash_tensor(&node->inputs.items[i].fallback->tensor);
    for (size_t i = 0; i < node->children.count; i++)
        sum += hash_weights(node->children.items[i]);
    return sum;
}

uint64_t gri_hash_model(const gr_graph *graph, const gri_numbering *numbering)
{
    uint64_t hash = hash_weights(&graph->root);
    for (size_t i = 0; i < numbering->ops.count; i++)
        hash = mix(hash, (uint64_t)numbering->ops.items[i].op + 1);
    return hash;
}

gr_status gri_add_exact_configuration(const gri_numbering *numbering, const char *name,
                                      gr_configurations *configurations, gr_error *error)
{
    gri_arena *arena = &configurations->arena;
    gri_configuration exact = {{sizeof exact.stated, gri_arena_string(arena, name), 1, 1}};
    if (!exact.stated.name || !GRI_EXTEND(arena, &exact.lines, numbering->nodes.count))
        return GRI_NO_MEMORY(error);
    for (size_t i = 0; i < exact.lines.count; i++) {
        gri_merged_node node = numbering->nodes.items[i];
        gri_node_line *line = &exact.lines.items[i];
        *line = (gri_node_line){.id = node.first_op + 1, .setting_count = node.op_count};
        for (int op = 0; op < node.op_count; op++)
            line->settings[op].op = numbering->ops.items[node.first_op + (size_t)op].op;
    }
    return GRI_PUSH(arena, &configurations->list, exact) ? GR_OK : GRI_NO_MEMORY(error);
}
