/* Sharing a runtime's launches between the host and its devices. This is where the rule in choice.h
 * meets the clock, the lock and the devices' state. A plan that has one variant and uses no device
 * has no balance, and never comes here. */
#ifndef GRI_RUN_BALANCE_H
#define GRI_RUN_BALANCE_H

#include "backends/device.h"
#include "plan/plan.h"
#include "run/choice.h"

enum {
    GRI_ANY_VARIANT = -1
};

/* An admitted launch. */
typedef struct gri_ticket {
    const gr_plan *plan; /* NULL if there is no such launch */
    size_t variant;
    uint64_t lead; /* how long its device should need, if the host has rival work; else 0 */
    gri_booking booking;
} gri_ticket;

/* In the plan, and in the plans inside it. */
size_t gri_count_device_steps(const gr_plan *plan, const gri_device *device);

/* For a plan that has its runtime and its variants. */
gr_status gri_make_balance(gr_plan *plan, gr_error *error);

/* Chooses among the variants, or takes the pinned one. Gives NULL, or a sentence of the plan's that
 * says which device is missing. */
const char *gri_admit_launch(const gr_plan *plan, int pinned, gri_ticket *ticket);
void gri_end_launch(gri_ticket *ticket, gr_status outcome);

/* Later launches will prefer the variants that do without it. */
void gri_blame_device(gr_runtime *runtime, const gri_device *device);

#endif
