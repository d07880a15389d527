/* graphrun check: runs folders laid out as in ONNX's test suite. Each has a model.onnx, and folders
 * test_data_set_N that hold input_N.pb and output_N.pb. */
#include "compare.h"
#include "files/test_files.h"
#include "model.h"
#include "text.h"

#include "plan/report.h"

static gr_status compare_outputs(const model *opened, const char *const *paths, gr_error *error)
{
    bool whole_network = gri_plan_describe(opened->plan)->leaf_count > 1;
    for (int i = 0; i < gr_plan_output_count(opened->plan); i++) {
        gr_tensor *expected;
        GRI_TRY(gr_tensor_load(paths[i], &expected, error));
        gr_status status = compare_tensors(&opened->results[i], expected, whole_network, error);
        gr_tensor_destroy(expected);
        GRI_TRY(GRI_IN_CONTEXT(status, error, "output '%s'", plan_output(opened->plan, i).name));
    }
    return GR_OK;
}

static gr_status match_inputs(model *opened, const word_list *paths, gr_error *error)
{
    const gr_node *root = gr_root(opened->graph);
    size_t count = (size_t)gr_node_input_count(root);
    const char **named = match_by_name(paths, root, gr_node_input, count);
    gr_status status = assign_inputs(root, named ? &(word_list){0} : paths, &opened->inputs, error);
    if (named)
        memcpy(opened->inputs.paths, named, count * sizeof *named);
    free(named);
    opened->inputs.is_exact = true;
    return status;
}

static gr_status run_and_compare(model *opened, const word_list *paths, gr_error *error)
{
    const gr_node *root = gr_root(opened->graph);
    size_t count = (size_t)gr_node_output_count(root);
    if (paths->count != count)
        return GRI_FAIL(error, GR_INVALID, "the model has %zu output%s, but %zu output_N.pb", count,
                        plural(count), paths->count);
    const char **named = match_by_name(paths, root, gr_node_output, count);
    gr_status status = prepare_model(opened, REFUSE_MISSING, error);
    if (status == GR_OK)
        status = run_model(opened, NULL, error);
    if (status == GR_OK)
        status = compare_outputs(opened, named ? named : paths->items, error);
    free(named);
    return status;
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
        status = load_model(shared, model_path, &opened, error);
    if (status == GR_OK)
        status = match_inputs(&opened, &inputs, error);
    if (status == GR_OK)
        status = run_and_compare(&opened, &outputs, error);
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
        gr_status status = check_folder(shared, folder, &cause);
        mention_limit_flag(status, &cause);
        if (status == GR_OK) {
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
