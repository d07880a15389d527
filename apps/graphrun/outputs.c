#include "outputs.h"

#include "text.h"

#include "formats/file.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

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

/* One spelling for all the paths that lead to a file, or NULL with errno set. The caller frees it.
 */
static char *resolve(const char *path)
{
    char *resolved = realpath(path, NULL);
    if (resolved || errno != ENOENT)
        return resolved;
    char *folder = folder_of(path);
    char *real_folder = realpath(folder, NULL);
    if (real_folder)
        resolved = format_text("%s/%s", real_folder, basename(path));
    free(real_folder);
    free(folder);
    return resolved;
}

/* Leaves the reason in errno. A file is replaced by renaming a new one, so its folder must be
 * writable too. */
static bool is_writable(const char *path)
{
    struct stat facts;
    if (stat(path, &facts) == 0) {
        if (S_ISDIR(facts.st_mode)) {
            errno = EISDIR;
            return false;
        }
        if (access(path, W_OK) != 0)
            return false;
        if (!S_ISREG(facts.st_mode))
            return true;
    }
    char *folder = folder_of(path);
    bool writable = access(folder, W_OK | X_OK) == 0;
    free(folder);
    return writable;
}

static gr_status check_path(const output_set *outputs, size_t index, char **resolved,
                            gr_error *error)
{
    const char *path = outputs->files[index].path;
    resolved[index] = resolve(path);
    /* A name such as /dev/stdout stands for a file that is open already. */
    bool in_dev = strncmp(path, "/dev/", strlen("/dev/")) == 0;
    if (!resolved[index] || (!in_dev && !is_writable(resolved[index])))
        return GRI_SYSTEM_FAILURE(error, path, "write it");
    for (size_t earlier = 0; earlier < index; earlier++)
        if (strcmp(resolved[earlier], resolved[index]) == 0 &&
            strcmp(resolved[index], "/dev/null") != 0)
            return GRI_FAIL(error, WRONG_CALL, "two outputs would be written to '%s'", path);
    return GR_OK;
}

gr_status gather_outputs(const gr_node *root, const word_list *arguments, output_set *outputs,
                         gr_error *error)
{
    size_t count = arguments->count;
    *outputs = (output_set){count,
                            new_array(count, sizeof *outputs->files),
                            {new_array(count, sizeof(const char *)), 0}};
    for (size_t i = 0; i < count; i++)
        outputs->files[i] = split_port_file(arguments->items[i], root, gr_node_output);
    gr_status status = assign_ports(outputs, gr_node_output_count(root), error);

    char **resolved = new_array(count, sizeof *resolved);
    for (size_t i = 0; i < count && status == GR_OK; i++)
        status = check_path(outputs, i, resolved, error);
    for (size_t i = 0; i < count; i++)
        free(resolved[i]);
    free(resolved);
    return status;
}

void release_outputs(output_set *outputs)
{
    for (size_t i = 0; i < outputs->count; i++)
        free(outputs->files[i].name);
    free(outputs->files);
    free(outputs->inner_values.items);
}

gr_status save_outputs(const output_set *outputs, const gr_plan *plan, const gr_tensor *results,
                       gr_error *error)
{
    for (size_t i = 0; i < outputs->count; i++) {
        const port_file *file = &outputs->files[i];
        int port = file->port < 0 ? gr_plan_find_output(plan, file->name) : file->port;
        GRI_TRY(gr_tensor_save(file->path, &results[port], error));
    }
    return GR_OK;
}
