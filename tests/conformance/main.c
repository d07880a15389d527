/* The suite that every back end must pass.
 *
 *     test_conformance             the built-in back ends, and the test device in each mode
 *     test_conformance PLUGIN...   the back ends of those plug-ins */
#include "conformance/subject.h"

#include <stdio.h>

static int try_subjects(bool only_foreign)
{
    int failures = 0;
    for (size_t i = 0; (candidate = subject_at(i)); i++) {
        if (only_foreign && !candidate->is_foreign)
            continue;
        printf("---- %s\n", candidate->name);
        failures += try_ops() + try_graphs() + try_runs();
    }
    puts("---- all together");
    return failures + try_placements();
}

int main(int argc, char **argv)
{
    gr_error error;
    int failures = 1;
    if (gather_subjects(argv + 1, argc - 1, &error) == GR_OK)
        failures = try_subjects(argc > 1);
    else
        fprintf(stderr, "%s\n", error.message);
    dismiss_subjects();
    return failures > 0;
}
