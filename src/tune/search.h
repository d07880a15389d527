/* Finding choices of knobs that are faster than exact and within the limit, on the search's own
 * samples. */
#ifndef GRI_TUNE_SEARCH_H
#define GRI_TUNE_SEARCH_H

#include "tune/trials.h"

typedef struct gri_candidate {
    const gri_knob *knobs; /* by numbered op, in the tuner's arena */
    double speedup;        /* 0 if it loses too much */
    double damage;         /* its answers' mean squared error */
} gri_candidate;

typedef GRI_LIST(gri_candidate) gri_candidates;

/* `probe_count` samples measure the damage of a knob alone. After GR_CANCELLED, `found` has what
 * there was time for. */
gr_status gri_search(gri_tuner *tuner, size_t probe_count, gri_candidates *found);

/* At most how many knobs it probes. */
size_t gri_count_probes(const gri_tuner *tuner);

#endif
