#include "entry.h"

#include "program.h"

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

int run_program(int argc, char **argv, const command *commands)
{
    start_program("schedbench");
    options given;
    gr_error error;
    gr_status status = parse_options(argc, argv, &given, &error);
    if (status == GR_OK)
        status = perform(&given, commands, &error);
    return finish_program(status, &error, "");
}
