/* Functions by name, for graph files, and the plug-ins that supply them, policies (policy.h) and
 * back ends (backend.h). A graph file never loads code by itself. One thread at a time may add to a
 * registry; any number may then load with it. */
#ifndef GRAPHRUN_REGISTRY_H
#define GRAPHRUN_REGISTRY_H

#include <graphrun/function.h>

/* It starts empty. */
GR_API gr_status gr_registry_create(gr_registry **registry, gr_error *error);

/* Gives up the caller's hold. Graphs that were given it can still load files, nodes that were made
 * from its functions stay valid, and so do runtimes that took its back ends. */
GR_API void gr_registry_destroy(gr_registry *registry);

/* Copies the function. A name can be registered once. */
GR_API gr_status gr_registry_add_function(gr_registry *registry, const gr_function *function,
                                          gr_error *error);

/* Loads a shared library and calls its gr_plugin_main. It stays loaded until the process ends.
 * Signals are blocked meanwhile, so that the threads which it starts take none of the host's. */
GR_API gr_status gr_registry_add_plugin(gr_registry *registry, const char *path, gr_error *error);

typedef struct gr_backend gr_backend;
typedef struct gr_policy gr_policy;

/* Looks among the built-in policies, and then in the registry unless that is NULL. There is
 * nothing to destroy. */
GR_API gr_status gr_registry_find_policy(const gr_registry *registry, const char *name,
                                         const gr_policy **policy, gr_error *error);

/* A plug-in defines this, to register all that it has. */
GR_API gr_status gr_plugin_main(gr_registry *registry, gr_error *error);

#endif
