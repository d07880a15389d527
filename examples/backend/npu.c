/* A back end for a pretend NPU, as a plug-in. The NPU has memory of its own, works through a ring
 * of commands while the host does other things, and knows three ops. Build it with
 *
 *     cc -shared -fPIC -pthread $(pkg-config --cflags graphrun) npu.c -o npu.so */
#include <graphrun/backend.h>

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* ---- The hardware and its driver, played by a thread. */

typedef enum opcode {
    COPY,
    RELU,
    ADD,
    MULTIPLY,
    INTERRUPT,
    HALT,
} opcode;

typedef struct command {
    opcode code;
    size_t count; /* of the bytes to copy, or of the elements to compute */
    size_t depth; /* of a product */
    size_t columns;
    const void *left;
    const void *right;
    void *result;
} command;

enum {
    RING_LENGTH = 1024
};

typedef struct npu {
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    size_t submitted;
    size_t fetched;
    command ring[RING_LENGTH];
} npu;

static void submit(npu *device, command next)
{
    pthread_mutex_lock(&device->lock);
    while (device->submitted - device->fetched == RING_LENGTH)
        pthread_cond_wait(&device->changed, &device->lock);
    device->ring[device->submitted++ % RING_LENGTH] = next;
    pthread_cond_broadcast(&device->changed);
    pthread_mutex_unlock(&device->lock);
}

static command fetch(npu *device)
{
    pthread_mutex_lock(&device->lock);
    while (device->fetched == device->submitted)
        pthread_cond_wait(&device->changed, &device->lock);
    command next = device->ring[device->fetched++ % RING_LENGTH];
    pthread_cond_broadcast(&device->changed);
    pthread_mutex_unlock(&device->lock);
    return next;
}

static float compute(const command *work, size_t i)
{
    const float *left = work->left;
    const float *right = work->right;
    if (work->code == RELU)
        return left[i] < 0 ? 0 : left[i];
    if (work->code == ADD)
        return left[i] + right[i];
    float sum = 0;
    for (size_t k = 0; k < work->depth; k++)
        sum += left[i / work->columns * work->depth + k] *
               right[k * work->columns + i % work->columns];
    return sum;
}

static void *run_hardware(void *device)
{
    for (command next; (next = fetch(device)).code != HALT;) {
        if (next.code == INTERRUPT)
            gr_complete(next.result, NULL);
        else if (next.code == COPY)
            memcpy(next.result, next.left, next.count);
        else
            for (size_t i = 0; i < next.count; i++)
                ((float *)next.result)[i] = compute(&next, i);
    }
    return NULL;
}

/* ---- The back end. */

static gr_status fail(gr_error *error, gr_status status, const char *message)
{
    snprintf(error->message, sizeof error->message, "%s", message);
    return status;
}

static gr_status open_npu(gr_opening *opening, gr_error *error)
{
    npu *device = calloc(1, sizeof *device);
    if (!device)
        return fail(error, GR_NO_MEMORY, "out of memory");
    pthread_mutex_init(&device->lock, NULL);
    pthread_cond_init(&device->changed, NULL);
    if (pthread_create(&device->thread, NULL, run_hardware, device) != 0) {
        free(device);
        return fail(error, GR_SYSTEM, "the NPU does not start");
    }
    opening->device = device;
    opening->description = "a pretend NPU";
    opening->repertoire = "float32 Relu, Add of equal shapes, and MatMul by a matrix";
    return GR_OK;
}

static void close_npu(void *opened)
{
    npu *device = opened;
    submit(device, (command){HALT});
    pthread_join(device->thread, NULL);
    pthread_cond_destroy(&device->changed);
    pthread_mutex_destroy(&device->lock);
    free(device);
}

/* The command for a node, without its addresses; or HALT if there is none. */
static command translate(const gr_operation *operation)
{
    if (operation->function || operation->outputs[0]->type != GR_FLOAT32)
        return (command){HALT};
    const gr_tensor *const *inputs = operation->inputs;
    size_t count = gr_tensor_count(operation->outputs[0]);
    if (strcmp(operation->name, "Relu") == 0)
        return (command){RELU, count};
    if (strcmp(operation->name, "Add") == 0 && gr_tensor_count(inputs[0]) == count &&
        gr_tensor_count(inputs[1]) == count)
        return (command){ADD, count};
    if (strcmp(operation->name, "MatMul") == 0 && inputs[1]->rank == 2)
        return (command){MULTIPLY, count, (size_t)inputs[1]->shape[0], (size_t)inputs[1]->shape[1]};
    return (command){HALT};
}

static bool claims(void *device, const gr_operation *operation)
{
    (void)device;
    return translate(operation).code != HALT;
}

static gr_status prepare(void *device, const gr_operation *operation, gr_kernel *kernel,
                         gr_error *error)
{
    static const char *const names[] = {
        [HALT] = "halt", [RELU] = "relu", [ADD] = "add", [MULTIPLY] = "multiply"};
    (void)device;
    command *prepared = malloc(sizeof *prepared);
    if (!prepared)
        return fail(error, GR_NO_MEMORY, "out of memory");
    *prepared = translate(operation);
    kernel->name = names[prepared->code];
    kernel->state = prepared;
    return GR_OK;
}

/* Of a kernel's state, and of a buffer. */
static void give_back(void *device, void *memory)
{
    (void)device;
    free(memory);
}

/* The one ring keeps the work of every run in order, so it serves as each run's queue. */
static gr_status create_queue(void *device, void **queue, gr_error *error)
{
    (void)error;
    *queue = device;
    return GR_OK;
}

static gr_status start(void *device, void *state, const gr_tensor *const *inputs,
                       const gr_tensor *const *outputs, gr_error *error)
{
    (void)error;
    command next = *(const command *)state;
    next.left = inputs[0]->data;
    next.right = next.code == RELU ? NULL : inputs[1]->data;
    next.result = outputs[0]->data;
    submit(device, next);
    return GR_OK;
}

static void notify(void *device, gr_completion *completion)
{
    submit(device, (command){INTERRUPT, .result = completion});
}

static gr_status allocate(void *device, size_t bytes, const void *contents, void **buffer,
                          gr_error *error)
{
    (void)device;
    *buffer = malloc(bytes);
    if (!*buffer)
        return fail(error, GR_NO_MEMORY, "the NPU is out of memory");
    if (contents)
        memcpy(*buffer, contents, bytes);
    return GR_OK;
}

static gr_status upload(void *device, void *buffer, const void *from, size_t bytes, gr_error *error)
{
    (void)error;
    submit(device, (command){COPY, bytes, .left = from, .result = buffer});
    return GR_OK;
}

static gr_status download(void *device, void *to, void *buffer, size_t bytes, gr_error *error)
{
    (void)error;
    submit(device, (command){COPY, bytes, .left = buffer, .result = to});
    return GR_OK;
}

static const gr_backend backend = {
    .version = GR_BACKEND_VERSION,
    .name = "npu",
    .open = open_npu,
    .close = close_npu,
    .claims = claims,
    .prepare = prepare,
    .discard = give_back,
    .create_queue = create_queue,
    .start = start,
    .notify = notify,
    .allocate = allocate,
    .release = give_back,
    .upload = upload,
    .download = download,
};

gr_status gr_plugin_main(gr_registry *registry, gr_error *error)
{
    return gr_registry_add_backend(registry, &backend, error);
}
