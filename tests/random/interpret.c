#include "random/interpret.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct block {
    struct block *next;
    cell cells[];
} block;

struct interpreter {
    const recipe *recipe;
    frame *frame;
    array values[MAX_VALUES];
    array delayed[MAX_NODES]; /* by reader */
    function_state states[MAX_NODES];
    block *blocks;
};

static void *zeroed(size_t bytes)
{
    void *memory = calloc(1, bytes);
    if (!memory)
        abort();
    return memory;
}

static array new_array(interpreter *self, int64_t rows, size_t count)
{
    block *made = zeroed(sizeof *made + count * sizeof(cell));
    made->next = self->blocks;
    self->blocks = made;
    return (array){made->cells, count, rows};
}

static array with_rows(interpreter *self, const value *like, int64_t rows)
{
    return new_array(self, rows, like->rank > 0 ? (size_t)rows * cells_from_axis(like, 1) : 1);
}

static array copy_of(interpreter *self, const cell *cells, const value *like)
{
    array copy = with_rows(self, like, like->shape[0]);
    memcpy(copy.cells, cells, copy.count * sizeof(cell));
    return copy;
}

static array filled(interpreter *self, const value *like)
{
    array made = with_rows(self, like, like->shape[0]);
    fill_cells(made.cells, made.count, (uint32_t)like->id);
    return made;
}

static array input_of(const interpreter *self, const node *reader, int index)
{
    const wire *each = &reader->wires[index];
    return each->is_delayed ? self->delayed[reader->id] : self->values[each->value->id];
}

static float apply(node_kind op, float first, float second)
{
    switch (op) {
    case ADD:
        return first + second;
    case SUBTRACT:
        return first - second;
    case MAXIMUM:
        return fmaxf(first, second);
    case RELU:
        return fmaxf(first, 0);
    default:
        return -first;
    }
}

static array run_op(interpreter *self, const node *op)
{
    array first = input_of(self, op, 0);
    array last = input_of(self, op, op->wire_count - 1);
    /* Through a view, an in-out port reaches the caller's memory. */
    if (op->kind == IDENTITY)
        return first;
    array result = new_array(self, first.rows, first.count);
    for (size_t i = 0; i < result.count; i++)
        result.cells[i].number = apply(op->kind, first.cells[i].number, last.cells[i].number);
    return result;
}

static size_t count_instances(const interpreter *self, const node *replicated)
{
    size_t count = 1;
    for (int axis = 0; axis < replicated->axis_count; axis++) {
        extent rule = replicated->extents[axis];
        if (rule.source) {
            array source = self->values[rule.source->id];
            rule.fixed = rule.source->is_count ? source.cells->count : source.rows;
        }
        count *= (size_t)rule.fixed;
    }
    return count;
}

static void run_groups(visit *at)
{
    size_t groups = at->place.counts[at->node->parent->levels];
    size_t total = at->place.counts[at->node->levels];
    for (size_t group = 0; group < groups; group++) {
        memset(at->shared, 0, SHARED_WORDS * sizeof *at->shared);
        for (at->phase = 0; at->phase < at->node->phases; at->phase++)
            for (at->place.instance = group; at->place.instance < total;
                 at->place.instance += groups)
                perform(at);
    }
}

static void run_function(interpreter *self, const node *function, place where)
{
    uint32_t shared[SHARED_WORDS];
    uint32_t scratch[SCRATCH_WORDS];
    visit at = {function,         self->frame,        where,
                .shared = shared, .scratch = scratch, .state = &self->states[function->id]};
    const value *output = function->outputs[0];
    int64_t rows = output->shape[0];
    for (int i = 0; i < function->wire_count; i++) {
        at.inputs[i] = input_of(self, function, i);
        if (function->wires[i].sizes_output)
            rows = at.inputs[i].cells->count;
        if (function->wires[i].is_in_out)
            self->values[function->outputs[1]->id] = at.inputs[i];
    }
    if (function->sizes_itself)
        rows = digest_of(&at) % (MAX_COUNT + 1);
    at.output = self->values[output->id] = with_rows(self, output, rows);
    run_groups(&at);
}

static void run_children(interpreter *self, const node *parent, place where);

static void run_internal(interpreter *self, const node *internal, place where)
{
    for (int i = 0; i < internal->wire_count; i++)
        self->values[internal->inputs[i]->id] = input_of(self, internal, i);
    run_children(self, internal, where);
    for (int i = 0; i < internal->output_count; i++)
        self->values[internal->outputs[i]->id] = self->values[internal->results[i]->id];
}

static void run_map(interpreter *self, const node *map, place where)
{
    int64_t items = input_of(self, map, 0).rows;
    for (int i = 0; i < map->output_count; i++)
        self->values[map->outputs[i]->id] = with_rows(self, map->outputs[i], items);
    for (size_t item = 0; item < (size_t)items; item++) {
        for (int i = 0; i < map->wire_count; i++) {
            const value *input = map->inputs[i];
            size_t offset = map->wires[i].is_sliced ? item * cells_from_axis(input, 0) : 0;
            self->values[input->id] = copy_of(self, input_of(self, map, i).cells + offset, input);
        }
        run_children(self, map,
                     (place){where.item + where.item_count * item, where.item_count * (size_t)items,
                             .counts = {1}});
        for (int i = 0; i < map->output_count; i++) {
            array result = self->values[map->results[i]->id];
            memcpy(self->values[map->outputs[i]->id].cells + item * result.count, result.cells,
                   result.count * sizeof(cell));
        }
    }
}

static void run_children(interpreter *self, const node *parent, place where)
{
    for (int i = 0; i < parent->child_count; i++) {
        const node *child = parent->children[i];
        place own = where;
        if (child->is_replicated)
            own.counts[child->levels] = own.counts[parent->levels] * count_instances(self, child);
        if (child->kind == FUNCTION)
            run_function(self, child, own);
        else if (child->kind == INTERNAL)
            run_internal(self, child, own);
        else if (child->kind == MAP)
            run_map(self, child, own);
        else
            self->values[child->outputs[0]->id] =
                child->kind == CONSTANT ? filled(self, child->outputs[0]) : run_op(self, child);
    }
}

/* Sets what each delay edge brings to the next frame. */
static void carry_over(interpreter *self, bool is_first)
{
    for (int id = 1; id < self->recipe->node_count; id++) {
        const node *reader = &self->recipe->nodes[id];
        for (const wire *each = reader->wires; each < reader->wires + reader->wire_count; each++)
            if (each->is_delayed)
                self->delayed[id] =
                    is_first ? filled(self, each->value) : self->values[each->value->id];
    }
}

void interpret(interpreter *self, frame *next, array outputs[MAX_OUTPUTS])
{
    const node *root = &self->recipe->nodes[0];
    self->frame = next;
    for (int i = 0; i < ROOT_INPUTS; i++) {
        const value *input = root->inputs[i];
        self->values[input->id] =
            (array){next->inputs[i], cells_from_axis(input, 0), input->shape[0]};
    }
    run_children(self, root, (place){.item_count = 1, .counts = {1}});
    carry_over(self, false);
    for (int i = 0; i < root->output_count; i++)
        outputs[i] = self->values[root->results[i]->id];
}

interpreter *interpreter_create(const recipe *of)
{
    interpreter *self = zeroed(sizeof *self);
    self->recipe = of;
    carry_over(self, true);
    return self;
}

void interpreter_destroy(interpreter *self)
{
    while (self->blocks) {
        block *next = self->blocks->next;
        free(self->blocks);
        self->blocks = next;
    }
    free(self);
}
