#include "simulation.h"

#include "../../apps/schedbench/plugins.h"
#include "../../apps/schedbench/trial.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* Small, so that the time goes to new inputs and not to planning. */
enum {
    MAX_PLACES = 2000
};

const char *file_of(int which, const void *data, size_t bytes)
{
    static int files[2];
    static char paths[2][32];
    if (!paths[which][0]) {
        files[which] = memfd_create("fuzz", MFD_CLOEXEC);
        snprintf(paths[which], sizeof paths[which], "/proc/self/fd/%d", files[which]);
    }
    if (ftruncate(files[which], 0) != 0 || pwrite(files[which], data, bytes, 0) != (ssize_t)bytes)
        abort();
    return paths[which];
}

static void simulate(const scenario *setting, size_t choice)
{
    static const char *const names[] = {"steal", "fifo", "critical-path", "eft",
                                        "edf",   "heft", "cpop",          "peft"};
    const gr_policy *policy;
    trial attempt = {0};
    outcome result = {0};
    gr_error error;
    if (choose_policy(NULL, names[choice % GRI_COUNT(names)], &policy, &error) != GR_OK ||
        prepare_trial(setting, 1, choice % 3 == 0 ? 0.3 : 0, &attempt, &error) != GR_OK ||
        run_trial(&attempt, policy, &result, &error) != GR_OK) {
        fprintf(stderr, "%s\n", error.message);
        abort();
    }
    free(result.slots);
    release_trial(&attempt);
}

static gr_status read_and_simulate(const options *given, size_t choice)
{
    scenario setting;
    gr_error error = {0};
    gr_status status = make_scenario(given, 1, &setting, &error);
    if (status != GR_OK && !error.message[0])
        abort();
    const gr_problem *problem = &setting.problem;
    if (status == GR_OK && (uint64_t)problem->task_count * problem->processor_count <= MAX_PLACES)
        simulate(&setting, choice);
    release_scenario(&setting);
    return status;
}

void simulate_files(const char *graph, const char *machine_file, size_t choice)
{
    char *words[] = {"schedbench", "simulate", "file", "--frames", "2", NULL};
    options given;
    gr_error error;
    if (parse_options(GRI_COUNT(words) - 1, words, &given, &error) != GR_OK)
        abort();
    given.file = graph;
    given.machine = machine_file;
    if (read_and_simulate(&given, choice) == WRONG_CALL) {
        given.processors = 3;
        read_and_simulate(&given, choice);
    }
}
