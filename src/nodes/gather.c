/* Ops that read or write elements by indices, which are data and are checked as they are used. Each
 * scatter is the inverse of a gather, and shares its rule for shapes and places. */
#include "nodes/families.h"
#include "nodes/number.h"
#include "nodes/parameters.h"
#include "nodes/rules.h"
#include "nodes/walk.h"

enum {
    DATA,
    INDICES,
    UPDATES,
};

typedef struct indexing {
    gri_along_axis along; /* the first axis that is indexed */
    int reduction;
} indexing;

enum {
    MEAN = 5
};

static const char *const reduction_names[] = {"none", "add", "mul", "max", "min", "mean", NULL};
static gri_operation *const reductions[MEAN + 1] = {NULL, gri_add, gri_multiply, gri_maximum,
                                                    gri_minimum};

static gr_status refuse_index(const gri_call *call, size_t element, int axis)
{
    return GRI_FAIL(call->error, GR_INVALID,
                    "element %zu of input 1 (indices) is %" PRId64
                    ", but axis %d of the data has extent %" PRId64,
                    element, gri_load(call->inputs[INDICES], element).integer, axis,
                    call->inputs[DATA]->shape[axis]);
}

/* One of the indices, as a place along an axis of the data. Negative ones count from the end. */
static inline bool read_index(const gri_call *call, size_t element, int axis, size_t *place)
{
    const gr_tensor *indices = call->inputs[INDICES];
    int64_t extent = call->inputs[DATA]->shape[axis];
    int64_t index;
    if (indices->type == GR_INT64)
        memcpy(&index, (const char *)indices->data + element * sizeof index, sizeof index);
    else
        index = gri_load(indices, element).integer;
    *place = (size_t)(index < 0 ? index + extent : index);
    return index >= -extent && index < extent;
}

/* ---- The mean of an element and its updates. Integers are made unsigned by adding half their
 * range, and summed in halves, which is exact for up to 2^31 of them. */

typedef struct tally {
    uint64_t updates;
    double real;
    uint64_t high;
    uint64_t low;
} tally;

static uint64_t bias_of(gri_domain domain)
{
    return domain == GRI_SIGNED ? UINT64_C(1) << 63 : 0;
}

static void add_to_tally(tally *sum, gri_number value)
{
    uint64_t biased = value.bits + bias_of(value.domain);
    sum->real += gri_to_double(value);
    sum->high += biased >> 32;
    sum->low += biased & UINT32_MAX;
}

/* Integers round down. */
static gri_number mean_with(tally sum, gri_number original)
{
    add_to_tally(&sum, original);
    uint64_t count = sum.updates + 1;
    if (original.domain == GRI_REAL)
        return gri_real(sum.real / (double)count);
    uint64_t biased = (sum.high / count << 32) + ((sum.high % count << 32) + sum.low) / count;
    return (gri_number){original.domain, .bits = biased - bias_of(original.domain)};
}

/* ---- Moving runs between places in the data and successive places in what is gathered or
 * scattered. */

typedef struct transfer {
    const gr_tensor *output;
    const gr_tensor *source;
    bool scatters;
    gri_operation *reduce;
    tally *tallies; /* for a mean: one for each element of the output */
    size_t run;
    size_t run_bytes;
    size_t done;
} transfer;

/* A scatter starts from a copy of the data. */
static transfer start_transfer(const gri_call *call, size_t run)
{
    const indexing *parameters = call->parameters;
    const gr_tensor *output = call->outputs[0];
    bool scatters = call->input_count > UPDATES;
    if (scatters)
        gri_copy_run(output, 0, call->inputs[DATA], 0, gr_tensor_count(output));
    if (parameters->reduction == MEAN)
        memset(call->scratch, 0, gr_tensor_count(output) * sizeof(tally));
    return (transfer){
        .output = output,
        .source = call->inputs[scatters ? UPDATES : DATA],
        .scatters = scatters,
        .reduce = reductions[parameters->reduction],
        .tallies = parameters->reduction == MEAN ? call->scratch : NULL,
        .run = run,
        .run_bytes = run * gr_type_size(output->type),
    };
}

static void reduce_run(const transfer *moving, size_t to, size_t from)
{
    for (size_t i = to; i < to + moving->run; i++) {
        gri_number update = gri_load(moving->source, from++);
        if (moving->tallies) {
            add_to_tally(&moving->tallies[i], update);
            moving->tallies[i].updates++;
        } else {
            gri_store(moving->output, i, moving->reduce(gri_load(moving->output, i), update));
        }
    }
}

/* `place` counts runs. */
static inline void transfer_run(transfer *moving, size_t place)
{
    size_t to = moving->scatters ? place : moving->done;
    size_t from = moving->scatters ? moving->done : place;
    moving->done++;
    if (moving->reduce || moving->tallies)
        reduce_run(moving, to * moving->run, from * moving->run);
    else
        gri_copy_bytes((char *)moving->output->data + to * moving->run_bytes,
                       (const char *)moving->source->data + from * moving->run_bytes,
                       moving->run_bytes);
}

