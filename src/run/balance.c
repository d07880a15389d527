#include "run/balance.h"

#include "run/runtime.h"

/* A device that a variant cannot do without. */
typedef struct need {
    const gri_device *device;
    gri_workload *load;
    const char *refusal;
} need;

typedef GRI_LIST(need) need_list;

/* The only part of a plan that changes, which it does under the runtime's lock. */
typedef struct gri_balance {
    size_t count;
    gri_candidate *candidates;
    need_list *needs;
} gri_balance;

size_t gri_count_device_steps(const gr_plan *plan, const gri_device *device)
{
    size_t count = 0;
    for (size_t i = 0; plan->devices.count > 0 && i < plan->report.step_count; i++)
        count += plan->steps[i].kind == GRI_DEVICE_STEP &&
                 ((const gri_device_step *)plan->steps[i].parameters)->device == device;
    for (size_t i = 0; i < plan->children.count; i++)
        count += gri_count_device_steps(plan->children.items[i], device);
    return count;
}

static gri_workload *load_of(gr_runtime *runtime, const gri_device *device)
{
    for (size_t i = 0; i < runtime->venue.roster.devices.count; i++)
        if (runtime->venue.roster.devices.items[i] == device)
            return &runtime->device_loads[i];
    return &runtime->host_load;
}

static bool list_needs(gr_plan *plan, const gr_plan *variant, need_list *needs)
{
    const gri_roster *roster = &plan->runtime->venue.roster;
    for (size_t i = 0; i < roster->devices.count; i++) {
        const gri_device *device = roster->devices.items[i];
        if (gri_count_device_steps(variant, device) == 0)
            continue;
        need found = {device, load_of(plan->runtime, device),
                      gri_arena_format(&plan->arena,
                                       "the device '%s' has been withdrawn, and the launch has no "
                                       "variant that does without it",
                                       device->backend.name)};
        if (!found.refusal || !GRI_PUSH(&plan->arena, needs, found))
            return false;
    }
    return true;
}

/* A variant's time is put down to the device that it was made for. A plan's only variant was made
 * for none, so there it is the first that does not compute on the host. */
static gri_workload *home_of(const gr_plan *plan, const gr_plan *variant, const need_list *needs)
{
    for (size_t i = 0; plan->variants.count == 0 && i < needs->count; i++)
        if (needs->items[i].device->opened.kind != GR_CPU)
            return needs->items[i].load;
    return load_of(plan->runtime, variant->variant.device);
}

gr_status gri_make_balance(gr_plan *plan, gr_error *error)
{
    size_t count = gri_max(1, plan->variants.count);
    gri_balance balance = {count, GRI_NEW(&plan->arena, gri_candidate, count),
                           GRI_NEW(&plan->arena, need_list, count)};
    if (!balance.candidates || !balance.needs)
        return GRI_NO_MEMORY(error);
    for (size_t i = 0; i < count; i++) {
        const gr_plan *variant = gri_variant_plan(plan, (int)i);
        if (!list_needs(plan, variant, &balance.needs[i]))
            return GRI_NO_MEMORY(error);
        balance.candidates[i].load = home_of(plan, variant, &balance.needs[i]);
    }
    if (count == 1 && balance.needs->count == 0)
        return GR_OK;
    plan->balance = gri_arena_copy(&plan->arena, &balance, 1, sizeof balance);
    return plan->balance ? GR_OK : GRI_NO_MEMORY(error);
}

static gri_standing standing_of(const need_list *needs, uint64_t now, const char **refusal)
{
    gri_standing standing = GRI_WELCOME;
    for (const need *each = needs->items; each && each < needs->items + needs->count; each++) {
        if (each->device->is_withdrawn) {
            *refusal = each->refusal;
            return GRI_BARRED;
        }
        if (gri_is_shunned(each->load, now))
            standing = GRI_LAST_RESORT;
    }
    return standing;
}

/* With the lock held. */
static const char *admit(const gr_plan *plan, int pinned, gri_ticket *ticket)
{
    const gri_balance *balance = plan->balance;
    uint64_t now = gr_now();
    const char *refusal = NULL;
    if (plan->is_configured && pinned == GRI_ANY_VARIANT)
        pinned = 0;
    for (size_t i = 0; i < balance->count; i++)
        balance->candidates[i].standing = pinned == GRI_ANY_VARIANT || (size_t)pinned == i
                                              ? standing_of(&balance->needs[i], now, &refusal)
                                              : GRI_BARRED;
    gri_candidate *chosen = gri_choose(balance->candidates, balance->count, now);
    if (!chosen)
        return refusal;
    const gri_workload *host = &plan->runtime->host_load;
    uint64_t lead = chosen->load != host && host->launches > 0 ? gri_predict(chosen, now) + 1 : 0;
    *ticket =
        (gri_ticket){plan, (size_t)(chosen - balance->candidates), lead, gri_book(chosen, now)};
    return NULL;
}

const char *gri_admit_launch(const gr_plan *plan, int pinned, gri_ticket *ticket)
{
    uv_mutex_lock(&plan->runtime->load_lock);
    const char *refusal = admit(plan, pinned, ticket);
    uv_mutex_unlock(&plan->runtime->load_lock);
    return refusal;
}

void gri_end_launch(gri_ticket *ticket, gr_status outcome)
{
    const gr_plan *plan = ticket->plan;
    const need_list *needs = &plan->balance->needs[ticket->variant];
    uv_mutex_lock(&plan->runtime->load_lock);
    gri_settle(&ticket->booking, outcome, gr_now());
    for (size_t i = 0; outcome == GR_OK && i < needs->count; i++)
        needs->items[i].load->failures = 0;
    uv_mutex_unlock(&plan->runtime->load_lock);
    ticket->plan = NULL;
}

void gri_blame_device(gr_runtime *runtime, const gri_device *device)
{
    uv_mutex_lock(&runtime->load_lock);
    gri_note_failure(load_of(runtime, device), gr_now());
    uv_mutex_unlock(&runtime->load_lock);
}
