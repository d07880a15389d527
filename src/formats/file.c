#include "formats/file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <uv.h>

enum {
    FIRST_STREAM_BYTES = 1 << 16,
    MAX_STREAM_BYTES = 1 << 30, /* a pipe or a device may have no end */
    SINK_BYTES = 1 << 14,       /* on the stack */
    MAX_LINKS = 40,             /* as in Linux */
};

void gri_set_system_error(gr_error *error, const char *path, const char *action)
{
    char reason[100];
    uv_strerror_r(uv_translate_sys_error(errno), reason, sizeof reason);
    gri_error_set(error, GR_SYSTEM, "%s: cannot %s: %s", path, action, reason);
}

/* The length of the path up to and including its last slash. */
static int folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash - path) + 1 : 0;
}

char *gri_path_beside(gri_arena *arena, const char *path, const char *name)
{
    return gri_arena_format(arena, "%.*s%s", name[0] == '/' ? 0 : folder_length(path), path, name);
}

static gr_status check_path(const char *path, gr_error *error)
{
    if (!path || !*path)
        return GRI_FAIL(error, GR_INVALID, "the file's path is %s", path ? "empty" : "NULL");
    return GR_OK;
}

static gr_status refuse_folder(const char *path, gr_error *error)
{
    return GRI_FAIL(error, GR_INVALID, "%s: it is a folder, not a file", path);
}

/* ---- Reading */

/* Adds to `filled` until it is `capacity` or the file ends. */
static bool fill(int descriptor, char *data, size_t capacity, size_t *filled)
{
    while (*filled < capacity) {
        ssize_t got = read(descriptor, data + *filled, capacity - *filled);
        if (got == 0)
            break;
        if (got > 0)
            *filled += (size_t)got;
        else if (errno != EINTR)
            return false;
    }
    return true;
}

bool gri_read_at(int descriptor, size_t position, void *data, size_t bytes)
{
    for (size_t filled = 0; filled < bytes;) {
        ssize_t got =
            pread(descriptor, (char *)data + filled, bytes - filled, (off_t)(position + filled));
        if (got > 0)
            filled += (size_t)got;
        else if (got == 0 || errno != EINTR)
            return false;
    }
    return true;
}

static gr_status read_to_end(int descriptor, uint64_t capacity, uint64_t limit, gri_file *file,
                             gr_error *error)
{
    for (;; capacity *= 2) {
        capacity = capacity > limit ? limit + 1 : capacity;
        char *larger = capacity < SIZE_MAX ? gri_allocate(file->allocator, (size_t)capacity) : NULL;
        if (!larger)
            return GRI_FAIL(error, GR_NO_MEMORY, "%s: out of memory", file->path);
        if (file->data)
            memcpy(larger, file->data, file->bytes);
        gri_release(file->allocator, file->data);
        file->data = larger;
        if (!fill(descriptor, file->data, (size_t)capacity, &file->bytes))
            return GRI_SYSTEM_FAILURE(error, file->path, "read it");
        if (file->bytes < capacity)
            break;
        if (capacity > limit)
            return GRI_FAIL(error, GR_OVER_LIMIT,
                            "%s: it has not ended at the file limit of %" PRIu64 " bytes",
                            file->path, limit);
        if (capacity >= MAX_STREAM_BYTES)
            return GRI_FAIL(error, GR_OVER_LIMIT, "%s: it has not ended after %zu bytes",
                            file->path, file->bytes);
    }
    file->data[file->bytes] = '\0';
    return GR_OK;
}

static gr_status read_open(int descriptor, uint64_t limit, gri_skimmer skim, gri_file *file,
                           gr_error *error)
{
    struct stat about;
    if (fstat(descriptor, &about) != 0)
        return GRI_SYSTEM_FAILURE(error, file->path, "read it");
    if (S_ISDIR(about.st_mode))
        return refuse_folder(file->path, error);
    file->identity = (gri_file_identity){about.st_dev, about.st_ino};
    if (about.st_size > 0 && (uint64_t)about.st_size > limit)
        return GRI_FAIL(error, GR_OVER_LIMIT,
                        "%s: it has %" PRIu64 " bytes, which is over the file limit of %" PRIu64,
                        file->path, (uint64_t)about.st_size, limit);
    if (about.st_size <= 0)
        return read_to_end(descriptor, FIRST_STREAM_BYTES, limit, file, error);
    uint64_t bytes = (uint64_t)about.st_size;
    bool may_skim = skim && S_ISREG(about.st_mode) && bytes < SIZE_MAX;
    gr_status status = may_skim ? skim(descriptor, (size_t)bytes, file) : GR_UNSUPPORTED;
    if (status == GR_NO_MEMORY)
        return GRI_FAIL(error, GR_NO_MEMORY, "%s: out of memory", file->path);
    if (status == GR_OK)
        return GR_OK;
    gri_file_release(file);
    return read_to_end(descriptor, bytes + 1, limit, file, error);
}

