/* Reading files. */
#include "formats/path.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    FIRST_STREAM_BYTES = 1 << 16,
    MAX_STREAM_BYTES = 1 << 30, /* a pipe or a device may have no end */
};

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
        return gri_refuse_folder(file->path, error);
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
    GRI_TRY(gri_check_path(path, error));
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
