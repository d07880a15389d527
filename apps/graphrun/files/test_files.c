#include "files/test_files.h"

#include "text.h"

#include "formats/file.h"
#include "formats/onnx.pb-c.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>

/* fnmatch allocates for such patterns, and fails if it cannot. */
static bool matches(const char *pattern, const char *name)
{
    int outcome = fnmatch(pattern, name, FNM_EXTMATCH);
    if (outcome != 0 && outcome != FNM_NOMATCH)
        allocated(NULL);
    return outcome == 0;
}

gr_status list_folder(const char *folder, const char *pattern, word_list *paths, gr_error *error)
{
    struct dirent **entries;
    int count = scandir(folder, &entries, NULL, versionsort);
    if (count < 0)
        return GRI_FAIL(error, GR_SYSTEM, "cannot read the folder: %s", strerror(errno));
    *paths = (word_list){new_array((size_t)count, sizeof *paths->items), 0};
    for (int i = 0; i < count; i++) {
        if (matches(pattern, entries[i]->d_name))
            paths->items[paths->count++] = format_text("%s/%s", folder, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    return GR_OK;
}

void release_paths(word_list *paths)
{
    for (size_t i = 0; i < paths->count; i++)
        free((char *)paths->items[i]);
    free(paths->items);
}

/* -1 if there is none. What is wrong with the file is told when it is loaded. */
static int port_named_in(const char *path, const gr_node *root, port_reader *read_port)
{
    gri_file file;
    if (gri_file_read(path, NULL, &file, NULL) != GR_OK)
        return -1;
    int found = -1;
    GriOnnx__Tensor *message = gri_onnx__tensor__unpack(NULL, file.bytes, (uint8_t *)file.data);
    gr_port port = {.size = sizeof port};
    for (int i = 0; message && found < 0 && read_port(root, i, &port); i++)
        if (strcmp(port.name, message->name) == 0)
            found = i;
    gri_onnx__tensor__free_unpacked(message, NULL);
    gri_file_release(&file);
    return found;
}

const char **match_by_name(const word_list *paths, const gr_node *root, port_reader *read_port,
                           size_t port_count)
{
    const char **by_port = new_array(port_count, sizeof *by_port);
    for (size_t i = 0; i < paths->count; i++) {
        int port = port_named_in(paths->items[i], root, read_port);
        if (port < 0 || by_port[port]) {
            free(by_port);
            return NULL;
        }
        by_port[port] = paths->items[i];
    }
    return by_port;
}