static void finish_transfer(const transfer *moving)
{
    size_t count = moving->tallies ? gr_tensor_count(moving->output) : 0;
    for (size_t i = 0; i < count; i++)
        if (moving->tallies[i].updates > 0)
            gri_store(moving->output, i,
                      mean_with(moving->tallies[i], gri_load(moving->output, i)));
}

/* `picked` is the shape of what the indices pick: a gather's output, or a scatter's updates. */
static gr_status set_indexed_output(gri_call *call, const gr_tensor *picked)
{
    indexing *parameters = call->parameters;
    bool scatters = call->input_count > UPDATES;
    if (scatters) {
        GRI_TRY(gri_require_shape(call, UPDATES, picked->shape, picked->rank));
        GRI_TRY(gri_choice_attribute(call, "reduction", reduction_names, &parameters->reduction));
    }
    if (parameters->reduction == MEAN) {
        if (picked->type == GR_BOOL)
            return GRI_BAD_INPUT(call, DATA, "a mean needs numbers");
        call->scratch_bytes =
            gri_saturating_multiply(gr_tensor_count(call->inputs[DATA]), sizeof(tally));
    }
    gri_set_output(call, 0, scatters ? call->inputs[DATA] : picked);
    return GR_OK;
}

/* ---- Gather */

static gr_status infer_gather(gri_call *call)
{
    gri_along_axis *along = &((indexing *)call->parameters)->along;
    const gr_tensor *data = call->inputs[DATA];
    const gr_tensor *indices = call->inputs[INDICES];
    GRI_TRY(gri_axis_attribute(call, 0, &along->axis));
    GRI_TRY(gri_check_output_rank(call, data->rank - 1 + indices->rank));
    gr_tensor picked = gr_tensor_wrap(NULL, data->type, data->shape, along->axis);
    for (int axis = 0; axis < indices->rank; axis++)
        picked.shape[picked.rank++] = indices->shape[axis];
    for (int axis = along->axis + 1; axis < data->rank; axis++)
        picked.shape[picked.rank++] = data->shape[axis];
    return set_indexed_output(call, &picked);
}

static gr_status compute_gather(const gri_call *call)
{
    int axis = ((const indexing *)call->parameters)->along.axis;
    const gr_tensor *data = call->inputs[DATA];
    size_t blocks = gri_extent_product(data, 0, axis);
    size_t picks = gr_tensor_count(call->inputs[INDICES]);
    transfer moving = start_transfer(call, (size_t)gri_stride(data, axis));
    for (size_t block = 0; block < blocks; block++) {
        for (size_t pick = 0; pick < picks; pick++) {
            size_t place;
            if (!read_index(call, pick, axis, &place))
                return refuse_index(call, pick, axis);
            transfer_run(&moving, block * (size_t)data->shape[axis] + place);
        }
    }
    return GR_OK;
}

/* ---- GatherElements and ScatterElements: an index replaces one coordinate of its own position. */

static gr_status infer_elements(gri_call *call)
{
    gri_along_axis *along = &((indexing *)call->parameters)->along;
    const gr_tensor *data = call->inputs[DATA];
    gr_tensor picked = *call->inputs[INDICES];
    GRI_TRY(gri_axis_attribute(call, 0, &along->axis));
    GRI_TRY(gri_require_rank(call, INDICES, data->rank, data->rank));
    for (int axis = 0; axis < data->rank; axis++)
        if (axis != along->axis && picked.shape[axis] > data->shape[axis])
            return GRI_BAD_INPUT(call, INDICES, "%s, which is shorter on axis %d",
                                 gri_input_text(call, DATA).text, axis);
    picked.type = data->type;
    return set_indexed_output(call, &picked);
}

static gr_status compute_elements(const gri_call *call)
{
    int indexed = ((const indexing *)call->parameters)->along.axis;
    const gr_tensor *data = call->inputs[DATA];
    size_t stride = (size_t)gri_stride(data, indexed);
    gri_walk others = gri_walk_from(0);
    for (int axis = 0; axis < data->rank; axis++)
        gri_walk_nest(&others, call->inputs[INDICES]->shape[axis],
                      axis == indexed ? 0 : gri_stride(data, axis));
    transfer moving = start_transfer(call, 1);
    for (size_t pick = 0; pick < others.count; pick++) {
        size_t place;
        if (!read_index(call, pick, indexed, &place))
            return refuse_index(call, pick, indexed);
        transfer_run(&moving, gri_walk_next(&others) + place * stride);
    }
    finish_transfer(&moving);
    return GR_OK;
}

/* ---- GatherND and ScatterND: the last axis of the indices holds the coordinates of a run. */

