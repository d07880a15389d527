/* The test device's calls, its thread and its clock. */
#include "support/test_device.h"

#include "support/test_memory.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <time.h>

typedef struct test_queue {
    test_device *device;
    size_t pending;   /* jobs; under the device's lock */
    gr_error failure; /* the first since the last notification; the device's thread has it */
} test_queue;

/* A kernel, a transfer, or with `completion` a notification. */
typedef struct job {
    struct job *next;
    test_device_call call;
    test_queue *queue;
    gr_completion *completion;
    uint64_t submitted;
    bool fails;

    const test_kernel *kernel;
    const gr_tensor *const *inputs;
    const gr_tensor *const *outputs;

    void *buffer;
    void *host;
    size_t bytes;
} job;

struct test_device {
    test_device_settings settings;
    gr_backend backend;
    pthread_t thread;

    pthread_mutex_t memory_lock; /* held for the length of a kernel */
    test_memory memory;

    pthread_mutex_t lock;
    pthread_cond_t changed;
    job *first;
    job **end;
    size_t blocked_callers;
    bool is_held;
    bool is_stopping;
    double slow_down;
    uint64_t busy_until;
    test_device_call failing_call;
    size_t calls_to_failure;
    bool fails_later;
    test_device_counts counts;
};

static bool is_listed(const char *list, const char *op)
{
    size_t length = strlen(op);
    for (const char *at = list; at && (at = strstr(at, op)); at += length)
        if ((at == list || at[-1] == ',') && (at[length] == ',' || at[length] == '\0'))
            return true;
    return false;
}

static gr_status fail(gr_error *error, gr_status status, const char *message)
{
    snprintf(error->message, sizeof error->message, "%s", message);
    return status;
}

/* ---- Counting, under the lock. */

static void expect(test_device *device, bool holds, const char *misuse)
{
    if (!holds && !device->counts.misuse)
        device->counts.misuse = misuse;
}

static bool is_to_fail(test_device *device, test_device_call call)
{
    device->counts.calls[call]++;
    expect(device, call == TEST_OPEN || device->counts.live_openings > 0,
           "it is used while closed");
    bool fails = (device->failing_call == call || device->failing_call == TEST_ANY_CALL) &&
                 device->calls_to_failure > 0 && --device->calls_to_failure == 0;
    device->counts.failures += fails;
    return fails;
}

/* These take the lock. */

static bool may_create(test_device *device, test_device_call call, size_t *live)
{
    pthread_mutex_lock(&device->lock);
    bool fails = is_to_fail(device, call);
    *live += !fails;
    pthread_mutex_unlock(&device->lock);
    return !fails;
}

static void count_gone(test_device *device, size_t *live)
{
    pthread_mutex_lock(&device->lock);
    expect(device, device->counts.live_openings > 0, "it is used while closed");
    expect(device, *live > 0, "something is given back twice");
    --*live;
    pthread_mutex_unlock(&device->lock);
}

/* ---- Doing the work. */

static double modelled_ns(const test_device_settings *settings, const job *work)
{
    double amount = (double)work->bytes;
    double rate = settings->bytes_per_second;
    if (work->kernel) {
        const test_kernel_facts *facts = test_kernel_describe(work->kernel);
        amount = facts->flops;
        rate = is_listed(settings->fast_ops, facts->op) ? settings->fast_flops : settings->flops;
    }
    return (double)(work->kernel ? settings->kernel_ns : settings->transfer_ns) +
           (rate > 0 ? amount / rate * 1e9 : 0);
}

/* Under the lock. Work begins when it was submitted or when that before it ends, however late the
 * thread comes to it. So a late waking is not passed on. */
static void book(test_device *device, const job *work)
{
    uint64_t begin = work->submitted > device->busy_until ? work->submitted : device->busy_until;
    device->busy_until =
        begin + (uint64_t)(device->slow_down * modelled_ns(&device->settings, work));
}

static void sleep_until(uint64_t time)
{
    struct timespec end = {(time_t)(time / 1000000000), (long)(time % 1000000000)};
    while (gr_now() < time && clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &end, NULL) == EINTR)
        continue;
}

