/* Trying for a library that may not be there. */
#ifndef GRI_BASE_LOADER_H
#define GRI_BASE_LOADER_H

#include <dlfcn.h>

/* So that the host does not take it for its own. glibc frees the message in the call after the one
 * that returns it. */
static inline void gri_forget_loader_error(void)
{
    while (dlerror())
        continue;
}

#endif
