/* Einsum. The operands are multiplied in turn, and a label is summed away as soon as no later
 * operand has it, so that a chain of matrices costs what its products do. */
#include "nodes/families.h"
#include "nodes/number.h"
#include "nodes/parameters.h"
#include "nodes/rules.h"
#include "nodes/walk.h"

/* ---- The equation. Its symbols are the letters, capitals first, and then the axes of the
 * ellipsis, counted from the last. */

enum {
    LETTERS = GRI_EINSUM_LABELS - GR_MAX_RANK
};

static const char letters[LETTERS + 1] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

typedef struct term {
    int count;
    int ellipsis; /* the letters before it, or -1 */
    int symbols[GRI_EINSUM_LABELS];
} term;

typedef struct equation {
    const gri_call *call;
    const char *text;
    const char *next;
    int ellipsis_axes;
    int uses[GRI_EINSUM_LABELS]; /* by symbol */
    int64_t extents[GRI_EINSUM_LABELS];
} equation;

#define BAD_EQUATION(parsed, ...)                                                                  \
    (gri_error_set((parsed)->call->error, GR_INVALID, "attribute 'equation' is '%.80s', but ",     \
                   (parsed)->text),                                                                \
     gri_error_append((parsed)->call->error, __VA_ARGS__), GR_INVALID)

static bool skip(equation *parsed, const char *token)
{
    parsed->next += strspn(parsed->next, " ");
    bool found = strncmp(parsed->next, token, strlen(token)) == 0;
    parsed->next += found ? strlen(token) : 0;
    return found;
}

static gr_status read_term(equation *parsed, term *read)
{
    *read = (term){.ellipsis = -1};
    for (;;) {
        if (skip(parsed, "...")) {
            if (read->ellipsis >= 0)
                return BAD_EQUATION(parsed, "a term may have only one ellipsis");
            read->ellipsis = read->count;
            continue;
        }
        const char *letter = memchr(letters, *parsed->next, LETTERS);
        if (!letter)
            return GR_OK;
        if (read->count == LETTERS)
            return BAD_EQUATION(parsed, "a term may have at most %d axes", GR_MAX_RANK);
        read->symbols[read->count++] = (int)(letter - letters);
        parsed->next++;
    }
}

static void expand_ellipsis(term *read, int axes)
{
    if (read->ellipsis < 0)
        return;
    int *at = read->symbols + read->ellipsis;
    memmove(at + axes, at, (size_t)(read->count - read->ellipsis) * sizeof *at);
    for (int i = 0; i < axes; i++)
        at[i] = LETTERS + axes - 1 - i;
    read->count += axes;
}

/* Leaves the operand's symbols where its labels will be. */
static gr_status read_operand(equation *parsed, size_t port, uint8_t symbols[GR_MAX_RANK])
{
    const gri_call *call = parsed->call;
    const gr_tensor *operand = call->inputs[port];
    term read;
    GRI_TRY(read_term(parsed, &read));
    int spare = operand->rank - read.count;
    if (spare < 0 || (spare > 0 && read.ellipsis < 0))
        return BAD_EQUATION(parsed, "%s, where it names %d axes", gri_input_text(call, port).text,
                            read.count);
    expand_ellipsis(&read, spare);
    if (spare > parsed->ellipsis_axes)
        parsed->ellipsis_axes = spare;
    for (int axis = 0; axis < operand->rank; axis++) {
        int symbol = read.symbols[axis];
        int64_t extent = operand->shape[axis];
        int64_t *known = &parsed->extents[symbol];
        const uint8_t *earlier = memchr(symbols, symbol, (size_t)axis);
        if (parsed->uses[symbol]++ == 0 || *known == 1)
            *known = extent;
        int64_t wanted = earlier ? operand->shape[earlier - symbols] : *known;
        if (extent != wanted && (earlier || extent != 1))
            return BAD_EQUATION(parsed, "%s, whose axis %d must then be %" PRId64,
                                gri_input_text(call, port).text, axis, wanted);
        symbols[axis] = (uint8_t)symbol;
    }
    return GR_OK;
}

/* Without an arrow, it is the ellipsis and then the letters that are used once. */
static gr_status read_result(equation *parsed, term *result)
{
    *result = (term){0};
    if (skip(parsed, "->"))
        GRI_TRY(read_term(parsed, result));
    else
        for (int symbol = 0; symbol < LETTERS; symbol++)
            if (parsed->uses[symbol] == 1)
                result->symbols[result->count++] = symbol;
    if (*parsed->next != '\0')
        return BAD_EQUATION(parsed, "should end before '%.20s'", parsed->next);
    expand_ellipsis(result, parsed->ellipsis_axes);
    return gri_check_output_rank(parsed->call, result->count);
}