static gr_status perform(test_device *device, const job *work, gr_error *error)
{
    test_memory *memory = &device->memory;
    pthread_mutex_lock(&device->memory_lock);
    gr_status status;
    if (work->fails)
        status = fail(error, GR_FAILED, TEST_DEVICE_FAILURE);
    else if (work->call == TEST_START)
        status = test_memory_compute(memory, work->kernel, work->inputs, work->outputs, error);
    else if (work->call == TEST_UPLOAD)
        status = test_memory_upload(memory, work->buffer, work->host, work->bytes, error);
    else
        status = test_memory_download(memory, work->host, work->buffer, work->bytes, error);
    memory->has_failed = memory->has_failed || status != GR_OK;
    pthread_mutex_unlock(&device->memory_lock);
    return status;
}

/* Called with the lock, which it lets go of meanwhile. After a failure, a queue skips its work. */
static void serve(test_device *device, const job *work)
{
    test_queue *queue = work->queue;
    if (!work->completion)
        book(device, work);
    uint64_t end = device->busy_until;
    pthread_mutex_unlock(&device->lock);
    if (work->completion)
        sleep_until(end);
    else if (queue->failure.status == GR_OK)
        queue->failure.status = perform(device, work, &queue->failure);
    pthread_mutex_lock(&device->lock);
    queue->pending--;
    if (!work->completion)
        return;
    gr_error failure = queue->failure;
    queue->failure.status = GR_OK;
    pthread_mutex_unlock(&device->lock);
    gr_complete(work->completion, failure.status == GR_OK ? NULL : &failure);
    pthread_mutex_lock(&device->lock);
}

static void *run_device(void *argument)
{
    test_device *device = argument;
    prctl(PR_SET_TIMERSLACK, 1);
    pthread_mutex_lock(&device->lock);
    while (!device->is_stopping) {
        job *work = device->first;
        if (!work || device->is_held) {
            pthread_cond_wait(&device->changed, &device->lock);
            continue;
        }
        device->first = work->next;
        if (!device->first)
            device->end = &device->first;
        serve(device, work);
        free(work);
    }
    pthread_mutex_unlock(&device->lock);
    return NULL;
}

/* Called with the lock, which it releases. */
static gr_status work_at_once(test_device *device, const job *work, gr_error *error)
{
    if (device->is_held) {
        device->blocked_callers++;
        pthread_cond_broadcast(&device->changed);
        while (device->is_held)
            pthread_cond_wait(&device->changed, &device->lock);
        device->blocked_callers--;
    }
    book(device, work);
    uint64_t end = device->busy_until;
    pthread_mutex_unlock(&device->lock);
    gr_status status = perform(device, work, error);
    sleep_until(end);
    return status;
}

/* Likewise. To spare the host, a device that memoises sleeps until someone wants to hear of it. */
static bool enqueue(test_device *device, const job *work)
{
    job *copy = malloc(sizeof *copy);
    bool wakes = work->completion || device->is_held || !device->settings.memoises;
    if (copy) {
        *copy = *work;
        *device->end = copy;
        device->end = &copy->next;
        work->queue->pending++;
    }
    if (wakes)
        pthread_cond_broadcast(&device->changed);
    pthread_mutex_unlock(&device->lock);
    return copy != NULL;
}

static gr_status submit(job *work, gr_error *error)
{
    test_device *device = work->queue->device;
    work->submitted = gr_now();
    pthread_mutex_lock(&device->lock);
    device->counts.uploaded_bytes += work->call == TEST_UPLOAD ? work->bytes : 0;
    device->counts.downloaded_bytes += work->call == TEST_DOWNLOAD ? work->bytes : 0;
    work->fails = is_to_fail(device, work->call);
    if (device->settings.is_synchronous)
        return work_at_once(device, work, error);
    if (work->fails && !device->fails_later) {
        pthread_mutex_unlock(&device->lock);
        return fail(error, GR_FAILED, TEST_DEVICE_FAILURE);
    }
    return enqueue(device, work) ? GR_OK : fail(error, GR_NO_MEMORY, "out of memory");
}

/* ---- The back end. */

static gr_status open_device(gr_opening *opening, gr_error *error)
{
    test_device *device = opening->device;
    const test_device_settings *settings = &device->settings;
    if (!may_create(device, TEST_OPEN, &device->counts.live_openings))
        return fail(error, GR_FAILED, TEST_DEVICE_FAILURE);
    opening->kind = settings->is_gpu ? GR_GPU : settings->is_cpu ? GR_CPU : GR_ACCELERATOR;
    opening->description = settings->description ? settings->description : "a simulated device";
    opening->repertoire = settings->ops ? settings->ops : "ops";
    return GR_OK;
}

