/* Ops that select elements by their values: TopK, NonMaxSuppression and NonZero. */
#include "nodes/families.h"
#include "nodes/number.h"
#include "nodes/rules.h"
#include "nodes/walk.h"

static void store_index(const gr_tensor *output, size_t element, size_t index)
{
    int64_t value = (int64_t)index;
    memcpy((char *)output->data + element * sizeof value, &value, sizeof value);
}

/* ---- A heap, whose top has the greatest key, and of those the greatest tie-breaker. */

typedef struct entry {
    uint64_t key;
    size_t tie;
} entry;

/* Keys order as their numbers do, with NaN above all. */
static inline uint64_t key_of(gri_number number)
{
    const uint64_t sign = UINT64_C(1) << 63;
    if (number.domain != GRI_REAL)
        return number.domain == GRI_SIGNED ? number.bits ^ sign : number.bits;
    if (isnan(number.real))
        return UINT64_MAX;
    return number.bits & sign ? 0 - number.bits : number.bits | sign;
}

static inline bool is_above(entry a, entry b)
{
    return a.key != b.key ? a.key > b.key : a.tie > b.tie;
}

/* Puts `sinking` in place of the entry at `hole`. */
static void sift_down(entry *heap, size_t count, size_t hole, entry sinking)
{
    for (size_t child; (child = 2 * hole + 1) < count; hole = child) {
        child += child + 1 < count && is_above(heap[child + 1], heap[child]);
        if (!is_above(heap[child], sinking))
            break;
        heap[hole] = heap[child];
    }
    heap[hole] = sinking;
}

static void make_heap(entry *heap, size_t count)
{
    for (size_t i = count / 2; i-- > 0;)
        sift_down(heap, count, i, heap[i]);
}

/* Leaves a heap of count - 1. */
static entry pop(entry *heap, size_t count)
{
    entry top = heap[0];
    sift_down(heap, count - 1, 0, heap[count - 1]);
    return top;
}

/* ---- TopK */

typedef struct ranking {
    int axis;
    bool largest;
} ranking;

static gr_status infer_top_k(gri_call *call)
{
    ranking *parameters = call->parameters;
    bool sorted; /* any order will do for an output that need not be */
    GRI_TRY(gri_axis_attribute(call, -1, &parameters->axis));
    GRI_TRY(gri_flag_attribute(call, "largest", true, &parameters->largest));
    GRI_TRY(gri_flag_attribute(call, "sorted", true, &sorted));
    GRI_TRY(gri_require_scalar(call, 1));
    gr_tensor output = *call->inputs[0];
    int64_t count = gri_load(call->inputs[1], 0).integer;
    if (count < 0 || count > output.shape[parameters->axis])
        return GRI_FAIL(call->error, GR_INVALID,
                        "input 1 (K) is %" PRId64 ", but axis %d has extent %" PRId64, count,
                        parameters->axis, output.shape[parameters->axis]);
    output.shape[parameters->axis] = count;
    gri_set_output(call, 0, &output);
    output.type = GR_INT64;
    gri_set_output(call, 1, &output);
    call->scratch_bytes = gri_saturating_multiply((size_t)count, sizeof(entry));
    return GR_OK;
}

/* Leaves the best of one line of the input in the heap. The worst of them is on top, so most
 * elements cost one comparison. */
static void collect_best(const gri_call *call, size_t first, size_t stride)
{
    const ranking *parameters = call->parameters;
    const gr_tensor input = *call->inputs[0];
    entry *heap = call->scratch;
    size_t count = (size_t)call->outputs[0]->shape[parameters->axis];
    size_t extent = (size_t)input.shape[parameters->axis];
    uint64_t flip = parameters->largest ? UINT64_MAX : 0;
    for (size_t i = 0; i < count; i++)
        heap[i] = (entry){key_of(gri_load(&input, first + i * stride)) ^ flip, i};
    make_heap(heap, count);
    for (size_t i = count; i < extent; i++) {
        uint64_t key = key_of(gri_load(&input, first + i * stride)) ^ flip;
        if (key < heap[0].key)
            sift_down(heap, count, 0, (entry){key, i});
    }
}

