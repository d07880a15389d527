/* Accounting for how launches and frames end. */
#include "run/run.h"

bool gri_count(gr_counters *counters, gr_status status, uint64_t start, uint64_t end,
               uint64_t deadline)
{
    if (status == GR_OK) {
        counters->done++;
        counters->total_latency += end - start;
        if (end - start > counters->worst_latency)
            counters->worst_latency = end - start;
    } else if (status == GR_CANCELLED) {
        counters->cancelled++;
    } else if (status == GR_EXPIRED) {
        counters->expired++;
    } else if (status == GR_DROPPED) {
        counters->dropped++;
    } else {
        counters->failed++;
    }
    bool missed = end > deadline;
    counters->missed_deadlines += missed;
    return missed;
}

const char *gri_stop_text(gr_status status)
{
    switch (status) {
    case GR_OK:
        return "";
    case GR_CANCELLED:
        return "it was cancelled";
    case GR_EXPIRED:
        return "it was stopped at its expiry";
    case GR_DROPPED:
        return "it was dropped before it started";
    case GR_NO_MEMORY:
        return "out of memory";
    default:
        return "it was stopped by a failure elsewhere";
    }
}
