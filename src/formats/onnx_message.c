#include "formats/onnx_message.h"

#include "formats/onnx.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* ---- Messages */

typedef struct decoder_memory {
    const gr_allocator *allocator;
    gri_origin *origin;
    gr_status status; /* protobuf-c does not say why it failed */
    gr_error *error;
} decoder_memory;

/* What is released still counts, since it took time: protobuf-c copies all the lists of a message
 * whenever the file adds to it. */
static void *decoder_allocate(void *user, size_t bytes)
{
    decoder_memory *memory = user;
    if (memory->status == GR_OK)
        memory->status =
            gri_origin_work(memory->origin, gri_max(bytes, GRI_ALIGNMENT), memory->error);
    if (memory->status != GR_OK)
        return NULL;
    void *allocated = gri_allocate(memory->allocator, bytes);
    if (!allocated)
        memory->status = GRI_NO_MEMORY(memory->error);
    return allocated;
}

static void decoder_release(void *user, void *allocated)
{
    gri_release(((decoder_memory *)user)->allocator, allocated);
}

gr_status gri_onnx_unpack(gri_bytes encoded, gri_origin *origin,
                          const ProtobufCMessageDescriptor *descriptor, ProtobufCMessage **message,
                          gr_error *error)
{
    *message = NULL;
    if (encoded.count > INT32_MAX)
        return GRI_FAIL(error, GR_OVER_LIMIT, "it has %zu bytes, but an ONNX file is under 2 GiB",
                        encoded.count);
    decoder_memory memory = {&origin->arena->allocator, origin, GR_OK, error};
    ProtobufCAllocator hooks = {decoder_allocate, decoder_release, &memory};
    *message = protobuf_c_message_unpack(descriptor, &hooks, encoded.count, encoded.data);
    return *message ? GR_OK : memory.status;
}

void gri_onnx_free(ProtobufCMessage *message, const gr_allocator *allocator)
{
    decoder_memory memory = {allocator};
    ProtobufCAllocator hooks = {decoder_allocate, decoder_release, &memory};
    protobuf_c_message_free_unpacked(message, &hooks);
}

gr_status gri_onnx_type(int64_t number, gr_type *type, gr_error *error)
{
    static const char *const others[] = {
        [8] = "string",      [14] = "complex64",      [15] = "complex128",
        [16] = "bfloat16",   [17] = "float8e4m3fn",   [18] = "float8e4m3fnuz",
        [19] = "float8e5m2", [20] = "float8e5m2fnuz", [21] = "uint4",
        [22] = "int4",       [23] = "float4e2m1",     [24] = "float8e8m0",
    };
    *type = GR_NO_TYPE;
    if (number <= 0)
        return GRI_FAIL(error, GR_INVALID, "it has no element type");
    if (number >= (int64_t)GRI_COUNT(others))
        return GRI_FAIL(error, GR_UNSUPPORTED, "ONNX's element type %" PRId64 " is not supported",
                        number);
    if (others[number])
        return GRI_FAIL(error, GR_UNSUPPORTED, "the element type %s is not supported",
                        others[number]);
    *type = (gr_type)number;
    return GR_OK;
}

/* ---- Elements in another file */

static const char *external_entry(const GriOnnx__Tensor *message, const char *key)
{
    for (size_t i = 0; i < message->n_external; i++)
        if (strcmp(message->external[i]->key, key) == 0)
            return message->external[i]->value;
    return NULL;
}

/* Leaves `number` alone if there is no such entry. */
static gr_status external_number(const GriOnnx__Tensor *message, const char *key, uint64_t *number,
                                 gr_error *error)
{
    const char *text = external_entry(message, key);
    if (!text)
        return GR_OK;
    size_t digits = strspn(text, "0123456789");
    if (digits == 0 || digits > 19 || text[digits])
        return GRI_FAIL(error, GR_INVALID, "its external %s, '%.100s', is not a number of bytes",
                        key, text);
    *number = strtoull(text, NULL, 10);
    return GR_OK;
}

