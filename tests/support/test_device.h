/* A simulated accelerator, for tests and benchmarks. It computes right results, takes the time that
 * a model says, can be held or made to fail, and counts what it is asked to do. Every call is safe
 * from any thread. test_device_plugin.c offers it to the programs. */
#ifndef TESTS_SUPPORT_TEST_DEVICE_H
#define TESTS_SUPPORT_TEST_DEVICE_H

#include <graphrun/backend.h>

typedef struct test_device test_device;

/* Zeroed, it is an asynchronous accelerator called "test", with memory of its own, that runs every
 * op as fast as it can. The strings are borrowed. Lists of ops are like "Conv,Relu". */
typedef struct test_device_settings {
    const char *name;
    const char *description;
    bool is_gpu;
    bool is_cpu;
    bool uses_host_memory;
    bool is_synchronous;  /* it works inside each call, and has no `notify` */
    bool takes_constants; /* into its kernels, which then ignore those inputs */
    const char *ops;      /* that it claims; NULL is all of them */

    /* The modelled times. A rate of 0 costs nothing. All queues share the one device. */
    const char *fast_ops;
    double fast_flops; /* a second, for those */
    double flops;      /* for the others */
    uint64_t kernel_ns;
    double bytes_per_second;
    uint64_t transfer_ns;

    /* It remembers every result under a digest of the kernel and its inputs, so an input that it
     * has seen costs the host only a hash and the download. Its memory grows with each new one.
     * Conv and MatMul are then computed by the `cpu` back end, so that the first sight is short. */
    bool memoises;
} test_device_settings;

/* NULL when out of memory. Destroy it after all that has opened it. */
test_device *test_device_create(const test_device_settings *settings);
void test_device_destroy(test_device *device);

/* For gr_registry_add_backend. */
const gr_backend *test_device_backend(const test_device *device);

/* Multiplies the modelled times of the work that it has not yet begun. At first, 1. */
void test_device_slow_down(test_device *device, double factor);

/* While it is held it begins no work, and reports the end of none. */
void test_device_hold(test_device *device);
void test_device_release(test_device *device);

/* Returns once work is waiting for a held device. */
void test_device_await_work(test_device *device);

/* Reads a buffer at once, and uncounted. False if it does not hold that many bytes. */
bool test_device_peek(test_device *device, void *to, void *buffer, size_t bytes);

typedef enum test_device_call {
    TEST_OPEN,
    TEST_PREPARE,
    TEST_CREATE_QUEUE,
    TEST_ALLOCATE,
    TEST_START,
    TEST_UPLOAD,
    TEST_DOWNLOAD,
    TEST_ANY_CALL,
} test_device_call;

/* The nth such call from now fails, counting from 1, with GR_FAILED and TEST_DEVICE_FAILURE; 0
 * takes that back. With `later`, work on a queue is accepted, and the failure comes by `notify`. */
void test_device_fail(test_device *device, test_device_call call, size_t nth, bool later);
#define TEST_DEVICE_FAILURE "the fuse has blown"

typedef struct test_device_counts {
    size_t calls[TEST_ANY_CALL];
    size_t notifies;
    size_t failures;
    size_t uploaded_bytes;
    size_t downloaded_bytes;
    size_t filled_buffers; /* allocated with contents: weights */
    size_t filled_bytes;
    size_t computed; /* kernels whose results were not remembered */

    size_t live_openings;
    size_t live_kernels;
    size_t live_queues;
    size_t live_buffers;
    size_t live_bytes;

    const char *misuse; /* the first breach of <graphrun/backend.h> that it has seen, or NULL */
} test_device_counts;

test_device_counts test_device_count(test_device *device);

#endif
