#include "run/choice.h"

enum {
    /* The first launch also pays for page faults and a driver's own preparations. */
    FIRST_TRIALS = 2,
    /* A new sample counts for one part in this many. */
    MEMORY = 4,
    /* One that keeps losing is tried again after so many launches, and so many times the delay
     * that the trial should cause. Trials then cost at most about 3% of the launches, and 6% of the
     * time. */
    RETRY_LAUNCHES = 32,
    RETRY_FACTOR = 16,
    /* A device is shunned for a second, and twice as long after each further failure. */
    FIRST_SHUNNING = 1000000000,
    MOST_DOUBLINGS = 6,
};

/* The launch that is being served is taken to be an average one. Once it is overdue, it is expected
 * to take as long again, so a device that stalls is left before anything has been heard of it. */
static uint64_t backlog_of(const gri_workload *load, uint64_t now)
{
    if (load->launches == 0)
        return 0;
    uint64_t average = load->promised / load->launches;
    uint64_t spent = now - load->last_result;
    return load->promised - average + (spent < average ? average - spent : spent - average);
}

uint64_t gri_predict(const gri_candidate *candidate, uint64_t now)
{
    return backlog_of(candidate->load, now) + candidate->service;
}

static bool needs_trial(const gri_candidate *candidate)
{
    return candidate->launches == 0 &&
           (candidate->samples < FIRST_TRIALS || candidate->passed_over >= RETRY_LAUNCHES);
}

static bool is_due_for_trial(const gri_candidate *candidate, const gri_candidate *best,
                             uint64_t now)
{
    if (candidate->standing != best->standing || !needs_trial(candidate))
        return false;
    uint64_t affordable = (now - candidate->last_result) / RETRY_FACTOR;
    return candidate->samples < FIRST_TRIALS ||
           gri_predict(candidate, now) <= gri_predict(best, now) + affordable;
}

/* Those that have no sample yet share the launches that nothing else can take. */
static bool is_better(const gri_candidate *a, const gri_candidate *b, uint64_t now)
{
    if (a->standing != b->standing)
        return a->standing > b->standing;
    if (a->samples > 0 && b->samples > 0)
        return gri_predict(a, now) < gri_predict(b, now);
    return b->samples == 0 && (a->samples > 0 || a->launches < b->launches);
}

gri_candidate *gri_choose(gri_candidate *candidates, size_t count, uint64_t now)
{
    gri_candidate *best = candidates;
    for (size_t i = 0; i < count; i++) {
        candidates[i].passed_over++;
        if (is_better(&candidates[i], best, now))
            best = &candidates[i];
    }
    if (best->standing == GRI_BARRED)
        return NULL;
    for (size_t i = 0; i < count; i++)
        if (is_due_for_trial(&candidates[i], best, now))
            return &candidates[i];
    return best;
}

static void advance_share(gri_workload *load, uint64_t now)
{
    if (load->launches > 0)
        load->share += (now - load->share_time) / load->launches;
    load->share_time = now;
}

gri_booking gri_book(gri_candidate *candidate, uint64_t now)
{
    gri_workload *load = candidate->load;
    advance_share(load, now);
    gri_booking booking = {candidate, candidate->service, load->share, needs_trial(candidate)};
    if (load->launches++ == 0)
        load->last_result = now;
    load->promised += booking.promised;
    candidate->launches++;
    candidate->passed_over = 0;
    return booking;
}

static uint64_t median_of(uint64_t a, uint64_t b, uint64_t c)
{
    uint64_t low = a < b ? a : b;
    uint64_t high = a < b ? b : a;
    return c < low ? low : c > high ? high : c;
}

/* The time since the last result is exact if launches are served in turn, and the share if they are
 * served side by side. It is not known which, so the average moves only as far as both agree. */
static void add_sample(gri_candidate *candidate, uint64_t share, uint64_t interval, bool is_trial)
{
    uint64_t sample = median_of(share, interval, candidate->service);
    bool replaces = candidate->samples++ == 0 || is_trial;
    candidate->service = replaces ? share : (candidate->service * (MEMORY - 1) + sample) / MEMORY;
}

void gri_settle(const gri_booking *booking, gr_status outcome, uint64_t now)
{
    gri_candidate *candidate = booking->candidate;
    gri_workload *load = candidate->load;
    advance_share(load, now);
    uint64_t share = load->share - booking->share;
    if (outcome == GR_OK)
        add_sample(candidate, share, now - load->last_result, booking->is_trial);
    /* Of one that expired, all that is known is that it needed longer. */
    if (outcome == GR_EXPIRED && 2 * share > candidate->service)
        add_sample(candidate, 2 * share, 2 * share, booking->is_trial);
    load->launches--;
    load->promised -= booking->promised;
    candidate->launches--;
    load->last_result = candidate->last_result = now;
}

void gri_note_failure(gri_workload *load, uint64_t now)
{
    /* The launches that were under way at the first failure count as one. */
    if (now < load->shunned_until)
        return;
    load->shunned_until = now + ((uint64_t)FIRST_SHUNNING << load->failures);
    load->failures += load->failures < MOST_DOUBLINGS;
}

bool gri_is_shunned(const gri_workload *load, uint64_t now)
{
    return now < load->shunned_until || (load->failures > 0 && load->launches > 0);
}