/* Whether `real` is under the first `length` characters of `folder`. Both are real paths. */
static bool is_under(const char *real, const char *folder, size_t length)
{
    return length <= 1 || (strncmp(real, folder, length) == 0 && real[length] == '/');
}

/* A model that is a link has two folders. Download caches keep models so, with the weights as
 * another link into the folder where the model really is. */
static bool is_beside_model(const char *real, const char *model, const char *model_folder)
{
    char allowed[PATH_MAX];
    if (realpath(model_folder, allowed) && is_under(real, allowed, strlen(allowed)))
        return true;
    bool is_in_memory = model[strlen(model) - 1] == '/';
    return !is_in_memory && realpath(model, allowed) &&
           is_under(real, allowed, (size_t)(strrchr(allowed, '/') - allowed));
}

static bool climbs(const char *location)
{
    for (const char *dots = location; (dots = strstr(dots, "..")); dots += 2)
        if ((dots == location || dots[-1] == '/') && (dots[2] == '/' || !dots[2]))
            return true;
    return false;
}

/* A model may be a stranger's, and must not make us read files that did not come with it. */
static gr_status locate(const char *location, const gri_origin *origin, char real[PATH_MAX],
                        gr_error *error)
{
    if (!location || !*location)
        return GRI_FAIL(error, GR_INVALID, "its data is external, but has no location");
    if (location[0] != '/' && !climbs(location)) {
        const char *path;
        const char *folder;
        GRI_TRY(gri_origin_locate(origin, location, &path, error));
        GRI_TRY(gri_origin_locate(origin, ".", &folder, error));
        if (!realpath(path, real))
            return GRI_SYSTEM_FAILURE(error, path, "open this file of external data");
        if (is_beside_model(real, origin->path, folder))
            return GR_OK;
    }
    return GRI_FAIL(error, GR_INVALID, "its external data, '%.300s', is outside the model's folder",
                    location);
}

static gr_status read_external(const GriOnnx__Tensor *message, const gri_origin *origin,
                               gri_constant *constant, gr_error *error)
{
    size_t bytes = gr_tensor_bytes(&constant->tensor);
    uint64_t offset = 0;
    uint64_t length = bytes;
    GRI_TRY(external_number(message, "offset", &offset, error));
    GRI_TRY(external_number(message, "length", &length, error));
    if (length != bytes)
        return GRI_FAIL(error, GR_INVALID, "%s takes %zu bytes, but its external data has %" PRIu64,
                        gri_tensor_text(&constant->tensor).text, bytes, length);
    char path[PATH_MAX];
    GRI_TRY(locate(external_entry(message, "location"), origin, path, error));
    GRI_TRY(gri_origin_afford(origin, &constant->tensor, error));
    return gri_file_read_part(path, offset, bytes, &origin->arena->allocator, &constant->blob,
                              error);
}

/* ---- Elements in the message */

/* A field that was moved out of a message. Its items may be wider than the tensor's elements. */
typedef struct field {
    void *items;
    size_t count;
    size_t item_bytes;
} field;

