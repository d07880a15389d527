/* Makes calls to the C library and libuv fail, whoever makes them. It is linked into a test, or
 * preloaded into a program, where SABOTAGE="NAME N" names a fault as below and the call it hits. */
#ifndef TESTS_FAULTS_SABOTEUR_H
#define TESTS_FAULTS_SABOTEUR_H

#include <stdbool.h>

typedef enum fault {
    ONE_ALLOCATION,    /* "allocation" */
    LATER_ALLOCATIONS, /* "allocations": that one and all after it */
    THREAD_START,      /* "thread" */
    FILE_SYNC,         /* "fsync" */
    FILE_CLOSE,        /* "close": of a file that was synced */
    FILE_RENAME,       /* "rename" */
    INTERRUPT_WRITING, /* "interrupt-writing": SIGINT in place of a failing fsync */
    INTERRUPT_WORKING, /* "interrupt-working": SIGINT at a reading of the clock */
    FAULT_COUNT
} fault;

/* Hits the nth call from now, counting from 1. */
void sabotage(fault kind, long nth);

/* Whether that call came. */
bool end_sabotage(void);

/* Calls that are spared neither fail nor count. */
void spare_this_thread(bool spares);

/* A preloaded saboteur makes this file when it strikes. */
#define SABOTAGE_MARK ".struck"

/* Blocks allocated less blocks freed. It is always 0 under a sanitizer, which finds leaks itself.
 */
long live_blocks(void);

#endif
