#include "tune/trials.h"

#include "plan/plan.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_LANES = 32,
    FEWEST_ROUNDS = 5,
    MOST_ROUNDS = 401,
    MOST_RUNS_IN_TURN = 4,
    TURN_MS = 5,
};

/* ---- Time and chance. */

static uint64_t now(const gri_tuner *tuner)
{
    const gri_tuning_hooks *hooks = &tuner->options->hooks;
    return hooks->now ? hooks->now(hooks->user) : gr_now();
}

double gri_tuner_seconds(const gri_tuner *tuner)
{
    return (double)(now(tuner) - tuner->start) / 1e9;
}

/* SplitMix64. */
double gri_tuner_random(gri_tuner *tuner)
{
    uint64_t bits = tuner->random += 0x9E3779B97F4A7C15;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
    return (double)((bits ^ bits >> 31) >> 11) * 0x1p-53;
}

gr_status gri_tuner_poll(gri_tuner *tuner)
{
    const gri_tuning_hooks *hooks = &tuner->options->hooks;
    tuner->progress.seconds = gri_tuner_seconds(tuner);
    gri_haste asked =
        hooks->on_progress ? hooks->on_progress(hooks->user, &tuner->progress) : GRI_GO_ON;
    if (asked > tuner->haste)
        tuner->haste = asked;
    if (tuner->haste >= tuner->ends_at || tuner->progress.seconds >= tuner->deadline)
        return GRI_FAIL(tuner->error, GR_CANCELLED, "it was stopped before anything was measured");
    return GR_OK;
}

/* ---- Compiling. */

gr_status gri_make_configuration(const gri_tuner *tuner, const gri_knob *knobs, gri_arena *arena,
                                 gri_configuration *configuration)
{
    const gri_configuration *exact = tuner->configurations->list.items;
    *configuration = (gri_configuration){exact->stated};
    if (!GRI_EXTEND(arena, &configuration->lines, exact->lines.count))
        return GRI_NO_MEMORY(tuner->error);
    for (size_t i = 0; i < exact->lines.count; i++) {
        gri_node_line *line = &configuration->lines.items[i];
        *line = exact->lines.items[i];
        for (int op = 0; op < line->setting_count; op++)
            line->settings[op].knob = knobs[tuner->numbering.nodes.items[i].first_op + (size_t)op];
    }
    return GR_OK;
}

/* `knobs` is NULL for the exact plan, which is compiled as by someone with no configurations. */
static gr_status compile(gri_tuner *tuner, const gri_knob *knobs, gri_trial *trial)
{
    *trial = (gri_trial){0};
    size_t op_count = tuner->numbering.ops.count;
    trial->knobs = GRI_NEW(&trial->arena, gri_knob, op_count + 1);
    trial->runs = GRI_NEW(&trial->arena, gr_run *, tuner->lane_count);
    if (!trial->knobs || !trial->runs)
        return GRI_NO_MEMORY(tuner->error);
    if (knobs)
        memcpy(trial->knobs, knobs, op_count * sizeof *knobs);
    GRI_TRY(gri_make_configuration(tuner, trial->knobs, &trial->arena, &trial->configuration));

    gr_configurations only = *tuner->configurations;
    only.list.items = &trial->configuration;
    only.has_model_hash = false; /* to check it would read every weight */
    gr_compile_options wanted = tuner->options->compiling;
    wanted.size = sizeof wanted;
    wanted.inputs = tuner->shapes;
    wanted.input_count = tuner->options->samples.input_count;
    wanted.configurations = knobs ? &only : NULL;
    return gr_compile(tuner->runtime, tuner->graph, &wanted, &trial->plan, tuner->error);
}

gr_status gri_start_trial(gri_tuner *tuner, const gri_knob *knobs, gri_trial *trial)
{
    *trial = (gri_trial){0};
    GRI_TRY(gri_tuner_poll(tuner));
    gr_status status = compile(tuner, knobs, trial);
    return status == GR_UNSUPPORTED || status == GR_INVALID ? GR_OK : status;
}

void gri_end_trial(const gri_tuner *tuner, gri_trial *trial)
{
    for (size_t i = 0; trial->runs && i < tuner->lane_count; i++)
        gr_run_destroy(trial->runs[i]);
    gr_plan_destroy(trial->plan);
    gri_arena_free(&trial->arena);
    *trial = (gri_trial){0};
}

/* ---- The tuner. */

