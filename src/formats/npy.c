/* A .npy file is a signature, two bytes of version, the length of the header, the header, and the
 * elements. The header is a Python literal such as
 *     {'descr': '<f4', 'fortran_order': False, 'shape': (3, 4), } */
#include "formats/npy.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the file readers assume little-endian");

enum {
    VERSION_OFFSET = 6,
    LENGTH_OFFSET = 8,
    DATA_ALIGNMENT = 64,
};

static const char *const type_codes[] = {
    [GR_FLOAT16] = "f2", [GR_FLOAT32] = "f4", [GR_FLOAT64] = "f8", [GR_INT8] = "i1",
    [GR_INT16] = "i2",   [GR_INT32] = "i4",   [GR_INT64] = "i8",   [GR_UINT8] = "u1",
    [GR_UINT16] = "u2",  [GR_UINT32] = "u4",  [GR_UINT64] = "u8",  [GR_BOOL] = "b1",
};

/* ---- The header. Each take_ function skips white space, and says whether its item was next. */

typedef struct cursor {
    const char *next;
    const char *end;
} cursor;

typedef struct header {
    char descr[32];
    bool has_fields; /* a structured type */
    bool has_order;
    bool fortran_order;
    gr_tensor tensor; /* the rank is GR_ANY until the shape is read */
} header;

static void skip_space(cursor *at)
{
    while (at->next < at->end && *at->next && strchr(" \t\r\n", *at->next))
        at->next++;
}

static bool take(cursor *at, const char *token)
{
    skip_space(at);
    size_t length = strlen(token);
    if ((size_t)(at->end - at->next) < length || memcmp(at->next, token, length) != 0)
        return false;
    at->next += length;
    return true;
}

static bool take_string(cursor *at, char *text, size_t room)
{
    if (!take(at, "'") && !take(at, "\""))
        return false;
    const char *close = memchr(at->next, at->next[-1], (size_t)(at->end - at->next));
    if (!close)
        return false;
    size_t length = gri_min((size_t)(close - at->next), room - 1);
    memcpy(text, at->next, length);
    text[length] = '\0';
    at->next = close + 1;
    return true;
}

static bool take_extent(cursor *at, int64_t *extent)
{
    skip_space(at);
    const char *first = at->next;
    for (*extent = 0; at->next < at->end && *at->next >= '0' && *at->next <= '9'; at->next++)
        if (__builtin_mul_overflow(*extent, 10, extent) ||
            __builtin_add_overflow(*extent, *at->next - '0', extent))
            return false;
    if (at->next == first)
        return false;
    take(at, "L"); /* Python 2's long integers */
    return true;
}

static bool take_shape(cursor *at, gr_tensor *tensor)
{
    if (!take(at, "("))
        return false;
    tensor->rank = 0;
    for (int64_t extent; tensor->rank < INT16_MAX && take_extent(at, &extent);) {
        if (tensor->rank < GR_MAX_RANK)
            tensor->shape[tensor->rank] = extent;
        tensor->rank++;
        if (!take(at, ","))
            return take(at, ")");
    }
    return take(at, ")");
}

static bool take_entry(cursor *at, header *found)
{
    char key[32];
    if (!take_string(at, key, sizeof key) || !take(at, ":"))
        return false;
    if (strcmp(key, "shape") == 0)
        return take_shape(at, &found->tensor);
    if (strcmp(key, "descr") == 0) {
        found->has_fields = take(at, "[");
        return !found->has_fields && take_string(at, found->descr, sizeof found->descr);
    }
    found->has_order = true;
    found->fortran_order = take(at, "True");
    return strcmp(key, "fortran_order") == 0 && (found->fortran_order || take(at, "False"));
}

static bool take_header(cursor *at, header *found)
{
    if (!take(at, "{"))
        return false;
    for (bool closed = take(at, "}"); !closed;) {
        if (!take_entry(at, found))
            return false;
        bool separated = take(at, ",");
        closed = take(at, "}");
        if (!separated && !closed)
            return false;
    }
    return found->descr[0] && found->has_order && found->tensor.rank != GR_ANY;
}

static gr_type type_of(const char *descr)
{
    const char *code = descr + (strchr("<>|=", descr[0]) != NULL);
    for (size_t type = 0; type < GRI_COUNT(type_codes); type++)
        if (type_codes[type] && strcmp(type_codes[type], code) == 0)
            return (gr_type)type;
    return GR_NO_TYPE;
}

static gr_status find_header(const gri_file *file, cursor *text, gr_error *error)
{
    int version = file->bytes > VERSION_OFFSET ? (unsigned char)file->data[VERSION_OFFSET] : 1;
    if (version < 1 || version > 3)
        return GRI_FAIL(error, GR_UNSUPPORTED, "its .npy version is %d; we read 1 to 3", version);
    size_t start = LENGTH_OFFSET + (version == 1 ? sizeof(uint16_t) : sizeof(uint32_t));
    uint32_t length = 0;
    if (file->bytes >= start)
        memcpy(&length, file->data + LENGTH_OFFSET, start - LENGTH_OFFSET);
    if (file->bytes < start || length > file->bytes - start)
        return GRI_FAIL(error, GR_INVALID, "it is truncated: it ends within its .npy header");
    *text = (cursor){file->data + start, file->data + start + length};
    return GR_OK;
}

