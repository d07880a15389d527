/* graphrun check: runs folders laid out as in ONNX's test suite. Each has a model.onnx, and folders
 * test_data_set_N that hold input_N.pb and output_N.pb. */
#include "compare.h"
#include "model.h"
#include "text.h"

#include "plan/report.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <string.h>

/* The paths of the entries that match `pattern`, with 2 before 10. Release the list even after a
 * failure. */
static gr_status list_folder(const char *folder, const char *pattern, word_list *paths,
                             gr_error *error)
{
    struct dirent **entries;
    int count = scandir(folder, &entries, NULL, versionsort);
    if (count < 0)
        return GRI_FAIL(error, GR_SYSTEM, "cannot read the folder: %s", strerror(errno));
    *paths = (word_list){new_array((size_t)count, sizeof *paths->items), 0};
    for (int i = 0; i < count; i++) {
        if (fnmatch(pattern, entries[i]->d_name, FNM_EXTMATCH) == 0)
            paths->items[paths->count++] = format_text("%s/%s", folder, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    return GR_OK;
}

static void release_paths(word_list *paths)
{
    for (size_t i = 0; i < paths->count; i++)
        free((char *)paths->items[i]);
    free(paths->items);
}

static gr_status compare_outputs(const model *opened, const word_list *paths, gr_error *error)
{
    size_t count = (size_t)gr_plan_output_count(opened->plan);
    if (paths->count != count)
        return GRI_FAIL(error, GR_INVALID, "the model has %zu output%s, but %zu output_N.pb", count,
                        plural(count), paths->count);
    bool whole_network = gri_plan_describe(opened->plan)->leaf_count > 1;
    for (size_t i = 0; i < count; i++) {
        gr_tensor *expected;
        GRI_TRY(gr_tensor_load(paths->items[i], &expected, error));
        gr_status status = compare_tensors(&opened->results[i], expected, whole_network, error);
        gr_tensor_destroy(expected);
        GRI_TRY(
            GRI_IN_CONTEXT(status, error, "output '%s'", plan_output(opened->plan, (int)i).name));
    }
    return GR_OK;
}

/* Each set gets a plan of its own, since its shapes may differ. */
static gr_status check_data_set(const environment *shared, const char *model_path,
                                const char *folder, gr_error *error)
{
    word_list inputs = {0};
    word_list outputs = {0};
    model opened = {0};
    gr_status status = list_folder(folder, "input_+([0-9]).pb", &inputs, error);
    if (status == GR_OK)
        status = list_folder(folder, "output_+([0-9]).pb", &outputs, error);
    if (status == GR_OK)
        status = load_model(shared, model_path, &inputs, NULL, &opened, error);
    if (status == GR_OK)
        status = prepare_model(&opened, REFUSE_MISSING, error);
    if (status == GR_OK)
        status = run_model(&opened, NULL, error);
    if (status == GR_OK)
        status = compare_outputs(&opened, &outputs, error);
    close_model(&opened);
    release_paths(&outputs);
    release_paths(&inputs);
    return GRI_IN_CONTEXT(status, error, "%s", basename(folder));
}

static gr_status check_folder(const environment *shared, const char *folder, gr_error *error)
{
    word_list sets = {0};
    char *model_path = format_text("%s/model.onnx", folder);
    gr_status status = list_folder(folder, "test_data_set_+([0-9])", &sets, error);
    if (status == GR_OK && sets.count == 0)
        status = GRI_FAIL(error, GR_INVALID, "it has no folder test_data_set_N");
    for (size_t i = 0; i < sets.count && status == GR_OK; i++)
        status = check_data_set(shared, model_path, sets.items[i], error);
    free(model_path);
    release_paths(&sets);
    return status;
}

gr_status check_command(const environment *shared, gr_error *error)
{
    const options *given = shared->given;
    size_t failed = 0;
    for (size_t i = 0; i < given->operands.count; i++) {
        const char *folder = given->operands.items[i];
        gr_error cause;
        if (check_folder(shared, folder, &cause) == GR_OK) {
            print_line("ok    %s", folder);
        } else {
            print_line("FAIL  %s: %s", folder, cause.message);
            failed++;
        }
        flush_results();
    }
    printf("%zu passed, %zu failed\n", given->operands.count - failed, failed);
    error->message[0] = '\0';
    return failed > 0 ? GR_INVALID : GR_OK;
}
