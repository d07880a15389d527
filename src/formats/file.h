/* Reading and writing whole files. Every message starts with the path. */
#ifndef GRI_FORMATS_FILE_H
#define GRI_FORMATS_FILE_H

#include "base/arena.h"

#include <stdio.h>

typedef struct gri_bytes {
    const void *data;
    size_t count;
} gri_bytes;

/* Tells one file from another, whatever paths led to them. */
typedef struct gri_file_identity {
    uint64_t device;
    uint64_t inode;
} gri_file_identity;

/* A stretch of a file that was read into a block of its own, and left out of the file's data. */
typedef struct gri_file_part {
    struct gri_file_part *next;
    void *data; /* from gri_allocate; whoever takes it over leaves NULL */
    size_t bytes;
    size_t owner; /* these two say where it belongs, in the format's own terms */
    int field;
} gri_file_part;

typedef struct gri_file {
    const char *path; /* borrowed. For a buffer, its folder and a slash, or NULL */
    char *data;       /* unless it is borrowed, followed by a NUL, which `bytes` does not count */
    size_t bytes;
    bool is_borrowed; /* the data is the caller's, and is only read */
    gri_file_part *parts;
    gri_file_identity identity;
    const gr_allocator *allocator; /* borrowed */
} gri_file;

/* Reads a file, pipe or device to its end. After a failure there is nothing to release. */
gr_status gri_file_read(const char *path, const gr_allocator *allocator, gri_file *file,
                        gr_error *error);

/* The same, but one that has over `limit` bytes is refused: unread, if its size is known. */
gr_status gri_file_read_within(const char *path, uint64_t limit, const gr_allocator *allocator,
                               gri_file *file, gr_error *error);

/* Gives `file` the data and parts of a regular file of `bytes`. It fails with GR_NO_MEMORY, or
 * declines with GR_UNSUPPORTED: what it has made is then released, and the file is read whole. */
typedef gr_status (*gri_skimmer)(int descriptor, size_t bytes, gri_file *file);
gr_status gri_file_skim_within(const char *path, uint64_t limit, gri_skimmer skim,
                               const gr_allocator *allocator, gri_file *file, gr_error *error);

/* Whether all the bytes could be read. The descriptor's own position does not move. */
bool gri_read_at(int descriptor, size_t position, void *data, size_t bytes);

/* Makes a file that borrows a buffer. */
gr_status gri_file_borrow(const void *data, size_t bytes, const gr_allocator *allocator,
                          gri_file *file, gr_error *error);

/* Replaces borrowed data with a copy, for the sake of the NUL. */
gr_status gri_file_own(gri_file *file, gr_error *error);

/* Frees the data and the parts. It may be called again. */
void gri_file_release(gri_file *file);

/* Reads `bytes` at `offset` of a regular file into a new blob. */
gr_status gri_file_read_part(const char *path, uint64_t offset, size_t bytes,
                             const gr_allocator *allocator, gri_blob **blob, gr_error *error);

/* Writes the pieces one after another. A regular file is replaced whole or not at all and keeps its
 * permissions, and a symbolic link stays a link to it. A device, a pipe or an open descriptor such
 * as /dev/stdout is simply written to. The calling thread takes no signal that would end the
 * process, such as SIGINT, while a temporary file exists, and a write that fails raises none. */
gr_status gri_file_write(const char *path, const gri_bytes *pieces, size_t count, gr_error *error);

/* The same, for contents that need not be in memory all at once: `produce` puts them into a sink,
 * which remembers a failure. */
typedef struct gri_sink gri_sink;
typedef void (*gri_producer)(gri_sink *sink, const void *source);
gr_status gri_file_produce(const char *path, gri_producer produce, const void *source,
                           gr_error *error);
void gri_sink_put(gri_sink *sink, const void *data, size_t bytes);

/* A stream into the sink, or NULL when out of memory; close it either way. Without `is_whole`, the
 * file fails for lack of memory. open_memstream would not do: it loses bytes unnoticed when it
 * cannot grow. */
FILE *gri_sink_open(gri_sink *sink);
void gri_sink_close(gri_sink *sink, FILE *stream, bool is_whole);

typedef struct gri_new_file {
    const char *path;
    gri_producer produce;
    const void *source;
} gri_new_file;

enum {
    GRI_MOST_NEW_FILES = 3
};

/* Files that belong together: none is replaced until all are on disk. Should one then fail to take
 * its place, those before it are removed, so that new ones never lie beside old. */
gr_status gri_files_produce(const gri_new_file *files, size_t count, gr_error *error);

/* Where `name` is when the file at `path` mentions it. NULL when out of memory. */
char *gri_path_beside(gri_arena *arena, const char *path, const char *name);

/* Sets `error` to "path: cannot <action>: <the reason in errno>". */
void gri_set_system_error(gr_error *error, const char *path, const char *action);
#define GRI_SYSTEM_FAILURE(error, path, action)                                                    \
    (gri_set_system_error((error), (path), (action)), GR_SYSTEM)

#endif
