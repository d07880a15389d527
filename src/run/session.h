/* What lasts from frame to frame: the state of C functions, and the values on delay edges. Each is
 * behind a gate, which the runs of a session pass one at a time, in the order of their starts. */
#ifndef GRI_RUN_SESSION_H
#define GRI_RUN_SESSION_H

#include "run/run.h"

/* For `run_count` runs of the plan of `first`, whose ports create_state can look at. The session is
 * NULL if the plan has no gates. */
gr_status gri_session_create(gr_run *first, size_t run_count, gri_session **session,
                             gr_error *error);
void gri_session_destroy(gri_session *session);

/* The place of the next run to start. One thread at a time may call it. */
size_t gri_session_take_turn(gri_session *session);

void *gri_session_state(const gri_session *session, const gri_plan_step *step);

/* The ends of a head and of a tail. A stopped run passes the gates too, for the sake of the next.
 */
gri_verdict gri_enter_gate(const void *step, const gri_turn *turn);
gri_verdict gri_leave_gate(const void *step, const gri_turn *turn);

extern const gri_behaviour gri_recall_behaviour;
extern const gri_behaviour gri_retain_behaviour;

#endif
