/* Times on the monotonic clock, in nanoseconds. GR_FOREVER is no time at all. */
#ifndef GRI_BASE_CLOCK_H
#define GRI_BASE_CLOCK_H

#include <graphrun/common.h>

static inline uint64_t gri_time_after(uint64_t time, uint64_t lag)
{
    return lag < GR_FOREVER - time ? time + lag : GR_FOREVER;
}

/* When a timeout that starts now ends. */
static inline uint64_t gri_end_of(uint64_t timeout)
{
    return timeout == GR_FOREVER ? GR_FOREVER : gri_time_after(gr_now(), timeout);
}

/* For uv_cond_timedwait, which adds the time to the clock unchecked: an hour at most. */
static inline uint64_t gri_sleep_length(uint64_t wanted)
{
    const uint64_t hour = UINT64_C(3600000000000);
    return wanted < hour ? wanted : hour;
}

#endif
