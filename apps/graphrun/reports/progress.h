/* A progress bar on stderr. Where that is not a terminal, these calls only count. */
#ifndef APP_PROGRESS_H
#define APP_PROGRESS_H

#include "program.h"

typedef struct progress {
    size_t total;
    size_t done; /* with those that failed */
    size_t failed;
    bool is_enabled;
    int shown_width; /* 0 while it is hidden */
    uint64_t start;
    uint64_t drawn_at;
} progress;

void start_progress(progress *bar, size_t total);

/* Makes way for what is about to be printed to `stream`. The next advance brings the bar back. */
void hide_progress(progress *bar, FILE *stream);
void advance_progress(progress *bar, bool failed);

/* Leaves the last count on a line of its own. */
void finish_progress(progress *bar);

#endif
