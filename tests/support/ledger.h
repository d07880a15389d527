/* An allocator that counts, and can refuse one allocation. */
#ifndef TESTS_SUPPORT_LEDGER_H
#define TESTS_SUPPORT_LEDGER_H

#include <graphrun/common.h>

#include <stdatomic.h>

typedef struct ledger {
    atomic_size_t requests;
    atomic_size_t outstanding;
    atomic_size_t bytes; /* ever granted */
    atomic_size_t held_bytes;
    atomic_size_t peak_bytes; /* exact only if one thread allocates */
    size_t refused;           /* the number of the request to refuse, from 1; or 0 */
} ledger;

gr_allocator ledger_allocator(ledger *books);

#endif
