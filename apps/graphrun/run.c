/* graphrun FILE: runs a graph once, and writes or describes its outputs. */
#include "model.h"
#include "summary.h"
#include "text.h"

#include "base/tensor.h"

static gr_status check_labels(const model *opened, const char *path, const label_set *labels,
                              gr_error *error)
{
    gri_error_set(error, GR_INVALID, "%s: it has %zu label%s, but no output has that many classes",
                  path, labels->count, plural(labels->count));
    for (int i = 0; i < gr_plan_output_count(opened->plan); i++) {
        gr_port port = plan_output(opened, i);
        if (labels_fit(labels, &port.tensor))
            return GR_OK;
        gri_error_append(error, "%s '%s' is %s", i == 0 ? ":" : ",", port.name,
                         gri_shape_text(&port.tensor).text);
    }
    return GR_INVALID;
}

static gr_status run_and_report(const environment *shared, label_set *labels, model *opened,
                                gr_error *error)
{
    const options *given = shared->given;
    if (given->labels)
        GRI_TRY(load_labels(given->labels, labels, error));
    GRI_TRY(open_model(shared, given->operands.items[0], given, REFUSE_MISSING, opened, error));
    if (given->labels)
        GRI_TRY(check_labels(opened, given->labels, labels, error));

    GRI_TRY(run_model(opened, NULL, error));
    GRI_TRY(save_outputs(&opened->outputs, opened->plan, opened->results, error));
    if (given->outputs.count == 0 || given->labels)
        for (int i = 0; i < gr_plan_output_count(opened->plan); i++)
            print_summary(plan_output(opened, i).name, &opened->results[i], labels);
    return GR_OK;
}

gr_status run_command(const environment *shared, gr_error *error)
{
    label_set labels = {0};
    model opened = {0};
    gr_status status = run_and_report(shared, &labels, &opened, error);
    close_model(&opened);
    release_labels(&labels);
    return status;
}