/* How much of a header a message shows. */
static int quoted_length(cursor text)
{
    int length = 0;
    while (length < 200 && text.next + length < text.end && !strchr("}\n", text.next[length]))
        length++;
    return length;
}

static gr_status parse_header(cursor text, header *found, gr_error *error)
{
    *found = (header){.tensor.rank = GR_ANY};
    cursor at = text;
    bool whole = take_header(&at, found);
    if (found->has_fields)
        return GRI_FAIL(error, GR_UNSUPPORTED, "its elements are records, not numbers");
    if (!whole)
        return GRI_FAIL(error, GR_INVALID, "its .npy header is damaged: %.*s", quoted_length(text),
                        text.next);
    found->tensor.type = type_of(found->descr);
    if (found->tensor.type == GR_NO_TYPE)
        return GRI_FAIL(error, GR_UNSUPPORTED,
                        "its NumPy type '%s' is not a bool, an integer or a float of up to 64 bits",
                        found->descr);
    return gri_tensor_check(&found->tensor, error);
}

/* ---- The elements. */

/* In Fortran order the first axis varies fastest. */
static void copy_from_fortran_order(const char *from, const gr_tensor *tensor)
{
    size_t size = gr_type_size(tensor->type);
    size_t strides[GR_MAX_RANK];
    for (int axis = 0; axis < tensor->rank; axis++)
        strides[axis] = gri_extent_product(tensor, 0, axis) * size;
    int64_t index[GR_MAX_RANK] = {0};
    size_t offset = 0;
    char *end = (char *)tensor->data + gr_tensor_bytes(tensor);
    for (char *to = tensor->data; to < end; to += size) {
        memcpy(to, from + offset, size);
        for (int axis = tensor->rank; axis-- > 0;) {
            offset += strides[axis];
            if (++index[axis] < tensor->shape[axis])
                break;
            offset -= strides[axis] * (size_t)tensor->shape[axis];
            index[axis] = 0;
        }
    }
}

static void swap_byte_order(const gr_tensor *tensor)
{
    size_t size = gr_type_size(tensor->type);
    char *end = (char *)tensor->data + gr_tensor_bytes(tensor);
    for (char *element = tensor->data; element < end; element += size) {
        for (char *low = element, *high = element + size - 1; low < high; low++, high--) {
            char swapped = *low;
            *low = *high;
            *high = swapped;
        }
    }
}

gr_status gri_npy_read(const gri_file *file, const gri_origin *origin, gri_constant *constant,
                       gr_error *error)
{
    cursor text;
    header found;
    GRI_TRY(find_header(file, &text, error));
    GRI_TRY(parse_header(text, &found, error));
    gr_tensor tensor = found.tensor;
    size_t bytes = gr_tensor_bytes(&tensor);
    size_t present = (size_t)(file->data + file->bytes - text.end);
    if (present != bytes)
        return GRI_FAIL(error, GR_INVALID,
                        "it is %s: %s takes %zu bytes, but %zu follow the header",
                        present < bytes ? "truncated" : "too long", gri_tensor_text(&tensor).text,
                        bytes, present);
    GRI_TRY(gri_origin_afford(origin, &tensor, error));
    gri_arena *arena = origin->arena;
    gri_blob *blob = gri_arena_hold(arena, gri_blob_create(&arena->allocator, bytes));
    if (!blob)
        return GRI_NO_MEMORY(error);
    tensor.data = blob->data;
    if (found.fortran_order)
        copy_from_fortran_order(text.end, &tensor);
    else
        memcpy(tensor.data, text.end, bytes);
    if (found.descr[0] == '>')
        swap_byte_order(&tensor);
    if (tensor.type == GR_BOOL)
        for (uint8_t *element = tensor.data; bytes-- > 0; element++)
            *element = *element != 0;
    *constant = (gri_constant){tensor, blob};
    return GR_OK;
}

gri_npy_header gri_npy_header_for(const gr_tensor *tensor)
{
    gri_npy_header result = {"\x93NUMPY\x01"};
    size_t start = LENGTH_OFFSET + sizeof(uint16_t);
    char *end = result.data + start;
    end += sprintf(end, "{'descr': '%c%s', 'fortran_order': False, 'shape': (",
                   gr_type_size(tensor->type) > 1 ? '<' : '|', type_codes[tensor->type]);
    for (int axis = 0; axis < tensor->rank; axis++)
        end += sprintf(end, "%s%" PRId64, axis > 0 ? ", " : "", tensor->shape[axis]);
    end += sprintf(end, "%s), }", tensor->rank == 1 ? "," : "");

    size_t used = (size_t)(end - result.data);
    result.bytes = gri_round_up(used + 1, DATA_ALIGNMENT);
    memset(end, ' ', result.bytes - used);
    result.data[result.bytes - 1] = '\n';
    uint16_t length = (uint16_t)(result.bytes - start);
    memcpy(result.data + LENGTH_OFFSET, &length, sizeof length);
    return result;
}
