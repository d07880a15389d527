/* What the files of a program share. As in the library, a function that can fail returns a
 * status and fills an error; main prints that, and turns the status into the exit status. */
#ifndef APP_PROGRAM_H
#define APP_PROGRAM_H

#include <graphrun/graphrun.h>

#include "base/error.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

/* A status of the program's own: the fault is in the command line. */
#define WRONG_CALL ((gr_status)-1)

/* The program's own allocations are small, so it ends when one fails. */
static inline void *allocated(void *memory)
{
    if (!memory) {
        fprintf(stderr, "%s: out of memory\n", program_invocation_short_name);
        exit(EXIT_FAILURE);
    }
    return memory;
}

/* Zeroed. The count may be 0. */
static inline void *new_array(size_t count, size_t item_bytes)
{
    return allocated(calloc(count ? count : 1, item_bytes));
}

#endif
