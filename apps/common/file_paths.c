#include "file_paths.h"

#include "text.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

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

/* NULL if `path` is no link. */
static char *target_of(const char *path)
{
    char target[PATH_MAX] = {0};
    if (readlink(path, target, sizeof target - 1) <= 0)
        return NULL;
    char *folder = folder_of(path);
    char *found = target[0] == '/' ? allocated(strdup(target)) : join_path(folder, target);
    free(folder);
    return found;
}

static char *resolve_absent(const char *path)
{
    char *folder = folder_of(path);
    char *real_folder = realpath(folder, NULL);
    char *resolved = real_folder ? join_path(real_folder, basename(path)) : NULL;
    free(real_folder);
    free(folder);
    return resolved;
}

char *resolve_path(const char *path)
{
    char *resolved = realpath(path, NULL);
    if (resolved || errno != ENOENT)
        return resolved;
    /* A write follows a link to nothing; a loop of them is ELOOP, so this ends. A link to an open
     * pipe leads somewhere, though not to a path. */
    char *target = access(path, F_OK) == 0 ? NULL : target_of(path);
    resolved = target ? resolve_path(target) : resolve_absent(path);
    free(target);
    return resolved;
}

bool is_folder(const char *path)
{
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISDIR(facts.st_mode);
}

void read_start(const char *path, char *text, size_t size)
{
    struct stat facts;
    bool is_regular = stat(path, &facts) == 0 && S_ISREG(facts.st_mode);
    int descriptor = is_regular ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    ssize_t length = descriptor < 0 ? 0 : pread(descriptor, text, size - 1, 0);
    text[length < 0 ? 0 : length] = '\0';
    if (descriptor >= 0)
        close(descriptor);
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
