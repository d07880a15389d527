/* graphrun tune FILE: searches for configurations that trade accuracy for speed. */
#include "files/destinations.h"
#include "files/sample_files.h"
#include "reports/front.h"
#include "text.h"

#include <math.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <unistd.h>

/* ---- Progress, and Ctrl-C. */

static atomic_uint interruptions;

static void count_interruption(int signal_number)
{
    (void)signal_number;
    interruptions++;
}

typedef struct watcher {
    double budget;
    bool is_on_terminal;
    int shown_width;
    const char *activity;
    double shown_at;
    gri_haste haste;
    double interrupted_at;
    unsigned heeded; /* interruptions */
} watcher;

static void clear_progress(watcher *watch)
{
    if (watch->shown_width > 0)
        fprintf(stderr, "\r%*s\r", watch->shown_width, "");
    watch->shown_width = 0;
}

/* A terminal has one line that changes, and a log a new line now and then. */
static void show_progress(watcher *watch, const gri_tuning_progress *progress)
{
    double interval = watch->is_on_terminal ? 0.2 : 10;
    if (progress->activity == watch->activity && progress->seconds < watch->shown_at + interval)
        return;
    watch->activity = progress->activity;
    watch->shown_at = progress->seconds;
    char *line =
        format_text("%.0f of %g s, %zu tried, best %.2fx: %s", progress->seconds, watch->budget,
                    progress->tried, progress->best_speedup, progress->activity);
    if (watch->is_on_terminal)
        watch->shown_width = fprintf(stderr, "\r%-*s", watch->shown_width, line) - 1;
    else
        print_message("%s", line);
    free(line);
}

/* Signals that come together count as one: `timeout` sends to the process and then its group. */
static gri_haste watch_progress(void *user, const gri_tuning_progress *progress)
{
    watcher *watch = user;
    unsigned count = interruptions;
    if (count > watch->heeded && watch->haste == GRI_GO_ON) {
        clear_progress(watch);
        print_message("checking the best so far; Ctrl-C again keeps only what has been checked");
        watch->haste = GRI_WIND_UP;
        watch->interrupted_at = progress->seconds;
    } else if (count > watch->heeded && progress->seconds > watch->interrupted_at + 0.1) {
        watch->haste = GRI_STOP_NOW;
        signal(SIGINT, SIG_DFL); /* a third ends a program that is stuck */
        signal(SIGTERM, SIG_DFL);
    }
    watch->heeded = count;
    show_progress(watch, progress);
    return watch->haste;
}

static gr_status tune_under_watch(const model *loaded, gri_tuning_options wanted,
                                  gri_tuning *tuning, gr_error *error)
{
    watcher watch = {loaded->shared->given->seconds, isatty(STDERR_FILENO)};
    wanted.hooks = (gri_tuning_hooks){watch_progress, .user = &watch};
    struct sigaction counting = {.sa_handler = count_interruption, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &counting, NULL);
    sigaction(SIGTERM, &counting, NULL);
    gr_status status = gri_tune(loaded->shared->runtime, loaded->graph, &wanted, tuning, error);
    clear_progress(&watch);
    return status;
}

/* ---- The command. */

typedef struct job {
    model loaded;
    gri_tuning_options wanted;
    int64_t *labels;
    char *plot; /* or NULL */
    gri_tuning tuning;
} job;

static gr_status read_flags(const environment *shared, gri_tuning_options *wanted, gr_error *error)
{
    const options *given = shared->given;
    if (given->inputs.count == 0 || given->max_loss < 0 || !given->tuned)
        return GRI_FAIL(error, WRONG_CALL, "tune needs --samples, --max-loss and -o");
    *wanted = (gri_tuning_options){
        .compiling = {.rounding = shared->rounding,
                      .no_winograd = given->no_winograd,
                      .policy = shared->policy},
        .max_loss = given->max_loss,
        .seconds = given->seconds,
        .seed = (uint64_t)given->seed,
        .keeps_to_hpvm = given->hpvm_only,
    };
    if (!given->agreement)
        return GR_OK;
    wanted->metric = strcmp(given->agreement, "class") == 0 ? GRI_BY_CLASS : GRI_BY_VALUE;
    if (wanted->metric == GRI_BY_VALUE && strcmp(given->agreement, "values") != 0)
        return GRI_FAIL(error, WRONG_CALL, "--agreement takes class or values, not '%s'",
                        given->agreement);
    return GR_OK;
}

/* The path with .svg for its ending; NULL where nothing can lie beside it, as for a pipe. */
static char *plot_path(const char *path)
{
    struct stat facts;
    if (starts_with(path, "/dev/") || (stat(path, &facts) == 0 && !S_ISREG(facts.st_mode)))
        return NULL;
    const char *name = basename(path);
    const char *ending = strrchr(name, '.');
    if (!ending || ending == name || strcmp(ending, ".svg") == 0)
        return format_text("%s.svg", path);
    return format_text("%.*s.svg", (int)(ending - path), path);
}

static void explain(const job *work)
{
    const gri_tuning *tuning = &work->tuning;
    size_t count = tuning->held_out_count;
    if (tuning->tried > 0 && tuning->finest_bound > work->wanted.max_loss)
        print_message(
            "warning: %zu held-out samples cannot show a loss to be under %.2g points, so "
            "only what lost next to nothing on them was kept%s",
            count, tuning->finest_bound,
            count < work->wanted.samples.count / 2 ? "; a longer --time would use more"
                                                   : "; more samples would help");
    if (tuning->configurations->list.count > 1)
        return;
    const char *reason = "nothing that was tried was both faster and within the limit";
    if (tuning->tried == 0)
        reason = tuning->was_cut_short ? "the search ended before it had tried anything"
                                       : "the graph has no op that a knob applies to";
    print_message("%s, so there is only the exact configuration", reason);
}

static gr_status perform_job(const environment *shared, job *work, gr_error *error)
{
    const options *given = shared->given;
    uint64_t start = gr_now();
    gri_samples *samples = &work->wanted.samples;
    GRI_TRY(read_flags(shared, &work->wanted, error));
    GRI_TRY(load_main_model(shared, &work->loaded, error));
    work->plot = plot_path(given->tuned);
    GRI_TRY(check_new_files(&work->loaded, (const char *[]){given->tuned, work->plot},
                            work->plot ? 2 : 1, error));
    GRI_TRY(read_samples(&work->loaded, samples, error));
    if (given->labels)
        GRI_TRY(read_sample_labels(given->labels, samples->count, &work->labels, error));
    samples->labels = work->labels;

    work->wanted.seconds =
        fmax(given->seconds - (double)(gr_now() - start) / 1e9, given->seconds / 2);
    GRI_TRY(tune_under_watch(&work->loaded, work->wanted, &work->tuning, error));
    GRI_TRY(gr_configurations_save(work->tuning.configurations, given->tuned, error));
    if (work->plot)
        GRI_TRY(save_front_plot(&work->tuning, &work->wanted, work->plot, error));
    explain(work);
    print_front(&work->tuning, &work->wanted);
    print_line("Wrote %s%s%s.", given->tuned, work->plot ? " and " : "",
               work->plot ? work->plot : "");
    return GR_OK;
}

gr_status tune_command(const environment *shared, gr_error *error)
{
    job work = {0};
    gr_status status = perform_job(shared, &work, error);
    gr_configurations_destroy(work.tuning.configurations);
    free(work.plot);
    free(work.labels);
    close_model(&work.loaded);
    return status;
}