static bool make_lanes(gri_tuner *tuner)
{
    const gri_samples *samples = &tuner->options->samples;
    size_t count = samples->input_count;
    size_t threads = (size_t)gr_runtime_threads(tuner->runtime);
    tuner->lane_count = threads > 1 ? gri_min(2 * threads, MOST_LANES) : 1;
    tuner->shapes = GRI_NEW(&tuner->arena, gr_tensor, count);
    tuner->lanes = GRI_NEW(&tuner->arena, gr_tensor, count * tuner->lane_count);
    if (!tuner->shapes || !tuner->lanes)
        return false;
    for (size_t i = 0; i < count * tuner->lane_count; i++) {
        gr_tensor input = samples->inputs[i % count];
        if (!input.data)
            continue;
        input.data = NULL;
        tuner->shapes[i % count] = tuner->lanes[i] = input;
        tuner->lanes[i].data = GRI_NEW(&tuner->arena, char, gr_tensor_bytes(&input) + 1);
        if (!tuner->lanes[i].data)
            return false;
    }
    return true;
}

/* Samples often come sorted by class. */
static bool shuffle(gri_tuner *tuner)
{
    size_t count = tuner->options->samples.count;
    size_t *order = tuner->order = GRI_NEW(&tuner->arena, size_t, count);
    for (size_t i = 0; order && i < count; i++) {
        size_t other = (size_t)(gri_tuner_random(tuner) * (double)(i + 1));
        order[i] = order[other];
        order[other] = i;
    }
    return order != NULL;
}

gr_status gri_open_tuner(gri_tuner *tuner)
{
    gr_error *error = tuner->error;
    tuner->start = now(tuner);
    tuner->random = tuner->options->seed;
    if (!make_lanes(tuner) || !shuffle(tuner))
        return GRI_NO_MEMORY(error);
    GRI_TRY(gri_number_graph(tuner->graph, &tuner->arena, &tuner->numbering, error));
    GRI_TRY(gri_configurations_create("the tuned configurations", &tuner->configurations, error));
    GRI_TRY(gri_add_exact_configuration(&tuner->numbering, "exact", tuner->configurations, error));
    GRI_TRY(compile(tuner, NULL, &tuner->exact));
    if (tuner->exact.plan->gates.count > 0)
        return GRI_FAIL(error, GR_UNSUPPORTED,
                        "the graph keeps state from one run to the next, so its samples cannot be "
                        "scored one by one");
    GRI_TRY(
        gri_plan_scoring(tuner->exact.plan, tuner->options, &tuner->arena, &tuner->scoring, error));
    tuner->answer = GRI_NEW(&tuner->arena, float, tuner->scoring.width);
    return tuner->answer ? GR_OK : GRI_NO_MEMORY(error);
}

void gri_close_tuner(gri_tuner *tuner)
{
    gri_end_trial(tuner, &tuner->exact);
    gr_configurations_destroy(tuner->configurations);
    gri_arena_free(&tuner->arena);
}

/* ---- Scoring. */

const gr_tensor *gri_gather_batch(gri_tuner *tuner, size_t lane, const gri_sample_set *set,
                                  size_t first)
{
    const gri_samples *samples = &tuner->options->samples;
    const gr_tensor *inputs = &tuner->lanes[lane * samples->input_count];
    for (size_t i = 0; i < samples->input_count; i++) {
        size_t bytes = inputs[i].data ? gr_tensor_bytes(&inputs[i]) / samples->batch : 0;
        for (size_t row = 0; bytes > 0 && row < samples->batch; row++) {
            size_t sample = tuner->order[set->first + (first + row) % set->count];
            memcpy((char *)inputs[i].data + row * bytes,
                   (const char *)samples->inputs[i].data + sample * bytes, bytes);
        }
    }
    return inputs;
}

static gr_status launch(gri_tuner *tuner, gri_trial *trial, size_t lane, const gr_tensor *inputs)
{
    if (!trial->runs[lane])
        GRI_TRY(gr_run_create(trial->plan, &trial->runs[lane], tuner->error));
    return gr_launch(trial->runs[lane], inputs, tuner->options->samples.input_count, NULL,
                     tuner->error);
}

/* A stretch of a set to run. With no tally, the answers are kept as the exact ones. */
typedef struct pass {
    gri_trial *trial;
    gri_sample_set *set;
    size_t first;
    size_t end;
    gri_tally *tally;
} pass;

static gr_status read_answer(gri_tuner *tuner, gr_run *run, size_t row, float *answer)
{
    for (size_t i = 0; i < tuner->scoring.parts.count; i++) {
        size_t width = tuner->scoring.parts.items[i].width;
        gr_tensor output;
        GRI_TRY(gr_request_tensor(run, (int)i, GR_HOST, &output, tuner->error));
        gri_read_floats(&output, row * width, width, answer);
        answer += width;
    }
    return GR_OK;
}

static void tally_sample(const gri_tuner *tuner, const gri_sample_set *set, const float *answer,
                         gri_tally *tally)
{
    const int64_t *labels = tuner->options->samples.labels;
    gri_tally_answer(&tuner->scoring, answer, &set->exact[tally->count * tuner->scoring.width],
                     labels ? &labels[tuner->order[set->first + tally->count]] : NULL, tally);
}

