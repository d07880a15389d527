/* The rule by which a stream moves along the front of speed against loss. It reads no clock, takes
 * no lock and allocates nothing: it is told how long each frame took. */
#ifndef GRI_RUN_CONTROLLER_H
#define GRI_RUN_CONTROLLER_H

#include <graphrun/common.h>

typedef struct gri_rung {
    int variant;
    double speedup;
    double loss;

    int failures;      /* of moves down to it, since the load last fell */
    double usual_busy; /* on the latest stay there; 0 until it is known */
} gri_rung;

/* Frames are judged in windows. One slow frame in each is put down to chance. */
typedef struct gri_window {
    int frames;
    int tight_frames;
    double worst_shares[2]; /* the worst first */
    double busy;
    double longest_busy;
} gri_window;

/* What has been seen since the last move. */
typedef struct gri_stay {
    gri_window window;
    int windows; /* that have ended */
    double last_share;
    int alarm_frames; /* for which the latest tight frame still counts */
    double alarm_share;
    int previous_rung;
    bool may_count_drop;
    bool is_on_probation; /* it came down to this rung not long ago */
    double rival_busy;    /* of the top rung, while the default is tried against it; else 0 */
} gri_stay;

typedef struct gri_controller {
    gri_rung *rungs; /* the default first, and each faster than the one before */
    int rung_count;
    int rung; /* that new frames take */
    gri_stay stay;
} gri_controller;

/* Files state a loss as a difference of two percentages, such as 0.7000000000000028. */
static inline bool gri_is_within_loss(double loss, double max_loss)
{
    return loss <= max_loss + 1e-9;
}

/* Sorts `rungs`, whose first is the default, and keeps those worth taking within the limit. */
gri_controller gri_make_controller(gri_rung *rungs, int count, double max_loss);

typedef struct gri_frame_report {
    int rung;     /* that it ran on */
    double share; /* of the time from its push to its deadline, how much it took; may be infinite */
    double busy;  /* from its start to its end, in any unit */
} gri_frame_report;

void gri_report_frame(gri_controller *controller, gri_frame_report frame);

/* A frame was dropped unstarted. */
void gri_report_drop(gri_controller *controller);

#endif
