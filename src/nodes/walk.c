#include "nodes/walk.h"

void gri_walk_nest(gri_walk *walk, int64_t extent, int64_t stride)
{
    walk->count *= (size_t)extent;
    if (extent <= 1)
        return;
    /* Loops that continue one another become one, which makes the runs of a copy longer. */
    if (walk->depth > 0 && walk->loops[walk->depth - 1].stride == extent * stride)
        extent *= walk->loops[--walk->depth].extent;
    walk->loops[walk->depth++] = (struct gri_loop){.extent = extent, .stride = stride};
}

gri_walk gri_walk_broadcast(const gr_tensor *tensor, const gr_tensor *shape)
{
    gri_walk walk = gri_walk_from(0);
    for (int axis = 0; axis < shape->rank; axis++) {
        int own = axis - (shape->rank - tensor->rank);
        bool repeats = own < 0 || tensor->shape[own] == 1;
        gri_walk_nest(&walk, shape->shape[axis], repeats ? 0 : gri_stride(tensor, own));
    }
    return walk;
}

void gri_copy_walk(const gr_tensor *output, const gr_tensor *input, gri_walk walk)
{
    size_t size = gr_type_size(output->type);
    struct gri_loop inner = {.extent = 1, .stride = 1};
    if (walk.depth > 0)
        inner = walk.loops[--walk.depth];
    for (size_t done = 0; done < walk.count; done += (size_t)inner.extent) {
        char *to = (char *)output->data + done * size;
        const char *from = (const char *)input->data + gri_walk_next(&walk) * size;
        if (inner.stride == 1)
            gri_copy_bytes(to, from, (size_t)inner.extent * size);
        else
            for (int64_t i = 0; i < inner.extent; i++)
                gri_copy_bytes(to + i * (int64_t)size, from + i * inner.stride * (int64_t)size,
                               size);
    }
}

void gri_copy_run(const gr_tensor *output, size_t to, const gr_tensor *input, size_t from,
                  size_t count)
{
    size_t size = gr_type_size(output->type);
    if (count > 0)
        memcpy((char *)output->data + to * size, (const char *)input->data + from * size,
               count * size);
}

void gri_repeat_run(const gr_tensor *output, size_t to, size_t length, size_t count)
{
    for (size_t filled = length; filled < count; filled *= 2)
        gri_copy_run(output, to + filled, output, to, gri_min(filled, count - filled));
}

void gri_fill_run(const gr_tensor *output, size_t to, const void *value, size_t count)
{
    if (count == 0)
        return;
    gri_copy_run(output, to, &(gr_tensor){.data = (void *)value}, 0, 1);
    gri_repeat_run(output, to, 1, count);
}
