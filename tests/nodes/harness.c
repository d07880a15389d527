#include "nodes/harness.h"

#include "base/half.h"
#include "graph/graph.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_WORD = 64,
    MAX_LIST = 32,
};

static void allocate_data(gr_tensor *tensor)
{
    char *memory = malloc(1 + gr_tensor_bytes(tensor));
    require(memory);
    tensor->data = memory + 1;
}

static void free_data(gr_tensor *tensor)
{
    if (tensor->data)
        free((char *)tensor->data - 1);
    tensor->data = NULL;
}

/* Copies the text up to one of `stops`, and moves past it and any spaces. */
static void read_word(const char **text, const char *stops, char word[MAX_WORD])
{
    size_t length = strcspn(*text, stops);
    require(length < MAX_WORD);
    memcpy(word, *text, length);
    word[length] = '\0';
    *text += length + strspn(*text + length, " ");
}

/* Integers are narrowed by taking their first bytes, so the machine must be little-endian. */
static void write_element(const gr_tensor *tensor, size_t index, const char *word)
{
    union {
        uint64_t integer;
        uint16_t half;
        float single;
        double real;
    } value;
    char *end;
    if (tensor->type == GR_FLOAT16)
        value.half = gri_half_from_double(strtod(word, &end));
    else if (tensor->type == GR_FLOAT32)
        value.single = strtof(word, &end);
    else if (tensor->type == GR_FLOAT64)
        value.real = strtod(word, &end);
    else
        value.integer = strtoull(word, &end, 10);
    require(end != word && *end == '\0');
    size_t size = gr_type_size(tensor->type);
    memcpy((char *)tensor->data + index * size, &value, size);
}

double element_of(const gr_tensor *tensor, size_t index)
{
    union {
        int64_t integer;
        uint16_t half;
        float single;
        double real;
    } value = {0};
    size_t size = gr_type_size(tensor->type);
    require(tensor->data);
    memcpy(&value, (const char *)tensor->data + index * size, size);
    if (tensor->type == GR_FLOAT16)
        return gri_half_to_float(value.half);
    if (tensor->type == GR_FLOAT32)
        return value.single;
    return tensor->type == GR_FLOAT64 ? value.real : (double)value.integer;
}

/* Reads "[1,2]". Gives false if some value is not an integer. */
static bool read_list(const char **text, int64_t *ints, float *floats, int *count)
{
    bool integers = true;
    require(**text == '[');
    ++*text;
    for (*count = 0; **text != ']'; ++*count) {
        char word[MAX_WORD];
        char *end;
        require(*count < MAX_LIST);
        read_word(text, ",]", word);
        *text += **text == ',';
        ints[*count] = strtoll(word, &end, 10);
        floats[*count] = strtof(word, NULL);
        integers = integers && *end == '\0';
    }
    *text += 1 + strspn(*text + 1, " ");
    return integers;
}

static gr_tensor read_tensor(const char **text)
{
    char word[MAX_WORD];
    int64_t shape[MAX_LIST];
    float unused[MAX_LIST];
    int rank;
    read_word(text, " [", word);
    gr_type type = word[0] ? gri_type_from_name(word) : GR_FLOAT32;
    require(type != GR_NO_TYPE && read_list(text, shape, unused, &rank));
    gr_tensor tensor = gr_tensor_wrap(NULL, type, shape, rank);
    if (**text == '\0' || **text == '}')
        return tensor;
    allocate_data(&tensor);
    bool counting = strcmp(*text, "..") == 0;
    for (size_t i = 0; i < gr_tensor_count(&tensor); i++) {
        if (counting)
            snprintf(word, sizeof word, "%zu", type == GR_BOOL ? i % 2 : i);
        else
            read_word(text, " }", word);
        write_element(&tensor, i, word);
    }
    require(counting || **text == '\0' || **text == '}');
    return tensor;
}

/* Reads "[Relu,Tanh]". */
static void read_strings(const char **text, gr_node *node, const char *name)
{
    char words[MAX_LIST][MAX_WORD];
    const char *strings[MAX_LIST];
    int count = 0;
    for (; **text != ']'; count++) {
        require(count < MAX_LIST);
        ++*text;
        read_word(text, ",]", words[count]);
        strings[count] = words[count];
    }
    *text += strspn(*text, "] ");
    gr_set_strings(node, name, strings, count);
}

static void read_attribute(const char **text, gr_node *node)
{
    char name[MAX_WORD];
    read_word(text, "=", name);
    require(**text == '=');
    ++*text;
    if (**text == '{') {
        ++*text;
        gr_tensor value = read_tensor(text);
        gr_set_tensor(node, name, &value);
        free_data(&value);
        *text += strspn(*text, "} ");
    } else if (**text == '\'') {
        char word[MAX_WORD];
        ++*text;
        read_word(text, "'", word);
        *text += strspn(*text, "' ");
        gr_set_string(node, name, word);
    } else if (**text == '[' && isupper((unsigned char)(*text)[1])) {
        read_strings(text, node, name);
    } else if (**text == '[') {
        int64_t ints[MAX_LIST];
        float floats[MAX_LIST];
        int count;
        if (read_list(text, ints, floats, &count))
            gr_set_ints(node, name, ints, count);
        else
            gr_set_floats(node, name, floats, count);
    } else {
        char word[MAX_WORD];
        read_word(text, " ", word);
        if (isalpha((unsigned char)word[0]))
            gr_set_string(node, name, word);
        else if (strchr(word, '.'))
            gr_set_float(node, name, strtof(word, NULL));
        else
            gr_set_int(node, name, strtoll(word, NULL, 10));
    }
}

