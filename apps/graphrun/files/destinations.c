#include "files/destinations.h"

#include "file_paths.h"
#include "text.h"

#include <unistd.h>

static void guard_sources(const model *loaded, file_guard *guard)
{
    const options *given = loaded->shared->given;
    guard_graph(guard, given->operands.items[0], "the graph's file");
    guard_graph(guard, given->beside, "the file of --beside");
    guard_file(guard, given->labels, "the labels");
    guard_file(guard, given->configurations, "the file of --config");
    guard_costs(guard, given->costs);
    for (size_t i = 0; i < given->plugins.count; i++)
        guard_file(guard, given->plugins.items[i], "a plug-in");
    for (size_t i = 0; i < loaded->inputs.count; i++)
        guard_input(guard, loaded->inputs.paths[i]);
}

static gr_status claim_output_folder(file_guard *guard, const char *path, gr_error *error)
{
    if (!is_folder(path) && (ends_with(path, ".npy") || access(path, F_OK) == 0))
        return GRI_FAIL(error, WRONG_CALL,
                        "an input is a folder, so -o must name a folder, not the file '%s'", path);
    return claim_folder(guard, path, error);
}

typedef gr_status claimer(file_guard *guard, const char *path, gr_error *error);

static gr_status claim_outputs(const model *loaded, file_guard *guard, claimer *claim_output,
                               gr_error *error)
{
    const char *trace = loaded->shared->given->trace;
    if (loaded->outputs.count > 0 || trace)
        guard_sources(loaded, guard);
    for (size_t i = 0; i < loaded->outputs.count; i++)
        GRI_TRY(claim_output(guard, loaded->outputs.files[i].path, error));
    return trace ? claim_file(guard, trace, error) : GR_OK;
}

gr_status check_output_files(const model *loaded, gr_error *error)
{
    file_guard guard = {0};
    gr_status status = claim_outputs(loaded, &guard, claim_tensor_file, error);
    release_guard(&guard);
    return status;
}

gr_status check_output_folders(const model *loaded, file_guard *guard, gr_error *error)
{
    return claim_outputs(loaded, guard, claim_output_folder, error);
}

gr_status check_new_files(const model *loaded, const char *const *paths, size_t count,
                          gr_error *error)
{
    file_guard guard = {0};
    guard_sources(loaded, &guard);
    gr_status status = GR_OK;
    for (size_t i = 0; status == GR_OK && i < count; i++)
        status = claim_file(&guard, paths[i], error);
    release_guard(&guard);
    return status;
}
