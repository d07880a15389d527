/* graphrun FILE: runs a graph once, or on each file of a folder, and writes or describes its
 * outputs. */
#include "files/destinations.h"
#include "streaming.h"

static gr_status run_and_save(model *loaded, const label_set *labels, gr_error *error)
{
    gr_launch_options terms = {.size = sizeof terms, .trace = loaded->shared->trace};
    GRI_TRY(prepare_model(loaded, REFUSE_MISSING, error));
    GRI_TRY(check_labels(labels, loaded->plan, error));
    GRI_TRY(run_model(loaded, &terms, error));
    return save_outputs(&loaded->outputs, loaded->plan, loaded->results, error);
}

static const char *first_path(const input_set *inputs)
{
    for (size_t i = 0; i < inputs->count; i++)
        if (inputs->paths[i])
            return inputs->paths[i];
    return NULL;
}

static gr_status run_once(model *loaded, const result_format *format, gr_error *error)
{
    GRI_TRY(check_output_files(loaded, error));
    gr_status status = run_and_save(loaded, &format->labels, error);
    if (status == GR_OK)
        print_result(format, first_path(&loaded->inputs), loaded->plan, loaded->results);
    else if (status != WRONG_CALL)
        print_failed_result(format, first_path(&loaded->inputs), error->message);
    return status;
}

gr_status run_command(const environment *shared, gr_error *error)
{
    const options *given = shared->given;
    result_format format;
    model loaded = {0};
    gr_status status = choose_format(given, &format, error);
    if (status == GR_OK)
        status = load_main_model(shared, &loaded, error);
    if (status == GR_OK) {
        format.names_the_path = mark_folders(&loaded.inputs);
        status = (format.names_the_path ? stream_folders : run_once)(&loaded, &format, error);
    }
    close_model(&loaded);
    release_labels(&format.labels);
    return status;
}
