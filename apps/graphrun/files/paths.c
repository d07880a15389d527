#include "files/paths.h"

#include "text.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

char *folder_of(const char *path)
{
    const char *slash = strrchr(path, '/');
    if (!slash)
        return allocated(strdup("."));
    return allocated(strndup(path, slash == path ? 1 : (size_t)(slash - path)));
}

char *join_path(const char *folder, const char *name)
{
    return format_text("%s%s%s", folder, ends_with(folder, "/") ? "" : "/", name);
}

bool is_folder(const char *path)
{
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISDIR(facts.st_mode);
}

bool make_folders(const char *path)
{
    bool made = true;
    for (const char *end = path; made && *end;) {
        end = strchrnul(end + 1, '/');
        char *folder = allocated(strndup(path, (size_t)(end - path)));
        made = is_folder(folder) || mkdir(folder, 0777) == 0 || errno == EEXIST;
        free(folder);
    }
    return made;
}