gr_status gri_file_read(const char *path, const gr_allocator *allocator, gri_file *file,
                        gr_error *error)
{
    return gri_file_read_within(path, UINT64_MAX, allocator, file, error);
}

gr_status gri_file_read_within(const char *path, uint64_t limit, const gr_allocator *allocator,
                               gri_file *file, gr_error *error)
{
    return gri_file_skim_within(path, limit, NULL, allocator, file, error);
}

gr_status gri_file_skim_within(const char *path, uint64_t limit, gri_skimmer skim,
                               const gr_allocator *allocator, gri_file *file, gr_error *error)
{
    *file = (gri_file){.path = path, .allocator = allocator};
    GRI_TRY(check_path(path, error));
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    if (descriptor < 0)
        return GRI_SYSTEM_FAILURE(error, path, "open it");
    gr_status status = read_open(descriptor, limit, skim, file, error);
    close(descriptor);
    if (status != GR_OK)
        gri_file_release(file);
    return status;
}

gr_status gri_file_borrow(const void *data, size_t bytes, const gr_allocator *allocator,
                          gri_file *file, gr_error *error)
{
    *file = (gri_file){.data = (char *)(data ? data : ""),
                       .bytes = bytes,
                       .is_borrowed = true,
                       .allocator = allocator};
    return data || bytes == 0 ? GR_OK : GRI_FAIL(error, GR_INVALID, "its data is NULL");
}

gr_status gri_file_own(gri_file *file, gr_error *error)
{
    if (!file->is_borrowed)
        return GR_OK;
    char *copy = gri_allocate(file->allocator, gri_saturating_add(file->bytes, 1));
    if (!copy)
        return GRI_NO_MEMORY(error);
    memcpy(copy, file->data, file->bytes);
    copy[file->bytes] = '\0';
    file->data = copy;
    file->is_borrowed = false;
    return GR_OK;
}

void gri_file_release(gri_file *file)
{
    if (!file->is_borrowed)
        gri_release(file->allocator, file->data);
    file->data = NULL;
    file->bytes = 0;
    while (file->parts) {
        gri_file_part *part = file->parts;
        file->parts = part->next;
        gri_release(file->allocator, part->data);
        gri_release(file->allocator, part);
    }
}

static gr_status seek_part(int descriptor, const char *path, uint64_t offset, size_t bytes,
                           gr_error *error)
{
    struct stat about;
    if (fstat(descriptor, &about) != 0)
        return GRI_SYSTEM_FAILURE(error, path, "read it");
    if (!S_ISREG(about.st_mode))
        return GRI_FAIL(error, GR_INVALID, "%s: it is not a regular file", path);
    uint64_t size = (uint64_t)about.st_size;
    if (offset > size || bytes > size - offset)
        return GRI_FAIL(error, GR_INVALID,
                        "%s: it is truncated: it has %" PRIu64 " bytes, but %zu are needed at "
                        "offset %" PRIu64,
                        path, size, bytes, offset);
    if (lseek(descriptor, (off_t)offset, SEEK_SET) < 0)
        return GRI_SYSTEM_FAILURE(error, path, "read it");
    return GR_OK;
}

static gr_status fill_blob(int descriptor, const char *path, gri_blob *blob, gr_error *error)
{
    size_t filled = 0;
    if (!blob)
        return GRI_FAIL(error, GR_NO_MEMORY, "%s: out of memory", path);
    if (!fill(descriptor, blob->data, blob->bytes, &filled))
        return GRI_SYSTEM_FAILURE(error, path, "read it");
    if (filled < blob->bytes)
        return GRI_FAIL(error, GR_INVALID, "%s: it was truncated while being read", path);
    return GR_OK;
}

gr_status gri_file_read_part(const char *path, uint64_t offset, size_t bytes,
                             const gr_allocator *allocator, gri_blob **blob, gr_error *error)
{
    *blob = NULL;
    /* Without O_NONBLOCK, opening a pipe would wait for a writer before it could be refused. */
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
    if (descriptor < 0)
        return GRI_SYSTEM_FAILURE(error, path, "open it");
    gr_status status = seek_part(descriptor, path, offset, bytes, error);
    if (status == GR_OK) {
        *blob = gri_blob_create(allocator, bytes);
        status = fill_blob(descriptor, path, *blob, error);
    }
    close(descriptor);
    if (status != GR_OK) {
        gri_blob_release(*blob);
        *blob = NULL;
    }
    return status;
}

