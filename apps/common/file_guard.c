#include "file_guard.h"

#include "file_paths.h"
#include "text.h"

#include "formats/file.h"

#include <errno.h>
#include <search.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct source {
    dev_t device;
    ino_t inode;
    const char *role;
    bool is_only_input;
} source;

void release_guard(file_guard *guard)
{
    tdestroy(guard->sources, free);
    for (size_t i = 0; i < guard->claim_count; i++)
        free(guard->claims[i]);
    free(guard->claims);
}

static void add_claim(file_guard *guard, char *resolved)
{
    guard->claims = allocated(reallocarray(guard->claims, guard->claim_count + 1, sizeof resolved));
    guard->claims[guard->claim_count++] = resolved;
}

/* ---- What is read. */

static bool identify(const char *path, source *found)
{
    struct stat facts;
    if (!path || stat(path, &facts) != 0)
        return false;
    found->device = facts.st_dev;
    found->inode = facts.st_ino;
    return S_ISREG(facts.st_mode) || S_ISDIR(facts.st_mode);
}

static int compare_sources(const void *a, const void *b)
{
    const source *first = a;
    const source *second = b;
    if (first->device != second->device)
        return first->device < second->device ? -1 : 1;
    return (first->inode > second->inode) - (first->inode < second->inode);
}

static source *find_source(const file_guard *guard, const char *path)
{
    source sought;
    source *const *found =
        identify(path, &sought) ? tfind(&sought, &guard->sources, compare_sources) : NULL;
    return found ? *found : NULL;
}

static bool add_source(file_guard *guard, const char *path, source wanted)
{
    if (!identify(path, &wanted))
        return false;
    source *const *known = tfind(&wanted, &guard->sources, compare_sources);
    if (known) {
        bool is_promoted = (*known)->is_only_input && !wanted.is_only_input;
        if (is_promoted)
            **known = wanted;
        return is_promoted;
    }
    source *added = new_array(1, sizeof *added);
    *added = wanted;
    allocated(tsearch(added, &guard->sources, compare_sources));
    return true;
}

bool guard_file(file_guard *guard, const char *path, const char *role)
{
    return add_source(guard, path, (source){.role = role});
}

void guard_input(file_guard *guard, const char *path)
{
    add_source(guard, path, (source){.role = "an input", .is_only_input = true});
}

void guard_costs(file_guard *guard, const char *path)
{
    guard_file(guard, path, "the file of --costs");
    char *resolved = path ? resolve_path(path) : NULL;
    if (resolved)
        add_claim(guard, resolved);
}

/* ---- What is written. */

static bool is_npy_file(const char *path)
{
    static const char magic[] = "\x93NUMPY";
    char start[sizeof magic];
    read_start(path, start, sizeof start);
    return strcmp(start, magic) == 0;
}

static gr_status spare_sources(const file_guard *guard, const char *path, bool is_for_tensor,
                               gr_error *error)
{
    const source *known = find_source(guard, path);
    if (!known || (is_for_tensor && known->is_only_input && is_npy_file(path)))
        return GR_OK;
    return GRI_FAIL(error, WRONG_CALL, "writing '%s' would overwrite %s", path, known->role);
}

static gr_status spare_claims(const file_guard *guard, const char *path, const char *resolved,
                              gr_error *error)
{
    for (size_t i = 0; i < guard->claim_count; i++)
        if (strcmp(guard->claims[i], resolved) == 0 && strcmp(resolved, "/dev/null") != 0)
            return GRI_FAIL(error, WRONG_CALL, "two outputs would be written to '%s'", path);
    return GR_OK;
}

gr_status check_destination(const file_guard *guard, const char *path, gr_error *error)
{
    GRI_TRY(spare_sources(guard, path, false, error));
    char *resolved = resolve_path(path);
    gr_status status = resolved ? spare_claims(guard, path, resolved, error) : GR_OK;
    free(resolved);
    return status;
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

static gr_status claim(file_guard *guard, const char *path, bool is_for_tensor,
                       const char **resolved, gr_error *error)
{
    GRI_TRY(spare_sources(guard, path, is_for_tensor, error));
    char *found = resolve_path(path);
    if (!found)
        return GRI_SYSTEM_FAILURE(error, path, "write it");
    gr_status status = spare_claims(guard, path, found, error);
    add_claim(guard, found);
    *resolved = found;
    return status;
}

static gr_status claim_writable(file_guard *guard, const char *path, bool is_for_tensor,
                                gr_error *error)
{
    const char *resolved;
    GRI_TRY(refuse_dash(path, error));
    GRI_TRY(claim(guard, path, is_for_tensor, &resolved, error));
    /* A name such as /dev/stdout stands for a file that is open already. */
    if (!starts_with(path, "/dev/") && !is_writable(resolved))
        return GRI_SYSTEM_FAILURE(error, path, "write it");
    return GR_OK;
}

gr_status claim_file(file_guard *guard, const char *path, gr_error *error)
{
    return claim_writable(guard, path, false, error);
}

gr_status claim_tensor_file(file_guard *guard, const char *path, gr_error *error)
{
    return claim_writable(guard, path, true, error);
}

gr_status claim_folder(file_guard *guard, const char *path, gr_error *error)
{
    GRI_TRY(refuse_dash(path, error));
    if (!make_folders(path))
        return GRI_SYSTEM_FAILURE(error, path, "make the folder");
    const char *resolved;
    GRI_TRY(claim(guard, path, false, &resolved, error));
    if (access(path, W_OK | X_OK) != 0)
        return GRI_SYSTEM_FAILURE(error, path, "write in it");
    return GR_OK;
}
