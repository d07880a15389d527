#include "files/inputs.h"

#include "elements.h"
#include "extents.h"
#include "file_paths.h"
#include "files/input_file.h"
#include "files/port_file.h"
#include "images/image_input.h"

#include "base/tensor.h"
#include "graph/graph.h"

#include <unistd.h>

static gr_port declared_input(const gr_node *root, size_t index)
{
    gr_port port = {.size = sizeof port};
    gr_node_input(root, (int)index, &port);
    return port;
}

static bool has_default(const gr_node *root, size_t index)
{
    return declared_input(root, index).tensor.data != NULL;
}

static gr_status refuse_unknown_name(const gr_node *root, const char *name, gr_error *error)
{
    gri_error_set(error, WRONG_CALL, "the graph has no input '%s'", name);
    gr_port port = {.size = sizeof port};
    for (int i = 0; gr_node_input(root, i, &port); i++)
        gri_error_append(error, "%s'%s'", i == 0 ? "; it has " : ", ", port.name);
    return WRONG_CALL;
}

/* Enters a named file in `paths`, or adds an unnamed one to `unnamed`. */
static gr_status sort_argument(const gr_node *root, const char *argument, const char **paths,
                               word_list *unnamed, gr_error *error)
{
    gr_status status = GR_OK;
    port_file file = split_port_file(argument, root, gr_node_input);
    if (!file.name || (file.port < 0 && access(argument, F_OK) == 0))
        unnamed->items[unnamed->count++] = argument;
    else if (file.port < 0)
        status = refuse_unknown_name(root, file.name, error);
    else if (!*file.path)
        status = GRI_FAIL(error, WRONG_CALL, "'-i %s' has no path", argument);
    else if (paths[file.port])
        status = GRI_FAIL(error, WRONG_CALL, "input '%s' is given twice", file.name);
    else
        paths[file.port] = file.path;
    free(file.name);
    return status;
}

/* In declared order; but an input with a default takes a file only if the others can spare it,
 * since models list their weights among the inputs, and sometimes first. */
static gr_status place_unnamed(const gr_node *root, const word_list *unnamed, const char **paths,
                               size_t count, gr_error *error)
{
    size_t needed = 0;
    for (size_t i = 0; i < count; i++)
        needed += !paths[i] && !has_default(root, i);

    size_t placed = 0;
    for (size_t i = 0; i < count && placed < unnamed->count; i++) {
        if (paths[i] || (has_default(root, i) && unnamed->count - placed <= needed))
            continue;
        needed -= !has_default(root, i);
        paths[i] = unnamed->items[placed++];
    }
    if (placed < unnamed->count)
        return GRI_FAIL(error, WRONG_CALL, "the graph has %zu input%s, and none is left for '%s'",
                        count, plural(count), unnamed->items[placed]);
    return GR_OK;
}

static gr_status assign_paths(const gr_node *root, const word_list *arguments, const char **paths,
                              size_t count, gr_error *error)
{
    word_list unnamed = {new_array(arguments->count, sizeof *unnamed.items), 0};
    gr_status status = GR_OK;
    for (size_t i = 0; i < arguments->count && status == GR_OK; i++)
        status = sort_argument(root, arguments->items[i], paths, &unnamed, error);
    if (status == GR_OK)
        status = place_unnamed(root, &unnamed, paths, count, error);
    free(unnamed.items);
    return status;
}

static gr_status refuse_dash(const char *path, gr_error *error)
{
    if (path && strcmp(path, "-") == 0)
        return GRI_FAIL(error, WRONG_CALL,
                        "'-' is not a path: standard input is /dev/stdin, and ./- has that name");
    return GR_OK;
}

static gr_status read_file(const environment *shared, size_t index, input_set *inputs,
                           gr_error *error)
{
    const char *path = inputs->paths[index];
    gr_tensor **owned = &inputs->owned[index];
    GRI_TRY(inputs->is_exact ? gr_tensor_load(path, owned, error)
                             : read_input_file(shared, path, &inputs->wanted[index], owned,
                                               &inputs->is_unfinished[index], error));
    inputs->has_image |= inputs->is_unfinished[index];
    inputs->tensors[index] = **owned;
    return GR_OK;
}

static gr_status read_files(const environment *shared, const gr_node *root, missing_inputs missing,
                            input_set *inputs, gr_error *error)
{
    for (size_t i = 0; i < inputs->count; i++) {
        const char *name = declared_input(root, i).name;
        if (inputs->wanted[i].type == GR_POINTER && (missing != ASSUME_SHAPE || inputs->paths[i]))
            return GRI_FAIL(error, GR_UNSUPPORTED,
                            "input '%s' is a pointer, which only a program can supply", name);
        if (!inputs->paths[i] || inputs->is_streamed[i])
            continue;
        gr_status status = read_file(shared, i, inputs, error);
        GRI_TRY(GRI_IN_CONTEXT(status, error, "input '%s'", name));
    }
    return GR_OK;
}

