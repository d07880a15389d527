/* Keeping out of the way of the host's signals, without changing how it handles any. */
#ifndef GRI_BASE_SIGNALS_H
#define GRI_BASE_SIGNALS_H

#include <signal.h>
#include <stddef.h>

/* Blocks all but faults and the profiler's signal, which concern the thread that they are raised
 * in, and gives the mask to restore. Threads that start meanwhile, ours or a driver's, inherit the
 * block, and so leave the host's signals to the host's threads. */
sigset_t gri_block_signals(void);

static inline void gri_restore_signals(const sigset_t *callers)
{
    pthread_sigmask(SIG_SETMASK, callers, NULL);
}

/* Gives 0, or the errno of the failure. A closed pipe or a limit on the size of files is a failure
 * like any other: the host gets no SIGPIPE or SIGXFSZ, which would end it. */
int gri_write_all(int descriptor, const void *data, size_t bytes);

#endif