static gr_status compute_top_k(const gri_call *call)
{
    int axis = ((const ranking *)call->parameters)->axis;
    const gr_tensor *input = call->inputs[0];
    const gr_tensor *values = call->outputs[0];
    size_t count = (size_t)values->shape[axis];
    size_t stride = (size_t)gri_stride(input, axis);
    size_t size = gr_type_size(input->type);
    size_t lines = gr_tensor_count(values) / count;
    for (size_t line = 0; line < lines; line++) {
        size_t from = line / stride * (size_t)input->shape[axis] * stride + line % stride;
        size_t first = line / stride * count * stride + line % stride;
        collect_best(call, from, stride);
        for (size_t left = count; left > 0; left--) {
            size_t place = pop(call->scratch, left).tie;
            size_t to = first + (left - 1) * stride;
            gri_copy_bytes((char *)values->data + to * size,
                           (const char *)input->data + (from + place * stride) * size, size);
            if (call->output_count > 1)
                store_index(call->outputs[1], to, place);
        }
    }
    return GR_OK;
}

/* ---- NonMaxSuppression. It works in float32, so that an overlap that is meant to equal the
 * threshold does. */

enum {
    BOXES,
    SCORES,
    MOST_PER_CLASS,
    IOU_THRESHOLD,
    SCORE_THRESHOLD,
};

enum {
    LANES = 8
};

typedef struct suppression {
    bool centred;
    size_t most; /* for each class */
} suppression;

typedef struct box {
    float low[2];
    float high[2];
    float area;
} box;

/* Boxes that were kept, side by side so that a candidate meets them all at once. An unused lane
 * holds an empty box, which overlaps nothing. */
typedef struct box_block {
    float low[2][LANES];
    float high[2][LANES];
    float area[LANES];
} box_block;

/* The scratch memory holds a heap of candidates, and then the blocks. */
static gr_status infer_suppression(gri_call *call)
{
    suppression *parameters = call->parameters;
    const int64_t *scores = call->inputs[SCORES]->shape;
    GRI_TRY(gri_flag_attribute(call, "center_point_box", false, &parameters->centred));
    GRI_TRY(gri_require_rank(call, SCORES, 3, 3));
    GRI_TRY(gri_require_shape(call, BOXES, GR_INTS(scores[0], scores[2], 4)));
    for (size_t port = MOST_PER_CLASS; port <= SCORE_THRESHOLD; port++)
        GRI_TRY(gri_require_scalar(call, port));
    const gr_tensor *limit = call->inputs[MOST_PER_CLASS];
    int64_t most = limit ? gri_load(limit, 0).integer : 0;
    parameters->most = most > 0 ? (size_t)(most < scores[2] ? most : scores[2]) : 0;
    gr_tensor output = gr_tensor_wrap(
        NULL, GR_INT64, GR_INTS(scores[0] * scores[1] * (int64_t)parameters->most, 3));
    gri_set_output(call, 0, &output);
    call->scratch_bytes = gri_saturating_add(
        gri_saturating_multiply((size_t)scores[2], sizeof(entry)),
        gri_saturating_multiply(gri_divide_up(parameters->most, LANES), sizeof(box_block)));
    return GR_OK;
}

static inline float smaller(float a, float b)
{
    return a < b ? a : b;
}

static inline float larger(float a, float b)
{
    return a > b ? a : b;
}

static box load_box(const gr_tensor *boxes, size_t index, bool centred)
{
    float given[4];
    memcpy(given, (const char *)boxes->data + index * sizeof given, sizeof given);
    box loaded;
    for (int i = 0; i < 2; i++) {
        loaded.low[i] = centred ? given[i] - given[2 + i] / 2 : smaller(given[i], given[2 + i]);
        loaded.high[i] = centred ? given[i] + given[2 + i] / 2 : larger(given[i], given[2 + i]);
    }
    loaded.area = (loaded.high[0] - loaded.low[0]) * (loaded.high[1] - loaded.low[1]);
    return loaded;
}

