/* graphrun bench: times a graph from its launch until its outputs are in the caller's hands. */
#include "background.h"
#include "files/destinations.h"
#include "median.h"
#include "reports/profile.h"
#include "text.h"
#include "times.h"

#include <math.h>
#include <string.h>

typedef struct bench {
    const environment *shared;
    model timed;
    model beside;
    gr_stream *stream; /* with --max-loss, it takes the timed runs */
    size_t runs;
    double *times;
    size_t missed_deadlines;
    size_t *variant_runs; /* how many of the timed runs each made */
    int last_variant;
    size_t switches;
    double beside_per_second;
    double median_ms;
    double p99_ms;
    double min_ms;
    size_t peak_rss_bytes;
    profile steps;
} bench;

/* Not from getrusage, whose figure survives exec: it would be that of a large parent process. Gives
 * 0 where there is no /proc. */
static size_t peak_rss_bytes(void)
{
    static const char key[] = "VmHWM:";
    FILE *file = fopen("/proc/self/status", "r");
    if (!file)
        return 0;
    size_t kibibytes = 0;
    char line[256];
    while (fgets(line, sizeof line, file))
        if (strncmp(line, key, strlen(key)) == 0)
            kibibytes = strtoul(line + strlen(key), NULL, 10);
    fclose(file);
    return kibibytes * 1024;
}

static void count_variant(bench *state, const gr_run *run)
{
    int taken = 0;
    while (strcmp(gr_plan_variant(state->timed.plan, taken), gr_run_variant(run)) != 0)
        taken++;
    state->variant_runs[taken]++;
    state->switches += taken != state->last_variant;
    state->last_variant = taken;
}

static int busiest_variant(const bench *state)
{
    int busiest = 0;
    for (int i = 1; gr_plan_variant(state->timed.plan, i); i++)
        if (state->variant_runs[i] > state->variant_runs[busiest])
            busiest = i;
    return busiest;
}

static gr_status time_back_to_back(bench *state, gr_error *error)
{
    gr_launch_options traced = {.size = sizeof traced, .trace = state->shared->trace};
    for (size_t i = 0; i < state->runs; i++) {
        uint64_t start = gr_now();
        GRI_TRY(run_model(&state->timed, &traced, error));
        state->times[i] = ms_since(start);
        count_variant(state, state->timed.run);
    }
    return GR_OK;
}

/* The results stay valid until the next push. */
static gr_status run_frame(bench *state, uint64_t deadline, gr_error *error)
{
    const input_set *inputs = &state->timed.inputs;
    gr_frame frame = {sizeof frame, inputs->tensors, inputs->count, .deadline = deadline};
    gr_result result = {.size = sizeof result};
    GRI_TRY(gr_push(state->stream, &frame, GR_FOREVER, error));
    GRI_TRY(gr_pop(state->stream, &result, GR_FOREVER, error));
    if (result.status != GR_OK)
        return GRI_FAIL(error, result.status, "%s", result.message);
    count_variant(state, result.run);
    gr_status status = request_results(&state->timed, result.run, error);
    gr_release_result(state->stream, &result);
    return status;
}

static gr_status run_by(bench *state, uint64_t deadline, gr_error *error)
{
    if (state->stream)
        return run_frame(state, deadline, error);
    gr_launch_options terms = {
        .size = sizeof terms, .deadline = deadline, .trace = state->shared->trace};
    GRI_TRY(run_model(&state->timed, &terms, error));
    count_variant(state, state->timed.run);
    return GR_OK;
}

/* The schedule never slips: after a late run the next starts at once, and its wait counts. */
static gr_status time_at_rate(bench *state, double rate, gr_error *error)
{
    uint64_t first = gr_now();
    uint64_t due = first;
    for (size_t i = 0; i < state->runs; i++) {
        uint64_t next_due = first + (uint64_t)llround((double)(i + 1) * 1e9 / rate);
        GRI_TRY(run_by(state, next_due, error));
        uint64_t end = gr_now();
        state->times[i] = ms_between(due, end);
        state->missed_deadlines += end > next_due;
        due = next_due;
        /* The rest of the last period matters only to what runs beside. */
        if (end < due && (i + 1 < state->runs || state->beside.run))
            sleep_until(due);
    }
    return GR_OK;
}

static gr_status time_runs(bench *state, gr_error *error)
{
    double rate = state->shared->given->rate;
    return rate > 0 ? time_at_rate(state, rate, error) : time_back_to_back(state, error);
}

static gr_status time_runs_under_load(bench *state, gr_error *error)
{
    background load;
    gr_status status = start_background(&state->beside, state->shared->trace, &load, error);
    if (status == GR_OK) {
        gr_status timing = time_runs(state, error);
        status = stop_background(&load, &state->beside_per_second, timing == GR_OK ? error : NULL);
        GRI_TRY(timing);
    }
    return GRI_IN_CONTEXT(status, error, "--beside");
}