static gr_status collect(gri_tuner *tuner, const pass *work, size_t index, gr_run *run)
{
    size_t batch = tuner->options->samples.batch;
    size_t first = work->first + index * batch;
    GRI_TRY(gr_wait(run, tuner->error));
    for (size_t i = first; i < gri_min(first + batch, work->end); i++) {
        float *answer = work->tally ? tuner->answer : &work->set->exact[i * tuner->scoring.width];
        GRI_TRY(read_answer(tuner, run, i - first, answer));
        if (work->tally)
            tally_sample(tuner, work->set, answer, work->tally);
        else
            work->set->known++;
    }
    return GR_OK;
}

static gr_status run_pass(gri_tuner *tuner, const pass *work)
{
    size_t batch = tuner->options->samples.batch;
    size_t count = (work->end - work->first + batch - 1) / batch;
    size_t lanes = gri_max(tuner->lane_count, 1);
    size_t launched = 0;
    size_t collected = 0;
    gr_status status = GR_OK;
    while (status == GR_OK && collected < count) {
        if (launched < gri_min(count, collected + lanes)) {
            size_t lane = launched % lanes;
            status =
                launch(tuner, work->trial, lane,
                       gri_gather_batch(tuner, lane, work->set, work->first + launched * batch));
            launched += status == GR_OK;
        } else {
            status = collect(tuner, work, collected, work->trial->runs[collected % lanes]);
            collected++;
            if (status == GR_OK)
                status = gri_tuner_poll(tuner);
        }
    }
    for (; collected < launched; collected++)
        gr_wait(work->trial->runs[collected % lanes], NULL);
    return status;
}

gr_status gri_score_trial(gri_tuner *tuner, gri_trial *trial, gri_sample_set *set, size_t end,
                          gri_tally *tally)
{
    gr_status status = GR_OK;
    if (set->known < end)
        status = run_pass(tuner, &(pass){&tuner->exact, set, set->known, end});
    if (trial != &tuner->exact)
        return status == GR_OK && tally->count < end
                   ? run_pass(tuner, &(pass){trial, set, tally->count, end, tally})
                   : status;
    while (tally->count < gri_min(end, set->known))
        tally_sample(tuner, set, &set->exact[tally->count * tuner->scoring.width], tally);
    return status;
}

/* ---- Timing. */

/* The best of a few runs, as the first finds the caches full of the other plan. */
static gr_status take_turn(gri_tuner *tuner, gri_trial *trial, const gr_tensor *inputs, double *ms)
{
    const gri_tuning_hooks *hooks = &tuner->options->hooks;
    if (hooks->time_ms) {
        *ms = hooks->time_ms(hooks->user, &trial->configuration);
        return GR_OK;
    }
    *ms = INFINITY;
    for (int i = 0; i == 0 || (i < MOST_RUNS_IN_TURN && *ms * i < TURN_MS); i++) {
        uint64_t start = gr_now();
        GRI_TRY(launch(tuner, trial, 0, inputs));
        GRI_TRY(gr_wait(trial->runs[0], tuner->error));
        *ms = fmin(*ms, (double)(gr_now() - start + 1) / 1e6);
    }
    return GR_OK;
}

static int compare_doubles(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

gr_status gri_compare_speeds(gri_tuner *tuner, gri_trial *trial, gri_trial *baseline,
                             gri_comparison *comparison)
{
    gri_trial *pair[2] = {trial, baseline};
    double ratios[MOST_ROUNDS];
    double baselines[MOST_ROUNDS];
    double end = gri_tuner_seconds(tuner) + tuner->timing_seconds;
    size_t count = 0;
    do {
        const gr_tensor *inputs = gri_gather_batch(tuner, 0, &tuner->searched, count);
        double ms[2];
        for (size_t turn = count; turn < count + 2; turn++)
            GRI_TRY(take_turn(tuner, pair[turn % 2], inputs, &ms[turn % 2]));
        ratios[count] = ms[1] / ms[0];
        baselines[count++] = ms[1];
        GRI_TRY(gri_tuner_poll(tuner));
    } while (count < FEWEST_ROUNDS || (count < MOST_ROUNDS && tuner->progress.seconds < end));

    qsort(ratios, count, sizeof *ratios, compare_doubles);
    qsort(baselines, count, sizeof *baselines, compare_doubles);
    /* The sign test: the rank of the true median has a deviation of sqrt(count) / 2. */
    size_t sure_rank = (size_t)((double)count / 2 - 0.82 * sqrt((double)count));
    *comparison = (gri_comparison){ratios[count / 2], ratios[sure_rank], baselines[count / 2]};
    return GR_OK;
}
