/* From a seed to a recipe for a valid graph. */
#include "random/recipe.h"
#include "support/testing.h"

#include <stdlib.h>
#include <string.h>

/* A node whose children are being made. */
typedef struct scope {
    recipe *recipe;
    uint64_t *seed;
    node *node;
    int depth;
    int64_t budget; /* the most instances or items that a child may have */
    bool is_in_map;
    value *values[MAX_WIRES + MAX_CHILDREN * MAX_OUTPUTS];
    int value_count;
} scope;

static int roll(const scope *in, int low, int high)
{
    return random_between(in->seed, low, high);
}

static bool one_in(const scope *in, int chances)
{
    return roll(in, 1, chances) == 1;
}

/* ---- Values. */

static value *new_value(const scope *in, value like)
{
    value *made = &in->recipe->values[in->recipe->value_count];
    *made = (value){.id = in->recipe->value_count++,
                    .is_count = like.is_count,
                    .rank = like.rank,
                    .dynamic_tag = like.dynamic_tag,
                    .original = made};
    memcpy(made->shape, like.shape, sizeof made->shape);
    return made;
}

static value random_shape(const scope *in)
{
    if (one_in(in, 3))
        return (value){.rank = 1, .shape = {roll(in, 1, MAX_CELLS)}};
    return (value){.rank = 2, .shape = {one_in(in, 20) ? 0 : roll(in, 1, 6), roll(in, 1, 8)}};
}

static value *add_output(scope *in, node *producer, value like)
{
    value *made = new_value(in, like);
    made->producer = producer;
    made->port = producer->output_count;
    producer->outputs[producer->output_count++] = made;
    return in->values[in->value_count++] = made;
}

typedef bool value_test(const value *candidate, const void *detail);

/* A value that passes the test, or NULL. Late ones are favoured, which makes long paths. */
static value *pick(const scope *in, value_test *passes, const void *detail)
{
    int start = one_in(in, 2) ? in->value_count - 1 : roll(in, 0, in->value_count);
    for (int i = 0; i < in->value_count; i++) {
        value *candidate = in->values[(start + in->value_count - i) % in->value_count];
        if (!candidate->original->is_taken && passes(candidate, detail))
            return candidate;
    }
    return NULL;
}

static bool is_count(const value *candidate, const void *detail)
{
    (void)detail;
    return candidate->is_count;
}

static bool is_array(const value *candidate, const void *detail)
{
    return !is_count(candidate, detail);
}

static bool is_static(const value *candidate, const void *detail)
{
    return is_array(candidate, detail) && candidate->dynamic_tag == 0;
}

static bool is_unread(const value *candidate, const void *detail)
{
    return is_array(candidate, detail) && !candidate->original->is_read;
}

static bool is_made_here(const value *candidate, const void *detail)
{
    (void)detail;
    return candidate->producer;
}

static bool is_static_and_made_here(const value *candidate, const void *detail)
{
    return candidate->producer && is_static(candidate, detail);
}

static bool is_made_by(const value *candidate, const void *producer)
{
    return candidate->producer == producer;
}

static bool has_rows_within(const value *candidate, const void *budget)
{
    return candidate->rank > 0 && candidate->shape[0] <= *(const int64_t *)budget;
}

static bool has_rows_of(const value *candidate, const void *model)
{
    const value *other = model;
    return candidate->rank > 0 && candidate->shape[0] == other->shape[0] &&
           candidate->dynamic_tag == other->dynamic_tag;
}

static bool has_shape_of(const value *candidate, const void *model)
{
    const value *other = model;
    return !candidate->is_count && candidate->rank == other->rank &&
           candidate->dynamic_tag == other->dynamic_tag &&
           memcmp(candidate->shape, other->shape, sizeof other->shape) == 0;
}

/* ---- Nodes and wires. */

static node *new_node(const scope *in, node_kind kind)
{
    node *made = &in->recipe->nodes[in->recipe->node_count];
    *made = (node){.id = in->recipe->node_count++,
                   .kind = kind,
                   .parent = in->node,
                   .levels = in->node->levels};
    in->node->children[in->node->child_count++] = made;
    return made;
}