static void keep_box(box_block *blocks, size_t index, box kept)
{
    box_block *block = &blocks[index / LANES];
    size_t lane = index % LANES;
    if (lane == 0)
        *block = (box_block){0};
    for (int i = 0; i < 2; i++) {
        block->low[i][lane] = kept.low[i];
        block->high[i][lane] = kept.high[i];
    }
    block->area[lane] = kept.area;
}

static bool is_suppressed(box candidate, const box_block *blocks, size_t kept, float threshold)
{
    int suppressed = 0;
    for (size_t i = 0; i * LANES < kept && !suppressed; i++) {
        const box_block *block = &blocks[i];
        /* Unrolled first, the loop is no longer vectorised. */
#pragma GCC unroll 1
        for (size_t lane = 0; lane < LANES; lane++) {
            float height = smaller(candidate.high[0], block->high[0][lane]) -
                           larger(candidate.low[0], block->low[0][lane]);
            float width = smaller(candidate.high[1], block->high[1][lane]) -
                          larger(candidate.low[1], block->low[1][lane]);
            float shared = height * width;
            float ratio = shared / (candidate.area + block->area[lane] - shared);
            suppressed |= (height > 0) & (width > 0) & (ratio > threshold);
        }
    }
    return suppressed;
}

/* Makes a heap of the boxes that one row of the scores lets through, and gives their number. Few
 * of them are usually taken, so sorting them would be wasted. */
static size_t collect_candidates(const gri_call *call, size_t row)
{
    const gr_tensor *threshold = call->inputs[SCORE_THRESHOLD];
    size_t boxes = (size_t)call->inputs[SCORES]->shape[2];
    const char *scores = (const char *)call->inputs[SCORES]->data + row * boxes * sizeof(float);
    float lowest = threshold ? (float)gri_load_double(threshold, 0) : 0;
    entry *heap = call->scratch;
    size_t count = 0;
    for (size_t i = 0; i < boxes; i++) {
        float score;
        memcpy(&score, scores + i * sizeof score, sizeof score);
        if (!threshold || score > lowest)
            heap[count++] = (entry){key_of(gri_real(score)), ~i};
    }
    make_heap(heap, count);
    return count;
}

static gr_status compute_suppression(const gri_call *call)
{
    const suppression *parameters = call->parameters;
    const gr_tensor *scores = call->inputs[SCORES];
    const gr_tensor *iou = call->inputs[IOU_THRESHOLD];
    gr_tensor *output = call->outputs[0];
    float threshold = iou ? (float)gri_load_double(iou, 0) : 0;
    size_t classes = (size_t)scores->shape[1];
    size_t boxes = (size_t)scores->shape[2];
    entry *heap = call->scratch;
    box_block *blocks = (box_block *)(heap + boxes);
    size_t selected = 0;
    for (size_t row = 0; row < (size_t)scores->shape[0] * classes; row++) {
        size_t batch = row / classes;
        size_t kept = 0;
        for (size_t left = collect_candidates(call, row); left > 0 && kept < parameters->most;
             left--) {
            size_t index = ~pop(heap, left).tie;
            box candidate =
                load_box(call->inputs[BOXES], batch * boxes + index, parameters->centred);
            if (is_suppressed(candidate, blocks, kept, threshold))
                continue;
            keep_box(blocks, kept++, candidate);
            store_index(output, 3 * selected, batch);
            store_index(output, 3 * selected + 1, row % classes);
            store_index(output, 3 * selected + 2, index);
            selected++;
        }
    }
    output->shape[0] = (int64_t)selected;
    return GR_OK;
}

/* ---- NonZero */