static gr_status refuse_missing(const options *given, const char *name, const gr_tensor *wanted,
                                bool shape_would_do, gr_error *error)
{
    return GRI_FAIL(
        error, WRONG_CALL, "input '%s' (%s) needs a file%s%s", name, gri_tensor_text(wanted).text,
        takes_flag(given->command, "-i") ? " from -i" : "", shape_would_do ? ", or --shape" : "");
}

static gr_status assume_shape(const options *given, const char *name, const gr_tensor *wanted,
                              missing_inputs missing, gr_tensor *assumed, gr_error *error)
{
    bool shape_would_do = missing != REFUSE_MISSING && wanted->type != GR_NO_TYPE;
    if (!shape_would_do || wanted->rank == GR_ANY)
        return refuse_missing(given, name, wanted, shape_would_do, error);
    *assumed = *wanted;
    for (int axis = 0; axis < assumed->rank; axis++)
        if (assumed->shape[axis] == GR_ANY)
            assumed->shape[axis] = 1;
    if (!gri_same_shape(assumed, wanted))
        print_message("input '%s' is %s; taking it as %s (--shape gives another)", name,
                      gri_shape_text(wanted).text, gri_shape_text(assumed).text);
    return GR_OK;
}

static gr_status make_up_input(const environment *shared, const char *name, size_t index,
                               missing_inputs missing, input_set *inputs, gr_error *error)
{
    gr_tensor *tensor = &inputs->tensors[index];
    GRI_TRY(assume_shape(shared->given, name, &inputs->wanted[index], missing, tensor, error));
    if (missing != FILL_RANDOMLY)
        return GR_OK;
    gr_status status = create_within_limits(&shared->limits, tensor, &inputs->owned[index], error);
    if (status == GR_OK)
        fill_randomly(inputs->owned[index], (unsigned)index);
    return GRI_IN_CONTEXT(status, error, "input '%s'", name);
}

gr_status assign_inputs(const gr_node *root, const word_list *arguments, input_set *inputs,
                        gr_error *error)
{
    size_t count = (size_t)gr_node_input_count(root);
    *inputs = (input_set){
        .count = count,
        .paths = new_array(count, sizeof *inputs->paths),
        .is_streamed = new_array(count, sizeof *inputs->is_streamed),
        .wanted = new_array(count, sizeof *inputs->wanted),
        .tensors = new_array(count, sizeof *inputs->tensors),
        .owned = new_array(count, sizeof *inputs->owned),
        .is_unfinished = new_array(count, sizeof *inputs->is_unfinished),
    };
    GRI_TRY(assign_paths(root, arguments, inputs->paths, count, error));
    for (size_t i = 0; i < count; i++)
        GRI_TRY(refuse_dash(inputs->paths[i], error));
    /* A file replaces the default, so it need only fit the declaration that the default hides. */
    for (size_t i = 0; i < count; i++)
        inputs->wanted[i] =
            inputs->paths[i] ? root->inputs.items[i].tensor : declared_input(root, i).tensor;
    return GR_OK;
}

bool mark_folders(input_set *inputs)
{
    bool any = false;
    for (size_t i = 0; i < inputs->count; i++) {
        inputs->is_streamed[i] = inputs->paths[i] && is_folder(inputs->paths[i]);
        any = any || inputs->is_streamed[i];
    }
    return any;
}

gr_status read_inputs(const environment *shared, const gr_node *root, missing_inputs missing,
                      input_set *inputs, gr_error *error)
{
    GRI_TRY(read_files(shared, root, missing, inputs, error));
    if (missing != REFUSE_MISSING) {
        share_extents(root, inputs->tensors, inputs->wanted);
        share_extents(root, inputs->wanted, inputs->wanted);
    }
    for (size_t i = 0; i < inputs->count; i++)
        if (!inputs->paths[i] && !inputs->wanted[i].data)
            GRI_TRY(make_up_input(shared, declared_input(root, i).name, i, missing, inputs, error));
    return GR_OK;
}

gr_status finish_images(const environment *shared, const input_set *inputs, const gr_plan *plan,
                        const gr_tensor *tensors, bool *is_unfinished, gr_error *error)
{
    gr_port port = {.size = sizeof port};
    for (size_t i = 0; gr_plan_input(plan, (int)i, &port); i++) {
        if (!is_unfinished[i])
            continue;
        gr_status status =
            finish_image(&shared->recipe, &inputs->wanted[i], &port, &tensors[i], error);
        GRI_TRY(GRI_IN_CONTEXT(status, error, "input '%s'", port.name));
        is_unfinished[i] = false;
    }
    return GR_OK;
}

void release_inputs(input_set *inputs)
{
    for (size_t i = 0; i < inputs->count; i++)
        gr_tensor_destroy(inputs->owned[i]);
    free(inputs->is_unfinished);
    free(inputs->owned);
    free(inputs->tensors);
    free(inputs->wanted);
    free(inputs->is_streamed);
    free(inputs->paths);
}