static wire *connect_value(const scope *in, node *reader, const value *source)
{
    wire *made = &reader->wires[reader->wire_count++];
    *made = (wire){source,
                   .shared_levels = source->producer ? in->node->levels : source->shared_levels};
    /* An internal node only passes a value on. */
    if (reader->kind != INTERNAL)
        source->original->is_read = true;
    return made;
}

static void connect_some(const scope *in, node *reader, value_test *passes, int most)
{
    for (int count = roll(in, 1, most); count > 0; count--) {
        const value *source = pick(in, passes, NULL);
        if (source)
            connect_value(in, reader, source);
    }
}

/* ---- Instances. */

static int64_t bound_of(extent rule)
{
    if (!rule.source)
        return rule.fixed;
    return rule.source->is_count ? MAX_COUNT : rule.source->shape[0];
}

/* What is left of `budget` for each instance of the node. */
static int64_t budget_under(const node *replicated, int64_t budget)
{
    for (int axis = 0; axis < replicated->axis_count; axis++)
        if (bound_of(replicated->extents[axis]) > 0)
            budget /= bound_of(replicated->extents[axis]);
    return budget;
}

static void add_axis(const scope *in, node *to, extent rule)
{
    if (rule.source) {
        rule.wire = to->wire_count;
        connect_value(in, to, rule.source);
        rule.source->original->is_read = true;
    }
    to->extents[to->axis_count++] = rule;
}

static extent random_extent(const scope *in, int64_t budget)
{
    int most = one_in(in, 8) ? 40 : 4;
    extent rule = {one_in(in, 30) ? 0 : roll(in, 1, most < budget ? most : (int)budget)};
    if (one_in(in, 5) && budget >= MAX_COUNT)
        rule.source = pick(in, is_count, NULL);
    else if (one_in(in, 6))
        rule.source = pick(in, has_rows_within, &budget);
    return rule;
}

static const node *replicated_sibling(const scope *in, const node *of)
{
    for (int i = in->node->child_count; i-- > 0;) {
        const node *sibling = in->node->children[i];
        if (sibling != of && sibling->is_replicated && !one_in(in, 4))
            return sibling;
    }
    return NULL;
}

/* Gives the node the extents of a sibling, and an edge from it that is one-to-one. */
static void pair_with(const scope *in, node *reader, const node *partner)
{
    for (int axis = 0; axis < partner->axis_count; axis++)
        add_axis(in, reader, partner->extents[axis]);
    const value *source = pick(in, is_made_by, partner);
    if (reader->kind == FUNCTION && partner->kind == FUNCTION && (!source || one_in(in, 4))) {
        reader->after = (ordering){partner, true, reader->levels};
    } else if (source) {
        bool is_in_out = reader->kind == FUNCTION && is_unread(source, NULL) && one_in(in, 3);
        wire *made = connect_value(in, reader, source);
        *made = (wire){source, true, reader->levels, .is_in_out = is_in_out};
        source->original->is_taken = is_in_out;
    }
}

static void replicate(const scope *in, node *target)
{
    target->is_replicated = true;
    target->levels++;
    const node *partner = replicated_sibling(in, target);
    if (partner && !one_in(in, 3)) {
        pair_with(in, target, partner);
        return;
    }
    for (int count = one_in(in, 12) ? 0 : roll(in, 1, AXES); count > 0; count--)
        add_axis(in, target, random_extent(in, budget_under(target, in->budget)));
}

/* ---- Leaves. */

static const wire *in_out_wire(const node *function)
{
    for (int i = 0; i < function->wire_count; i++)
        if (function->wires[i].is_in_out)
            return &function->wires[i];
    return NULL;
}

