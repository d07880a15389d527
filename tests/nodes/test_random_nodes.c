/* Every op in the registry, on random and often absurd operands and attributes that are drawn from
 * its own rules. Under the sanitizers this finds overflows and stray accesses too. */
#include "nodes/harness.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum {
    ROUNDS = 4000,
    LEAST_VALID = 10,
    TEXT_BYTES = 4000,
    MOST_COMPUTED = 1 << 14, /* bytes in an output */
};

#define PICK(seed, array) (array)[random_bits(seed) % GRI_COUNT(array)]

static bool one_in(uint64_t *seed, int count)
{
    return random_between(seed, 1, count) == 1;
}

GRI_PRINTF(2) static void append(char *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t used = strlen(text);
    vsnprintf(text + used, TEXT_BYTES - used, format, arguments);
    va_end(arguments);
}

static int64_t random_value(uint64_t *seed)
{
    static const int64_t usual[] = {0, 0, 1, 1, 1, 1, 1, 2, 2, 3, -1, -2};
    static const int64_t extreme[] = {INT64_MIN, INT64_MAX,        INT32_MIN,
                                      INT32_MAX, INT64_C(1) << 32, 100};
    return one_in(seed, 10) ? PICK(seed, extreme) : PICK(seed, usual);
}

static gr_type random_type(uint64_t *seed, unsigned types)
{
    for (;;) {
        int type = random_between(seed, GR_FLOAT32, GR_UINT64);
        if (types & GRI_TYPE(type))
            return (gr_type)type;
    }
}

/* What the operands and attributes of one node have in common, so that they often fit. */
typedef struct theme {
    gr_type type;
    int rank;
    int extent;
} theme;

static int random_length(uint64_t *seed, theme common)
{
    int spatial = common.rank > 2 ? common.rank - 2 : 0;
    const int lengths[] = {1, 1, spatial, spatial, 2 * spatial, common.rank, 2 * common.rank};
    return PICK(seed, lengths);
}

static void append_tensor(uint64_t *seed, char *text, gr_type type, theme common, int rank)
{
    int count = 1;
    append(text, "%s [", gr_type_name(type));
    for (int axis = 0; axis < rank; axis++) {
        int extent = one_in(seed, 4) ? random_between(seed, 0, 3) : common.extent;
        append(text, "%d,", extent);
        count *= extent;
    }
    append(text, "]%s", count > 20 ? " .." : "");
    for (int i = 0; i < count && count <= 20; i++)
        append(text, " %" PRId64, type == GR_BOOL ? random_value(seed) & 1 : random_value(seed));
}

static void write_input(uint64_t *seed, char *text, const gri_op *op, size_t port, theme common)
{
    const gri_input_rule *rule = gri_op_input(op, port);
    if (rule->presence == GRI_OPTIONAL && one_in(seed, 2))
        return;
    bool like_first = port == 0 || rule->types == GRI_LIKE_FIRST || rule->presence == GRI_VARIADIC;
    like_first = like_first || (rule->types & GRI_TYPE(common.type) && !one_in(seed, 4));
    gr_type type = like_first ? common.type : random_type(seed, rule->types);
    const int ranks[] = {common.rank, common.rank, 1, 1, 0};
    int rank = port == 0 ? common.rank : PICK(seed, ranks);
    /* Left to chance, the many ports of a quantised op would never all fit. */
    if ((strstr(rule->name, "_scale") || strstr(rule->name, "_zero_point")) && !one_in(seed, 4))
        rank = 0;
    if (rule->use == GRI_DECIDES_SHAPE) {
        common.extent = random_length(seed, common);
        rank = 1;
    }
    append_tensor(seed, text, type, common, rank);
}

static void append_attribute(uint64_t *seed, char *text, const gri_attribute_rule *rule,
                             theme common)
{
    static const char *const words[] = {"VALID",      "SAME_UPPER", "SAME_LOWER", "edge",
                                        "reflect",    "wrap",       "add",        "mean",
                                        "linear",     "cubic",      "reflection", "align_corners",
                                        "not_larger", "reverse"};
    append(text, " %s=", rule->name);
    if (strcmp(rule->name, "equation") == 0) {
        static const char *const tokens[] = {"i", "i", "j", "k", "...", "...", ",", ",", "->"};
        append(text, "'");
        for (int left = random_between(seed, 0, 6); left > 0; left--)
            append(text, "%s", PICK(seed, tokens));
        append(text, "'");
    } else if (rule->kind == GRI_STRING || rule->kind == GRI_STRINGS) {
        append(text, "%s", PICK(seed, words));
    } else if (rule->kind == GRI_TENSOR) {
        append(text, "{");
        append_tensor(seed, text, random_type(seed, GRI_ALL_TYPES), common, one_in(seed, 2));
        append(text, "}");
    } else if (rule->kind == GRI_INTS || rule->kind == GRI_FLOATS) {
        append(text, "[");
        for (int left = random_length(seed, common); left > 0; left--)
            append(text, "%" PRId64 ",", random_value(seed));
        append(text, "]");
    } else {
        append(text, "%" PRId64, random_value(seed));
    }
}

/* Valid nodes of the ops whose operands chance seldom fits together. Their trials vary these. */
typedef struct example {
    const char *op;
    const char *attributes;
    const char *inputs[MAX_PORTS];
} example;

