/* It goes up quickly and comes down slowly. HPVM's controller mixes two neighbours so as to meet a
 * rate on average, which would make every slower frame miss its deadline.
 *
 * Stated speed-ups may come from another machine, so they only guide it. If they wrongly promise
 * that a lower rung fits, each failure quadruples the wait for it. If they wrongly deny it, it
 * tries. If even the top rung misses, it checks that the default is not in fact the faster. */
#include "run/controller.h"

#include <math.h>
#include <stdlib.h>

enum {
    WINDOW_FRAMES = 16,
    MOST_FAILURES = 3,
    PROBATION_WINDOWS = 8, /* a move down that lasts so long has succeeded */
    TRIAL_DELAY = 16,      /* times the usual wait, when the speed-ups advise against the move */
    MOST_WINDOWS = 2 * TRIAL_DELAY << (2 * MOST_FAILURES),
    DRAINING_FRAMES = 8, /* a backlog that will be gone so soon needs no help */
    CONTEST_FRAMES = 4,  /* the fewest by which the default is compared with the top rung */
};

static const double too_tight = 0.95; /* as shares of a frame's time */
static const double comfortable = 0.8;
static const double largest_share = 1e3;
static const double eased = 0.85; /* of the usual busy time: the load has fallen */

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
        if (gri_is_within_loss(rungs[i].loss, max_loss) &&
            rungs[i].speedup > rungs[kept - 1].speedup)
            rungs[kept++] = rungs[i];
    return (gri_controller){rungs, kept};
}

static int top_rung(const gri_controller *controller)
{
    return controller->rung_count - 1;
}

/* The lowest that should be comfortable for a frame that takes `share` now; or the top one. */
static int rung_for(const gri_controller *controller, double share)
{
    double needed = controller->rungs[controller->rung].speedup * share / comfortable;
    int found = 0;
    while (found < top_rung(controller) && controller->rungs[found].speedup < needed)
        found++;
    return found;
}

static void move_to(gri_controller *controller, int rung)
{
    gri_rung *left = &controller->rungs[controller->rung];
    if (rung > controller->rung && controller->stay.is_on_probation &&
        left->failures < MOST_FAILURES)
        left->failures++;
    controller->stay =
        (gri_stay){.previous_rung = controller->rung, .is_on_probation = rung < controller->rung};
    controller->rung = rung;
}

/* ---- Going down. */

/* The first window of a stay may hold a backlog, so it says nothing of the load. */
static bool notice_easing(gri_controller *controller, double busy)
{
    double *usual = &controller->rungs[controller->rung].usual_busy;
    int windows = controller->stay.windows;
    bool has_eased = windows >= 2 && busy < eased * *usual;
    if (windows == 2 || has_eased)
        *usual = busy;
    for (int i = 0; has_eased && i < controller->rung_count; i++)
        controller->rungs[i].failures = 0;
    return has_eased;
}

static bool has_waited_for(const gri_controller *controller, int rung, int delay)
{
    return controller->stay.windows > delay << (2 * controller->rungs[rung].failures);
}

static void consider_going_down(gri_controller *controller, gri_window ended)
{
    double busy = (ended.busy - ended.longest_busy) / (ended.frames - 1);
    double share = ended.worst_shares[1];
    bool has_eased = notice_easing(controller, busy);
    int rung = controller->rung;
    if (rung == 0)
        return;
    int advised = rung_for(controller, share);
    while (advised < rung && !has_waited_for(controller, advised, 1))
        advised++;
    if (advised < rung) {
        move_to(controller, advised);
    } else if (share <= too_tight) {
        if (has_eased || has_waited_for(controller, rung - 1, TRIAL_DELAY))
            move_to(controller, rung - 1);
    } else if (rung == top_rung(controller) && 2 * ended.tight_frames > ended.frames &&
               (has_eased || has_waited_for(controller, 0, TRIAL_DELAY))) {
        move_to(controller, 0);
        controller->stay.rival_busy = busy;
    }
}

static void end_window(gri_controller *controller)
{
    gri_stay *stay = &controller->stay;
    gri_window ended = stay->window;
    stay->window = (gri_window){0};
    stay->windows += stay->windows < MOST_WINDOWS;
    if (ended.worst_shares[1] <= too_tight)
        stay->rival_busy = 0;
    if (stay->windows == PROBATION_WINDOWS) {
        stay->is_on_probation = false;
        controller->rungs[controller->rung].failures = 0;
    }
    consider_going_down(controller, ended);
}

/* ---- Going up. */

/* It takes two tight frames within a window's length, or one if it has only just come down. */
static void raise_alarm(gri_controller *controller, double share)
{
    gri_stay *stay = &controller->stay;
    if (controller->rung == top_rung(controller) || stay->rival_busy > 0)
        return;
    if (stay->alarm_frames > 0) {
        move_to(controller, rung_for(controller, fmin(share, stay->alarm_share)));
    } else if (stay->is_on_probation && stay->windows == 0) {
        int advised = rung_for(controller, share);
        move_to(controller, advised < stay->previous_rung ? advised : stay->previous_rung);
    } else {
        stay->alarm_frames = WINDOW_FRAMES;
        stay->alarm_share = share;
    }
}

static void count_share(gri_window *window, double share)
{
    window->tight_frames += share > too_tight;
    window->worst_shares[1] = fmax(window->worst_shares[1], fmin(window->worst_shares[0], share));
    window->worst_shares[0] = fmax(window->worst_shares[0], share);
}

static void count_frame(gri_window *window, double share, double busy)
{
    count_share(window, share);
    window->frames++;
    window->busy += busy;
    window->longest_busy = fmax(window->longest_busy, busy);
}

void gri_report_frame(gri_controller *controller, gri_frame_report frame)
{
    if (frame.rung != controller->rung)
        return;
    gri_stay *stay = &controller->stay;
    double share = fmin(frame.share, largest_share);
    bool is_draining = share - DRAINING_FRAMES * (stay->last_share - share) < too_tight;
    stay->last_share = share;
    stay->may_count_drop = true;
    stay->alarm_frames -= stay->alarm_frames > 0;
    count_frame(&stay->window, share, frame.busy);

    if (stay->rival_busy > 0 && stay->window.frames >= CONTEST_FRAMES &&
        stay->window.busy > stay->rival_busy * stay->window.frames)
        move_to(controller, top_rung(controller));
    else if (share > too_tight && !is_draining)
        raise_alarm(controller, share);
    if (stay->window.frames == WINDOW_FRAMES)
        end_window(controller);
}

void gri_report_drop(gri_controller *controller)
{
    /* Until a frame has ended on this rung, drops are the fault of the one before. Several drops
     * between two frames have one cause. */
    if (!controller->stay.may_count_drop)
        return;
    controller->stay.may_count_drop = false;
    count_share(&controller->stay.window, 1);
    raise_alarm(controller, 1);
}