static void connect_function(const scope *in, node *function)
{
    const value *changed = in_out_wire(function) ? NULL : pick(in, is_unread, NULL);
    if (changed && one_in(in, 3)) {
        connect_value(in, function, changed)->is_in_out = true;
        changed->original->is_taken = true;
    }
    if (!one_in(in, 4))
        connect_some(in, function, is_array, 2);
    const node *earlier = in->node->children[roll(in, 0, in->node->child_count - 1)];
    if (!function->after.source && earlier != function && earlier->kind == FUNCTION &&
        one_in(in, 3))
        function->after = (ordering){earlier, false, in->node->levels};
    /* The source of a delay edge is chosen once all the siblings exist. */
    if (!in->is_in_map && function->wire_count < MAX_WIRES - 1 && one_in(in, 8))
        function->wires[function->wire_count++] = (wire){.is_delayed = true};
}

static value random_output(const scope *in, node *function)
{
    if (one_in(in, 8))
        return (value){.is_count = true};
    value dynamic = {.rank = 2, .shape = {MAX_COUNT, roll(in, 1, 8)}, .dynamic_tag = function->id};
    function->sizes_itself = function->levels == 0 && function->phases == 1 && one_in(in, 4);
    if (function->sizes_itself)
        return dynamic;
    const value *rows = one_in(in, 10) ? pick(in, is_count, NULL) : NULL;
    if (!rows)
        return random_shape(in);
    connect_value(in, function, rows)->sizes_output = true;
    return dynamic;
}

static void add_function(scope *in, bool is_static_array)
{
    node *function = new_node(in, FUNCTION);
    if (!one_in(in, 3))
        replicate(in, function);
    function->shares_memory = one_in(in, 4);
    function->phases = function->shares_memory ? roll(in, 1, MAX_PHASES) : 1;
    function->uses_scratch = one_in(in, 3);
    function->has_state = !in->is_in_map && one_in(in, 8);
    function->grain = one_in(in, 2) ? 0 : roll(in, 1, 7);
    connect_function(in, function);
    add_output(in, function, is_static_array ? random_shape(in) : random_output(in, function));
    if (in_out_wire(function))
        add_output(in, function, *in_out_wire(function)->value);
}

static bool add_op(scope *in)
{
    const value *first = pick(in, is_array, NULL);
    if (!first)
        return false;
    node *op = new_node(in, (node_kind)roll(in, ADD, IDENTITY));
    /* A view can feed an in-out port only if it is the one reader of its source. */
    bool is_shared_view = op->kind == IDENTITY && (first->original->is_read || one_in(in, 2));
    connect_value(in, op, first);
    if (op->kind <= MAXIMUM)
        connect_value(in, op, pick(in, has_shape_of, first));
    add_output(in, op, *first)->is_read = is_shared_view;
    first->original->is_taken = op->kind == IDENTITY && !is_shared_view;
    return true;
}

/* ---- Nodes with children. */

static void fill(scope *in);

static scope open_scope(const scope *outer, node *of, int64_t budget)
{
    return (scope){outer->recipe,    outer->seed, of,
                   outer->depth + 1, budget,      outer->is_in_map || of->kind == MAP};
}

static value *add_input(scope *in, int port, value like)
{
    value *made = in->node->inputs[port] = new_value(in, like);
    made->port = port + 1;
    return in->values[in->value_count++] = made;
}

static void add_internal(scope *in)
{
    node *internal = new_node(in, INTERNAL);
    if (!one_in(in, 4))
        replicate(in, internal);
    connect_some(in, internal, is_array, 2);
    connect_some(in, internal, is_count, 1);
    scope inner = open_scope(in, internal, budget_under(internal, in->budget));
    for (int i = 0; i < internal->wire_count; i++) {
        const wire *outside = &internal->wires[i];
        value *input = add_input(&inner, i, *outside->value);
        input->original = outside->value->original;
        input->shared_levels = outside->shared_levels;
    }
    fill(&inner);
    for (int i = roll(in, 0, 1); i < 2; i++) {
        const value *result = pick(&inner, is_made_here, NULL);
        internal->results[internal->output_count] = result;
        add_output(in, internal, *result)->original = result->original;
    }
}

static value slice_of(const value *whole, bool keeps_axis)
{
    value slice = {.rank = whole->rank - !keeps_axis};
    for (int axis = 0; axis < slice.rank; axis++)
        slice.shape[axis] = whole->shape[axis + !keeps_axis];
    if (keeps_axis)
        slice.shape[0] = 1;
    return slice;
}

