#include "stores/costs.h"

#include <math.h>
#include <string.h>

gr_status gri_costs_create(const gr_allocator *allocator, gr_costs **costs, gr_error *error)
{
    *costs = gri_allocate_zeroed(allocator, sizeof **costs);
    if (*costs && uv_mutex_init(&(*costs)->lock) == 0) {
        (*costs)->arena = gri_arena_make(allocator);
        return GR_OK;
    }
    gri_release(allocator, *costs);
    *costs = NULL;
    return GRI_NO_MEMORY(error);
}

gr_status gr_costs_create(gr_costs **costs, gr_error *error)
{
    return gri_costs_create(NULL, costs, error);
}

void gr_costs_destroy(gr_costs *costs)
{
    if (!costs)
        return;
    gr_allocator allocator = costs->arena.allocator;
    uv_mutex_destroy(&costs->lock);
    gri_arena_free(&costs->arena);
    gri_release(&allocator, costs);
}

size_t gr_costs_count(const gr_costs *costs)
{
    return costs ? costs->count : 0;
}

static gri_cost_table *find_table(const gr_costs *costs, gri_device_identity device)
{
    for (size_t i = 0; i < costs->tables.count; i++) {
        gri_cost_table *table = &costs->tables.items[i];
        if (strcmp(table->device.name, device.name) == 0 &&
            strcmp(table->device.description, device.description) == 0)
            return table;
    }
    return NULL;
}

const gri_cost *gri_costs_find(gr_costs *costs, gri_device_identity device, const char *work)
{
    uv_mutex_lock(&costs->lock);
    const gri_cost_table *table = find_table(costs, device);
    const gri_cost *found = table ? gri_names_find(&table->by_work, work) : NULL;
    uv_mutex_unlock(&costs->lock);
    return found;
}

static gri_cost_table *add_table(gr_costs *costs, gri_device_identity device)
{
    gri_arena *arena = &costs->arena;
    gri_cost_table table = {
        {gri_arena_string(arena, device.name), gri_arena_string(arena, device.description)}};
    bool added =
        table.device.name && table.device.description && GRI_PUSH(arena, &costs->tables, table);
    return added ? &costs->tables.items[costs->tables.count - 1] : NULL;
}

static const gri_cost *add_cost(gr_costs *costs, gri_cost_table *table, gri_cost cost)
{
    gri_arena *arena = &costs->arena;
    gri_cost *copy = GRI_NEW(arena, gri_cost, 1);
    if (!copy || !(copy->work = gri_arena_string(arena, cost.work)) ||
        (cost.failure && !(copy->failure = gri_arena_string(arena, cost.failure))) ||
        !GRI_RESERVE(arena, &table->costs, table->costs.count + 1) ||
        !gri_names_put(&table->by_work, arena, copy->work, copy))
        return NULL;
    copy->nanoseconds = cost.failure ? INFINITY : round(cost.nanoseconds);
    table->costs.items[table->costs.count++] = copy;
    costs->count += !cost.failure;
    return copy;
}

const gri_cost *gri_costs_add(gr_costs *costs, gri_device_identity device, gri_cost cost)
{
    uv_mutex_lock(&costs->lock);
    gri_cost_table *table = find_table(costs, device);
    const gri_cost *kept = table ? gri_names_find(&table->by_work, cost.work) : NULL;
    if (!kept && (table || (table = add_table(costs, device))))
        kept = add_cost(costs, table, cost);
    uv_mutex_unlock(&costs->lock);
    return kept;
}
