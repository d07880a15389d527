#include "formats/path.h"

#include <errno.h>
#include <string.h>
#include <uv.h>

void gri_set_system_error(gr_error *error, const char *path, const char *action)
{
    char reason[100];
    uv_strerror_r(uv_translate_sys_error(errno), reason, sizeof reason);
    gri_error_set(error, GR_SYSTEM, "%s: cannot %s: %s", path, action, reason);
}

int gri_folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash - path) + 1 : 0;
}

char *gri_path_beside(gri_arena *arena, const char *path, const char *name)
{
    return gri_arena_format(arena, "%.*s%s", name[0] == '/' ? 0 : gri_folder_length(path), path,
                            name);
}

gr_status gri_check_path(const char *path, gr_error *error)
{
    if (!path || !*path)
        return GRI_FAIL(error, GR_INVALID, "the file's path is %s", path ? "empty" : "NULL");
    return GR_OK;
}

gr_status gri_refuse_folder(const char *path, gr_error *error)
{
    return GRI_FAIL(error, GR_INVALID, "%s: it is a folder, not a file", path);
}