/* ---- Writing. The helpers give false and leave the reason in errno. */

struct gri_sink {
    int descriptor;
    int failure; /* the errno of the first write that failed, after which none is tried */
    size_t used;
    char buffer[SINK_BYTES];
};

static void write_through(gri_sink *sink, const char *data, size_t bytes)
{
    for (size_t done = 0; done < bytes && !sink->failure;) {
        ssize_t put = write(sink->descriptor, data + done, bytes - done);
        if (put >= 0)
            done += (size_t)put;
        else if (errno != EINTR)
            sink->failure = errno;
    }
}

void gri_sink_put(gri_sink *sink, const void *data, size_t bytes)
{
    if (bytes > SINK_BYTES - sink->used) {
        write_through(sink, sink->buffer, sink->used);
        sink->used = 0;
    }
    if (bytes > SINK_BYTES) {
        write_through(sink, data, bytes);
    } else if (bytes > 0) {
        memcpy(sink->buffer + sink->used, data, bytes);
        sink->used += bytes;
    }
}

static ssize_t put_printed(void *sink, const char *data, size_t bytes)
{
    gri_sink_put(sink, data, bytes);
    return (ssize_t)bytes;
}

FILE *gri_sink_open(gri_sink *sink)
{
    return fopencookie(sink, "w", (cookie_io_functions_t){.write = put_printed});
}

void gri_sink_close(gri_sink *sink, FILE *stream, bool is_whole)
{
    is_whole = stream && fclose(stream) == 0 && is_whole;
    if (!is_whole && !sink->failure)
        sink->failure = ENOMEM;
}

static bool write_contents(int descriptor, const gri_new_file *file)
{
    gri_sink sink = {.descriptor = descriptor};
    file->produce(&sink, file->source);
    write_through(&sink, sink.buffer, sink.used);
    errno = sink.failure;
    return !sink.failure;
}

/* Closing can fail too, but the first failure is the one to report. */
static bool close_after(bool written, int descriptor)
{
    int reason = errno;
    bool closed = close(descriptor) == 0;
    if (!written)
        errno = reason;
    return written && closed;
}

/* The descriptor of this process that the path stands for, or -1. /dev/stdout links to one. */
static int named_descriptor(const char *path)
{
    static const char *const folders[] = {"/dev/fd/", "/proc/self/fd/"};
    for (size_t i = 0; i < GRI_COUNT(folders); i++) {
        if (strncmp(path, folders[i], strlen(folders[i])) != 0)
            continue;
        const char *digits = path + strlen(folders[i]);
        size_t length = strspn(digits, "0123456789");
        if (length > 0 && length < 10 && !digits[length])
            return (int)strtol(digits, NULL, 10);
    }
    return -1;
}

/* Puts `name` in place of what follows the first `kept` characters of `path`. */
static bool set_tail(char path[PATH_MAX], int kept, const char *name)
{
    size_t bytes = strlen(name) + 1;
    if (bytes > (size_t)(PATH_MAX - kept)) {
        errno = ENAMETOOLONG;
        return false;
    }
    memcpy(path + kept, name, bytes);
    return true;
}

/* Unlike realpath, this finds a target that does not exist yet, and stops at a descriptor. */
static bool follow_links(const char *path, char target[PATH_MAX])
{
    if (!set_tail(target, 0, path))
        return false;
    for (int links = 0; links < MAX_LINKS; links++) {
        char next[PATH_MAX];
        ssize_t length = readlink(target, next, sizeof next - 1);
        if (length <= 0 || named_descriptor(target) >= 0)
            return true;
        next[length] = '\0';
        if (!set_tail(target, next[0] == '/' ? 0 : folder_length(target), next))
            return false;
    }
    errno = ELOOP;
    return false;
}

/* mkstemp would not do: it ignores the umask, which no thread can read without changing it. */
static int create_beside(const char *target, mode_t mode, char temporary[PATH_MAX])
{
    uint64_t bits;
    int failure = uv_random(NULL, NULL, &bits, sizeof bits, 0, NULL);
    if (failure) {
        errno = -failure;
        return -1;
    }
    char name[32];
    snprintf(name, sizeof name, ".graphrun-%016" PRIx64, bits);
    if (!set_tail(temporary, 0, target) || !set_tail(temporary, folder_length(target), name))
        return -1;
    return open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
}

