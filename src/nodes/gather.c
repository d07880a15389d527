/* Ops that pick elements by indices, which are data and are checked as they are used: Gather. */
#include "nodes/families.h"
#include "nodes/number.h"
#include "nodes/parameters.h"
#include "nodes/rules.h"
#include "nodes/walk.h"

enum {
    DATA,
    INDICES,
};

/* One of the indices, as a place along an axis of the data. Negative ones count from the end. */
static gr_status read_index(const gri_call *call, size_t element, int axis, size_t *place)
{
    int64_t extent = call->inputs[DATA]->shape[axis];
    int64_t index = gri_load(call->inputs[INDICES], element).integer;
    if (index < -extent || index >= extent)
        return GRI_FAIL(call->error, GR_INVALID,
                        "element %zu of input 1 (indices) is %" PRId64
                        ", but axis %d of the data has extent %" PRId64,
                        element, index, axis, extent);
    *place = (size_t)(index < 0 ? index + extent : index);
    return GR_OK;
}

static gr_status infer_gather(gri_call *call)
{
    gri_along_axis *parameters = call->parameters;
    const gr_tensor *data = call->inputs[DATA];
    const gr_tensor *indices = call->inputs[INDICES];
    GRI_TRY(gri_axis_attribute(call, 0, &parameters->axis));
    GRI_TRY(gri_check_output_rank(call, data->rank - 1 + indices->rank));
    gr_tensor output = gr_tensor_wrap(NULL, data->type, data->shape, parameters->axis);
    for (int axis = 0; axis < indices->rank; axis++)
        output.shape[output.rank++] = indices->shape[axis];
    for (int axis = parameters->axis + 1; axis < data->rank; axis++)
        output.shape[output.rank++] = data->shape[axis];
    gri_set_output(call, 0, &output);
    return GR_OK;
}

static gr_status compute_gather(const gri_call *call)
{
    const gri_along_axis *parameters = call->parameters;
    const gr_tensor *data = call->inputs[DATA];
    size_t blocks = gri_extent_product(data, 0, parameters->axis);
    size_t extent = (size_t)data->shape[parameters->axis];
    size_t run = (size_t)gri_stride(data, parameters->axis);
    size_t picks = gr_tensor_count(call->inputs[INDICES]);
    for (size_t block = 0; block < blocks; block++) {
        for (size_t pick = 0; pick < picks; pick++) {
            size_t place;
            GRI_TRY(read_index(call, pick, parameters->axis, &place));
            gri_copy_run(call->outputs[0], (block * picks + pick) * run, data,
                         (block * extent + place) * run, run);
        }
    }
    return GR_OK;
}

const gri_op gri_gather_ops[] = {
    {
        "Gather",
        GRI_INPUTS({"data", GRI_ALL_TYPES}, {"indices", GRI_INDEX_TYPES}),
        GRI_ATTRIBUTES({"axis", GRI_INT, GRI_OPTIONAL}),
        .parameter_bytes = sizeof(gri_along_axis),
        .infer = infer_gather,
        .compute = compute_gather,
        .flops = gri_no_flops,
    },
    {NULL},
};
