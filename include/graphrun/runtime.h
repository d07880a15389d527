/* The runtime: worker threads, and what is known of the machine. A program usually has one, which
 * all its graphs share. It may be used from any thread. A forked child has none of the
 * workers: it must leave what it inherited alone, and can make a runtime of its own. */
#ifndef GRAPHRUN_RUNTIME_H
#define GRAPHRUN_RUNTIME_H

#include <graphrun/common.h>

typedef struct gr_runtime gr_runtime;

enum {
    /* A thread for each physical core that the affinity mask and the cgroup's CPU quota allow. */
    GR_ALL_CORES = -1,
    GR_MAX_THREADS = 1024,
};

typedef struct gr_runtime_options {
    size_t size;
    const gr_allocator *allocator; /* for the runtime, its plans and its runs */
    /* The vector kernels to use: "portable"; on x86-64 "avx2", "avx2-vnni", "avx512" or
     * "avx512-vnni"; on Arm "neon", and on AArch64 also "neon-dotprod" or "neon-i8mm". By default,
     * the CPU's best. */
    const char *instruction_set;
    /* Called on each worker as it starts, before gr_runtime_create returns: the place to pin it, or
     * to give it a real-time priority. */
    void (*on_worker_start)(void *user, int worker);
    void *user;

    const struct gr_registry *registry; /* the back ends that it holds now join the built-in ones */
    /* Part of the name of the device for the `opencl` back end. By default, the strongest GPU, or
     * else the first device. The hint `auto` tries a device that is the host's processor only
     * if this is given. */
    const char *opencl_device;

    /* Where there are fast and slow cores, each worker is bound to a kind before on_worker_start.
     * This leaves them to the kernel, and treats all cores as alike. */
    bool no_binding;
} gr_runtime_options;

/* Starts `threads` workers. At most that many threads compute at once: a caller that waits for a
 * run takes the place of a worker, unless they are bound. With 0, work is done only inside gr_wait
 * and gr_pop. */
GR_API gr_status gr_runtime_create(int threads, const gr_runtime_options *options,
                                   gr_runtime **runtime, gr_error *error);

/* Gives up the caller's hold. The workers stop once the runtime's plans are destroyed too. */
GR_API void gr_runtime_destroy(gr_runtime *runtime);

/* What it has chosen. The string lasts as long as the runtime. */
GR_API int gr_runtime_threads(const gr_runtime *runtime);
GR_API const char *gr_runtime_instruction_set(const gr_runtime *runtime);

#endif