static void close_device(void *user)
{
    test_device *device = user;
    count_gone(device, &device->counts.live_openings);
}

static bool claims(void *user, const gr_operation *operation)
{
    const char *ops = ((test_device *)user)->settings.ops;
    return !operation->function && (!ops || is_listed(ops, operation->name));
}

static gr_status prepare(void *user, const gr_operation *operation, gr_kernel *kernel,
                         gr_error *error)
{
    test_device *device = user;
    if (!may_create(device, TEST_PREPARE, &device->counts.live_kernels))
        return fail(error, GR_FAILED, TEST_DEVICE_FAILURE);
    if (test_kernel_prepare(operation, device->settings.takes_constants, device->settings.memoises,
                            kernel))
        return GR_OK;
    count_gone(device, &device->counts.live_kernels);
    return fail(error, GR_NO_MEMORY, "out of memory");
}

static void discard(void *user, void *state)
{
    test_device *device = user;
    count_gone(device, &device->counts.live_kernels);
    test_kernel_destroy(state);
}

static gr_status create_queue(void *user, void **queue, gr_error *error)
{
    test_device *device = user;
    test_queue *made = calloc(1, sizeof *made);
    if (!made)
        return fail(error, GR_NO_MEMORY, "out of memory");
    if (!may_create(device, TEST_CREATE_QUEUE, &device->counts.live_queues)) {
        free(made);
        return fail(error, GR_FAILED, TEST_DEVICE_FAILURE);
    }
    made->device = device;
    *queue = made;
    return GR_OK;
}

static void destroy_queue(void *user, void *queue)
{
    test_device *device = user;
    pthread_mutex_lock(&device->lock);
    expect(device, ((test_queue *)queue)->pending == 0, "a queue is destroyed with work on it");
    pthread_mutex_unlock(&device->lock);
    count_gone(device, &device->counts.live_queues);
    free(queue);
}

static gr_status start(void *queue, void *state, const gr_tensor *const *inputs,
                       const gr_tensor *const *outputs, gr_error *error)
{
    job work = {.call = TEST_START, .queue = queue, .kernel = state};
    work.inputs = inputs;
    work.outputs = outputs;
    return submit(&work, error);
}

static void notify(void *queue, gr_completion *completion)
{
    test_device *device = ((test_queue *)queue)->device;
    pthread_mutex_lock(&device->lock);
    device->counts.notifies++;
    if (!enqueue(device, &(job){.queue = queue, .completion = completion}))
        abort();
}

static gr_status allocate(void *user, size_t bytes, const void *contents, void **buffer,
                          gr_error *error)
{
    test_device *device = user;
    if (!may_create(device, TEST_ALLOCATE, &device->counts.live_buffers))
        return fail(error, GR_FAILED, TEST_DEVICE_FAILURE);
    pthread_mutex_lock(&device->memory_lock);
    *buffer = test_memory_allocate(&device->memory, bytes, contents);
    pthread_mutex_unlock(&device->memory_lock);

    pthread_mutex_lock(&device->lock);
    expect(device, bytes > 0, "a size is 0");
    device->counts.live_buffers -= !*buffer;
    device->counts.live_bytes += *buffer ? bytes : 0;
    device->counts.filled_buffers += contents != NULL;
    device->counts.filled_bytes += contents ? bytes : 0;
    pthread_mutex_unlock(&device->lock);
    return *buffer ? GR_OK : fail(error, GR_NO_MEMORY, "out of memory");
}

static void release(void *user, void *buffer)
{
    test_device *device = user;
    pthread_mutex_lock(&device->memory_lock);
    size_t bytes = test_memory_release(&device->memory, buffer);
    pthread_mutex_unlock(&device->memory_lock);
    pthread_mutex_lock(&device->lock);
    device->counts.live_bytes -= bytes;
    pthread_mutex_unlock(&device->lock);
    count_gone(device, &device->counts.live_buffers);
}