trial *trial_create(const char *node, const char *const *inputs, size_t output_count)
{
    trial *test = calloc(1, sizeof *test);
    require(test);
    char name[MAX_WORD];
    const gri_op *op;
    read_word(&node, " ", name);
    assert_ok(gri_op_require(name, &op, &test->error), test->error);
    test->graph = gr_graph_create();
    test->node = gr_create_node(gr_root(test->graph), NULL, name);
    require(test->node);
    while (*node)
        read_attribute(&node, test->node);
    size_t connected = 0;
    for (; inputs && inputs[connected]; connected++) {
        const char *text = inputs[connected];
        require(connected < MAX_PORTS);
        if (*text) {
            test->inputs[connected] = read_tensor(&text);
            test->input_list[connected] = &test->inputs[connected];
        }
    }
    for (size_t port = 0; port < MAX_PORTS; port++)
        test->output_list[port] = &test->outputs[port];
    test->call = (gri_call){
        .op = op,
        .attributes = &test->node->attributes,
        .inputs = test->input_list,
        .input_count = gri_op_input_count(op, connected),
        .outputs = test->output_list,
        .output_count = output_count,
        .parameters = op->parameter_bytes ? calloc(1, op->parameter_bytes) : NULL,
        .error = &test->error,
    };
    return test;
}

void trial_destroy(trial *test)
{
    for (size_t port = 0; port < MAX_PORTS; port++) {
        free_data(&test->inputs[port]);
        free_data(&test->outputs[port]);
    }
    free(test->call.parameters);
    gr_graph_destroy(test->graph);
    free(test);
}

gr_status trial_infer(trial *test)
{
    void *data[MAX_PORTS];
    for (size_t port = 0; port < MAX_PORTS; port++) {
        const gri_input_rule *rule = gri_op_input(test->call.op, port);
        data[port] = test->inputs[port].data;
        if (!rule || rule->use != GRI_DECIDES_SHAPE)
            test->inputs[port].data = NULL;
    }
    gr_status status = gri_op_infer(&test->call);
    for (size_t port = 0; port < MAX_PORTS; port++)
        test->inputs[port].data = data[port];
    return status;
}

gr_status trial_compute(trial *test, int poison)
{
    gri_call call = test->call;
    call.attributes = NULL;
    for (size_t port = 0; port < call.output_count; port++) {
        gr_tensor *output = &test->outputs[port];
        if (!output->data)
            allocate_data(output);
        memset(output->data, poison, gr_tensor_bytes(output));
    }
    if (call.scratch_bytes > 0) {
        call.scratch = malloc(call.scratch_bytes);
        require(call.scratch);
        memset(call.scratch, poison, call.scratch_bytes);
    }
    gr_status status = gri_op_compute(&call);
    free(call.scratch);
    return status;
}

static gr_status trial_run(trial *test)
{
    GRI_TRY(trial_infer(test));
    return trial_compute(test, 0x5a);
}

static bool same_element(const gr_tensor *actual, const gr_tensor *expected, size_t index)
{
    size_t size = gr_type_size(actual->type);
    if (actual->type != GR_FLOAT32 && actual->type != GR_FLOAT64)
        return memcmp((const char *)actual->data + index * size,
                      (const char *)expected->data + index * size, size) == 0;
    double got = element_of(actual, index);
    double wanted = element_of(expected, index);
    double tolerance = actual->type == GR_FLOAT32 ? 3e-7 : 1e-15;
    if (!isfinite(wanted))
        return isnan(wanted) ? isnan(got) : got == wanted;
    return fabs(got - wanted) <= tolerance * fabs(wanted);
}

void check_gives(const char *node, const char *const *inputs, const char *const *outputs,
                 const char *file, int line)
{
    size_t output_count = 0;
    while (outputs[output_count])
        output_count++;
    trial *test = trial_create(node, inputs, output_count);
    if (trial_run(test) != GR_OK)
        stop_test(file, line, "%s", test->error.message);
    for (size_t port = 0; port < output_count; port++) {
        const char *text = outputs[port];
        const gr_tensor *actual = &test->outputs[port];
        gr_tensor expected = read_tensor(&text);
        if (actual->type != expected.type || !gri_same_shape(actual, &expected))
            stop_test(file, line, "output %zu is %s, not %s", port, gri_tensor_text(actual).text,
                      gri_tensor_text(&expected).text);
        for (size_t i = 0; i < gr_tensor_count(&expected); i++) {
            require(expected.data);
            if (!same_element(actual, &expected, i))
                stop_test(file, line, "element %zu of output %zu is %.17g, not %.17g", i, port,
                          element_of(actual, i), element_of(&expected, i));
        }
        free_data(&expected);
    }
    trial_destroy(test);
}

void check_refuses(const char *node, const char *const *inputs, gr_status status, const char *text,
                   const char *file, int line)
{
    trial *test = trial_create(node, inputs, 1);
    check_failure(trial_run(test), &test->error, status, text, file, line);
    trial_destroy(test);
}
