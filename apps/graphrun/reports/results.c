#include "reports/results.h"

#include "elements.h"
#include "files/outputs.h"
#include "reports/classes.h"
#include "reports/json.h"
#include "reports/summary.h"

/* Enough to tell any two float32 apart. */
enum {
    SCORE_DIGITS = 9
};

gr_status choose_format(const options *given, result_format *format, gr_error *error)
{
    *format = (result_format){
        .json = given->json,
        .summaries = !given->json && (given->outputs.count == 0 || given->labels),
    };
    return given->labels ? load_labels(given->labels, &format->labels, error) : GR_OK;
}

static cJSON *start_line(const char *path, const char *status)
{
    cJSON *root = json_create();
    json_add_text(root, "path", path);
    json_add_text(root, "status", status);
    return root;
}

static void add_top_classes(cJSON *top, const gr_tensor *scores, size_t classes,
                            const label_set *labels)
{
    size_t count;
    size_t *picks = pick_classes(scores, classes, &count);
    for (size_t i = 0; i < count; i++) {
        cJSON *entry = json_add_object(top, NULL);
        if (gr_tensor_count(scores) > classes)
            json_add_number(entry, "row", (double)i);
        json_add_number(entry, "class", (double)(picks[i] % classes));
        if (labels->count > 0)
            json_add_text(entry, "label", labels->names[picks[i] % classes]);
        json_add_number(entry, "score",
                        strtod(element_text(scores, picks[i], SCORE_DIGITS).text, NULL));
    }
    free(picks);
}

static void print_json(const label_set *labels, const char *path, const gr_plan *plan,
                       const gr_tensor *tensors)
{
    cJSON *root = start_line(path, "ok");
    cJSON *top = json_add_array(root, "top");
    cJSON *outputs = json_add_array(root, "outputs");
    for (int i = 0; i < gr_plan_output_count(plan); i++) {
        cJSON *output = json_add_object(outputs, NULL);
        json_add_text(output, "name", plan_output(plan, i).name);
        json_add_type_and_shape(output, &tensors[i]);
        size_t classes = count_classes(&tensors[i], labels);
        if (classes > 0 && !top->child)
            add_top_classes(top, &tensors[i], classes, labels);
    }
    json_finish(root);
}

static void print_summaries(const result_format *format, const char *path, const gr_plan *plan,
                            const gr_tensor *tensors)
{
    char *prefix = format->names_the_path ? format_text("%s: ", path) : allocated(strdup(""));
    if (gr_plan_output_count(plan) == 0)
        print_line("%sdone; the graph has no outputs", prefix);
    for (int i = 0; i < gr_plan_output_count(plan); i++) {
        char *title = format_text("%s%s", prefix, plan_output(plan, i).name);
        print_summary(title, &tensors[i], &format->labels);
        free(title);
    }
    free(prefix);
}

void print_result(const result_format *format, const char *path, const gr_plan *plan,
                  const gr_tensor *tensors)
{
    if (format->json)
        print_json(&format->labels, path, plan, tensors);
    if (format->summaries)
        print_summaries(format, path, plan, tensors);
}

void print_failed_result(const result_format *format, const char *path, const char *message)
{
    if (!format->json)
        return;
    cJSON *root = start_line(path, "failed");
    json_add_text(root, "message", message);
    json_finish(root);
}
