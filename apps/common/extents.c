#include "extents.h"

#include "program.h"

#include "base/names.h"

void share_extents(const gr_node *root, const gr_tensor *known, gr_tensor *wanted)
{
    int count = gr_node_input_count(root);
    gri_arena arena = {0};
    gri_names extents = {0};
    for (int i = 0; i < count; i++)
        for (int axis = 0; axis < known[i].rank; axis++) {
            const char *symbol = gr_node_extent_name(root, i, axis);
            if (symbol && known[i].shape[axis] != GR_ANY &&
                !gri_names_put(&extents, &arena, symbol, (void *)&known[i].shape[axis]))
                allocated(NULL);
        }
    for (int i = 0; i < count; i++)
        for (int axis = 0; axis < wanted[i].rank; axis++) {
            const char *symbol = gr_node_extent_name(root, i, axis);
            const int64_t *extent = symbol ? gri_names_find(&extents, symbol) : NULL;
            if (extent && wanted[i].shape[axis] == GR_ANY)
                wanted[i].shape[axis] = *extent;
        }
    gri_arena_free(&arena);
}
