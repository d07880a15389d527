/* Compiled programs on disk, in graphrun/opencl under the XDG cache folder. A file is named for a
 * hash of all that went into it. It holds a checksum and then the driver's binary: drivers trust
 * what they are given, and may crash on a damaged one. */
#include "backends/opencl/device.h"

#include "base/signals.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MOST_BYTES = 1 << 28
};

typedef struct entry {
    uint64_t key;
    char path[PATH_MAX];
} entry;

typedef struct contents {
    uint64_t checksum;
    unsigned char binary[];
} contents;

/* FNV-1a. */
static uint64_t hash_on(uint64_t hash, const void *data, size_t bytes)
{
    for (size_t i = 0; i < bytes; i++)
        hash = (hash ^ ((const unsigned char *)data)[i]) * UINT64_C(0x100000001b3);
    return hash;
}

/* A change to an included file would go unseen. */
static bool includes_a_file(const char *source)
{
    for (const char *mark = strchr(source, '#'); mark; mark = strchr(mark + 1, '#'))
        if (strncmp(mark + 1 + strspn(mark + 1, " \t"), "include", strlen("include")) == 0)
            return true;
    return false;
}

/* As the XDG specification asks, a folder that is not absolute is passed over. */
static bool find_entry(const gri_cl_device *device, const char *source, const char *options,
                       entry *found)
{
    if (includes_a_file(source))
        return false;
    char version[256] = "";
    device->cl.GetDeviceInfo(device->entry.id, CL_DEVICE_VERSION, sizeof version, version, NULL);
    const char *const parts[] = {device->entry.description, version, options, source};
    found->key = UINT64_C(0xcbf29ce484222325);
    for (size_t i = 0; i < GRI_COUNT(parts); i++)
        found->key = hash_on(found->key, parts[i], strlen(parts[i]) + 1);

    const char *folder = secure_getenv("XDG_CACHE_HOME");
    bool is_in_home = !folder || folder[0] != '/';
    if (is_in_home)
        folder = secure_getenv("HOME");
    return folder && folder[0] == '/' &&
           snprintf(found->path, sizeof found->path, "%s%s/graphrun/opencl/%016" PRIx64, folder,
                    is_in_home ? "/.cache" : "", found->key) < (int)sizeof found->path;
}

/* NULL unless the file is sound. `bytes` counts the binary alone. */
static contents *read_entry(const entry *from, size_t *bytes)
{
    int file = open(from->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return NULL;
    struct stat facts;
    contents *stored = NULL;
    if (fstat(file, &facts) == 0 && facts.st_size > (off_t)sizeof *stored &&
        facts.st_size <= MOST_BYTES) {
        *bytes = (size_t)facts.st_size - sizeof *stored;
        stored = gri_allocate(NULL, (size_t)facts.st_size);
    }
    bool is_sound = stored && read(file, stored, (size_t)facts.st_size) == facts.st_size &&
                    stored->checksum == hash_on(from->key, stored->binary, *bytes);
    close(file);
    if (is_sound)
        return stored;
    gri_release(NULL, stored);
    return NULL;
}

cl_program gri_cl_load_binary(const gri_cl_device *device, const char *source, const char *options)
{
    entry from;
    size_t bytes;
    contents *stored =
        find_entry(device, source, options, &from) ? read_entry(&from, &bytes) : NULL;
    if (!stored)
        return NULL;
    cl_device_id id = device->entry.id;
    const unsigned char *binary = stored->binary;
    cl_program program =
        device->cl.CreateProgramWithBinary(device->context, 1, &id, &bytes, &binary, NULL, NULL);
    gri_release(NULL, stored);
    if (!program || device->cl.BuildProgram(program, 0, NULL, options, NULL, NULL) == CL_SUCCESS)
        return program;
    device->cl.ReleaseProgram(program);
    return NULL;
}

static void make_folders(char *path)
{
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
}

/* NULL if the driver has none, or memory ran out. `total` counts the checksum too. */
static contents *fetch_binary(const gri_cl_calls *cl, cl_program program, uint64_t key,
                              size_t *total)
{
    size_t bytes = 0;
    cl->GetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof bytes, &bytes, NULL);
    *total = gri_saturating_add(sizeof(contents), bytes);
    contents *stored = bytes > 0 && *total <= MOST_BYTES ? gri_allocate_zeroed(NULL, *total) : NULL;
    if (!stored)
        return NULL;
    unsigned char *binary = stored->binary;
    if (cl->GetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL) !=
        CL_SUCCESS) {
        gri_release(NULL, stored);
        return NULL;
    }
    stored->checksum = hash_on(key, binary, bytes);
    return stored;
}

static bool is_folder_writable(char *path)
{
    char *slash = strrchr(path, '/');
    *slash = '\0';
    bool is_writable = faccessat(AT_FDCWD, path, W_OK, AT_EACCESS) == 0;
    *slash = '/';
    return is_writable;
}

/* Signals wait meanwhile, since Ctrl-C would leave the draft behind. */
static void write_entry(const entry *to, const contents *stored, size_t total)
{
    char draft[sizeof to->path + sizeof ".XXXXXX"];
    snprintf(draft, sizeof draft, "%s.XXXXXX", to->path);
    sigset_t callers = gri_block_signals();
    int file = mkostemp(draft, O_CLOEXEC);
    if (file >= 0) {
        bool is_written = gri_write_all(file, stored, total) == 0;
        if (close(file) != 0 || !is_written || rename(draft, to->path) != 0)
            unlink(draft);
    }
    gri_restore_signals(&callers);
}

/* Asking for the binary may set the driver compiling for seconds, so the folder is checked first.
 */
void gri_cl_save_binary(const gri_cl_device *device, const char *source, const char *options,
                        cl_program program)
{
    entry to;
    if (!find_entry(device, source, options, &to))
        return;
    make_folders(to.path);
    size_t total;
    contents *stored =
        is_folder_writable(to.path) ? fetch_binary(&device->cl, program, to.key, &total) : NULL;
    if (stored)
        write_entry(&to, stored, total);
    gri_release(NULL, stored);
}