/* Writes the index of each element that is not zero to the start of the output, and counts them. */
static size_t find_nonzero(const gr_tensor *input, const gr_tensor *output)
{
    size_t count = gr_tensor_count(input);
    size_t found = 0;
    bool is_bytes = gr_type_size(input->type) == 1;
    const uint8_t *bytes = input->data;
    gr_tensor places = *output;
    for (size_t i = 0; i < count; i++) {
        /* Writing each, and keeping some, leaves no branch to mispredict. */
        store_index(&places, found, i);
        found += is_bytes ? bytes[i] != 0 : gri_load_double(input, i) != 0;
    }
    return found;
}

static gr_status infer_nonzero(gri_call *call)
{
    const gr_tensor *input = call->inputs[0];
    int64_t most = (int64_t)gr_tensor_count(input);
    /* A scalar has no coordinates, so `compute` is not called to lower the bound. */
    if (input->rank == 0 && input->data && gri_load_double(input, 0) == 0)
        most = 0;
    gr_tensor output = gr_tensor_wrap(NULL, GR_INT64, GR_INTS(input->rank, most));
    gri_set_output(call, 0, &output);
    return GR_OK;
}

static gr_status compute_nonzero(const gri_call *call)
{
    const gr_tensor *input = call->inputs[0];
    gr_tensor *output = call->outputs[0];
    size_t found = find_nonzero(input, output);
    for (size_t i = 0; input->rank > 1 && i < found; i++) {
        size_t rest = (size_t)gri_load(output, i).integer;
        for (int axis = input->rank - 1; axis > 0; axis--) {
            store_index(output, (size_t)axis * found + i, rest % (size_t)input->shape[axis]);
            rest /= (size_t)input->shape[axis];
        }
        store_index(output, i, rest);
    }
    output->shape[1] = (int64_t)found;
    return GR_OK;
}

/* Their cost follows what they look through, not what they keep. */
static double first_input_flops(const gri_call *call)
{
    return (double)gr_tensor_count(call->inputs[0]);
}

static double suppression_flops(const gri_call *call)
{
    return (double)gr_tensor_count(call->inputs[SCORES]);
}

const gri_op gri_selection_ops[] = {
    {
        "TopK",
        GRI_INPUTS({"X", GRI_NUMBER_TYPES},
                   {"K", GRI_TYPE(GR_INT64), GRI_REQUIRED, GRI_DECIDES_SHAPE}),
        GRI_ATTRIBUTES({"axis", GRI_INT, GRI_OPTIONAL}, {"largest", GRI_INT, GRI_OPTIONAL},
                       {"sorted", GRI_INT, GRI_OPTIONAL}),
        .extra_outputs = 1,
        .parameter_bytes = sizeof(ranking),
        .infer = infer_top_k,
        .compute = compute_top_k,
        .flops = first_input_flops,
    },
    {
        "NonMaxSuppression",
        GRI_INPUTS(
            {"boxes", GRI_TYPE(GR_FLOAT32)}, {"scores", GRI_LIKE_FIRST},
            {"max_output_boxes_per_class", GRI_TYPE(GR_INT64), GRI_OPTIONAL, GRI_DECIDES_SHAPE},
            {"iou_threshold", GRI_LIKE_FIRST, GRI_OPTIONAL},
            {"score_threshold", GRI_LIKE_FIRST, GRI_OPTIONAL}),
        GRI_ATTRIBUTES({"center_point_box", GRI_INT, GRI_OPTIONAL}),
        .parameter_bytes = sizeof(suppression),
        .infer = infer_suppression,
        .compute = compute_suppression,
        .flops = suppression_flops,
        .bounds_outputs = true,
    },
    {
        "NonZero",
        GRI_INPUTS({"X", GRI_ALL_TYPES}),
        .infer = infer_nonzero,
        .compute = compute_nonzero,
        .flops = first_input_flops,
        .bounds_outputs = true,
    },
    {NULL},
};
