/* A plug-in whose functions make the kinds of plan that ops alone do not. */
#include <graphrun/registry.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))
#define PORTS(array) .ports = (array), .port_count = COUNT(array)

/* The program has a `flags` of its own, which must not take this one's place. */
float flags = 2;

static gr_status twice(gr_call *call)
{
    const gr_tensor *x = gr_call_input(call, 0);
    for (size_t i = 0; i < gr_tensor_count(x); i++) {
        float value = ((const float *)x->data)[i];
        if (value < 0)
            return gr_call_fail(call, "%g is negative", value);
        ((float *)gr_call_output(call, 0)->data)[i] = value * flags;
    }
    return GR_OK;
}

static const gr_function_port twice_ports[] = {
    {"x", GR_IN, GR_FLOAT32, GR_ANY},
    {"y", GR_OUT, GR_FLOAT32, GR_ANY},
};

static gr_status positives(gr_call *call)
{
    const gr_tensor *x = gr_call_input(call, 0);
    int64_t count = 0;
    for (size_t i = 0; i < gr_tensor_count(x); i++) {
        float value = ((const float *)x->data)[i];
        if (value <= 0)
            continue;
        gr_status status = gr_call_set_shape(call, 0, GR_FLOAT32, (int64_t[]){count + 1}, 1);
        if (status != GR_OK)
            return status;
        ((float *)gr_call_output(call, 0)->data)[count++] = value;
    }
    return GR_OK;
}

static const gr_function_port positives_ports[] = {
    {"x", GR_IN, GR_FLOAT32, GR_ANY},
    {"y", GR_OUT | GR_DYNAMIC, GR_FLOAT32, 1, {GR_ANY}},
};

static gr_status point(gr_call *call)
{
    return gr_call_set_pointer(call, 0, NULL);
}

static const gr_function_port point_ports[] = {
    {"from", GR_IN | GR_OPTIONAL, GR_POINTER},
    {"to", GR_OUT, GR_POINTER},
};

static gr_status idle(gr_call *call)
{
    (void)call;
    return GR_OK;
}

static const gr_function_port idle_ports[] = {{"x", GR_IN | GR_OPTIONAL, GR_NO_TYPE, GR_ANY}};

gr_status gr_plugin_main(gr_registry *registry, gr_error *error)
{
    const size_t size = sizeof(gr_function);
    const gr_function functions[] = {
        {size, "twice", twice, PORTS(twice_ports)},
        {size, "positives", positives, PORTS(positives_ports)},
        {size, "point", point, PORTS(point_ports)},
        {size, "idle", idle, PORTS(idle_ports), .grain = 1},
    };
    gr_status status = GR_OK;
    for (int i = 0; i < COUNT(functions) && status == GR_OK; i++)
        status = gr_registry_add_function(registry, &functions[i], error);
    return status;
}