#define MOVE_LIST(to, message, list)                                                               \
    ((to) = (field){(message)->list, (message)->n_##list, sizeof *(message)->list},                \
     (message)->list = NULL, (message)->n_##list = 0)

static field move_elements(GriOnnx__Tensor *message, gr_type type)
{
    field moved;
    if (message->raw.len > 0) {
        moved =
            (field){message->raw.data, message->raw.len / gr_type_size(type), gr_type_size(type)};
        message->raw = (ProtobufCBinaryData){0};
    } else if (type == GR_FLOAT32) {
        MOVE_LIST(moved, message, floats);
    } else if (type == GR_FLOAT64) {
        MOVE_LIST(moved, message, doubles);
    } else if (type == GR_INT64) {
        MOVE_LIST(moved, message, int64s);
    } else if (type == GR_UINT32 || type == GR_UINT64) {
        MOVE_LIST(moved, message, uint64s);
    } else {
        MOVE_LIST(moved, message, int32s);
    }
    return moved;
}

/* The element is the low bytes of the item; that holds for a float16's bits too. */
static gri_blob *copy_elements(field from, size_t size, const gr_allocator *allocator)
{
    gri_blob *blob = gri_blob_create(allocator, from.count * size);
    if (!blob || !from.items)
        return blob;
    if (from.item_bytes == size)
        memcpy(blob->data, from.items, blob->bytes);
    else
        for (size_t i = 0; i < from.count; i++)
            memcpy((char *)blob->data + i * size, (const char *)from.items + i * from.item_bytes,
                   size);
    return blob;
}

static gr_status take_internal(GriOnnx__Tensor *message, bool is_reused, const gri_origin *origin,
                               gri_constant *constant, gr_error *error)
{
    const gr_tensor *tensor = &constant->tensor;
    size_t count = gr_tensor_count(tensor);
    size_t size = gr_type_size(tensor->type);
    if (message->raw.len > 0 && message->raw.len != count * size)
        return GRI_FAIL(error, GR_INVALID, "%s takes %zu bytes, but it has %zu",
                        gri_tensor_text(tensor).text, count * size, message->raw.len);
    GriOnnx__Tensor emptied = *message;
    field moved = move_elements(&emptied, tensor->type);
    if (moved.count != count)
        return GRI_FAIL(error, GR_INVALID, "%s takes %zu elements, but it has %zu",
                        gri_tensor_text(tensor).text, count, moved.count);
    GRI_TRY(gri_origin_afford(origin, tensor, error));
    const gr_allocator *allocator = &origin->arena->allocator;
    if (is_reused || !moved.items || moved.item_bytes != size) {
        constant->blob = copy_elements(moved, size, allocator);
    } else {
        *message = emptied;
        constant->blob = gri_blob_adopt(allocator, moved.items, count * size);
    }
    return GR_OK;
}

gr_status gri_onnx_take_tensor(GriOnnx__Tensor *message, bool is_reused, const gri_origin *origin,
                               gri_constant *constant, gr_error *error)
{
    gr_type type;
    GRI_TRY(gri_onnx_type(message->type, &type, error));
    int rank = (int)gri_min(message->n_shape, INT_MAX);
    *constant = (gri_constant){gr_tensor_wrap(NULL, type, message->shape, rank)};
    GRI_TRY(gri_tensor_check(&constant->tensor, error));
    GRI_TRY(message->is_external ? read_external(message, origin, constant, error)
                                 : take_internal(message, is_reused, origin, constant, error));
    if (!constant->blob || !gri_arena_hold(origin->arena, constant->blob))
        return GRI_NO_MEMORY(error);
    uint8_t *data = constant->tensor.data = constant->blob->data;
    for (size_t i = 0; type == GR_BOOL && i < constant->blob->bytes; i++)
        data[i] = data[i] != 0;
    return GR_OK;
}

gr_status gri_onnx_read_tensor(const gri_file *file, gri_origin *origin, gri_constant *constant,
                               gr_error *error)
{
    ProtobufCMessage *message;
    GRI_TRY(gri_onnx_unpack((gri_bytes){file->data, file->bytes}, origin,
                            &gri_onnx__tensor__descriptor, &message, error));
    GriOnnx__Tensor *tensor = (GriOnnx__Tensor *)message;
    gr_status status =
        tensor && tensor->has_type
            ? gri_onnx_take_tensor(tensor, false, origin, constant, error)
            : GRI_FAIL(error, GR_INVALID,
                       "it is not a .npy file or an ONNX tensor, or it is truncated or damaged");
    gri_onnx_free(message, &origin->arena->allocator);
    return status;
}
