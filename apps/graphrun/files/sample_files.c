#include "files/sample_files.h"

#include "elements.h"

#include <math.h>

/* ---- Samples. */

/* Whether the axes of the two from the second on differ only by extents of 1. */
static bool are_alike_but_for_ones(const gr_tensor *a, const gr_tensor *b)
{
    for (int i = 1, j = 1;; i++, j++) {
        while (i < a->rank && a->shape[i] == 1)
            i++;
        while (j < b->rank && b->shape[j] == 1)
            j++;
        if (i >= a->rank || j >= b->rank)
            return i >= a->rank && j >= b->rank;
        if (a->shape[i] != b->shape[j])
            return false;
    }
}

/* The file's first axis counts the samples. It either stands for the input's batch axis, or comes
 * before a whole input. Gives the input of one run. */
static gr_status fit_samples(const gr_tensor *file, gr_tensor wanted, gr_tensor *input,
                             size_t *batch, gr_error *error)
{
    wanted.type = file->type;
    wanted.data = file->data;
    *batch = 1;
    if (file->rank > 0 && wanted.rank != GR_ANY) {
        *input = (gr_tensor){file->data, file->type, file->rank - 1};
        memcpy(input->shape, file->shape + 1, (size_t)input->rank * sizeof *file->shape);
        if (gri_tensor_fits(input, &wanted))
            return GR_OK;
    }
    if (file->rank > 0 && wanted.rank != 0) {
        if (wanted.rank > 0 && wanted.shape[0] > 0)
            *batch = (size_t)wanted.shape[0];
        *input = wanted.rank > 0 && are_alike_but_for_ones(file, &wanted) ? wanted : *file;
        input->shape[0] = (int64_t)*batch;
        if (gri_tensor_fits(input, &wanted))
            return GR_OK;
    }
    return GRI_FAIL(error, GR_INVALID,
                    "its shape is %s, which is not a row of samples for an input of %s",
                    gri_shape_text(file).text, gri_shape_text(&wanted).text);
}

static gr_status convert_samples(gr_type type, gr_tensor **file, gr_error *error)
{
    if (type == GR_NO_TYPE || type == (*file)->type)
        return GR_OK;
    gr_tensor *from = *file;
    gr_status status = gr_tensor_create(type, from->shape, from->rank, file, error);
    for (size_t i = 0, count = gr_tensor_count(from); status == GR_OK && i < count; i++)
        if (!set_element(*file, i, element_at(from, i), from->type))
            status = GRI_FAIL(
                error, GR_INVALID, "element %s is %s, which the input's %s cannot hold",
                position_text(from, i).text, element_text(from, i, 17).text, gr_type_name(type));
    gr_tensor_destroy(from);
    return status;
}

static gr_status check_finite(const gr_tensor *file, gr_error *error)
{
    size_t count = is_float(file->type) ? gr_tensor_count(file) : 0;
    for (size_t i = 0; i < count; i++)
        if (file->type == GR_FLOAT32 ? !isfinite(((const float *)file->data)[i])
                                     : !isfinite(element_at(file, i).nearest))
            return GRI_FAIL(error, GR_INVALID, "element %s is %s, and samples must be finite",
                            position_text(file, i).text, element_text(file, i, 6).text);
    return GR_OK;
}

static gr_status add_samples(input_set *inputs, size_t index, gri_samples *samples, gr_error *error)
{
    GRI_TRY(convert_samples(inputs->wanted[index].type, &inputs->owned[index], error));
    const gr_tensor *file = inputs->owned[index];
    size_t batch;
    GRI_TRY(fit_samples(file, inputs->wanted[index], &inputs->tensors[index], &batch, error));
    size_t count = (size_t)file->shape[0];
    if (samples->batch > 0 && count != samples->count)
        return GRI_FAIL(error, GR_INVALID, "it has %zu sample%s, but the file before it has %zu",
                        count, plural(count), samples->count);
    if (samples->batch > 0 && batch != samples->batch)
        return GRI_FAIL(error, GR_INVALID,
                        "its input takes a batch of %zu, but the one before it takes %zu", batch,
                        samples->batch);
    samples->count = count;
    samples->batch = batch;
    return check_finite(file, error);
}

gr_status read_samples(model *loaded, gri_samples *samples, gr_error *error)
{
    input_set *inputs = &loaded->inputs;
    *samples = (gri_samples){inputs->tensors, inputs->count};
    gr_port port = {.size = sizeof port};
    for (size_t i = 0; gr_node_input(gr_root(loaded->graph), (int)i, &port); i++) {
        const char *path = inputs->paths[i];
        if (port.tensor.type == GR_POINTER)
            return GRI_FAIL(error, GR_UNSUPPORTED,
                            "input '%s' is a pointer, which only a program can supply", port.name);
        if (!path && !inputs->wanted[i].data)
            return GRI_FAIL(error, WRONG_CALL, "input '%s' needs --samples too", port.name);
        if (!path)
            continue;
        GRI_TRY(gr_tensor_load(path, &inputs->owned[i], error));
        gr_status status = add_samples(inputs, i, samples, error);
        GRI_TRY(GRI_IN_CONTEXT(status, error, "%s", path));
    }
    return GR_OK;
}

/* ---- Labels. */

static gr_status read_number(const gr_tensor *file, size_t row, int64_t *label, gr_error *error)
{
    if (!set_element(&(gr_tensor){label, GR_INT64}, 0, element_at(file, row), file->type))
        return GRI_FAIL(error, GR_INVALID, "label %zu is %s, which is not a class's number", row,
                        element_text(file, row, 9).text);
    return GR_OK;
}

/* Smoothed labels pass too, by their greatest element. */
static gr_status read_one_hot(const gr_tensor *file, size_t row, size_t width, int64_t *label,
                              gr_error *error)
{
    double greatest = 0;
    size_t ties = 0;
    bool are_shares = true;
    for (size_t i = 0; i < width; i++) {
        double value = element_at(file, row * width + i).nearest;
        are_shares &= value >= 0 && value <= 1;
        if (value > greatest) {
            greatest = value;
            *label = (int64_t)i;
            ties = 0;
        }
        ties += value == greatest;
    }
    if (!are_shares || ties != 1)
        return GRI_FAIL(error, GR_INVALID, "its shape is %s, but row %zu is not one-hot",
                        gri_shape_text(file).text, row);
    return GR_OK;
}

static gr_status convert_labels(const gr_tensor *file, size_t count, int64_t *labels,
                                gr_error *error)
{
    if (file->rank == 0 || (size_t)file->shape[0] != count)
        return GRI_FAIL(error, GR_INVALID, "its shape is %s, but there are %zu samples to label",
                        gri_shape_text(file).text, count);
    size_t width = gri_extent_product(file, 1, file->rank);
    for (size_t row = 0; row < count; row++)
        GRI_TRY(width == 1 ? read_number(file, row, &labels[row], error)
                           : read_one_hot(file, row, width, &labels[row], error));
    return GR_OK;
}

gr_status read_sample_labels(const char *path, size_t count, int64_t **labels, gr_error *error)
{
    gr_tensor *file;
    gr_status status = gr_tensor_load(path, &file, error);
    GRI_TRY(GRI_IN_CONTEXT(status, error, "--labels takes a tensor of each sample's class"));
    *labels = new_array(count, sizeof **labels);
    status = convert_labels(file, count, *labels, error);
    gr_tensor_destroy(file);
    return GRI_IN_CONTEXT(status, error, "%s", path);
}
