/* The rule by which a launch picks a placement: the one that is predicted to finish first. It reads
 * no clock and takes no lock. Times are in nanoseconds. */
#ifndef GRI_RUN_CHOICE_H
#define GRI_RUN_CHOICE_H

#include <graphrun/common.h>

/* The work that is outstanding on the host, or on one device, from all of a runtime's plans. */
typedef struct gri_workload {
    uint32_t launches;
    uint64_t promised;    /* the sum of their predicted service times */
    uint64_t last_result; /* when one last ended, or the first of these began */

    /* A clock that runs at 1/launches. What it gains during a launch is that launch's share of the
     * busy time. */
    uint64_t share;
    uint64_t share_time;

    uint32_t failures; /* since the last success */
    uint64_t shunned_until;
} gri_workload;

typedef enum gri_standing {
    GRI_BARRED,
    GRI_LAST_RESORT,
    GRI_WELCOME,
} gri_standing;

/* What is known of one variant. Zeroed but for `load`, it has never run. */
typedef struct gri_candidate {
    gri_workload *load;
    gri_standing standing; /* set by the caller before each choice */

    uint64_t service; /* a moving average */
    uint64_t samples;
    uint32_t launches;    /* outstanding */
    uint64_t last_result; /* when one last ended */
    uint64_t passed_over; /* by so many launches in a row */
} gri_candidate;

/* One launch, from its start to its end. */
typedef struct gri_booking {
    gri_candidate *candidate;
    uint64_t promised;
    uint64_t share;
    bool is_trial; /* what it measures replaces the average, which is missing or stale */
} gri_booking;

/* From now until a launch of it would end. */
uint64_t gri_predict(const gri_candidate *candidate, uint64_t now);

/* NULL if all are barred. */
gri_candidate *gri_choose(gri_candidate *candidates, size_t count, uint64_t now);

gri_booking gri_book(gri_candidate *candidate, uint64_t now);
void gri_settle(const gri_booking *booking, gr_status outcome, uint64_t now);

/* After a failure a device is shunned for a while, and then gets one launch at a time until
 * `failures` is cleared. */
void gri_note_failure(gri_workload *load, uint64_t now);
bool gri_is_shunned(const gri_workload *load, uint64_t now);

#endif
