/* Ops that fold the elements along some axes into one. */
#include "nodes/families.h"
#include "nodes/number.h"
#include "nodes/parameters.h"
#include "nodes/rules.h"
#include "nodes/walk.h"

typedef struct reducer {
    gri_number (*start)(gr_type type); /* the result for no elements */
    gri_operation *fold;
    gri_number (*finish)(gri_number folded, size_t count); /* optional */
} reducer;

static gr_status infer_reduction(gri_call *call)
{
    gri_reduction *reduction = call->parameters;
    const gr_tensor *data = call->inputs[0];
    bool keep_axes;
    bool empty_means_none;
    gri_axes axes;
    GRI_TRY(gri_flag_attribute(call, "keepdims", true, &keep_axes));
    GRI_TRY(gri_flag_attribute(call, "noop_with_empty_axes", false, &empty_means_none));
    GRI_TRY(gri_read_axes(call, 1, data->rank, &axes));
    if (axes.count == 0 && !empty_means_none)
        axes = gri_first_axes(data->rank);
    gr_tensor output = {.type = data->type};
    for (int axis = 0; axis < data->rank; axis++) {
        reduction->reduced[axis] = axes.has[axis];
        if (!axes.has[axis] || keep_axes)
            output.shape[output.rank++] = axes.has[axis] ? 1 : data->shape[axis];
    }
    gri_set_output(call, 0, &output);
    return GR_OK;
}

static gr_status compute_reduction(const gri_call *call)
{
    const reducer *detail = call->op->detail;
    const gri_reduction *reduction = call->parameters;
    const gr_tensor *data = call->inputs[0];
    gri_walk kept = gri_walk_from(0);
    gri_walk folded = gri_walk_from(0);
    for (int axis = 0; axis < data->rank; axis++)
        gri_walk_nest(reduction->reduced[axis] ? &folded : &kept, data->shape[axis],
                      gri_stride(data, axis));
    gri_number start = detail->start(data->type);
    for (size_t i = 0; i < kept.count; i++) {
        size_t first = gri_walk_next(&kept);
        gri_number result = start;
        for (size_t j = 0; j < folded.count; j++)
            result = detail->fold(result, gri_load(data, first + gri_walk_next(&folded)));
        if (detail->finish)
            result = detail->finish(result, folded.count);
        gri_store(call->outputs[0], i, result);
    }
    return GR_OK;
}

static double reduction_flops(const gri_call *call)
{
    return (double)gr_tensor_count(call->inputs[0]);
}

static gri_number zero(gr_type type)
{
    return gri_convert(gri_signed(0), type);
}

static gri_number mean(gri_number sum, size_t count)
{
    if (sum.domain == GRI_REAL)
        return gri_real(sum.real / (double)count);
    return gri_divide(sum, (gri_number){sum.domain, .bits = count});
}

static const gri_attribute_rule reduction_attributes[] = {
    {"keepdims", GRI_INT, GRI_OPTIONAL}, {"noop_with_empty_axes", GRI_INT, GRI_OPTIONAL}, {NULL}};

#define REDUCTION(types, ...)                                                                      \
    GRI_INPUTS({"data", types}, {"axes", GRI_TYPE(GR_INT64), GRI_OPTIONAL, GRI_DECIDES_SHAPE}),    \
        reduction_attributes, .parameter_bytes = sizeof(gri_reduction), .infer = infer_reduction,  \
                              .compute = compute_reduction, .flops = reduction_flops,              \
                              .detail = (&(const reducer){__VA_ARGS__})

const gri_op gri_reduction_ops[] = {
    {"ReduceSum", REDUCTION(GRI_NUMBER_TYPES, zero, gri_add)},
    {"ReduceMean", REDUCTION(GRI_NUMBER_TYPES, zero, gri_add, mean)},
    {"ReduceMax", REDUCTION(GRI_ALL_TYPES, gri_lowest, gri_maximum)},
    {NULL},
};
