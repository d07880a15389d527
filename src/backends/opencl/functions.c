/* C functions that bring OpenCL source. graphrun/function.h gives their kernels' arguments. */
#include "backends/opencl/ops.h"

#include <string.h>

static bool is_one_group(const gr_function *function)
{
    return function->has_phases || function->shared_bytes > 0;
}

static bool is_scalar(const gr_function_attribute *attribute)
{
    return attribute->kind == GR_INT_ATTRIBUTE || attribute->kind == GR_FLOAT_ATTRIBUTE;
}

static bool have_buffers(const gri_cl_device *device, const gr_tensor *const *tensors, int count)
{
    for (int i = 0; i < count; i++)
        if (tensors[i] && gr_tensor_bytes(tensors[i]) > device->most_buffer_bytes)
            return false;
    return true;
}

/* The number of work-items, which stops at SIZE_MAX. */
static size_t count_instances(const gr_operation *operation)
{
    size_t count = 1;
    for (int axis = 0; axis < 3; axis++) {
        uint64_t extent = (uint64_t)operation->instances[axis];
        count = gri_saturating_multiply(count, extent < SIZE_MAX ? (size_t)extent : SIZE_MAX);
    }
    return count;
}

bool gri_cl_claims_function(const gri_cl_device *device, const gr_operation *operation)
{
    const gr_function *function = operation->function;
    size_t instances = count_instances(operation);
    if (!function->opencl_source || instances == 0 || instances >= UINT32_MAX)
        return false;
    for (int axis = 0; is_one_group(function) && axis < 3; axis++)
        if (instances > device->most_group_size ||
            (size_t)operation->instances[axis] > device->most_group_extents[axis])
            return false;
    const gri_attributes *set = &gri_leaf_of(operation)->node->attributes;
    for (int i = 0; i < function->attribute_count; i++)
        if (!is_scalar(&function->attributes[i]) &&
            gri_attribute_find(set, function->attributes[i].name))
            return false;
    return have_buffers(device, operation->inputs, operation->input_count) &&
           have_buffers(device, operation->outputs, operation->output_count);
}

/* In the function's order. An in-out port is known by its output. */
static gr_status list_ports(const gri_cl_draft *draft, gri_cl_ports *ports)
{
    const gr_function *function = draft->operation->function;
    int *items = GRI_NEW(&draft->job->arena, int, (size_t)function->port_count);
    if (!items)
        return GRI_NO_MEMORY(draft->error);
    int inputs = 0;
    int outputs = 0;
    for (int i = 0; i < function->port_count; i++) {
        if (function->ports[i].flags & GR_IN)
            items[i] = inputs++;
        if (function->ports[i].flags & GR_OUT)
            items[i] = GRI_CL_OUTPUT + outputs++;
    }
    *ports = (gri_cl_ports){items, (size_t)function->port_count};
    return GR_OK;
}

typedef struct arguments {
    const gri_cl_draft *draft;
    cl_kernel kernel;
    cl_uint next;
    cl_uint count; /* that the kernel has */
} arguments;

typedef struct role {
    size_t bytes;
    const char *words; /* end the sentence "argument 2 must be ...", but for a name */
} role;

static const role buffer_role = {sizeof(cl_mem), "a global pointer, for port"};
static const role integer_role = {sizeof(cl_long), "a long, for attribute"};
static const role float_role = {sizeof(cl_float), "a float, for attribute"};
static const role shape_role = {sizeof(cl_long8), "a long8, for the shape of port"};

/* A driver checks only an argument's size: it would read a float's bits as an int, and follow a
 * long as a buffer's handle. It need not know the types of a cached program, and gives a typedef's
 * name as it is written, so only what is surely wrong is refused. */
static bool may_play(const arguments *list, cl_uint place, const role *wanted)
{
    static const char *const mistakes[] = {"int", "uint", "double", "float2", "double8", "float16"};
    const gri_cl_calls *cl = &list->draft->device->cl;
    cl_kernel_arg_address_qualifier space;
    if (cl->GetKernelArgInfo(list->kernel, place, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof space,
                             &space, NULL) != CL_SUCCESS)
        return true;
    if (wanted == &buffer_role)
        return space == CL_KERNEL_ARG_ADDRESS_GLOBAL || space == CL_KERNEL_ARG_ADDRESS_CONSTANT;
    char type[32] = "";
    cl->GetKernelArgInfo(list->kernel, place, CL_KERNEL_ARG_TYPE_NAME, sizeof type, type, NULL);
    for (size_t i = 0; i < GRI_COUNT(mistakes); i++)
        if (strcmp(type, mistakes[i]) == 0)
            return false;
    return space == CL_KERNEL_ARG_ADDRESS_PRIVATE;
}

