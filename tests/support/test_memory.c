#include "support/test_memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A handle is its slot plus 1, and SLOTS more at each reuse, so that a stale one is noticed. */
enum {
    SLOTS = 1 << 20
};

typedef struct test_buffer {
    uintptr_t handle;
    size_t next_released;
    char *own;   /* NULL once it has been released */
    char *holds; /* its own bytes, or remembered ones */
    size_t bytes;
    size_t written; /* by the last work to write it */
    uint64_t digest;
} test_buffer;

static gr_status refuse(gr_error *error, gr_status status, const char *message)
{
    snprintf(error->message, sizeof error->message, "%s", message);
    return status;
}

static gr_status report_misuse(const test_memory *memory, gr_error *error)
{
    return memory->misuse ? refuse(error, GR_INVALID, memory->misuse)
                          : refuse(error, GR_FAILED, "an input was lost in an earlier failure");
}

static size_t slot_of(const void *handle)
{
    return ((uintptr_t)handle - 1) % SLOTS;
}

static test_buffer *find(test_memory *memory, const void *handle, size_t bytes, bool reads)
{
    size_t slot = slot_of(handle);
    test_buffer *buffer = slot < memory->buffer_count ? &memory->buffers[slot] : NULL;
    bool is_live = buffer && buffer->own && buffer->handle == (uintptr_t)handle;
    const char *misuse = !buffer                 ? "a handle is no buffer's"
                         : !is_live              ? "a buffer is used after its release"
                         : bytes == 0            ? "a size is 0"
                         : bytes > buffer->bytes ? "a buffer is too small"
                                                 : NULL;
    if (!misuse && reads && bytes > buffer->written) {
        /* Work may have been started before the host heard that its input had failed. */
        if (memory->has_failed)
            return NULL;
        misuse = "a buffer is read before it is written";
    }
    if (!memory->misuse)
        memory->misuse = misuse;
    return misuse ? NULL : buffer;
}

static void fill(const test_memory *memory, test_buffer *buffer, const void *from, size_t bytes)
{
    buffer->written = bytes;
    buffer->digest = memory->memoises ? digest_of(0, from, bytes) : 0;
    buffer->holds = memory->memoises ? test_memo_find(&memory->memo, buffer->digest) : NULL;
    if (!buffer->holds)
        buffer->holds = memcpy(buffer->own, from, bytes);
}

/* Released slots are taken first, or the table would grow throughout a soak. */
static test_buffer *take_slot(test_memory *memory)
{
    if (memory->released) {
        test_buffer *buffer = &memory->buffers[memory->released - 1];
        memory->released = buffer->next_released;
        buffer->handle += SLOTS;
        return buffer;
    }
    if (memory->buffer_count == SLOTS - 1)
        return NULL;
    if (memory->buffer_count == memory->capacity) {
        size_t capacity = 2 * memory->capacity + 64;
        test_buffer *buffers = realloc(memory->buffers, capacity * sizeof *buffers);
        if (!buffers)
            return NULL;
        memory->buffers = buffers;
        memory->capacity = capacity;
    }
    test_buffer *buffer = &memory->buffers[memory->buffer_count++];
    buffer->handle = memory->buffer_count;
    return buffer;
}

void *test_memory_allocate(test_memory *memory, size_t bytes, const void *contents)
{
    char *own = malloc(bytes);
    test_buffer *buffer = own ? take_slot(memory) : NULL;
    if (!buffer) {
        free(own);
        return NULL;
    }
    *buffer = (test_buffer){.handle = buffer->handle, .own = own, .holds = own, .bytes = bytes};
    if (contents)
        fill(memory, buffer, contents, bytes);
    else
        memset(own, 0xFF, bytes);
    return (void *)buffer->handle; /* NOLINT(performance-no-int-to-ptr) */
}

size_t test_memory_release(test_memory *memory, void *handle)
{
    test_buffer *buffer = find(memory, handle, 1, false);
    if (!buffer)
        return 0;
    free(buffer->own);
    buffer->own = NULL;
    buffer->next_released = memory->released;
    memory->released = slot_of(handle) + 1;
    return buffer->bytes;
}

void test_memory_free(test_memory *memory)
{
    for (size_t i = 0; i < memory->buffer_count; i++)
        free(memory->buffers[i].own);
    free(memory->buffers);
    test_memo_free(&memory->memo);
}

gr_status test_memory_upload(test_memory *memory, void *handle, const void *from, size_t bytes,
                             gr_error *error)
{
    test_buffer *buffer = find(memory, handle, bytes, false);
    if (!buffer)
        return report_misuse(memory, error);
    fill(memory, buffer, from, bytes);
    if (memory->memoises && buffer->holds == buffer->own)
        test_memo_add(&memory->memo, buffer->digest, from, bytes);
    return GR_OK;
}

gr_status test_memory_download(test_memory *memory, void *to, void *handle, size_t bytes,
                               gr_error *error)
{
    const test_buffer *buffer = find(memory, handle, bytes, true);
    if (!buffer)
        return report_misuse(memory, error);
    memcpy(to, buffer->holds, bytes);
    return GR_OK;
}

