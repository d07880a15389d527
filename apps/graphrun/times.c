#include "times.h"

#include <errno.h>
#include <time.h>

void sleep_until(uint64_t moment)
{
    struct timespec until = {(time_t)(moment / 1000000000), (long)(moment % 1000000000)};
    while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL) == EINTR)
        continue;
}
