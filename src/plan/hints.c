#include "plan/hints.h"

#include <stdio.h>
#include <string.h>

/* Names that are no back end of this build: what each stands for, or why it cannot be met. */
static const struct alias {
    const char *name;
    const gri_backend *backend;
    const char *obstacle;
    bool is_a_gpu;
    gri_cores cores;
} aliases[] = {
    {"auto", &gri_cpu_backend},
    {"promise", &gri_cpu_backend},
    {"cpu_gpu", &gri_cpu_backend},
    {"gpu", NULL, "needs a back end on a GPU, and there is none", true},
    {"cudnn", NULL, "needs a back end on a GPU, and there is none", true},
    {"blas", NULL, "is not in this build"},
    {"opencl", NULL, "is not in this build"},
    {"big", &gri_cpu_backend, .cores = GRI_BIG_CORES},
    {"little", &gri_cpu_backend, .cores = GRI_LITTLE_CORES},
};

static bool take_word(const char **rest, gri_hint_reader *into)
{
    if (!*rest)
        return false;
    *rest += strspn(*rest, ", \t");
    size_t length = strcspn(*rest, ", \t");
    snprintf(into->word, sizeof into->word, "%.*s", (int)gri_min(length, sizeof into->word), *rest);
    *rest += length;
    return length > 0;
}

static const gri_assignment *assignment_for(const gri_placement *placement, const char *word)
{
    if (placement && placement->automatic.hint && strcmp(word, "auto") == 0)
        return &placement->automatic;
    if (placement && placement->movable.hint && strcmp(word, "cpu_gpu") == 0)
        return &placement->movable;
    return NULL;
}

bool gri_next_hint_word(gri_hint_reader *reader)
{
    while (!take_word(&reader->rest_of_assignment, reader)) {
        if (!take_word(&reader->rest, reader))
            return false;
        reader->assignment = assignment_for(reader->compilation->placement, reader->word);
        if (!reader->assignment)
            break;
        reader->rest_of_assignment = reader->assignment->hint;
    }
    return true;
}

bool gri_hint_has(const char *hint, const char *word)
{
    for (gri_hint_reader reader; take_word(&hint, &reader);)
        if (strcmp(reader.word, word) == 0)
            return true;
    return false;
}

bool gri_hint_occurs(const gr_node *root, const char *root_hint, const char *word)
{
    if (gri_hint_has(root_hint ? root_hint : root->hint, word))
        return true;
    for (size_t i = 0; i < root->children.count; i++)
        if (root->children.items[i] && gri_hint_occurs(root->children.items[i], NULL, word))
            return true;
    return false;
}

/* Unknown names have neither a back end nor an obstacle. */
static struct alias find_name(const gri_roster *roster, const char *name)
{
    const gri_backend *backend;
    for (size_t i = 0; (backend = gri_backend_at(roster, i)); i++)
        if (strcmp(backend->name, name) == 0)
            return (struct alias){name, backend};
    for (size_t i = 0; i < GRI_COUNT(aliases); i++)
        if (strcmp(aliases[i].name, name) == 0)
            return aliases[i];
    return (struct alias){0};
}

bool gri_is_a_built_in_hint(const char *name)
{
    return find_name(&(gri_roster){0}, name).name != NULL;
}

/* A user's own is taken to suit its hardware better than OpenCL, which comes first. */
static const gri_backend *best_gpu(const gri_roster *roster)
{
    for (size_t i = roster->devices.count; i-- > 0;) {
        gri_device *device = roster->devices.items[i];
        if (!gri_device_obstacle(device) && device->opened.kind == GR_GPU)
            return &device->backend;
    }
    return NULL;
}

const char *gri_obstacle_to(const gri_backend *backend, const gri_target *target)
{
    if (backend == &gri_arm_backend && !target->is_arm)
        return "needs an Arm processor with NEON, and an instruction set that uses it";
    return backend->obstacle ? backend->obstacle(backend) : NULL;
}

static const char *obstacle_to_cores(const gri_venue *venue)
{
    if (venue->kinds.count > 0)
        return "needs a worker on such a core, and there are too few threads: the big cores get "
               "theirs first";
    return venue->kinds_obstacle ? venue->kinds_obstacle
                                 : "needs fast and slow cores, and hwloc finds no difference among "
                                   "those that may be used";
}

static struct alias look_up(const gri_hint_reader *reader)
{
    const gri_venue *venue = reader->compilation->venue;
    struct alias found = find_name(&venue->roster, reader->word);
    if (found.cores != GRI_ANY_CORES && gri_count_slots(&venue->kinds, found.cores) == 0)
        return (struct alias){found.name, NULL, obstacle_to_cores(venue)};
    if (found.is_a_gpu)
        found.backend = best_gpu(&venue->roster);
    if (found.backend == &gri_cpu_backend)
        found.backend = gri_default_backend(&venue->target);
    if (found.backend == &gri_arm_backend && !venue->target.is_arm)
        return (struct alias){found.name, NULL, gri_obstacle_to(found.backend, &venue->target)};
    return found;
}

const gri_backend *gri_backend_named(const gri_hint_reader *reader)
{
    return look_up(reader).backend;
}

gri_cores gri_hinted_cores(const gri_compilation *compilation, const gri_leaf *leaf)
{
    if (compilation->venue->kinds.count == 0)
        return GRI_ANY_CORES;
    for (gri_hint_reader reader = {compilation, leaf->hint}; gri_next_hint_word(&reader);) {
        gri_cores cores = look_up(&reader).cores;
        if (cores != GRI_ANY_CORES)
            return cores;
    }
    return GRI_ANY_CORES;
}

void gri_append_obstacle(const gri_hint_reader *reader, gr_error *text)
{
    const gri_venue *venue = reader->compilation->venue;
    struct alias found = look_up(reader);
    if (found.backend && !(found.obstacle = gri_obstacle_to(found.backend, &venue->target)))
        found.obstacle = found.backend->refusal;
    gri_error_append(text, "'%s' %s", reader->word,
                     found.obstacle ? found.obstacle : "is not a known back end");
    if (found.obstacle)
        return;
    gri_suggestion suggestion = {.typed = reader->word};
    for (size_t i = 0; gri_backend_at(&venue->roster, i); i++)
        gri_suggestion_offer(&suggestion, gri_backend_at(&venue->roster, i)->name);
    for (size_t i = 0; i < GRI_COUNT(aliases); i++)
        gri_suggestion_offer(&suggestion, aliases[i].name);
    gri_suggestion_append(&suggestion, text);
}