static gr_status measure(bench *state, gr_error *error)
{
    state->variant_runs = new_array(variant_count(state->timed.plan), sizeof *state->variant_runs);
    gr_stream_options steered = {.size = sizeof steered,
                                 .in_flight = 1,
                                 .trace = state->shared->trace,
                                 .max_loss = state->shared->given->max_loss};
    if (steered.max_loss > 0)
        GRI_TRY(gr_stream_create(state->timed.plan, &steered, &state->stream, error));
    double warm_ms;
    GRI_TRY(warm_up(&state->timed, &warm_ms, error));
    GRI_TRY(state->beside.run ? time_runs_under_load(state, error) : time_runs(state, error));
    state->median_ms = sort_for_median(state->times, state->runs);
    state->p99_ms = state->times[state->runs - 1 - state->runs / 100]; /* the nearest rank */
    state->min_ms = state->times[0];
    state->peak_rss_bytes = peak_rss_bytes();
    return GR_OK;
}

static void print_json(const bench *state)
{
    const environment *shared = state->shared;
    cJSON *root = json_create();
    json_add_time(root, "median_ms", state->median_ms);
    json_add_time(root, "p99_ms", state->p99_ms);
    json_add_time(root, "min_ms", state->min_ms);
    json_add_number(root, "runs", (double)state->runs);
    json_add_time(root, "load_ms", state->timed.load_ms);
    json_add_number(root, "peak_rss_bytes", (double)state->peak_rss_bytes);
    json_add_number(root, "threads", gr_runtime_threads(shared->runtime));
    json_add_text(root, "isa", gr_runtime_instruction_set(shared->runtime));
    cJSON *variants = json_add_object(root, "variant_runs");
    for (int i = 0; gr_plan_variant(state->timed.plan, i); i++)
        json_add_number(variants, gr_plan_variant(state->timed.plan, i),
                        (double)state->variant_runs[i]);
    if (shared->given->rate > 0) {
        json_add_number(root, "rate_hz", shared->given->rate);
        json_add_number(root, "missed_deadlines", (double)state->missed_deadlines);
    }
    if (state->stream)
        json_add_number(root, "switches", (double)state->switches);
    if (shared->given->beside)
        json_add_number(root, "beside_per_s", state->beside_per_second);
    if (shared->given->profile)
        add_profile(root, &state->steps);
    json_finish(root);
}

static void print_text(const bench *state)
{
    const environment *shared = state->shared;
    int threads = gr_runtime_threads(shared->runtime);
    printf("median %.4f ms, p99 %.4f ms, min %.4f ms\n", state->median_ms, state->p99_ms,
           state->min_ms);
    printf("%zu run%s on %d thread%s (%s); loaded in %.1f ms; peak memory %s\n", state->runs,
           plural(state->runs), threads, plural((size_t)threads),
           gr_runtime_instruction_set(shared->runtime), state->timed.load_ms,
           bytes_text(state->peak_rss_bytes).text);
    const gr_plan *plan = state->timed.plan;
    for (int i = 0; variant_count(plan) > 1 && gr_plan_variant(plan, i); i++)
        print_line("variant %s made %zu run%s", gr_plan_variant(plan, i), state->variant_runs[i],
                   plural(state->variant_runs[i]));
    if (shared->given->rate > 0)
        printf("at %.10g Hz, %zu missed deadline%s\n", shared->given->rate, state->missed_deadlines,
               plural(state->missed_deadlines));
    if (state->stream)
        printf("%.1f%% of deadlines met, with %zu change%s of configuration\n",
               100 * (1 - (double)state->missed_deadlines / (double)state->runs), state->switches,
               plural(state->switches));
    if (shared->given->beside)
        print_line("beside it, %s ran %.2f times a second", shared->given->beside,
                   state->beside_per_second);
    if (shared->given->profile) {
        putchar('\n');
        print_profile(&state->steps);
    }
}

static gr_status open_beside(bench *state, gr_error *error)
{
    model *beside = &state->beside;
    gr_status status = load_model(state->shared, state->shared->given->beside, beside, error);
    if (status == GR_OK)
        status = assign_inputs(gr_root(beside->graph), &(word_list){0}, &beside->inputs, error);
    if (status == GR_OK)
        status = prepare_model(beside, FILL_RANDOMLY, error);
    if (status == WRONG_CALL)
        gri_error_append(error, "; but -i and --shape are only for the timed model");
    return GRI_IN_CONTEXT(status, error, "--beside");
}

static gr_status measure_and_report(bench *state, gr_error *error)
{
    const options *given = state->shared->given;
    model *timed = &state->timed;
    if (given->max_loss > 0 && (given->rate == 0 || !given->configurations))
        return GRI_FAIL(error, WRONG_CALL, "--max-loss needs --rate and --config");
    GRI_TRY(load_main_model(state->shared, timed, error));
    GRI_TRY(check_output_files(timed, error));
    GRI_TRY(prepare_model(timed, FILL_RANDOMLY, error));
    if (given->beside)
        GRI_TRY(open_beside(state, error));
    GRI_TRY(measure(state, error));
    GRI_TRY(save_outputs(&timed->outputs, timed->plan, timed->results, error));
    if (given->profile)
        GRI_TRY(take_profile(timed, busiest_variant(state), state->runs, &state->steps, error));
    (given->json ? print_json : print_text)(state);
    return GR_OK;
}

gr_status bench_command(const environment *shared, gr_error *error)
{
    size_t runs = (size_t)shared->given->runs;
    bench state = {.shared = shared, .runs = runs, .times = new_array(runs, sizeof *state.times)};
    gr_status status = measure_and_report(&state, error);
    gr_stream_destroy(state.stream);
    release_profile(&state.steps);
    close_model(&state.beside);
    close_model(&state.timed);
    free(state.variant_runs);
    free(state.times);
    return status;
}
