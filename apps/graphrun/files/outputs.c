#include "files/outputs.h"

#include "text.h"

static bool port_is_taken(const output_set *outputs, int port)
{
    for (size_t i = 0; i < outputs->count; i++)
        if (outputs->files[i].port == port)
            return true;
    return false;
}

static void add_inner_value(word_list *names, const char *name)
{
    for (size_t i = 0; i < names->count; i++)
        if (strcmp(names->items[i], name) == 0)
            return;
    names->items[names->count++] = name;
}

/* Unnamed files take, in order, the declared outputs that no file names. */
static gr_status assign_ports(output_set *outputs, int declared, gr_error *error)
{
    int next = 0;
    for (size_t i = 0; i < outputs->count; i++) {
        port_file *file = &outputs->files[i];
        if (!*file->path)
            return GRI_FAIL(error, WRONG_CALL, "'-o %s=' has no path", file->name);
        if (file->name && file->port < 0)
            add_inner_value(&outputs->inner_values, file->name);
        if (file->name)
            continue;
        while (port_is_taken(outputs, next))
            next++;
        if (next == declared)
            return GRI_FAIL(error, WRONG_CALL,
                            "the graph has %d output%s, and none is left for '%s'", declared,
                            plural((size_t)declared), file->path);
        file->port = next;
    }
    return GR_OK;
}

gr_status assign_outputs(const gr_node *root, const word_list *arguments, output_set *outputs,
                         gr_error *error)
{
    size_t count = arguments->count;
    *outputs = (output_set){count,
                            new_array(count, sizeof *outputs->files),
                            {new_array(count, sizeof(const char *)), 0}};
    for (size_t i = 0; i < count; i++)
        outputs->files[i] = split_port_file(arguments->items[i], root, gr_node_output);
    return assign_ports(outputs, gr_node_output_count(root), error);
}

void release_outputs(output_set *outputs)
{
    for (size_t i = 0; i < outputs->count; i++)
        free(outputs->files[i].name);
    free(outputs->files);
    free(outputs->inner_values.items);
}

gr_port plan_output(const gr_plan *plan, int index)
{
    gr_port port = {.size = sizeof port};
    gr_plan_output(plan, index, &port);
    return port;
}

int port_of(const port_file *file, const gr_plan *plan)
{
    return file->port < 0 ? gr_plan_find_output(plan, file->name) : file->port;
}

gr_status check_savable(const output_set *outputs, const gr_plan *plan, gr_error *error)
{
    for (size_t i = 0; i < outputs->count; i++) {
        gr_port port = plan_output(plan, port_of(&outputs->files[i], plan));
        if (port.tensor.type == GR_POINTER)
            return GRI_FAIL(error, WRONG_CALL, "output '%s' is a pointer, which no file can hold",
                            port.name);
    }
    return GR_OK;
}

gr_status save_outputs(const output_set *outputs, const gr_plan *plan, const gr_tensor *results,
                       gr_error *error)
{
    for (size_t i = 0; i < outputs->count; i++) {
        const port_file *file = &outputs->files[i];
        GRI_TRY(gr_tensor_save(&results[port_of(file, plan)], file->path, error));
    }
    return GR_OK;
}
