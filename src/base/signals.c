#include "base/signals.h"

#include "base/error.h"

#include <errno.h>
#include <time.h>
#include <unistd.h>

sigset_t gri_block_signals(void)
{
    static const int own_signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGPROF};
    sigset_t blocked;
    sigset_t callers;
    sigfillset(&blocked);
    for (size_t i = 0; i < GRI_COUNT(own_signals); i++)
        sigdelset(&blocked, own_signals[i]);
    pthread_sigmask(SIG_BLOCK, &blocked, &callers);
    return callers;
}

static int write_until_done(int descriptor, const char *data, size_t bytes)
{
    for (size_t done = 0; done < bytes;) {
        ssize_t put = write(descriptor, data + done, bytes - done);
        if (put >= 0)
            done += (size_t)put;
        else if (errno != EINTR)
            return errno;
    }
    return 0;
}

/* One that was pending before the write is the host's, and ours has merged with it. */
static void take_back(int raised, const sigset_t *pending_before)
{
    if (sigismember(pending_before, raised))
        return;
    sigset_t wanted;
    sigemptyset(&wanted);
    sigaddset(&wanted, raised);
    sigtimedwait(&wanted, NULL, &(struct timespec){0});
}

/* Other signals stay as they are, so that Ctrl-C can end a wait for a pipe's reader. */
int gri_write_all(int descriptor, const void *data, size_t bytes)
{
    sigset_t blocked;
    sigset_t callers;
    sigset_t pending;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGPIPE);
    sigaddset(&blocked, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &blocked, &callers);
    sigpending(&pending);
    int failure = write_until_done(descriptor, data, bytes);
    if (failure == EPIPE || failure == EFBIG)
        take_back(failure == EPIPE ? SIGPIPE : SIGXFSZ, &pending);
    gri_restore_signals(&callers);
    return failure;
}
