/* Computing only the row that is read. A transformer that classifies keeps one token of its result,
 * and the ops before that treat each token by itself. Going backwards, the pass notes the leaves of
 * which every reader wants the same single row. Going forwards, it narrows them to that row, and
 * slices the inputs that stay whole. Rows lie along the last axis but one. */
#include "nodes/number.h"
#include "nodes/parameters.h"
#include "nodes/walk.h"
#include "plan/passes.h"

/* By the position of a leaf. */
typedef struct demand {
    int64_t row;    /* of its output */
    size_t readers; /* the ports that want just that */
    bool narrows;
} demand;

static int64_t rows_of(const gri_value *value)
{
    return value->tensor.rank < 2 ? 1 : value->tensor.shape[value->tensor.rank - 2];
}

static bool treats_rows_alike(const gri_leaf *leaf)
{
    static const char *const elementwise[] = {"Add", "Sub", "Mul", "Div", NULL};
    static const char *const norms[] = {"LayerNormalization", "RMSNormalization", NULL};
    if (gri_leaf_is(leaf, "MatMul"))
        return leaf->inputs[0]->tensor.rank > 1 && leaf->inputs[1]->tensor.rank > 1;
    if (gri_leaf_is_among(leaf, norms))
        return ((const gri_normalization *)leaf->parameters)->axis ==
               leaf->inputs[0]->tensor.rank - 1;
    return leaf->op->as_activation || gri_leaf_is_among(leaf, elementwise);
}

/* For such a leaf: whether an input has a row for each of the output's. */
static bool brings_rows(const gri_leaf *leaf, size_t port)
{
    return leaf->inputs[port] && (port == 0 || !gri_leaf_is(leaf, "MatMul"));
}

/* The row that a Gather or a Slice takes from its input, whole and alone; or else -1. */
static int64_t row_picked_by(const gri_leaf *leaf)
{
    bool gathers = gri_leaf_is(leaf, "Gather");
    if ((!gathers && !gri_leaf_is(leaf, "Slice")) || rows_of(leaf->inputs[0]) < 2)
        return -1;
    gr_tensor row = leaf->inputs[0]->tensor;
    int64_t rows = row.shape[row.rank - 2];
    row.shape[row.rank - 2] = 1;
    if (!gathers) {
        /* A walk that goes backwards along another axis starts past the first element of a row. */
        int64_t start = ((const gri_walk *)leaf->parameters)->index;
        int64_t columns = row.shape[row.rank - 1];
        return gri_same_shape(&row, &leaf->outputs[0]->tensor) && start % columns == 0 &&
                       start / columns < rows
                   ? start / columns
                   : -1;
    }
    const gri_value *indices = leaf->inputs[1];
    if (((const gri_along_axis *)leaf->parameters)->axis != row.rank - 2 ||
        !gri_is_constant(indices) || gr_tensor_count(&indices->tensor) != 1)
        return -1;
    double index = gri_load_double(&indices->tensor, 0);
    return fabs(index) <= (double)rows && index < (double)rows ? ((int64_t)index + rows) % rows
                                                               : -1;
}

static void want_row(demand *demands, const gri_leaf *reader, const gri_value *value, int64_t row)
{
    const gri_leaf *leaf = value->producer;
    if (!leaf || rows_of(value) < 2 || !gri_same_hint(leaf, reader))
        return;
    demand *of_source = &demands[leaf->position];
    if (of_source->readers == 0)
        of_source->row = row;
    of_source->readers += of_source->row == row;
}

/* Gives whether any leaf narrows. */
static bool find_demands(const gri_compilation *compilation, demand *demands)
{
    bool found = false;
    for (size_t i = compilation->flat.leaves.count; i-- > 0;) {
        const gri_leaf *leaf = compilation->flat.leaves.items[i];
        if (!gri_may_rewrite(compilation, leaf))
            continue;
        const gri_value *output = leaf->outputs[0];
        int64_t picked = row_picked_by(leaf);
        if (picked >= 0)
            want_row(demands, leaf, leaf->inputs[0], picked);
        demands[i].narrows = !output->is_output && demands[i].readers == output->readers &&
                             output->tensor.type == GR_FLOAT32 && treats_rows_alike(leaf);
        for (size_t port = 0; demands[i].narrows && port < leaf->input_count; port++)
            if (brings_rows(leaf, port))
                want_row(demands, leaf, leaf->inputs[port], demands[i].row);
        found |= demands[i].narrows;
    }
    return found;
}

