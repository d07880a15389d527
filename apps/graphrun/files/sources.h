/* The files and folders that a command reads, so that it does not write over them. They are known
 * by what they are, whatever paths or links lead to them. */
#ifndef APP_SOURCES_H
#define APP_SOURCES_H

#include "options.h"

/* Zeroed, it is empty. */
typedef struct source_set {
    void *tree;
} source_set;

/* `role` is a literal such as "an input". A device, a pipe, NULL or a path to nothing is ignored.
 */
void add_source(source_set *sources, const char *path, const char *role);

/* The graphs, the plug-ins and the labels. */
void add_named_sources(source_set *sources, const options *given);

/* WRONG_CALL if `path` leads to one of them. */
gr_status spare_sources(const source_set *sources, const char *path, gr_error *error);

void release_sources(source_set *sources);

#endif
