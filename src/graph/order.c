/* A depth-first walk towards the sources, on a stack of its own: chains can be a million long. */
#include "graph/order.h"

typedef enum progress {
    UNSEEN,
    ON_PATH,
    ORDERED,
} progress;

typedef struct path_entry {
    const gr_node *node;
    size_t ports_followed;
} path_entry;

typedef struct walk {
    const gr_node *parent;
    progress *progress;
    path_entry *path; /* each node is fed by the next */
    size_t path_length;
    const gr_node **order;
    size_t ordered;
} walk;

/* `closing`, which is on the path, feeds the last node of the path. */
static gr_status report_cycle(const walk *at, const gr_node *closing, gr_error *error)
{
    gri_error_set(error, GR_INVALID, "there is a cycle: '%s'", gri_node_name(closing));
    for (size_t i = at->path_length; i-- > 0;) {
        const path_entry *entry = &at->path[i];
        gri_error_append(error, " -> '%s'", gri_node_name(entry->node));
        if (entry->ports_followed <= entry->node->sources.count)
            gri_error_append(error, " (input %zu)", entry->ports_followed - 1);
        if (entry->node == closing)
            break;
    }
    if (at->parent->parent)
        gri_node_prefix_error(at->parent, error);
    return GR_INVALID;
}

static void enter(walk *at, const gr_node *node)
{
    at->progress[node->index] = ON_PATH;
    at->path[at->path_length++] = (path_entry){node, 0};
}

static gr_status order_from(walk *at, const gr_node *start, gr_error *error)
{
    enter(at, start);
    while (at->path_length > 0) {
        path_entry *last = &at->path[at->path_length - 1];
        if (last->ports_followed == gri_edge_count(last->node)) {
            at->progress[last->node->index] = ORDERED;
            at->order[at->ordered++] = last->node;
            at->path_length--;
            continue;
        }
        gri_source edge = gri_edge_at(last->node, last->ports_followed++);
        const gr_node *source = edge.node;
        if (!source || edge.initial || source == at->parent ||
            at->progress[source->index] == ORDERED)
            continue;
        if (at->progress[source->index] == ON_PATH)
            return report_cycle(at, source, error);
        enter(at, source);
    }
    return GR_OK;
}

gr_status gri_order_children(const gr_node *parent, gri_arena *arena, const gr_node ***order,
                             gr_error *error)
{
    size_t count = parent->children.count;
    walk at = {.parent = parent,
               .progress = GRI_NEW(arena, progress, count),
               .path = GRI_NEW(arena, path_entry, count),
               .order = GRI_NEW(arena, const gr_node *, count)};
    if (!at.progress || !at.path || !at.order)
        return GRI_NO_MEMORY(error);
    for (size_t i = 0; i < count; i++)
        if (at.progress[i] == UNSEEN)
            GRI_TRY(order_from(&at, parent->children.items[i], error));
    *order = at.order;
    return GR_OK;
}
