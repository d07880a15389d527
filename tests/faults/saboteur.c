#include "saboteur.h"

#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <uv.h>

static atomic_int armed = FAULT_COUNT;
static atomic_long countdown;
static atomic_long blocks;
static bool leaves_mark;
static _Thread_local bool is_spared;

void sabotage(fault kind, long nth)
{
    countdown = nth;
    armed = kind;
}

bool end_sabotage(void)
{
    armed = FAULT_COUNT;
    return countdown <= 0;
}

void spare_this_thread(bool spares)
{
    is_spared = spares;
}

__attribute__((constructor)) static void read_orders(void)
{
    static const char *const names[FAULT_COUNT] = {
        "allocation ",        "allocations ",       "thread ", "fsync ", "close ", "rename ",
        "interrupt-writing ", "interrupt-working ",
    };
    const char *orders = getenv("SABOTAGE");
    leaves_mark = orders != NULL;
    for (int i = 0; orders && i < FAULT_COUNT; i++)
        if (strncmp(orders, names[i], strlen(names[i])) == 0)
            sabotage((fault)i, strtol(orders + strlen(names[i]), NULL, 10));
}

static bool strikes(fault kind, int reason)
{
    if (armed != (int)kind || is_spared)
        return false;
    long left = --countdown;
    if (left > 0 || (left < 0 && kind != LATER_ALLOCATIONS))
        return false;
    if (leaves_mark)
        mknod(SABOTAGE_MARK, S_IFREG | 0600, 0);
    errno = reason;
    return true;
}

/* ---- The heap. */

// NOLINTBEGIN(bugprone-reserved-identifier,readability-inconsistent-declaration-parameter-name)
#ifdef WRAPS_MALLOC
#define OURS(name) __wrap_##name
#define THEIRS(name) __real_##name
#define ALIGNED __real_aligned_alloc
#define COUNTS 0
#else
#define OURS(name) name
#define THEIRS(name) __libc_##name
#define ALIGNED __libc_memalign
#define COUNTS 1
#endif

void *THEIRS(malloc)(size_t bytes);
void *THEIRS(calloc)(size_t count, size_t bytes);
void *THEIRS(realloc)(void *memory, size_t bytes);
void THEIRS(free)(void *memory);
void *ALIGNED(size_t alignment, size_t bytes);

#ifdef WRAPS_MALLOC
__typeof__(malloc) OURS(malloc);
__typeof__(calloc) OURS(calloc);
__typeof__(realloc) OURS(realloc);
__typeof__(free) OURS(free);
__typeof__(aligned_alloc) OURS(aligned_alloc);
__typeof__(posix_memalign) OURS(posix_memalign);
#endif

long live_blocks(void)
{
    return COUNTS ? blocks : 0;
}

static bool refuses(void)
{
    return strikes(ONE_ALLOCATION, ENOMEM) || strikes(LATER_ALLOCATIONS, ENOMEM);
}

static void *counted(void *memory)
{
    blocks += memory != NULL;
    return memory;
}

void *OURS(malloc)(size_t bytes)
{
    return refuses() ? NULL : counted(THEIRS(malloc)(bytes));
}

void *OURS(calloc)(size_t count, size_t bytes)
{
    return refuses() ? NULL : counted(THEIRS(calloc)(count, bytes));
}

void *OURS(realloc)(void *memory, size_t bytes)
{
    if (refuses())
        return NULL;
    blocks += (memory == NULL) - (memory && bytes == 0);
    return THEIRS(realloc)(memory, bytes);
}

void *OURS(aligned_alloc)(size_t alignment, size_t bytes)
{
    return refuses() ? NULL : counted(ALIGNED(alignment, bytes));
}

int OURS(posix_memalign)(void **memory, size_t alignment, size_t bytes)
{
    *memory = OURS(aligned_alloc)(alignment, bytes);
    return *memory ? 0 : ENOMEM;
}

void OURS(free)(void *memory)
{
    blocks -= memory != NULL;
    THEIRS(free)(memory);
}

#define NEXT(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

/* ---- hwloc's own allocations are beyond our mending, so each call counts as one. */

int hwloc_topology_init(void *topology);
int hwloc_topology_load(void *topology);

static int spare(int (*call)(void *), void *topology)
{
    if (refuses())
        return -1;
    is_spared = true;
    int outcome = call(topology);
    is_spared = false;
    return outcome;
}

int hwloc_topology_init(void *topology)
{
    return spare(NEXT(hwloc_topology_init), topology);
}

int hwloc_topology_load(void *topology)
{
    return spare(NEXT(hwloc_topology_load), topology);
}

/* ---- Threads and the clock. */

int uv_thread_create(uv_thread_t *thread, uv_thread_cb body, void *argument)
{
    if (strikes(THREAD_START, EAGAIN))
        return UV_EAGAIN;
    return NEXT(uv_thread_create)(thread, body, argument);
}

#ifndef WRAPS_MALLOC
int clock_gettime(clockid_t clock, struct timespec *now)
{
    if (strikes(INTERRUPT_WORKING, 0))
        kill(getpid(), SIGINT);
    return (int)syscall(SYS_clock_gettime, clock, now);
}

/* ---- Files. */

static atomic_int synced = -1;

/* It syncs nothing, which keeps thousands of trials quick. */
int fsync(int descriptor)
{
    synced = descriptor;
    if (strikes(INTERRUPT_WRITING, 0))
        kill(getpid(), SIGINT);
    return strikes(FILE_SYNC, ENOSPC) ? -1 : 0;
}

int close(int descriptor)
{
    int outcome = NEXT(close)(descriptor);
    if (descriptor != synced)
        return outcome;
    synced = -1;
    return strikes(FILE_CLOSE, ENOSPC) ? -1 : outcome;
}

int rename(const char *from, const char *to)
{
    return strikes(FILE_RENAME, ENOSPC) ? -1 : renameat(AT_FDCWD, from, AT_FDCWD, to);
}
#endif
// NOLINTEND(bugprone-reserved-identifier,readability-inconsistent-declaration-parameter-name)