static gr_status number_labels(const equation *parsed, const term *result, gri_einsum *einsum)
{
    int labels[GRI_EINSUM_LABELS];
    memset(labels, -1, sizeof labels);
    for (int axis = 0; axis < result->count; axis++) {
        int symbol = result->symbols[axis];
        if (parsed->uses[symbol] == 0)
            return BAD_EQUATION(parsed, "no input has the output's '%c'", letters[symbol]);
        if (labels[symbol] >= 0)
            return BAD_EQUATION(parsed, "the output may have '%c' only once", letters[symbol]);
        labels[symbol] = einsum->label_count++;
    }
    for (size_t port = 0; port < parsed->call->input_count; port++) {
        for (int axis = 0; axis < parsed->call->inputs[port]->rank; axis++) {
            int symbol = einsum->labels[port][axis];
            if (labels[symbol] < 0)
                labels[symbol] = einsum->label_count++;
            einsum->labels[port][axis] = (uint8_t)labels[symbol];
            einsum->extents[labels[symbol]] = parsed->extents[symbol];
        }
    }
    return GR_OK;
}

/* ---- The partial products. A set of labels has a bit for each. */

static uint64_t labels_of(const gri_call *call, size_t first, size_t end)
{
    const gri_einsum *einsum = call->parameters;
    uint64_t labels = 0;
    for (size_t port = first; port < end; port++)
        for (int axis = 0; axis < call->inputs[port]->rank; axis++)
            labels |= UINT64_C(1) << einsum->labels[port][axis];
    return labels;
}

/* The labels of the product of the operands before `end`. */
static uint64_t labels_kept(const gri_call *call, size_t end)
{
    uint64_t of_output = (UINT64_C(1) << call->outputs[0]->rank) - 1;
    uint64_t needed = of_output | labels_of(call, end, call->input_count);
    /* The first operand is used as it is. */
    return labels_of(call, 0, end) & (end == 1 && call->input_count > 1 ? UINT64_MAX : needed);
}

static size_t combinations(const gri_einsum *einsum, uint64_t labels)
{
    size_t count = 1;
    for (int label = 0; label < einsum->label_count; label++)
        if (labels >> label & 1)
            count = gri_saturating_multiply(count, (size_t)einsum->extents[label]);
    return count;
}

/* The scratch memory holds two partial products, in 64-bit elements. */
static size_t partial_bytes(const gri_call *call)
{
    size_t most = 0;
    for (size_t end = 2; end < call->input_count; end++)
        most = gri_max(most, combinations(call->parameters, labels_kept(call, end)));
    return gri_saturating_multiply(most, sizeof(uint64_t));
}

static gr_status infer_einsum(gri_call *call)
{
    gri_einsum *einsum = call->parameters;
    if (call->input_count > GRI_EINSUM_OPERANDS)
        return GRI_FAIL(call->error, GR_OVER_LIMIT, "%zu inputs are above Einsum's limit of %d",
                        call->input_count, GRI_EINSUM_OPERANDS);
    const char *text = gri_attribute_find(call->attributes, "equation")->strings[0];
    equation parsed = {call, text, text};
    for (size_t port = 0; port < call->input_count; port++) {
        if (port > 0 && !skip(&parsed, ","))
            return BAD_EQUATION(&parsed, "has no term for input %zu", port);
        GRI_TRY(read_operand(&parsed, port, einsum->labels[port]));
    }
    term result;
    GRI_TRY(read_result(&parsed, &result));
    GRI_TRY(number_labels(&parsed, &result, einsum));
    gr_tensor output = gr_tensor_wrap(NULL, call->inputs[0]->type, einsum->extents, result.count);
    gri_set_output(call, 0, &output);
    call->scratch_bytes = gri_saturating_multiply(partial_bytes(call), 2);
    return GR_OK;
}

/* An operand or a partial product. */
typedef struct factor {
    gr_tensor elements;
    uint64_t labels;
    size_t strides[GRI_EINSUM_LABELS];
} factor;

static factor operand_factor(const gri_call *call, size_t port)
{
    const gri_einsum *einsum = call->parameters;
    const gr_tensor *operand = call->inputs[port];
    factor made = {*operand, labels_of(call, port, port + 1)};
    for (int axis = 0; axis < operand->rank; axis++)
        if (operand->shape[axis] > 1)
            made.strides[einsum->labels[port][axis]] += (size_t)gri_stride(operand, axis);
    return made;
}

