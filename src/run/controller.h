/* The rule by which a stream moves along the front of speed against loss. It reads no clock, takes
 * no lock and allocates nothing: it is told how long each frame took. */
#ifndef GRI_RUN_CONTROLLER_H
#define GRI_RUN_CONTROLLER_H

#include <graphrun/common.h>

typedef struct gri_rung {
    int variant;
    double speedup;
    double loss;
} gri_rung;

typedef struct gri_controller {
    const gri_rung *rungs; /* the default first, and each faster than the one before */
    int rung_count;
    int rung; /* that new frames take */

    /* Frames on this rung are judged in windows. */
    int frames;
    double worst_share;
    double busy;
    int windows;        /* that have ended on this rung */
    double usual_busy;  /* of the second window there, as the first may hold a backlog */
    int patience;       /* the windows that it must spend on a rung before it goes down */
    bool has_gone_down; /* in its last move */
} gri_controller;

/* Sorts `rungs`, whose first is the default, and keeps those worth taking within the limit. */
gri_controller gri_make_controller(gri_rung *rungs, int count, double max_loss);

typedef struct gri_frame_report {
    int rung;     /* that it ran on */
    double share; /* of the time from its push to its deadline, how much it took */
    double busy;  /* from its start to its end, in any unit */
} gri_frame_report;

void gri_report_frame(gri_controller *controller, gri_frame_report frame);

/* Frames are being dropped unstarted. */
void gri_report_drop(gri_controller *controller);

#endif