static gr_status pass(arguments *list, const void *value, const role *wanted, const char *name)
{
    cl_uint place = list->next++;
    const gri_cl_calls *cl = &list->draft->device->cl;
    if (place < list->count && may_play(list, place, wanted) &&
        cl->SetKernelArg(list->kernel, place, wanted->bytes, value) == CL_SUCCESS)
        return GR_OK;
    return GRI_FAIL(list->draft->error, GR_INVALID,
                    "argument %u of the OpenCL kernel '%s' must be %s '%s'", place,
                    list->draft->operation->function->name, wanted->words, name);
}

static gr_status pass_attribute(arguments *list, const gr_function_attribute *attribute)
{
    const gr_operation *operation = list->draft->operation;
    if (attribute->kind == GR_INT_ATTRIBUTE) {
        int64_t value = gr_operation_int(operation, attribute->name, 0);
        return pass(list, &value, &integer_role, attribute->name);
    }
    float value = gr_operation_float(operation, attribute->name, 0);
    return pass(list, &value, &float_role, attribute->name);
}

static gr_status pass_shape(arguments *list, int port, const char *name)
{
    const gr_operation *operation = list->draft->operation;
    const gr_tensor *tensor =
        port < GRI_CL_OUTPUT ? operation->inputs[port] : operation->outputs[port - GRI_CL_OUTPUT];
    int64_t extents[GR_MAX_RANK] = {0};
    for (int axis = 0; tensor && axis < GR_MAX_RANK; axis++)
        extents[axis] = axis < tensor->rank ? tensor->shape[axis] : 1;
    return pass(list, extents, &shape_role, name);
}

/* The buffers are null for now, which shows whether the kernel takes them. */
static gr_status pass_all(const gri_cl_draft *draft, const gri_cl_launch *launch)
{
    const gr_function *function = draft->operation->function;
    arguments list = {draft, launch->kernel};
    GRI_TRY(gri_cl_check(draft->device->cl.GetKernelInfo(launch->kernel, CL_KERNEL_NUM_ARGS,
                                                         sizeof list.count, &list.count, NULL),
                         "count a kernel's arguments", draft->error));
    for (int i = 0; i < function->port_count; i++)
        GRI_TRY(pass(&list, &(cl_mem){NULL}, &buffer_role, function->ports[i].name));
    for (int i = 0; i < function->attribute_count; i++)
        if (is_scalar(&function->attributes[i]))
            GRI_TRY(pass_attribute(&list, &function->attributes[i]));
    for (int i = 0; i < function->port_count && list.next < list.count; i++)
        GRI_TRY(pass_shape(&list, launch->ports.items[i], function->ports[i].name));
    if (list.next == list.count)
        return GR_OK;
    return GRI_FAIL(draft->error, GR_INVALID,
                    "the OpenCL kernel '%s' has %u arguments, but its ports, attributes and shapes "
                    "make only %u",
                    function->name, list.count, list.next);
}

static gr_status make_one_group(const gri_cl_draft *draft, gri_cl_launch *launch)
{
    size_t most = 0;
    draft->device->cl.GetKernelWorkGroupInfo(launch->kernel, draft->device->entry.id,
                                             CL_KERNEL_WORK_GROUP_SIZE, sizeof most, &most, NULL);
    size_t instances = count_instances(draft->operation);
    if (instances > most)
        return GRI_FAIL(draft->error, GR_OVER_LIMIT,
                        "its %zu instances must be one work-group, and this kernel's can have %zu",
                        instances, most);
    memcpy(launch->local, launch->global, sizeof launch->local);
    return GR_OK;
}

gr_status gri_cl_write_function(gri_cl_draft *draft)
{
    const gr_function *function = draft->operation->function;
    cl_program program;
    gri_cl_ports ports;
    gri_cl_launch *launch;
    GRI_TRY(gri_cl_build_source(draft->device, function->opencl_source, &program, draft->error));
    GRI_TRY(list_ports(draft, &ports));
    GRI_TRY(gri_cl_add_launch(draft, program, function->name, ports, &launch));
    GRI_TRY(pass_all(draft, launch));
    draft->kernel->name = "function";
    draft->kernel->ignored_inputs = 0;
    launch->dimensions = 3;
    for (int axis = 0; axis < 3; axis++)
        launch->global[axis] = (size_t)draft->operation->instances[axis];
    return is_one_group(function) ? make_one_group(draft, launch) : GR_OK;
}
