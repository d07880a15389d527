/* How the test device computes: with the ops' references, and with a memory of results. It calls
 * only what the library exports, so it works in a plug-in. */
#ifndef TESTS_SUPPORT_TEST_KERNEL_H
#define TESTS_SUPPORT_TEST_KERNEL_H

#include <graphrun/backend.h>

typedef struct test_kernel test_kernel;

/* Fills `kernel`, whose state is then a test_kernel. False when out of memory. */
bool test_kernel_prepare(const gr_operation *operation, bool takes_constants, bool hurries,
                         gr_kernel *kernel);
void test_kernel_destroy(test_kernel *kernel);

/* The start of every test_kernel. */
typedef struct test_kernel_facts {
    const char *op;
    double flops;
    uint64_t digest; /* of all but the inputs that it is started with */
    int input_count;
    int output_count; /* without the workspace */
    bool has_workspace;
    uint64_t ignored_inputs;
} test_kernel_facts;

const test_kernel_facts *test_kernel_describe(const test_kernel *kernel);

/* The tensors are in the host's memory, and an absent one has no type. */
gr_status test_kernel_run(const test_kernel *kernel, gr_tensor *inputs, gr_tensor *outputs,
                          gr_error *error);

uint64_t digest_of(uint64_t seed, const void *data, size_t bytes);

/* Bytes by digest. Zeroed, it is empty. What it holds never moves. */
typedef struct test_memo {
    struct test_memo_entry *chains[4096];
} test_memo;

void *test_memo_find(const test_memo *memo, uint64_t digest);
void *test_memo_add(test_memo *memo, uint64_t digest, const void *data, size_t bytes);
void test_memo_free(test_memo *memo);

#endif