static gr_status upload(void *queue, void *buffer, const void *from, size_t bytes, gr_error *error)
{
    job work = {.call = TEST_UPLOAD, .queue = queue, .buffer = buffer, .bytes = bytes};
    work.host = (void *)from;
    return submit(&work, error);
}

static gr_status download(void *queue, void *to, void *buffer, size_t bytes, gr_error *error)
{
    job work = {.call = TEST_DOWNLOAD, .queue = queue, .buffer = buffer, .bytes = bytes};
    work.host = to;
    return submit(&work, error);
}

/* ---- For tests. */

test_device *test_device_create(const test_device_settings *settings)
{
    test_device *device = calloc(1, sizeof *device);
    if (!device)
        return NULL;
    bool has_memory = !settings->uses_host_memory;
    device->settings = *settings;
    device->backend = (gr_backend){
        .version = GR_BACKEND_VERSION,
        .name = settings->name ? settings->name : "test",
        .user = device,
        .open = open_device,
        .close = close_device,
        .claims = claims,
        .prepare = prepare,
        .discard = discard,
        .create_queue = create_queue,
        .destroy_queue = destroy_queue,
        .start = start,
        .notify = settings->is_synchronous ? NULL : notify,
        .allocate = has_memory ? allocate : NULL,
        .release = has_memory ? release : NULL,
        .upload = has_memory ? upload : NULL,
        .download = has_memory ? download : NULL,
    };
    device->memory.is_the_hosts = settings->uses_host_memory;
    device->memory.memoises = settings->memoises;
    device->end = &device->first;
    device->slow_down = 1;
    pthread_mutex_init(&device->memory_lock, NULL);
    pthread_mutex_init(&device->lock, NULL);
    pthread_cond_init(&device->changed, NULL);
    if (settings->is_synchronous || pthread_create(&device->thread, NULL, run_device, device) == 0)
        return device;
    free(device);
    return NULL;
}

static void set_flag(test_device *device, bool *flag, bool value)
{
    pthread_mutex_lock(&device->lock);
    uint64_t now = gr_now();
    if (device->is_held && device->busy_until < now)
        device->busy_until = now;
    *flag = value;
    pthread_cond_broadcast(&device->changed);
    pthread_mutex_unlock(&device->lock);
}

void test_device_destroy(test_device *device)
{
    if (!device)
        return;
    set_flag(device, &device->is_stopping, true);
    if (!device->settings.is_synchronous)
        pthread_join(device->thread, NULL);
    test_memory_free(&device->memory);
    pthread_cond_destroy(&device->changed);
    pthread_mutex_destroy(&device->lock);
    pthread_mutex_destroy(&device->memory_lock);
    free(device);
}

const gr_backend *test_device_backend(const test_device *device)
{
    return &device->backend;
}

void test_device_slow_down(test_device *device, double factor)
{
    pthread_mutex_lock(&device->lock);
    device->slow_down = factor;
    pthread_mutex_unlock(&device->lock);
}

void test_device_hold(test_device *device)
{
    set_flag(device, &device->is_held, true);
}

void test_device_release(test_device *device)
{
    set_flag(device, &device->is_held, false);
}

void test_device_await_work(test_device *device)
{
    pthread_mutex_lock(&device->lock);
    while (!device->first && device->blocked_callers == 0)
        pthread_cond_wait(&device->changed, &device->lock);
    pthread_mutex_unlock(&device->lock);
}

bool test_device_peek(test_device *device, void *to, void *buffer, size_t bytes)
{
    job work = {.call = TEST_DOWNLOAD, .buffer = buffer, .host = to, .bytes = bytes};
    gr_error error;
    return perform(device, &work, &error) == GR_OK;
}

void test_device_fail(test_device *device, test_device_call call, size_t nth, bool later)
{
    pthread_mutex_lock(&device->lock);
    device->failing_call = call;
    device->calls_to_failure = nth;
    device->fails_later = later;
    pthread_mutex_unlock(&device->lock);
}

test_device_counts test_device_count(test_device *device)
{
    pthread_mutex_lock(&device->lock);
    test_device_counts counts = device->counts;
    pthread_mutex_unlock(&device->lock);
    pthread_mutex_lock(&device->memory_lock);
    counts.computed = device->memory.computed;
    counts.misuse = counts.misuse ? counts.misuse : device->memory.misuse;
    pthread_mutex_unlock(&device->memory_lock);
    return counts;
}