static value stack_of(const value *result, const value *items, bool keeps_axis)
{
    bool joins = keeps_axis && result->rank > 0 && result->shape[0] == 1;
    value stack = {.rank = result->rank + !joins, .dynamic_tag = items->dynamic_tag};
    for (int axis = 0; axis < result->rank; axis++)
        stack.shape[axis + !joins] = result->shape[axis];
    stack.shape[0] = items->shape[0];
    return stack;
}

/* Where only a run knows the rank, a port whose first extent is 1 is taken to keep the axis. */
static bool must_keep_axis(const value *sliced)
{
    return sliced->dynamic_tag != 0 && sliced->rank > 1 && sliced->shape[1] == 1;
}

static bool add_map(scope *in)
{
    int64_t most = in->budget < 8 ? in->budget : 8;
    const value *items = pick(in, has_rows_within, &most);
    if (!items || items->rank > GR_MAX_RANK / 2)
        return false;
    node *map = new_node(in, MAP);
    connect_value(in, map, items)->is_sliced = true;
    if (one_in(in, 3))
        connect_value(in, map, pick(in, has_rows_of, items))->is_sliced = true;
    connect_some(in, map, is_static, 1);
    connect_some(in, map, is_count, 1);
    scope inner = open_scope(in, map, in->budget / (items->shape[0] > 0 ? items->shape[0] : 1));
    for (int i = 0; i < map->wire_count; i++) {
        const value *source = map->wires[i].value;
        bool keeps_axis = must_keep_axis(source) || one_in(in, 2);
        add_input(&inner, i, map->wires[i].is_sliced ? slice_of(source, keeps_axis) : *source);
    }
    fill(&inner);
    for (int i = roll(in, 0, 1); i < 2; i++) {
        const value *result = map->results[map->output_count] =
            pick(&inner, is_static_and_made_here, NULL);
        require(result);
        add_output(in, map, stack_of(result, items, map->inputs[0]->rank == items->rank));
    }
    return true;
}

static void add_child(scope *in)
{
    int choice = roll(in, 0, 19);
    bool may_nest = in->depth < MAX_DEPTH - 1;
    bool takes_ops = in->node->levels == 0;
    if (choice < 3 && may_nest)
        add_internal(in);
    else if (choice == 3)
        add_output(in, new_node(in, CONSTANT), random_shape(in));
    else if (!(choice < 6 && may_nest && takes_ops && add_map(in)) &&
             !(choice < 11 && takes_ops && add_op(in)))
        add_function(in, false);
}

/* The last child makes a static array, so that results and delay edges always find a source. */
static void fill(scope *in)
{
    int count = roll(in, 0, in->depth == 0 ? MAX_CHILDREN - 1 : 4);
    for (; count > 0 && in->recipe->node_count < MAX_NODES - MAX_DEPTH - 1; count--)
        add_child(in);
    add_function(in, true);
    for (int i = 0; i < in->node->child_count; i++) {
        node *child = &in->recipe->nodes[in->node->children[i]->id];
        for (wire *each = child->wires; each < child->wires + child->wire_count; each++) {
            if (each->is_delayed) {
                each->value = pick(in, is_static_and_made_here, NULL);
                each->value->original->is_read = true;
            }
        }
    }
}

recipe *generate_recipe(uint64_t seed)
{
    recipe *made = calloc(1, sizeof *made);
    require(made);
    seed *= UINT64_C(0x9e3779b97f4a7c15);
    node *root = &made->nodes[made->node_count++];
    *root = (node){.kind = INTERNAL, .wire_count = ROOT_INPUTS};
    scope in = {made, &seed, root, .budget = MAX_INSTANCES};
    for (int i = 0; i < ROOT_INPUTS; i++)
        add_input(&in, i, i < ROOT_INPUTS / 2 ? (value){.is_count = true} : random_shape(&in));
    fill(&in);
    for (int count = roll(&in, 1, MAX_OUTPUTS); count > 0; count--)
        root->results[root->output_count++] = pick(&in, is_made_here, NULL);
    return made;
}
