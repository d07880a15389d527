/* Whole uses of the library, from files to results, which release all that they made. */
#ifndef TESTS_FAULTS_JOBS_H
#define TESTS_FAULTS_JOBS_H

#include "soak/soak.h"

typedef struct job {
    const char *path; /* of the graph; NULL builds `built` */
    const char *text; /* of that file, to load from memory instead */
    network built;
    const char *hint;
    const char *policy;
    const char *configurations; /* a path */
    const char *target;         /* for export_graph */

    gr_runtime *runtime;
    uint64_t digest; /* of all its results */
    gr_error error;
} job;

gr_status run_graph(job *self);
gr_status stream_graph(job *self); /* through a cache of plans, with a trace */
gr_status export_graph(job *self);
gr_status tune_graph(job *self);

/* Loads "x.npy", "costs.json" and "front.conf", and saves each again. */
gr_status copy_files(job *self);

/* Loads the plug-in at `path`. */
gr_status add_plugin(job *self);

/* On a loop of its own. */
gr_status make_mailbox(job *self);

/* Makes a registry, and a runtime with three workers. */
gr_status start_runtime(job *self);

#endif