/* ---- Kernels. */

/* Gives `local` the host's address of an input, and adds the input to the digest. */
static bool resolve_input(test_memory *memory, const gr_tensor *input, gr_tensor *local,
                          uint64_t *digest)
{
    *local = *input;
    size_t bytes = gr_tensor_bytes(input);
    if (bytes == 0)
        return true;
    if (memory->is_the_hosts) {
        *digest = memory->memoises ? digest_of(*digest, input->data, bytes) : 0;
        return true;
    }
    const test_buffer *buffer = find(memory, input->data, bytes, true);
    if (!buffer)
        return false;
    local->data = buffer->holds;
    *digest = digest_of(*digest, &buffer->digest, sizeof buffer->digest);
    return true;
}

static uint64_t digest_of_output(uint64_t digest, int output)
{
    return digest_of(digest, &output, sizeof output);
}

static bool resolve_output(test_memory *memory, const gr_tensor *output, gr_tensor *local,
                           uint64_t digest)
{
    *local = *output;
    size_t bytes = gr_tensor_bytes(output);
    if (bytes == 0 || memory->is_the_hosts)
        return true;
    test_buffer *buffer = find(memory, output->data, bytes, false);
    if (!buffer)
        return false;
    local->data = buffer->holds = buffer->own;
    buffer->written = bytes;
    buffer->digest = digest;
    return true;
}

static bool recall(test_memory *memory, const gr_tensor *const *outputs, int count, uint64_t digest)
{
    for (int i = 0; i < count; i++)
        if (gr_tensor_bytes(outputs[i]) > 0 &&
            !test_memo_find(&memory->memo, digest_of_output(digest, i)))
            return false;
    for (int i = 0; i < count; i++) {
        char *known = test_memo_find(&memory->memo, digest_of_output(digest, i));
        if (known && memory->is_the_hosts)
            memcpy(outputs[i]->data, known, gr_tensor_bytes(outputs[i]));
        else if (known)
            memory->buffers[slot_of(outputs[i]->data)].holds = known;
    }
    return true;
}

static bool overlap(const gr_tensor *a, const gr_tensor *b)
{
    return gr_tensor_bytes(a) > 0 && gr_tensor_bytes(b) > 0 && a->data == b->data;
}

static const char *check_ports(const test_kernel_facts *facts, const gr_tensor *const *inputs,
                               const gr_tensor *const *outputs)
{
    int output_count = facts->output_count + facts->has_workspace;
    for (int i = 0; i < facts->input_count; i++) {
        if (inputs[i] && i < 64 && facts->ignored_inputs >> i & 1)
            return "an ignored input is passed";
        for (int j = 0; inputs[i] && j < output_count; j++)
            if (overlap(inputs[i], outputs[j]))
                return "an output is in the place of an input";
    }
    for (int i = 0; i < output_count; i++)
        for (int j = 0; j < i; j++)
            if (overlap(outputs[i], outputs[j]))
                return "two outputs are in one place";
    return NULL;
}

static gr_status compute_in(test_memory *memory, const test_kernel *kernel,
                            const gr_tensor *const *inputs, const gr_tensor *const *outputs,
                            gr_tensor *local, gr_error *error)
{
    const test_kernel_facts *facts = test_kernel_describe(kernel);
    gr_tensor *results = local + facts->input_count;
    uint64_t digest = facts->digest;
    for (int i = 0; i < facts->input_count; i++)
        if (inputs[i] && !resolve_input(memory, inputs[i], &local[i], &digest))
            return report_misuse(memory, error);
    for (int i = 0; i < facts->output_count + facts->has_workspace; i++)
        if (!resolve_output(memory, outputs[i], &results[i], digest_of_output(digest, i)))
            return report_misuse(memory, error);
    if (memory->memoises && recall(memory, outputs, facts->output_count, digest))
        return GR_OK;

    memory->computed++;
    gr_status status = test_kernel_run(kernel, local, results, error);
    for (int i = 0; status == GR_OK && memory->memoises && i < facts->output_count; i++)
        if (gr_tensor_bytes(&results[i]) > 0)
            test_memo_add(&memory->memo, digest_of_output(digest, i), results[i].data,
                          gr_tensor_bytes(&results[i]));
    return status;
}

gr_status test_memory_compute(test_memory *memory, const test_kernel *kernel,
                              const gr_tensor *const *inputs, const gr_tensor *const *outputs,
                              gr_error *error)
{
    const test_kernel_facts *facts = test_kernel_describe(kernel);
    if (!memory->misuse)
        memory->misuse = check_ports(facts, inputs, outputs);
    if (memory->misuse)
        return report_misuse(memory, error);
    gr_tensor *local = calloc((size_t)facts->input_count + facts->output_count + 1, sizeof *local);
    if (!local)
        return refuse(error, GR_NO_MEMORY, "out of memory");
    gr_status status = compute_in(memory, kernel, inputs, outputs, local, error);
    free(local);
    return status;
}
