/* It goes up at once and comes down slowly. HPVM's controller mixes two neighbours so as to meet a
 * rate on average, which would make every slower frame miss its deadline.
 *
 * Stated speed-ups may come from another machine, so they only guide it. If they wrongly promise
 * that a lower rung fits, each failure doubles its patience; if they wrongly deny it, it tries. */
#include "run/controller.h"

#include <math.h>
#include <stdlib.h>

enum {
    WINDOW_FRAMES = 16,
    MOST_PATIENCE = 64,
    TRIAL_DELAY = 8, /* times its patience, when the speed-ups advise against the move */
};

static const double too_tight = 0.95; /* as shares of a frame's time */
static const double comfortable = 0.8;
static const double eased = 0.8; /* of the usual busy time: the load has fallen */

static int compare_rungs(const void *first, const void *second)
{
    const gri_rung *a = first;
    const gri_rung *b = second;
    if (a->loss != b->loss)
        return a->loss < b->loss ? -1 : 1;
    if (a->speedup != b->speedup)
        return a->speedup > b->speedup ? -1 : 1;
    return a->variant - b->variant;
}

gri_controller gri_make_controller(gri_rung *rungs, int count, double max_loss)
{
    qsort(rungs + 1, (size_t)count - 1, sizeof *rungs, compare_rungs);
    int kept = 1;
    for (int i = 1; i < count; i++)
        if (rungs[i].loss <= max_loss && rungs[i].speedup > rungs[kept - 1].speedup)
            rungs[kept++] = rungs[i];
    return (gri_controller){rungs, kept, .patience = 1};
}

/* The lowest that should be comfortable for such a frame; or the top one. */
static int rung_for(const gri_controller *controller, int rung, double share)
{
    double needed = controller->rungs[rung].speedup * share / comfortable;
    int found = 0;
    while (found < controller->rung_count - 1 && controller->rungs[found].speedup < needed)
        found++;
    return found;
}

static void move_to(gri_controller *controller, int rung)
{
    bool goes_down = rung < controller->rung;
    int patience = controller->patience;
    if (!goes_down && controller->has_gone_down && patience < MOST_PATIENCE)
        patience *= 2;
    *controller = (gri_controller){controller->rungs, controller->rung_count, rung,
                                   .patience = patience, .has_gone_down = goes_down};
}

static void end_window(gri_controller *controller)
{
    int windows = controller->windows += controller->windows < MOST_PATIENCE * TRIAL_DELAY;
    bool has_eased = windows > 2 && controller->busy < eased * controller->usual_busy;
    if (windows == 2 || has_eased)
        controller->usual_busy = controller->busy;
    if (has_eased || (controller->rung == 0 && windows >= MOST_PATIENCE))
        controller->patience = 1;

    double worst = controller->worst_share;
    int advised = rung_for(controller, controller->rung, worst);
    controller->frames = 0;
    controller->worst_share = controller->busy = 0;
    if (advised < controller->rung && windows > controller->patience)
        move_to(controller, advised);
    else if (controller->rung > 0 && worst <= comfortable &&
             (has_eased || windows >= TRIAL_DELAY * controller->patience))
        move_to(controller, controller->rung - 1);
}

void gri_report_frame(gri_controller *controller, gri_frame_report frame)
{
    int advised = rung_for(controller, frame.rung, frame.share);
    if (frame.share > too_tight && advised > controller->rung) {
        move_to(controller, advised);
    } else if (frame.rung == controller->rung) {
        controller->worst_share = fmax(controller->worst_share, frame.share);
        controller->busy += frame.busy;
        if (++controller->frames == WINDOW_FRAMES)
            end_window(controller);
    }
}

void gri_report_drop(gri_controller *controller)
{
    /* Until a frame has ended on this rung, drops are the fault of the one before. */
    if (controller->frames == 0 && controller->windows == 0)
        return;
    controller->worst_share = 1;
    if (controller->rung < controller->rung_count - 1)
        move_to(controller, controller->rung + 1);
}
