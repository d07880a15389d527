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

static gri_number one(gr_type type)
{
    return gri_convert(gri_signed(1), type);
}

static gri_number add_absolute(gri_number sum, gri_number x)
{
    return gri_add(sum, gri_absolute(x));
}

static gri_number add_square(gri_number sum, gri_number x)
{
    return gri_add(sum, gri_multiply(x, x));
}

static gri_number mean(gri_number sum, size_t count)
{
    if (sum.domain == GRI_REAL)
        return gri_real(sum.real / (double)count);
    return gri_divide(sum, (gri_number){sum.domain, .bits = count});
}

/* ---- Folds that end in a root or a logarithm work in reals, whatever the type. */

static gri_number add_real(gri_number sum, gri_number x)
{
    return gri_real(gri_to_double(sum) + gri_to_double(x));
}

static gri_number add_real_square(gri_number sum, gri_number x)
{
    return add_real(sum, gri_real(gri_to_double(x) * gri_to_double(x)));
}

static gri_number square_root(gri_number sum, size_t count)
{
    (void)count;
    return gri_real(sqrt(gri_to_double(sum)));
}

static gri_number logarithm(gri_number sum, size_t count)
{
    (void)count;
    return gri_real(log(gri_to_double(sum)));
}

static gri_number logarithm_of_zero(gr_type type)
{
    (void)type;
    return gri_real(-INFINITY);
}

/* log(exp(a) + exp(b)), in a form that cannot overflow. Equal infinities have no difference. */
static gri_number add_exponentials(gri_number folded, gri_number x)
{
    double a = folded.real;
    double b = gri_to_double(x);
    return gri_real(fmax(a, b) + log1p(a == b ? 1 : exp(-fabs(a - b))));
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
    {"ReduceMin", REDUCTION(GRI_ALL_TYPES, gri_highest, gri_minimum)},
    {"ReduceProd", REDUCTION(GRI_NUMBER_TYPES, one, gri_multiply)},
    {"ReduceSumSquare", REDUCTION(GRI_NUMBER_TYPES, zero, add_square)},
    {"ReduceL1", REDUCTION(GRI_NUMBER_TYPES, zero, add_absolute)},
    {"ReduceL2", REDUCTION(GRI_NUMBER_TYPES, zero, add_real_square, square_root)},
    {"ReduceLogSum", REDUCTION(GRI_NUMBER_TYPES, zero, add_real, logarithm)},
    {"ReduceLogSumExp", REDUCTION(GRI_NUMBER_TYPES, logarithm_of_zero, add_exponentials)},
    {NULL},
};
