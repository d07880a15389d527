#include "files/sources.h"

#include <search.h>
#include <sys/stat.h>

typedef struct source {
    dev_t device;
    ino_t inode;
    const char *role;
} source;

static bool identify(const char *path, source *found)
{
    struct stat facts;
    if (!path || stat(path, &facts) != 0)
        return false;
    *found = (source){facts.st_dev, facts.st_ino};
    return S_ISREG(facts.st_mode) || S_ISDIR(facts.st_mode);
}

static int compare_sources(const void *a, const void *b)
{
    const source *first = a;
    const source *second = b;
    if (first->device != second->device)
        return first->device < second->device ? -1 : 1;
    return (first->inode > second->inode) - (first->inode < second->inode);
}

void add_source(source_set *sources, const char *path, const char *role)
{
    source found;
    if (!identify(path, &found) || tfind(&found, &sources->tree, compare_sources))
        return;
    source *added = new_array(1, sizeof *added);
    *added = (source){found.device, found.inode, role};
    allocated(tsearch(added, &sources->tree, compare_sources));
}

void add_named_sources(source_set *sources, const options *given)
{
    add_source(sources, given->operands.items[0], "the graph's file");
    add_source(sources, given->beside, "the file of --beside");
    add_source(sources, given->labels, "the labels");
    for (size_t i = 0; i < given->plugins.count; i++)
        add_source(sources, given->plugins.items[i], "a plug-in");
}

gr_status spare_sources(const source_set *sources, const char *path, gr_error *error)
{
    source found;
    const source *const *known =
        identify(path, &found) ? tfind(&found, &sources->tree, compare_sources) : NULL;
    if (known)
        return GRI_FAIL(error, WRONG_CALL, "writing '%s' would overwrite %s", path, (*known)->role);
    return GR_OK;
}

void release_sources(source_set *sources)
{
    tdestroy(sources->tree, free);
}
