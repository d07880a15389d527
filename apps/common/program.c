#include "program.h"

#include "text.h"

#include <errno.h>
#include <signal.h>

static const char *own_name = "graphrun";
static int write_failure; /* the errno of the first flush that failed, or 0 */

void start_program(const char *name)
{
    own_name = name;
    /* hwloc's plug-ins are slow to load and find only devices. OpenBLAS's threads would compete
     * with the workers. */
    setenv("HWLOC_PLUGINS_PATH", "", true);
    setenv("OPENBLAS_NUM_THREADS", "1", true);
    /* A write to a closed pipe, or past the file size limit, should fail and be reported. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

const char *program_name(void)
{
    return own_name;
}

void flush_results(void)
{
    if (fflush(stdout) != 0 && write_failure == 0)
        write_failure = errno;
}

int finish_program(gr_status status, const gr_error *error, const char *command)
{
    flush_results();
    /* If a write failed within printf and left nothing to flush, its errno is long gone. */
    if (write_failure)
        print_message("cannot write to standard output: %s", strerror(write_failure));
    else if (ferror(stdout))
        print_message("cannot write to standard output");
    if (status != GR_OK && error->message[0])
        print_message("%s", error->message);
    if (status == WRONG_CALL) {
        fprintf(stderr, "See '%s %s%s--help'.\n", own_name, command, *command ? " " : "");
        return 2;
    }
    return status == GR_OK && !ferror(stdout) ? 0 : 1;
}
