/* Approximation configurations: for each, where a graph's ops run and how much of their work they
 * skip. The files are HPVM's, or what `graphrun tune` writes. Once loaded they never change, and
 * any threads may use them at once. */
#ifndef GRAPHRUN_CONFIGURATIONS_H
#define GRAPHRUN_CONFIGURATIONS_H

#include <graphrun/common.h>

typedef struct gr_configurations gr_configurations;

/* What the file states of one configuration. */
typedef struct gr_configuration {
    size_t size;
    const char *name; /* owned by the configurations or the plan that was asked */
    double speedup;   /* over the exact one */
    double energy_gain;
    double accuracy; /* in percent */
    double loss;     /* in points of that */
} gr_configuration;

/* Whether they fit a graph is checked by compiling. */
GR_API gr_status gr_configurations_load(const char *path, gr_configurations **configurations,
                                        gr_error *error);

/* An existing file is replaced whole or not at all. */
GR_API gr_status gr_configurations_save(const gr_configurations *configurations, const char *path,
                                        gr_error *error);

/* Fills `configuration`, whose size the caller has set. Returns false past the last, or if the size
 * is wrong. */
GR_API bool gr_configurations_entry(const gr_configurations *configurations, int index,
                                    gr_configuration *configuration);

/* Plans do not need them, but they must outlive a cache that compiles with them. */
GR_API void gr_configurations_destroy(gr_configurations *configurations);

#endif
