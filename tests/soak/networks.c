/* The soak's graphs, and the results that they must give. */
#include "soak.h"

#include <stdlib.h>
#include <string.h>

static int value_of(const gr_call *call)
{
    return (int)*(const float *)gr_call_input(call, 0)->data;
}

static gr_status pass_on(gr_call *call)
{
    ++*(uint64_t *)gr_call_state(call);
    if (value_of(call) == POISON)
        return gr_call_fail(call, "poison");
    memcpy(gr_call_output(call, 0)->data, gr_call_input(call, 0)->data, ELEMENTS * sizeof(float));
    return GR_OK;
}

static gr_status create_counter(gr_call *call, void **state)
{
    *state = calloc(1, sizeof(uint64_t));
    return *state ? GR_OK : gr_call_fail(call, "out of memory");
}

static void destroy_counter(void *user, void *state)
{
    (void)user;
    free(state);
}

/* 0, 1, ..., value. */
static gr_status list_numbers(gr_call *call)
{
    int value = value_of(call);
    if (value == POISON)
        return gr_call_fail(call, "poison");
    gr_status status = gr_call_set_shape(call, 0, GR_FLOAT32, GR_INTS(value + 1));
    for (int i = 0; status == GR_OK && i <= value; i++)
        ((float *)gr_call_output(call, 0)->data)[i] = (float)i;
    return status;
}

static gr_node *follow(gr_node *source, gr_node *node)
{
    gr_create_edge(source, node, GR_ALL_TO_ALL, 0, 0);
    return node;
}

static gr_node *add_mapped_squares(gr_node *root, int input)
{
    static const gr_function_port ports[] = {
        {"x", GR_IN, GR_FLOAT32, GR_ANY},
        {"numbers", GR_OUT | GR_DYNAMIC, GR_FLOAT32, 1, {GR_ANY}},
    };
    gr_function function = {sizeof function, "list", list_numbers, .ports = ports, .port_count = 2};
    gr_node *list = gr_create_function_node(root, "list", &function);
    gr_bind_input(list, input, 0);
    gr_node *map = gr_make_map(gr_create_internal_node(root, "each"));
    gr_node *square = gr_create_node(map, "square", "Mul");
    int item = gr_add_input(map, "x", GR_FLOAT32, NULL, 0);
    gr_bind_input(square, item, 0);
    gr_bind_input(square, item, 1);
    gr_bind_output(square, 0, gr_add_output(map, "y"));
    return follow(follow(list, map), gr_create_node(root, "sum", "ReduceSum"));
}

static gr_node *add_convolution(gr_node *root, int input, bool is_gated, const char *hint)
{
    static const gr_function_port ports[] = {{"x", GR_IN, GR_FLOAT32, GR_ANY},
                                             {"y", GR_OUT, GR_FLOAT32, GR_ANY}};
    gr_function function = {sizeof function,
                            "gate",
                            pass_on,
                            .ports = ports,
                            .port_count = 2,
                            .create_state = create_counter,
                            .destroy_state = destroy_counter};
    float ones[CHANNELS * CHANNELS];
    for (int i = 0; i < CHANNELS * CHANNELS; i++)
        ones[i] = 1;
    gr_tensor filter = gr_tensor_wrap(ones, GR_FLOAT32, GR_INTS(CHANNELS, CHANNELS, 1, 1));
    gr_node *convolution = gr_create_node(root, "convolution", "Conv");
    gr_node *first = is_gated ? gr_create_function_node(root, "gate", &function) : convolution;
    gr_bind_input(first, input, 0);
    if (is_gated)
        follow(first, convolution);
    gr_create_edge(gr_create_constant_node(root, "filter", &filter), convolution, GR_ALL_TO_ALL, 0,
                   1);
    if (hint)
        gr_set_hint(is_gated ? convolution : root, hint);
    return follow(convolution, gr_create_node(root, "relu", "Relu"));
}

gr_graph *build_network(network kind, const char *hint, const gr_allocator *allocator)
{
    gr_graph_options options = {sizeof options, .allocator = allocator};
    gr_graph *graph = gr_graph_create_with(&options);
    gr_node *root = gr_root(graph);
    int input = gr_add_input(root, "x", GR_FLOAT32, GR_INTS(1, CHANNELS, SIDE, SIDE));
    gr_node *last = kind == MAPPED_SQUARES
                        ? add_mapped_squares(root, input)
                        : add_convolution(root, input, kind == GATED_CONVOLUTION, hint);
    gr_bind_output(last, 0, gr_add_output(root, "y"));
    return graph;
}

bool is_right(network kind, int value, const gr_tensor *output)
{
    bool is_sum = kind == MAPPED_SQUARES;
    int expected = is_sum ? value * (value + 1) * (2 * value + 1) / 6 : CHANNELS * value;
    size_t count = gr_tensor_count(output);
    for (size_t i = 0; i < count; i++)
        if (((const float *)output->data)[i] != (float)expected)
            return false;
    return count == (is_sum ? 1 : ELEMENTS) && (kind == CONVOLUTION || value != POISON);
}
