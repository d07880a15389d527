#include "costs/survey.h"

#include "costs/stage.h"
#include "costs/units.h"
#include "plan/hints.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

uint64_t gri_digest(uint64_t digest, const void *bytes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        digest = (digest ^ ((const uint8_t *)bytes)[i]) * UINT64_C(0x100000001b3);
    return digest;
}

static uint64_t digest_text(uint64_t digest, const char *text)
{
    return gri_digest(digest, text, strlen(text) + 1);
}

static uint64_t digest_survey(const gri_survey *survey)
{
    const gri_outline *outline = survey->prices.outline;
    uint64_t digest = UINT64_C(0xcbf29ce484222325);
    for (size_t site = 0; site < survey->prices.site_count; site++)
        digest = digest_text(digest_text(digest, survey->identities[site].name),
                             survey->identities[site].description);
    for (size_t i = 0; i < outline->units.count; i++) {
        const gri_unit *unit = &outline->units.items[i];
        digest = gri_digest(digest_text(digest, unit->work), &unit->sites, sizeof unit->sites);
        digest = gri_digest(digest, unit->inputs.items, unit->inputs.count * sizeof(uint32_t));
    }
    for (size_t i = 0; i < outline->parcels.count; i++)
        digest = gri_digest(digest, &outline->parcels.items[i].is_output, 1);
    return digest;
}

/* What computes on the host's cores depends on its vector kernels and threads too. */
static gr_status add_site(gri_survey *survey, const gri_backend *backend)
{
    const gr_runtime *runtime = survey->runtime;
    const char *own = backend->description ? backend->description : "";
    const char *description = own;
    size_t threads = runtime->venue.target.threads;
    if (!backend->device || backend->device->opened.kind == GR_CPU || !*own)
        description = gri_arena_format(survey->arena, "%s%s%s, %zu thread%s", own, *own ? "; " : "",
                                       runtime->instruction_set, threads, threads > 1 ? "s" : "");
    size_t site = survey->outlining.site_count++;
    survey->outlining.sites[site] = backend;
    survey->identities[site] = (gri_device_identity){backend->name, description};
    return description ? GR_OK : GRI_NO_MEMORY(survey->error);
}

/* The back ends that claim every leaf are the host's own, and `reference`. OpenCL on the host's
 * processor takes seconds to rehearse, to run a GPU's kernels on the cores that `cpu` has: it is
 * tried only on request. */
static bool is_a_rival(const gri_venue *venue, const gri_backend *backend)
{
    const gri_device *device = backend->device;
    if (!backend->claims || (device && device->is_withdrawn) ||
        gri_obstacle_to(backend, &venue->target))
        return false;
    bool is_opencl_on_host = device && device->is_own && device->opened.kind == GR_CPU;
    return !is_opencl_on_host || venue->roster.names_opencl_device;
}

static gr_status find_sites(gri_survey *survey)
{
    const gri_venue *venue = &survey->runtime->venue;
    GRI_TRY(add_site(survey, gri_default_backend(&venue->target)));
    const gri_backend *backend;
    for (size_t i = 0; (backend = gri_backend_at(&venue->roster, i)); i++)
        if (survey->outlining.site_count < GRI_MAX_SITES && is_a_rival(venue, backend))
            GRI_TRY(add_site(survey, backend));
    return GR_OK;
}

static gr_status make_outline(gri_survey *survey)
{
    gri_stage stage;
    gr_status status = gri_stage_open(survey, &survey->outlining, NULL, &stage, survey->error);
    gri_stage_close(&stage);
    GRI_TRY(status);
    gri_prices *prices = &survey->prices;
    prices->outline = &survey->outlining.outline;
    prices->site_count = survey->outlining.site_count;
    size_t count = prices->outline->units.count;
    if (!(prices->times = gri_arena_allocate(survey->arena, count, sizeof *prices->times)))
        return GRI_NO_MEMORY(survey->error);
    for (size_t i = 0; i < count; i++)
        for (size_t site = 0; site < GRI_MAX_SITES; site++)
            prices->times[i][site] = INFINITY;
    survey->digest = digest_survey(survey);
    return GR_OK;
}

/* Whether the costs have all the units that the site takes. Only then do the prices get them. */
static bool look_up_times(gri_survey *survey, size_t site)
{
    const gri_outline *outline = survey->prices.outline;
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < outline->units.count; i++) {
            const gri_unit *unit = &outline->units.items[i];
            if (!(unit->sites & 1U << site))
                continue;
            const gri_cost *cost =
                gri_costs_find(survey->costs, survey->identities[site], unit->work);
            if (!cost)
                return false;
            if (pass > 0)
                survey->prices.times[i][site] = cost->nanoseconds;
        }
    }
    return true;
}

static gr_status price_site(gri_survey *survey, size_t site, gr_error *error)
{
    const gri_outline *outline = survey->prices.outline;
    unsigned wanted = 0;
    for (size_t i = 0; i < outline->units.count; i++)
        wanted |= outline->units.items[i].sites;
    if (!(wanted & 1U << site))
        return GR_OK;
    if (site != GRI_HOST_SITE)
        GRI_TRY(gri_find_links(survey, site, error));
    if (look_up_times(survey, site))
        return GR_OK;
    GRI_TRY(gri_measure_units(survey, site, error));
    return look_up_times(survey, site)
               ? GR_OK
               : GRI_FAIL(error, GR_FAILED, "its units change from one compilation to the next");
}

/* A failure is remembered with the costs, so that the next compilation does not wait for it again.
 * A device may well lack memory for a graph, but the host's lack of it ends the compilation. */
static gr_status survey_site(gri_survey *survey, size_t site)
{
    char work[40];
    snprintf(work, sizeof work, "rehearsal of graph %016" PRIx64, survey->digest);
    const gri_cost *known = gri_costs_find(survey->costs, survey->identities[site], work);
    if (!known || !known->failure) {
        gr_error cause;
        gr_status status = price_site(survey, site, &cause);
        if (status == GR_OK)
            return GR_OK;
        if (status == GR_NO_MEMORY && !survey->outlining.sites[site]->device)
            return GRI_NO_MEMORY(survey->error);
        known = gri_costs_add(survey->costs, survey->identities[site],
                              (gri_cost){work, .failure = cause.message});
        if (!known)
            return GRI_NO_MEMORY(survey->error);
    }
    survey->failures[site] = known->failure ? known->failure : "it failed";
    return GR_OK;
}

gr_status gri_make_survey(gr_runtime *runtime, const gr_graph *graph,
                          const gr_compile_options *options, gri_arena *arena, gri_survey *survey,
                          gr_error *error)
{
    *survey =
        (gri_survey){arena, runtime, graph, *options, .error = error, .outlining.arena = arena};
    survey->options.size = sizeof survey->options;
    survey->options.strict = false;
    survey->options.policy = NULL;
    survey->costs = survey->options.costs ? survey->options.costs : runtime->costs;
    GRI_TRY(find_sites(survey));
    return make_outline(survey);
}

gr_status gri_price_survey(gri_survey *survey)
{
    gri_prices *prices = &survey->prices;
    for (size_t site = 0; site < prices->site_count && !survey->failures[GRI_HOST_SITE]; site++)
        GRI_TRY(survey_site(survey, site));
    /* A unit that is pinned to a site that failed has to be somewhere. */
    for (size_t i = 0; i < prices->outline->units.count; i++) {
        double *times = prices->times[i];
        if (isinf(times[__builtin_ctz(prices->outline->units.items[i].sites)]))
            times[GRI_HOST_SITE] = 0;
    }
    return GR_OK;
}
