#include "files/listing.h"

#include "file_paths.h"
#include "text.h"

#include "formats/file.h"

#include <dirent.h>
#include <errno.h>
#include <string.h>

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static void add_entry(listing *files, file_guard *guard, const char *folder, const char *name)
{
    char *path = join_path(folder, name);
    if (name[0] != '.' && !is_folder(path)) {
        if (files->count == files->capacity) {
            files->capacity = 2 * files->capacity + 16;
            files->names = allocated(reallocarray(files->names, files->capacity, sizeof(char *)));
        }
        files->names[files->count++] = allocated(strdup(name));
        guard_input(guard, path);
    }
    free(path);
}

static gr_status add_folder(listing *files, file_guard *guard, const char *folder, gr_error *error)
{
    DIR *entries = opendir(folder);
    if (!entries)
        return GRI_SYSTEM_FAILURE(error, folder, "read the folder");
    size_t before = files->count;
    errno = 0;
    for (const struct dirent *entry; (entry = readdir(entries)); errno = 0)
        add_entry(files, guard, folder, entry->d_name);
    gr_status status = errno ? GRI_SYSTEM_FAILURE(error, folder, "read the folder") : GR_OK;
    closedir(entries);
    if (status == GR_OK && files->count == before)
        return GRI_FAIL(error, GR_INVALID, "%s: the folder has no files to run", folder);
    return status;
}

/* Sorts the names and drops repeats. Returns whether any came `wanted` times. */
static bool merge_names(listing *files, size_t wanted)
{
    qsort(files->names, files->count, sizeof *files->names, compare_names);
    bool found = false;
    size_t kept = 0;
    for (size_t i = 0, times = 0; i < files->count; i++) {
        if (kept > 0 && strcmp(files->names[kept - 1], files->names[i]) == 0) {
            free(files->names[i]);
            times++;
        } else {
            files->names[kept++] = files->names[i];
            times = 1;
        }
        found = found || times == wanted;
    }
    files->count = kept;
    return found;
}

gr_status list_folders(const input_set *inputs, file_guard *guard, listing *files, gr_error *error)
{
    *files = (listing){0};
    size_t folders = 0;
    for (size_t i = 0; i < inputs->count; i++) {
        if (!inputs->is_streamed[i])
            continue;
        GRI_TRY(add_folder(files, guard, inputs->paths[i], error));
        folders++;
    }
    if (folders > 0 && !merge_names(files, folders))
        return GRI_FAIL(
            error, GR_INVALID,
            "the files of several folders are paired by name, but no name is in all %zu", folders);
    return GR_OK;
}

void release_listing(listing *files)
{
    for (size_t i = 0; i < files->count; i++)
        free(files->names[i]);
    free(files->names);
}

static char *stem_of(const char *name)
{
    const char *end =
        ends_with(name, ".npy") || ends_with(name, ".pb") ? strrchr(name, '.') : strchr(name, '\0');
    return allocated(strndup(name, (size_t)(end - name)));
}

/* The first of the files, by the order of their endings, that has this stem. */
static const char *owner_of(const listing *files, const char *stem)
{
    static const char *const endings[] = {".npy", ".pb"};
    char *const *found = NULL;
    for (size_t i = 0; i < GRI_COUNT(endings) && !found; i++) {
        char *name = format_text("%s%s", stem, endings[i]);
        found = bsearch(&name, files->names, files->count, sizeof name, compare_names);
        free(name);
    }
    return found ? *found : stem;
}

gr_status name_output(const listing *files, const char *name, char **output, gr_error *error)
{
    char *stem = stem_of(name);
    *output = format_text("%s.npy", stem);
    const char *owner = owner_of(files, stem);
    gr_status status = GR_OK;
    if (strcmp(owner, name) != 0)
        status = GRI_FAIL(error, GR_INVALID, "its output would be named '%s', as that of '%s' is",
                          *output, owner);
    free(stem);
    return status;
}