static const example examples[] = {
    {"ConvTranspose", "strides=[2,1]", {"[1,2,2,2] ..", "[2,1,2,3] .."}},
    {"DepthToSpace", "blocksize=2", {"[1,4,2,1] .."}},
    {"SpaceToDepth", "blocksize=2", {"[1,2,2,4] .."}},
    {"Split", "", {"[4,4] ..", "int64 [3] 1 0 3"}},
    {"GatherND", "", {"[2,2,2] ..", "int64 [2,1] 1 0"}},
    {"ScatterND", "", {"[2,2] ..", "int64 [2,1] 1 0", "[2,2] .."}},
    {"OneHot", "", {"[2] ..", "int64 [] 3", "[2] 0 1"}},
    {"NonMaxSuppression", "", {"[1,3,4] ..", "[1,2,3] ..", "int64 [] 2"}},
    {"Resize", "mode=cubic antialias=1", {"[3,3] ..", "", "", "int64 [2] 2 5"}},
    {"Resize",
     "mode=linear coordinate_transformation_mode=tf_crop_and_resize",
     {"[3,3] ..", "[4] 0 -1 1 2", "[2] 0.5 2"}},
    {"Upsample", "", {"[2,2] ..", "[2] 1 2"}},
    {"GridSample", "", {"[1,2,2,3] ..", "[1,1,2,2] 0.3 -2 1e30 nan"}},
    {"LSTM", "", {"[2,2,1] ..", "[1,4,1] ..", "[1,4,1] ..", "", "int32 [2] 1 2"}},
    {"GRU", "", {"[2,2,1] ..", "[1,3,1] ..", "[1,3,1] ..", "[1,6] .."}},
};

/* Half the time, if the op has any. */
static const example *random_example(uint64_t *seed, const gri_op *op)
{
    for (size_t i = 0; i < GRI_COUNT(examples); i++)
        if (strcmp(examples[i].op, op->name) == 0 && one_in(seed, 2))
            return &examples[i];
    return NULL;
}

static trial *random_trial(uint64_t *seed, const gri_op *op)
{
    theme common = {.type = op->inputs ? random_type(seed, op->inputs[0].types) : GR_FLOAT32};
    common.rank = random_between(seed, 0, one_in(seed, 8) ? GR_MAX_RANK : 4);
    common.extent = random_between(seed, 1, common.rank > 4 ? 2 : 3);
    const example *start = random_example(seed, op);
    if (start)
        common.type = GR_FLOAT32;
    char node[TEXT_BYTES] = "";
    append(node, "%s %s", op->name, start ? start->attributes : "");
    for (const gri_attribute_rule *rule = op->attributes; rule && rule->name; rule++)
        if (start ? one_in(seed, 8) : rule->presence == GRI_REQUIRED || one_in(seed, 4))
            append_attribute(seed, node, rule, common);
    char texts[MAX_PORTS][TEXT_BYTES];
    const char *inputs[MAX_PORTS + 1] = {NULL};
    size_t ports = gri_op_input_count(op, (size_t)random_between(seed, 1, 3));
    for (size_t port = 0; port < ports && gri_op_input(op, port); port++) {
        texts[port][0] = '\0';
        if (!start || one_in(seed, 4))
            write_input(seed, texts[port], op, port, common);
        else if (start->inputs[port])
            append(texts[port], "%s", start->inputs[port]);
        inputs[port] = texts[port];
    }
    int extra_outputs = random_between(seed, 0, (int)gri_min(op->extra_outputs, 3));
    return trial_create(node, inputs, 1 + (size_t)extra_outputs);
}

/* A byte that was not written, or came from stale scratch memory, would follow the poison. */
static void assert_independent_of_poison(trial *test)
{
    char first[MOST_COMPUTED];
    for (size_t port = 0; port < test->call.output_count; port++) {
        const gr_tensor *output = &test->outputs[port];
        assert_ok(trial_compute(test, 0x11), test->error);
        memcpy(first, output->data, gr_tensor_bytes(output));
        assert_ok(trial_compute(test, 0xee), test->error);
        if (memcmp(first, output->data, gr_tensor_bytes(output)) != 0)
            stop_test(__FILE__, __LINE__, "%s left part of output %zu", test->call.op->name, port);
    }
}

static bool is_small(const trial *test)
{
    for (size_t port = 0; port < test->call.output_count; port++)
        if (gr_tensor_bytes(&test->outputs[port]) > MOST_COMPUTED)
            return false;
    return true;
}

TEST(a_node_is_refused_with_a_reason_or_writes_all_of_its_outputs)
{
    const gri_op *op;
    for (size_t index = 0; (op = gri_op_at(index)); index++) {
        uint64_t seed = 1;
        int computed = 0;
        for (int round = 0; round < (computed < LEAST_VALID ? ROUNDS : affordable(ROUNDS));
             round++) {
            trial *test = random_trial(&seed, op);
            gr_status status = trial_infer(test);
            if (status == GR_OK && is_small(test) && (status = trial_compute(test, 0)) == GR_OK) {
                assert_independent_of_poison(test);
                computed++;
            }
            assert_int_equal(test->error.status, status);
            assert_int_equal(test->error.message[0] != '\0', status != GR_OK);
            trial_destroy(test);
        }
        if (computed < LEAST_VALID)
            stop_test(__FILE__, __LINE__, "only %d nodes of %s were valid", computed, op->name);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_node_is_refused_with_a_reason_or_writes_all_of_its_outputs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
