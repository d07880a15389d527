/* C functions for graphs that are exported. test_command.c has their forms for firmware. */
#include <graphrun/registry.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))
#define PORTS(array) .ports = (array), .port_count = COUNT(array)

static gr_status amplify(gr_call *call)
{
    float *x = gr_call_output(call, 0)->data;
    int count;
    const int64_t *offsets = gr_call_ints(call, "offsets", &count);
    for (int i = 0; i < 3; i++)
        x[i] = x[i] * gr_call_float(call, "gain", 1) + (float)(i < count ? offsets[i] : 0);
    return GR_OK;
}

static const gr_function_port amplify_ports[] = {
    {"x", GR_IN_OUT, GR_FLOAT32, 1, {3}},
    {"unused", GR_IN | GR_OPTIONAL, GR_FLOAT32, GR_ANY},
};

static const gr_function_attribute amplify_attributes[] = {
    {"gain", GR_FLOAT_ATTRIBUTE},
    {"offsets", GR_INTS_ATTRIBUTE},
    {"note", GR_STRING_ATTRIBUTE},
    {"words", GR_STRINGS_ATTRIBUTE},
};

static gr_status add_index(gr_call *call)
{
    const float *x = gr_call_input(call, 0)->data;
    float *y = gr_call_output(call, 0)->data;
    for (int64_t i = gr_call_range(call).first; i < gr_call_range(call).end; i++)
        y[i] = x[i] + (float)i;
    return GR_OK;
}

static const gr_function_port plain_ports[] = {
    {"x", GR_IN, GR_FLOAT32, GR_ANY},
    {"y", GR_OUT, GR_FLOAT32, GR_ANY},
};

static gr_status create_nothing(gr_call *call, void **state)
{
    (void)call;
    *state = NULL;
    return GR_OK;
}

gr_status gr_plugin_main(gr_registry *registry, gr_error *error)
{
    const size_t size = sizeof(gr_function);
    const gr_function functions[] = {
        {size, "amplify", amplify, PORTS(amplify_ports), .attributes = amplify_attributes,
         .attribute_count = COUNT(amplify_attributes)},
        {size, "add index", add_index, PORTS(plain_ports)},
        {size, "stateful", add_index, PORTS(plain_ports), .create_state = create_nothing},
    };
    gr_status status = GR_OK;
    for (int i = 0; i < COUNT(functions) && status == GR_OK; i++)
        status = gr_registry_add_function(registry, &functions[i], error);
    return status;
}
