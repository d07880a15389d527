#include "support/ledger.h"

#include <stdlib.h>

static void *allocate(void *user, size_t bytes, size_t alignment)
{
    ledger *books = user;
    if (++books->requests == books->refused)
        return NULL;
    books->outstanding++;
    books->bytes += bytes;
    return aligned_alloc(alignment, bytes);
}

static void release(void *user, void *memory)
{
    ledger *books = user;
    books->outstanding--;
    free(memory);
}

gr_allocator ledger_allocator(ledger *books)
{
    return (gr_allocator){allocate, release, books};
}
