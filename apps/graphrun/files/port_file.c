#include "files/port_file.h"

#include "file_paths.h"
#include "text.h"

static bool is_all_path(const char *argument)
{
    if (!strchr(argument, '=') || starts_with(argument, "=") || starts_with(argument, "./") ||
        starts_with(argument, "../"))
        return true;
    /* The root folder is no evidence: PyTorch gives values names such as "/Relu_output_0". */
    if (!strchr(argument + 1, '/'))
        return false;
    char *folder = folder_of(argument);
    bool exists = is_folder(folder);
    free(folder);
    return exists;
}

port_file split_port_file(const char *argument, const gr_node *root, port_reader *read_port)
{
    int found = -1;
    size_t length = 0;
    gr_port port = {.size = sizeof port};
    for (int i = 0; read_port(root, i, &port); i++) {
        size_t candidate = strlen(port.name);
        if (candidate > length && starts_with(argument, port.name) && argument[candidate] == '=') {
            found = i;
            length = candidate;
        }
    }
    if (found < 0 && is_all_path(argument))
        return (port_file){NULL, argument, -1};
    if (found < 0)
        length = strcspn(argument, "=");
    return (port_file){allocated(strndup(argument, length)), argument + length + 1, found};
}
