/* graphrun export FILE: writes a graph as C for a microcontroller. */
#include "model.h"

#include "export/export.h"
#include "formats/file.h"

#include <errno.h>
#include <sys/stat.h>

static gr_status read_flags(const environment *shared, gri_export_options *wanted, gr_error *error)
{
    const options *given = shared->given;
    if (!given->target || !given->name || !given->folder)
        return GRI_FAIL(error, WRONG_CALL, "export needs --target, --name and -o");
    *wanted = (gri_export_options){.name = given->name, .compiling.rounding = shared->rounding};
    bool are_right = gri_find_export_target(given->target, &wanted->target, error) == GR_OK &&
                     gri_check_bundle_name(given->name, error) == GR_OK;
    return are_right ? GR_OK : WRONG_CALL;
}

static gr_status export_model(model *loaded, gri_export_options *wanted, gri_bundle *bundle,
                              gr_error *error)
{
    const char *folder = loaded->shared->given->folder;
    GRI_TRY(
        read_inputs(loaded->shared, gr_root(loaded->graph), ASSUME_SHAPE, &loaded->inputs, error));
    wanted->compiling.inputs = loaded->inputs.tensors;
    wanted->compiling.input_count = loaded->inputs.count;
    GRI_TRY(gri_bundle_make(loaded->graph, wanted, bundle, error));
    if (mkdir(folder, 0777) != 0 && errno != EEXIST)
        return GRI_SYSTEM_FAILURE(error, folder, "make the folder");
    return gri_bundle_save(bundle, folder, error);
}

gr_status export_command(const environment *shared, gr_error *error)
{
    gri_export_options wanted;
    GRI_TRY(read_flags(shared, &wanted, error));
    model loaded = {0};
    gri_bundle bundle = {0};
    gr_status status = load_main_model(shared, &loaded, error);
    if (status == GR_OK)
        status = export_model(&loaded, &wanted, &bundle, error);
    gri_bundle_free(&bundle);
    close_model(&loaded);
    return status;
}
