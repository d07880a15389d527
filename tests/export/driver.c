/* Runs bundles on the target, from the file `inputs` to the file `outputs`, and checks that they
 * write only what is theirs. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "driver.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    GUARD_BYTES = 64,
    GUARD = 0xa5,
    PAGE_BYTES = 1 << 16,
};

static void check(int condition, const struct bundle *tried, const char *failure)
{
    if (!condition) {
        printf("%s %s\n", tried->name, failure);
        exit(1);
    }
}

#ifdef __linux__
#include <sys/mman.h>

/* A page that may not be touched follows it. */
static uint8_t *allocate(size_t bytes)
{
    size_t room = (bytes / PAGE_BYTES + 1) * PAGE_BYTES;
    uint8_t *start =
        mmap(NULL, room + PAGE_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED || mprotect(start + room, PAGE_BYTES, PROT_NONE) != 0)
        return NULL;
    return start + room - bytes;
}
#define TRAILING_BYTES 0
#else
/* It ends at a multiple of 16, and so starts at any address that its elements allow. */
static uint8_t *allocate(size_t bytes)
{
    uint8_t *start = malloc(bytes + 16);
    return start ? start + (16 - ((uintptr_t)start + bytes) % 16) : NULL;
}
#define TRAILING_BYTES GUARD_BYTES
#endif

static int is_guarded(const uint8_t *start, size_t bytes)
{
    for (size_t i = 0; i < bytes; i++)
        if (start[i] != GUARD)
            return 0;
    return 1;
}

typedef struct buffer {
    uint8_t *data;
    size_t trailing_bytes;
    uint8_t *copy; /* of an input, or of an output's first result */
} buffer;

static buffer make_buffer(const struct bundle *tried, size_t bytes, size_t alignment)
{
    size_t trailing = (alignment - bytes % alignment) % alignment + TRAILING_BYTES;
    uint8_t *start = allocate(GUARD_BYTES + bytes + trailing);
    uint8_t *copy = malloc(bytes + 1);
    check(start && copy, tried, "is too large for this machine");
    memset(start, GUARD, GUARD_BYTES + bytes + trailing);
    return (buffer){start + GUARD_BYTES, trailing, copy};
}

/* The outputs and the arena start full of `filling`. */
static void run_once(const struct bundle *tried, const buffer *buffers, int filling)
{
    size_t arena = (size_t)tried->input_count + tried->output_count;
    void *pointers[MOST_BUFFERS];
    for (size_t i = 0; i <= arena; i++) {
        pointers[i] = buffers[i].data;
        if (i >= tried->input_count)
            memset(buffers[i].data, filling, tried->bytes[i]);
    }
    check(tried->run(pointers) == 0, tried, "returned an error");
    for (size_t i = 0; i <= arena; i++) {
        const buffer *one = &buffers[i];
        check(i >= tried->input_count || memcmp(one->data, one->copy, tried->bytes[i]) == 0, tried,
              "wrote to an input");
        check(is_guarded(one->data - GUARD_BYTES, GUARD_BYTES) &&
                  is_guarded(one->data + tried->bytes[i], one->trailing_bytes),
              tried, i == arena ? "wrote outside its arena" : "wrote outside a port");
    }
}

static void try_bundle(const struct bundle *tried, FILE *inputs, FILE *outputs)
{
    size_t arena = (size_t)tried->input_count + tried->output_count;
    const size_t *bytes = tried->bytes;
    buffer buffers[MOST_BUFFERS] = {{NULL, 0, NULL}};
    for (size_t i = 0; i <= arena; i++) {
        buffers[i] = make_buffer(tried, bytes[i], i == arena ? 16 : 1);
        if (i >= tried->input_count)
            continue;
        check(fread(buffers[i].copy, 1, bytes[i], inputs) == bytes[i], tried, "lacks an input");
        memcpy(buffers[i].data, buffers[i].copy, bytes[i]);
    }
    run_once(tried, buffers, 0xff);
    for (size_t i = tried->input_count; i < arena; i++)
        memcpy(buffers[i].copy, buffers[i].data, bytes[i]);
    run_once(tried, buffers, 0x42);
    for (size_t i = tried->input_count; i < arena; i++) {
        check(memcmp(buffers[i].copy, buffers[i].data, bytes[i]) == 0, tried,
              "depends on what its arena or outputs held");
        check(fwrite(buffers[i].data, 1, bytes[i], outputs) == bytes[i], tried, "was not saved");
    }
    for (size_t i = 0; i <= arena; i++)
        free(buffers[i].copy);
}

int main(void)
{
    FILE *inputs = fopen("inputs", "rb");
    FILE *outputs = fopen("outputs", "wb");
    check(inputs && outputs, bundles, "cannot open its files");
    for (const struct bundle *next = bundles; next->name; next++) {
        printf("running %s\n", next->name);
        fflush(stdout);
        try_bundle(next, inputs, outputs);
    }
    fclose(inputs);
    return fclose(outputs) != 0;
}
