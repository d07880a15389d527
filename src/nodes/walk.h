/* Visiting a tensor's elements in another order: broadcast, transposed, sliced or in a window. */
#ifndef GRI_NODES_WALK_H
#define GRI_NODES_WALK_H

#include "base/tensor.h"

#include <string.h>

/* Nested loops, the last innermost, that each move an element index by a stride. */
typedef struct gri_walk {
    size_t count; /* the elements in one round */
    int64_t index;
    int depth;
    struct gri_loop {
        int64_t extent;
        int64_t stride;
        int64_t position;
    } loops[GR_MAX_RANK];
} gri_walk;

/* A walk over the one element at `index`. */
static inline gri_walk gri_walk_from(int64_t index)
{
    return (gri_walk){.count = 1, .index = index};
}

/* Adds an innermost loop; there is room for GR_MAX_RANK. */
void gri_walk_nest(gri_walk *walk, int64_t extent, int64_t stride);

/* Gives the current index and moves on. After a round it starts again. */
static inline size_t gri_walk_next(gri_walk *walk)
{
    int64_t current = walk->index;
    for (int level = walk->depth - 1; level >= 0; level--) {
        struct gri_loop *loop = &walk->loops[level];
        walk->index += loop->stride;
        if (++loop->position < loop->extent)
            break;
        walk->index -= loop->stride * loop->extent;
        loop->position = 0;
    }
    return (size_t)current;
}

/* How far a walk has moved after so many elements. */
static inline int64_t gri_walk_distance(const gri_walk *walk, int64_t elements)
{
    int64_t distance = 0;
    for (int level = walk->depth - 1; level >= 0; level--) {
        distance += elements % walk->loops[level].extent * walk->loops[level].stride;
        elements /= walk->loops[level].extent;
    }
    return distance;
}

/* The elements between neighbours along an axis. */
static inline int64_t gri_stride(const gr_tensor *tensor, int axis)
{
    return (int64_t)gri_extent_product(tensor, axis + 1, tensor->rank);
}

/* The element of `tensor` for each element of `shape`, to which it broadcasts. */
gri_walk gri_walk_broadcast(const gr_tensor *tensor, const gr_tensor *shape);

/* As memcpy, but the size of one element costs no call. */
static inline void gri_copy_bytes(void *to, const void *from, size_t bytes)
{
    if (bytes == 4)
        memcpy(to, from, 4);
    else if (bytes == 8)
        memcpy(to, from, 8);
    else if (bytes == 1)
        memcpy(to, from, 1);
    else
        memcpy(to, from, bytes);
}

/* Fills `output` with one round of the elements of `input`. */
void gri_copy_walk(const gr_tensor *output, const gr_tensor *input, gri_walk walk);

/* Copies `count` elements, none if that is 0, between places that do not overlap. */
void gri_copy_run(const gr_tensor *output, size_t to, const gr_tensor *input, size_t from,
                  size_t count);

/* Repeats the `length` elements at `to`, until `count` from there on are filled. */
void gri_repeat_run(const gr_tensor *output, size_t to, size_t length, size_t count);

/* Sets `count` elements to the one at `value`. */
void gri_fill_run(const gr_tensor *output, size_t to, const void *value, size_t count);

#endif