/* Loops over the labels of the result, and within them over the labels that are summed. */
typedef struct contraction {
    const gr_tensor *left;
    const gr_tensor *right;
    const gr_tensor *result;
    gri_number zero;
    size_t written;
    int kept;
    int depth;
    struct label_loop {
        size_t extent;
        size_t left;
        size_t right;
    } loops[GRI_EINSUM_LABELS + 1];
} contraction;

static gri_number sum_from(const contraction *nest, int level, size_t left, size_t right)
{
    struct label_loop loop = nest->loops[level];
    bool is_innermost = level + 1 == nest->depth;
    gri_number sum = nest->zero;
    for (size_t i = 0; i < loop.extent; i++, left += loop.left, right += loop.right)
        sum = gri_add(sum, is_innermost ? gri_multiply(gri_load(nest->left, left),
                                                       gri_load(nest->right, right))
                                        : sum_from(nest, level + 1, left, right));
    return sum;
}

static void fill_from(contraction *nest, int level, size_t left, size_t right)
{
    if (level == nest->kept) {
        gri_store(nest->result, nest->written++, sum_from(nest, level, left, right));
        return;
    }
    struct label_loop loop = nest->loops[level];
    for (size_t i = 0; i < loop.extent; i++)
        fill_from(nest, level + 1, left + i * loop.left, right + i * loop.right);
}

static void add_loops(contraction *nest, const gri_einsum *einsum, uint64_t labels,
                      const factor *left, const factor *right)
{
    for (int label = 0; label < einsum->label_count; label++)
        if (labels >> label & 1)
            nest->loops[nest->depth++] = (struct label_loop){
                (size_t)einsum->extents[label], left->strides[label], right->strides[label]};
}

/* Fills in the elements and strides of `result`, whose labels lie in rising order. */
static void contract(const gri_einsum *einsum, const factor *left, const factor *right,
                     factor *result)
{
    contraction nest = {&left->elements, &right->elements, &result->elements,
                        gri_zero(gri_load(&left->elements, 0).domain)};
    add_loops(&nest, einsum, result->labels, left, right);
    nest.kept = nest.depth;
    add_loops(&nest, einsum, (left->labels | right->labels) & ~result->labels, left, right);
    if (nest.depth == nest.kept)
        nest.loops[nest.depth++] = (struct label_loop){.extent = 1};
    fill_from(&nest, 0, 0, 0);
    for (int label = 0; label < einsum->label_count; label++)
        if (result->labels >> label & 1)
            result->strides[label] =
                combinations(einsum, result->labels & UINT64_MAX << label << 1);
}

static gr_type widest_like(gr_type type)
{
    if (GRI_TYPE(type) & GRI_FLOAT_TYPES)
        return GR_FLOAT64;
    return GRI_TYPE(type) & GRI_SIGNED_TYPES ? GR_INT64 : GR_UINT64;
}

static gr_status compute_einsum(const gri_call *call)
{
    const gri_einsum *einsum = call->parameters;
    const gr_tensor *output = call->outputs[0];
    if (combinations(einsum, UINT64_MAX) == 0) {
        memset(output->data, 0, gr_tensor_bytes(output));
        return GR_OK;
    }
    /* A lone operand is multiplied by 1. */
    uint64_t one;
    factor next = {{.data = &one, .type = widest_like(output->type)}};
    gri_store(&next.elements, 0, gri_signed(1));
    factor product = operand_factor(call, 0);
    for (size_t end = gri_min(2, call->input_count); end <= call->input_count; end++) {
        if (end > 1)
            next = operand_factor(call, end - 1);
        factor result = {*output, labels_kept(call, end)};
        if (end < call->input_count)
            result.elements =
                (gr_tensor){.data = (char *)call->scratch + end % 2 * partial_bytes(call),
                            .type = widest_like(output->type)};
        contract(einsum, &product, &next, &result);
        product = result;
    }
    return GR_OK;
}

static double einsum_flops(const gri_call *call)
{
    if (call->input_count == 1)
        return (double)gr_tensor_count(call->inputs[0]);
    double flops = 0;
    for (size_t port = 1; port < call->input_count; port++)
        flops += 2 * (double)combinations(call->parameters, labels_kept(call, port) |
                                                                labels_of(call, port, port + 1));
    return flops;
}

const gri_op gri_einsum_ops[] = {
    {
        "Einsum",
        GRI_INPUTS({"Inputs", GRI_NUMBER_TYPES, GRI_VARIADIC}),
        GRI_ATTRIBUTES({"equation", GRI_STRING}),
        .parameter_bytes = sizeof(gri_einsum),
        .infer = infer_einsum,
        .compute = compute_einsum,
        .flops = einsum_flops,
    },
    {NULL},
};
