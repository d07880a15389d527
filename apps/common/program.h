/* What the files of a program share, and how it starts and ends. As in the library, a function that
 * can fail returns a status and fills an error; those become a message and the exit status. */
#ifndef APP_PROGRAM_H
#define APP_PROGRAM_H

#include "wrong_call.h"

#include <graphrun/graphrun.h>

#include "base/error.h"

#include <stdio.h>
#include <stdlib.h>

/* Call it first. `name` is a literal. */
void start_program(const char *name);
const char *program_name(void);

/* Flushes stdout. A failure is kept for finish_program to report. */
void flush_results(void);

/* Reports any failure, unless its message is empty, and gives the exit status. A wrong call is
 * referred to the help of `command`, which may be "". */
int finish_program(gr_status status, const gr_error *error, const char *command);

/* The program's own allocations are small, so it ends when one fails. */
static inline void *allocated(void *memory)
{
    if (!memory) {
        fprintf(stderr, "%s: out of memory\n", program_name());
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
