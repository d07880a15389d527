#include "stores/configurations.h"

#include "base/names.h"
#include "base/sized.h"

#include <stdlib.h>
#include <string.h>

gr_status gri_configurations_create(const char *path, gr_configurations **configurations,
                                    gr_error *error)
{
    gri_arena arena = {0};
    const char *copy = gri_arena_string(&arena, path);
    *configurations = copy ? GRI_NEW(&arena, gr_configurations, 1) : NULL;
    if (!*configurations) {
        gri_arena_free(&arena);
        return GRI_NO_MEMORY(error);
    }
    **configurations = (gr_configurations){arena, copy};
    return GR_OK;
}

void gr_configurations_destroy(gr_configurations *configurations)
{
    if (configurations)
        gri_arena_free(&configurations->arena);
}

bool gr_configurations_entry(const gr_configurations *configurations, int index,
                             gr_configuration *configuration)
{
    return configurations && index >= 0 && (size_t)index < configurations->list.count &&
           gri_sized_write(configuration, &configurations->list.items[index].stated,
                           sizeof *configuration);
}

gr_status gri_find_configuration(const gr_configurations *configurations, const char *name,
                                 const gri_configuration **found, gr_error *error)
{
    const gri_configuration *list = configurations->list.items;
    for (size_t i = 0; i < configurations->list.count; i++) {
        *found = &list[i];
        if (strcmp(list[i].stated.name, name) == 0)
            return GR_OK;
    }
    gri_error_set(error, GR_INVALID, "%s has no configuration '%.200s'", configurations->path,
                  name);
    for (size_t i = 0; i < configurations->list.count; i++)
        gri_error_append(error, "%s '%s'", i == 0 ? ", only" : ",", list[i].stated.name);
    return GR_INVALID;
}

static int compare_ops(const void *op, const void *line)
{
    size_t a = *(const size_t *)op;
    size_t b = ((const gri_range_line *)line)->op;
    return (a > b) - (a < b);
}

const gri_calibration *gri_find_calibration(const gr_configurations *configurations, size_t op)
{
    if (configurations->ranges.count == 0)
        return NULL;
    const gri_range_line *found = bsearch(&op, configurations->ranges.items,
                                          configurations->ranges.count, sizeof *found, compare_ops);
    return found ? &found->calibration : NULL;
}
