#include "support/ledger.h"

#include <malloc.h>
#include <stdlib.h>

static void *allocate(void *user, size_t bytes, size_t alignment)
{
    ledger *books = user;
    if (++books->requests == books->refused)
        return NULL;
    books->outstanding++;
    books->bytes += bytes;
    void *memory = aligned_alloc(alignment, bytes);
    books->held_bytes += malloc_usable_size(memory);
    size_t held = books->held_bytes;
    if (held > books->peak_bytes)
        books->peak_bytes = held;
    return memory;
}

static void release(void *user, void *memory)
{
    ledger *books = user;
    books->outstanding--;
    books->held_bytes -= malloc_usable_size(memory);
    free(memory);
}

gr_allocator ledger_allocator(ledger *books)
{
    return (gr_allocator){allocate, release, books};
}
