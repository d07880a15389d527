#include "files/destinations.h"

#include "files/paths.h"
#include "text.h"

#include "formats/file.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct path_check {
    const model *loaded;
    source_set *sources;
    char **claimed; /* resolved */
    size_t claimed_count;
} path_check;

/* One spelling for all the paths that lead to a file, or NULL with errno set. */
static char *resolve(const char *path)
{
    char *resolved = realpath(path, NULL);
    if (resolved || errno != ENOENT)
        return resolved;
    char *folder = folder_of(path);
    char *real_folder = realpath(folder, NULL);
    if (real_folder)
        resolved = join_path(real_folder, basename(path));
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

static gr_status refuse_dash(const char *path, gr_error *error)
{
    if (strcmp(path, "-") == 0)
        return GRI_FAIL(error, WRONG_CALL,
                        "'-' is not a path: standard output is /dev/stdout, and ./- has that name");
    return GR_OK;
}

static gr_status claim(path_check *check, const char *path, const char **resolved, gr_error *error)
{
    char *found = resolve(path);
    if (!found)
        return GRI_SYSTEM_FAILURE(error, path, "write it");
    *resolved = check->claimed[check->claimed_count++] = found;
    for (size_t i = 0; i + 1 < check->claimed_count; i++)
        if (strcmp(check->claimed[i], found) == 0 && strcmp(found, "/dev/null") != 0)
            return GRI_FAIL(error, WRONG_CALL, "two outputs would be written to '%s'", path);
    return spare_sources(check->sources, path, error);
}

static gr_status claim_file(path_check *check, const char *path, gr_error *error)
{
    const char *resolved;
    GRI_TRY(refuse_dash(path, error));
    GRI_TRY(claim(check, path, &resolved, error));
    /* A name such as /dev/stdout stands for a file that is open already. */
    if (!starts_with(path, "/dev/") && !is_writable(resolved))
        return GRI_SYSTEM_FAILURE(error, path, "write it");
    return GR_OK;
}

static gr_status claim_folder(path_check *check, const char *path, gr_error *error)
{
    GRI_TRY(refuse_dash(path, error));
    if (!is_folder(path) && (ends_with(path, ".npy") || access(path, F_OK) == 0))
        return GRI_FAIL(error, WRONG_CALL,
                        "an input is a folder, so -o must name a folder, not the file '%s'", path);
    if (!make_folders(path))
        return GRI_SYSTEM_FAILURE(error, path, "make the folder");
    const char *resolved;
    GRI_TRY(claim(check, path, &resolved, error));
    if (access(path, W_OK | X_OK) != 0)
        return GRI_SYSTEM_FAILURE(error, path, "write in it");
    return GR_OK;
}

static void add_inputs(const input_set *inputs, source_set *sources)
{
    for (size_t i = 0; i < inputs->count; i++)
        add_source(sources, inputs->paths[i], "an input");
}

static gr_status claim_all(path_check *check, bool folders, gr_error *error)
{
    const model *loaded = check->loaded;
    const options *given = loaded->shared->given;
    add_named_sources(check->sources, given);
    if (folders)
        add_inputs(&loaded->inputs, check->sources);
    for (size_t i = 0; i < loaded->outputs.count; i++)
        GRI_TRY((folders ? claim_folder : claim_file)(check, loaded->outputs.files[i].path, error));
    if (!folders)
        add_inputs(&loaded->inputs, check->sources);
    return given->trace ? claim_file(check, given->trace, error) : GR_OK;
}

static void release_claims(const path_check *check)
{
    for (size_t i = 0; i < check->claimed_count; i++)
        free(check->claimed[i]);
    free(check->claimed);
}

static gr_status check_paths(const model *loaded, source_set *sources, bool folders,
                             gr_error *error)
{
    path_check check = {loaded, sources, new_array(loaded->outputs.count + 1, sizeof(char *))};
    gr_status status = claim_all(&check, folders, error);
    release_claims(&check);
    return status;
}

gr_status check_output_files(const model *loaded, gr_error *error)
{
    source_set sources = {0};
    gr_status status = check_paths(loaded, &sources, false, error);
    release_sources(&sources);
    return status;
}

gr_status check_output_folders(const model *loaded, source_set *sources, gr_error *error)
{
    return check_paths(loaded, sources, true, error);
}

gr_status check_new_files(const model *loaded, const char *const *paths, size_t count,
                          gr_error *error)
{
    source_set sources = {0};
    path_check check = {loaded, &sources, new_array(count, sizeof(char *))};
    add_named_sources(&sources, loaded->shared->given);
    add_inputs(&loaded->inputs, &sources);
    gr_status status = GR_OK;
    for (size_t i = 0; status == GR_OK && i < count; i++)
        status = claim_file(&check, paths[i], error);
    release_claims(&check);
    release_sources(&sources);
    return status;
}