/* Lists a Slice that gives one row of an input, which it replaces. */
static bool slice_input(gri_compilation *compilation, gri_leaf *reader, size_t port, int64_t row)
{
    struct slice {
        gri_leaf leaf;
        gri_value *ports[2];
        gri_value output;
        gri_walk walk;
    } *slice = GRI_NEW(compilation->arena, struct slice, 1);
    if (!slice)
        return false;
    const gr_tensor *whole = &reader->inputs[port]->tensor;
    int axis = whole->rank - 2;
    slice->walk = gri_walk_from(row * gri_stride(whole, axis));
    gri_walk_nest(&slice->walk, (int64_t)gri_extent_product(whole, 0, axis),
                  gri_stride(whole, axis - 1));
    gri_walk_nest(&slice->walk, gri_stride(whole, axis), 1);
    slice->output.tensor = gr_tensor_wrap(NULL, whole->type, whole->shape, whole->rank);
    slice->output.tensor.shape[axis] = 1;
    slice->output.producer = &slice->leaf;
    slice->ports[0] = reader->inputs[port];
    slice->ports[1] = reader->inputs[port] = &slice->output;
    slice->leaf = (gri_leaf){GRI_OP_LEAF,
                             reader->node,
                             reader->name,
                             reader->hint,
                             .inputs = slice->ports,
                             .input_count = 1,
                             .outputs = slice->ports + 1,
                             .output_count = 1,
                             .op = gri_op_find("Slice"),
                             .parameters = &slice->walk,
                             .is_rewritten = true};
    return GRI_PUSH(compilation->arena, &compilation->flat.leaves, &slice->leaf);
}

static bool narrow(gri_compilation *compilation, gri_leaf *leaf, int64_t row)
{
    for (size_t port = 0; port < leaf->input_count; port++)
        if (brings_rows(leaf, port) && rows_of(leaf->inputs[port]) > 1 &&
            !slice_input(compilation, leaf, port, row))
            return false;
    gr_tensor *output = &leaf->outputs[0]->tensor;
    leaf->flops /= (double)output->shape[output->rank - 2];
    output->shape[output->rank - 2] = 1;
    if (gri_leaf_is(leaf, "MatMul"))
        ((gri_product *)leaf->parameters)->rows = 1;
    return true;
}

gr_status gri_narrow_to_rows(gri_compilation *compilation)
{
    gri_flat *flat = &compilation->flat;
    gri_leaf **leaves = flat->leaves.items;
    size_t count = flat->leaves.count;
    demand *demands = GRI_NEW(compilation->arena, demand, count);
    if (!demands)
        return GRI_NO_MEMORY(compilation->error);
    if (!find_demands(compilation, demands))
        return GR_OK;
    gri_restart_leaves(flat);
    for (size_t i = 0; i < count; i++) {
        gri_leaf *leaf = leaves[i];
        const gri_leaf *source = gri_leaf_is(leaf, "Gather") || gri_leaf_is(leaf, "Slice")
                                     ? leaf->inputs[0]->producer
                                     : NULL;
        if (source && demands[source->position].narrows) {
            leaf->op = gri_op_find("Identity");
            leaf->input_count = 1;
            leaf->replaces_a_copy = true;
        }
        if ((demands[i].narrows && !narrow(compilation, leaf, demands[i].row)) ||
            !GRI_PUSH(compilation->arena, &flat->leaves, leaf))
            return GRI_NO_MEMORY(compilation->error);
    }
    gri_prune(flat);
    return GR_OK;
}
