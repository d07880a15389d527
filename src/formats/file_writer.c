/* Writing files whole or not at all. The helpers give false and leave the reason in errno. */
#include "base/signals.h"
#include "formats/path.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <uv.h>

enum {
    SINK_BYTES = 1 << 14, /* on the stack */
    MAX_LINKS = 40,       /* as in Linux */
};

struct gri_sink {
    int descriptor;
    int failure; /* the errno of the first write that failed, after which none is tried */
    size_t used;
    char buffer[SINK_BYTES];
};

static void write_through(gri_sink *sink, const char *data, size_t bytes)
{
    if (!sink->failure)
        sink->failure = gri_write_all(sink->descriptor, data, bytes);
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
        if (!set_tail(target, next[0] == '/' ? 0 : gri_folder_length(target), next))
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
    if (!set_tail(temporary, 0, target) || !set_tail(temporary, gri_folder_length(target), name))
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
    static const int endings[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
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
    GRI_TRY(gri_check_path(file->path, error));
    struct stat old;
    bool exists = stat(file->path, &old) == 0;
    if (exists && S_ISDIR(old.st_mode))
        return gri_refuse_folder(file->path, error);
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
    gri_restore_signals(&callers);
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
