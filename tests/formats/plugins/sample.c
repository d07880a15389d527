/* A plug-in with a small function for each thing that a graph file can say of one. */
#include <graphrun/registry.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))
#define PORTS(array) .ports = (array), .port_count = COUNT(array)

/* One instance for each element. */
static gr_status scale(gr_call *call)
{
    const float *x = gr_call_input(call, 0)->data;
    float *y = gr_call_output(call, 0)->data;
    gr_range range = gr_call_range(call);
    for (int64_t i = range.first; i < range.end; i++)
        y[i] = x[i] * gr_call_float(call, "factor", 2);
    return GR_OK;
}

static const gr_function_port scale_ports[] = {
    {"x", GR_IN, GR_FLOAT32, 1, {GR_ANY}},
    {"y", GR_OUT, GR_FLOAT32, 1, {GR_ANY}},
};
static const gr_function_attribute scale_attributes[] = {{"factor", GR_FLOAT_ATTRIBUTE}};

static gr_status divide(gr_call *call)
{
    int64_t dividend = *(const int64_t *)gr_call_input(call, 0)->data;
    int64_t divisor = *(const int64_t *)gr_call_input(call, 1)->data;
    *(int64_t *)gr_call_output(call, 0)->data = dividend / divisor;
    *(int64_t *)gr_call_output(call, 1)->data = dividend % divisor;
    return GR_OK;
}

static const gr_function_port divide_ports[] = {
    {"quotient", GR_OUT, GR_INT64},
    {"dividend", GR_IN, GR_INT64},
    {"divisor", GR_IN, GR_INT64},
    {"remainder", GR_OUT, GR_INT64},
};

/* The very first instance reports the node's extents, and its parent's. */
static gr_status extents(gr_call *call)
{
    int64_t found[2][3];
    for (int generation = 0; generation < 2; generation++) {
        for (int axis = 0; axis < 3; axis++) {
            if (gr_call_index(call, generation, axis) > 0)
                return GR_OK;
            found[generation][axis] = gr_call_extent(call, generation, axis);
        }
    }
    for (int i = 0; i < 6; i++)
        ((int64_t *)gr_call_output(call, 0)->data)[i] = found[i / 3][i % 3];
    return GR_OK;
}

static const gr_function_port extents_ports[] = {
    {"extents", GR_OUT, GR_INT64, 2, {2, 3}},
    {"a", GR_IN | GR_OPTIONAL, GR_NO_TYPE, GR_ANY},
    {"b", GR_IN | GR_OPTIONAL, GR_NO_TYPE, GR_ANY},
};

/* Appends a digit to the number that the pointer leads to, so that the order of calls shows. */
static gr_status append(gr_call *call)
{
    uint64_t *number = gr_call_input(call, 0)->data;
    *number = *number * 10 + (uint64_t)gr_call_int(call, "digit", 0);
    return gr_call_set_pointer(call, 0, number);
}

static const gr_function_port append_ports[] = {
    {"number", GR_IN, GR_POINTER},
    {"same", GR_OUT, GR_POINTER},
};
static const gr_function_attribute append_attributes[] = {{"digit", GR_INT_ATTRIBUTE, true}};

static gr_status increment(gr_call *call)
{
    *(int64_t *)gr_call_output(call, 0)->data += *(const int64_t *)gr_call_user(call);
    return GR_OK;
}

static const gr_function_port increment_ports[] = {{"count", GR_IN_OUT, GR_INT64}};

gr_status gr_plugin_main(gr_registry *registry, gr_error *error)
{
    static int64_t one = 1;
    const size_t size = sizeof(gr_function);
    const gr_function functions[] = {
        {size, "scale", scale, PORTS(scale_ports), scale_attributes, 1},
        {size, "divide", divide, PORTS(divide_ports)},
        {size, "extents", extents, PORTS(extents_ports)},
        {size, "append", append, PORTS(append_ports), append_attributes, 1},
        {size, "increment", increment, &one, PORTS(increment_ports)},
    };
    gr_status status = GR_OK;
    for (int i = 0; i < COUNT(functions) && status == GR_OK; i++)
        status = gr_registry_add_function(registry, &functions[i], error);
    return status;
}
