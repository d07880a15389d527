/* What one instance of a random function does. The library's calls and the interpreter both come
 * here, so they can differ only in what they pass and when.
 *
 * An instance reads all that its edges let it count on, and no more. So a missing dependency, or
 * memory that is shared too early, changes a value or is a data race. */
#ifndef TESTS_RANDOM_BODY_H
#define TESTS_RANDOM_BODY_H

#include "random/recipe.h"

enum {
    SCRATCH_WORDS = 20,
    SHARED_WORDS = MAX_PHASES * MAX_INSTANCES,
};

typedef union cell {
    float number;
    int32_t count;
} cell;

typedef struct array {
    cell *cells;
    size_t count;
    int64_t rows;
} array;

/* One launch or push. */
typedef struct frame {
    int number;
    /* A frame that is stopped leaves state and delay edges unpredictable, so what the frames before
     * this number left there is ignored. */
    int trusted_since;
    cell inputs[ROOT_INPUTS][MAX_CELLS];

    /* What each instance has worked out. Edges without ports are there to order these. */
    uint32_t marks[MAX_NODES][MAX_INSTANCES];

    /* Once it has done its work, an instance of the victim fails, or else calls `cancel`. */
    const node *victim;
    void (*cancel)(void *target);
    void *target;
} frame;

typedef struct function_state {
    uint32_t digests[MAX_INSTANCES];
    int frames[MAX_INSTANCES];
} function_state;

/* Items and instances are numbered with the outermost level the least significant. Instance i of n
 * writes the cells i, i + n, and so on, so those that one instance of an ancestor has written are
 * a stride apart too. */
typedef struct place {
    size_t item;
    size_t item_count;
    size_t instance;
    size_t counts[MAX_DEPTH + 1]; /* of instances, in the outermost 0, 1, ... levels */
} place;

typedef struct visit {
    const node *node;
    frame *frame;
    place place;
    array inputs[MAX_WIRES];
    array output;
    int phase;
    uint32_t *shared;
    uint32_t *scratch;
    function_state *state;
} visit;

/* A hash of all that the instance may read. */
uint32_t digest_of(const visit *at);

/* Does one phase. Returns whether this instance is the one to ask for another. */
bool perform(const visit *at);

/* Fills a constant, or the initial value of a delay edge. */
void fill_cells(cell *cells, size_t count, uint32_t seed);

#endif