static gr_status infer_tuples(gri_call *call)
{
    indexing *parameters = call->parameters;
    const gr_tensor *data = call->inputs[DATA];
    const gr_tensor *indices = call->inputs[INDICES];
    GRI_TRY(gri_require_rank(call, DATA, 1, GR_MAX_RANK));
    GRI_TRY(gri_require_rank(call, INDICES, 1, GR_MAX_RANK));
    int64_t shared = gri_int_attribute(call, "batch_dims", 0);
    if (shared < 0 || shared >= data->rank || shared >= indices->rank)
        return GRI_BAD_ATTRIBUTE(call, "batch_dims",
                                 "is %" PRId64
                                 ", but must be at least 0 and below the ranks, %d and %d",
                                 shared, data->rank, indices->rank);
    for (int axis = 0; axis < shared; axis++)
        if (indices->shape[axis] != data->shape[axis])
            return GRI_BAD_INPUT(call, INDICES, "%s; they must match on batch axis %d",
                                 gri_input_text(call, DATA).text, axis);
    int64_t length = indices->shape[indices->rank - 1];
    if (length > data->rank - shared)
        return GRI_BAD_INPUT(call, INDICES, "the data has only %" PRId64 " axes to index",
                             data->rank - shared);
    int end = (int)(shared + length);
    GRI_TRY(gri_check_output_rank(call, indices->rank - 1 + data->rank - end));
    gr_tensor picked = gr_tensor_wrap(NULL, data->type, indices->shape, indices->rank - 1);
    for (int axis = end; axis < data->rank; axis++)
        picked.shape[picked.rank++] = data->shape[axis];
    parameters->along.axis = (int)shared;
    return set_indexed_output(call, &picked);
}

static gr_status compute_tuples(const gri_call *call)
{
    int first = ((const indexing *)call->parameters)->along.axis;
    const gr_tensor *data = call->inputs[DATA];
    const gr_tensor *indices = call->inputs[INDICES];
    int end = first + (int)indices->shape[indices->rank - 1];
    size_t batches = gri_extent_product(indices, 0, first);
    size_t picks = gri_extent_product(indices, first, indices->rank - 1);
    transfer moving = start_transfer(call, gri_extent_product(data, end, data->rank));
    size_t element = 0;
    for (size_t batch = 0; batch < batches; batch++) {
        for (size_t pick = 0; pick < picks; pick++) {
            size_t run = batch;
            for (int axis = first; axis < end; axis++, element++) {
                size_t place;
                if (!read_index(call, element, axis, &place))
                    return refuse_index(call, element, axis);
                run = run * (size_t)data->shape[axis] + place;
            }
            transfer_run(&moving, run);
        }
    }
    finish_transfer(&moving);
    return GR_OK;
}

const gri_op gri_gather_ops[] = {
    {
        "Gather",
        GRI_INPUTS({"data", GRI_ALL_TYPES}, {"indices", GRI_INDEX_TYPES}),
        GRI_ATTRIBUTES({"axis", GRI_INT, GRI_OPTIONAL}),
        .parameter_bytes = sizeof(indexing),
        .infer = infer_gather,
        .compute = compute_gather,
        .flops = gri_no_flops,
    },
    {
        "GatherElements",
        GRI_INPUTS({"data", GRI_ALL_TYPES}, {"indices", GRI_INDEX_TYPES}),
        GRI_ATTRIBUTES({"axis", GRI_INT, GRI_OPTIONAL}),
        .parameter_bytes = sizeof(indexing),
        .infer = infer_elements,
        .compute = compute_elements,
        .flops = gri_no_flops,
    },
    {
        "GatherND",
        GRI_INPUTS({"data", GRI_ALL_TYPES}, {"indices", GRI_INDEX_TYPES}),
        GRI_ATTRIBUTES({"batch_dims", GRI_INT, GRI_OPTIONAL}),
        .parameter_bytes = sizeof(indexing),
        .infer = infer_tuples,
        .compute = compute_tuples,
        .flops = gri_no_flops,
    },
    {
        "ScatterElements",
        GRI_INPUTS({"data", GRI_ALL_TYPES}, {"indices", GRI_INDEX_TYPES},
                   {"updates", GRI_LIKE_FIRST}),
        GRI_ATTRIBUTES({"axis", GRI_INT, GRI_OPTIONAL}, {"reduction", GRI_STRING, GRI_OPTIONAL}),
        .parameter_bytes = sizeof(indexing),
        .infer = infer_elements,
        .compute = compute_elements,
        .flops = gri_no_flops,
    },
    {
        "ScatterND",
        GRI_INPUTS({"data", GRI_ALL_TYPES}, {"indices", GRI_INDEX_TYPES},
                   {"updates", GRI_LIKE_FIRST}),
        GRI_ATTRIBUTES({"reduction", GRI_STRING, GRI_OPTIONAL}),
        .parameter_bytes = sizeof(indexing),
        .infer = infer_tuples,
        .compute = compute_tuples,
        .flops = gri_no_flops,
    },
    {NULL},
};
