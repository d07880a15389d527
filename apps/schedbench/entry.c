#include "entry.h"

#include "base/error.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static gr_status perform(const options *given, const command *commands, gr_error *error)
{
    if (given->help) {
        print_help(given->command);
        return GR_OK;
    }
    if (given->version) {
        printf("schedbench %s\n", gr_version());
        return GR_OK;
    }
    if (!given->command)
        return GRI_FAIL(error, WRONG_CALL, "the command is missing");
    for (const command *row = commands; row->name; row++)
        if (strcmp(row->name, given->command) == 0)
            return row->perform(given, error);
    return GRI_FAIL(error, WRONG_CALL, "unknown command '%s'", given->command);
}

static gr_status flush_results(gr_error *error)
{
    int cause = fflush(stdout) == 0 ? EIO : errno;
    if (ferror(stdout))
        return GRI_FAIL(error, GR_SYSTEM, "cannot write to standard output: %s", strerror(cause));
    return GR_OK;
}

int run_program(int argc, char **argv, const command *commands)
{
    /* hwloc's plug-ins are slow to load and find only devices. OpenBLAS's threads would compete
     * with the workers. */
    setenv("HWLOC_PLUGINS_PATH", "", true);
    setenv("OPENBLAS_NUM_THREADS", "1", true);
    /* A write to a closed pipe, or past the file size limit, should fail and be reported. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);

    options given;
    gr_error error;
    gr_status status = parse_options(argc, argv, &given, &error);
    if (status == GR_OK)
        status = perform(&given, commands, &error);
    if (status == GR_OK)
        status = flush_results(&error);
    if (status == GR_OK)
        return 0;

    fprintf(stderr, "schedbench: %s\n", error.message);
    if (status != WRONG_CALL)
        return 1;
    fputs("See 'schedbench --help'.\n", stderr);
    return 2;
}
