/* The test device's memory, and the work that it does there. The caller does the locking. */
#ifndef TESTS_SUPPORT_TEST_MEMORY_H
#define TESTS_SUPPORT_TEST_MEMORY_H

#include "support/test_kernel.h"

typedef struct test_memory {
    bool is_the_hosts;
    bool memoises;
    bool has_failed;             /* some work has been left undone */
    struct test_buffer *buffers; /* by slot */
    size_t buffer_count;
    size_t capacity;
    size_t released; /* the first of a list of slots, plus 1 */
    test_memo memo;
    size_t computed;
    const char *misuse;
} test_memory;

/* A handle, which is no address; NULL when out of memory. Without contents, floats are NaN. */
void *test_memory_allocate(test_memory *memory, size_t bytes, const void *contents);

/* Gives the buffer's size. */
size_t test_memory_release(test_memory *memory, void *handle);
void test_memory_free(test_memory *memory);

gr_status test_memory_upload(test_memory *memory, void *handle, const void *from, size_t bytes,
                             gr_error *error);
gr_status test_memory_download(test_memory *memory, void *to, void *handle, size_t bytes,
                               gr_error *error);
gr_status test_memory_compute(test_memory *memory, const test_kernel *kernel,
                              const gr_tensor *const *inputs, const gr_tensor *const *outputs,
                              gr_error *error);

#endif