static bool inherit_access(int descriptor, const struct stat *old)
{
    /* Only root may give a file away, but anyone may keep a group that they belong to. If even that
     * fails, the old group's rights must not pass to ours. */
    bool same_group = fchown(descriptor, old->st_uid, old->st_gid) == 0 ||
                      fchown(descriptor, (uid_t)-1, old->st_gid) == 0;
    mode_t kept = same_group ? S_IRWXU | S_IRWXG | S_IRWXO : S_IRWXU | S_IRWXO;
    /* A file system without permissions, such as FAT, refuses to set them. */
    return fchmod(descriptor, old->st_mode & kept) == 0 || errno == EPERM || errno == ENOTSUP;
}

/* A file that has been written beside its target, and has yet to take its place. */
typedef struct draft {
    char target[PATH_MAX];
    char temporary[PATH_MAX]; /* empty if there is none, as for a device */
} draft;

/* A signal that ended the process now would leave the draft behind. */
static void hold_signals(void)
{
    static const int endings[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGXFSZ};
    sigset_t held;
    sigemptyset(&held);
    for (size_t i = 0; i < GRI_COUNT(endings); i++)
        sigaddset(&held, endings[i]);
    pthread_sigmask(SIG_BLOCK, &held, NULL);
}

/* `old` is NULL if there is no file yet. */
static bool write_draft(const gri_new_file *file, const struct stat *old, draft *made)
{
    if (old && faccessat(AT_FDCWD, made->target, W_OK, AT_EACCESS) != 0)
        return false;
    hold_signals();
    int descriptor = create_beside(made->target, old ? 0600 : 0666, made->temporary);
    if (descriptor < 0) {
        made->temporary[0] = '\0';
        return false;
    }
    bool written = (!old || inherit_access(descriptor, old)) && write_contents(descriptor, file) &&
                   fsync(descriptor) == 0;
    return close_after(written, descriptor);
}

/* `old` is NULL if nothing is there. */
static bool write_to(const gri_new_file *file, const struct stat *old, draft *made)
{
    if (!follow_links(file->path, made->target))
        return false;
    int descriptor = named_descriptor(made->target);
    if (descriptor >= 0)
        return write_contents(descriptor, file);
    if (!old || S_ISREG(old->st_mode))
        return write_draft(file, old, made);
    descriptor = open(file->path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
    return descriptor >= 0 && close_after(write_contents(descriptor, file), descriptor);
}

static gr_status stage(const gri_new_file *file, draft *made, gr_error *error)
{
    made->temporary[0] = '\0';
    GRI_TRY(check_path(file->path, error));
    struct stat old;
    bool exists = stat(file->path, &old) == 0;
    if (exists && S_ISDIR(old.st_mode))
        return refuse_folder(file->path, error);
    if ((exists || errno == ENOENT) && write_to(file, exists ? &old : NULL, made))
        return GR_OK;
    if (errno == ENOMEM)
        return GRI_FAIL(error, GR_NO_MEMORY, "%s: out of memory", file->path);
    return GRI_SYSTEM_FAILURE(error, file->path, "write it");
}

gr_status gri_files_produce(const gri_new_file *files, size_t count, gr_error *error)
{
    draft drafts[GRI_MOST_NEW_FILES];
    sigset_t callers;
    pthread_sigmask(SIG_BLOCK, NULL, &callers);
    gr_status status = GR_OK;
    size_t staged = 0;
    for (; status == GR_OK && staged < count; staged++)
        status = stage(&files[staged], &drafts[staged], error);
    size_t placed = 0;
    while (status == GR_OK && placed < count) {
        const draft *next = &drafts[placed];
        if (next->temporary[0] && rename(next->temporary, next->target) != 0)
            status = GRI_SYSTEM_FAILURE(error, files[placed].path, "write it");
        else
            placed++;
    }
    for (size_t i = 0; status != GR_OK && i < staged; i++)
        if (drafts[i].temporary[0])
            unlink(i < placed ? drafts[i].target : drafts[i].temporary);
    pthread_sigmask(SIG_SETMASK, &callers, NULL);
    return status;
}

gr_status gri_file_produce(const char *path, gri_producer produce, const void *source,
                           gr_error *error)
{
    return gri_files_produce(&(gri_new_file){path, produce, source}, 1, error);
}

typedef struct piece_list {
    const gri_bytes *pieces;
    size_t count;
} piece_list;

static void put_pieces(gri_sink *sink, const void *source)
{
    const piece_list *list = source;
    for (size_t i = 0; i < list->count; i++)
        gri_sink_put(sink, list->pieces[i].data, list->pieces[i].count);
}

gr_status gri_file_write(const char *path, const gri_bytes *pieces, size_t count, gr_error *error)
{
    return gri_file_produce(path, put_pieces, &(piece_list){pieces, count}, error);
}
