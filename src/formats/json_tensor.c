#include "formats/json_tensor.h"

#include "base/half.h"
#include "formats/tensor_file.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *const gri_json_tensor_keys[] = {"type", "shape", "value", "file", NULL};

/* ---- The declaration */

static gr_status read_type(const cJSON *object, gr_type *type, gr_error *error)
{
    const char *name;
    GRI_TRY(gri_json_optional_string(object, "type", &name, error));
    *type = name ? gri_type_from_name(name) : GR_NO_TYPE;
    if (!name || *type != GR_NO_TYPE)
        return GR_OK;
    gri_error_set(error, GR_INVALID, "unknown type '%.100s'", name);
    const char *separator = "; the types are ";
    for (gr_type known = GR_FLOAT32; known <= GR_UINT64; known++) {
        if (gr_type_size(known) == 0)
            continue;
        gri_error_append(error, "%s%s", separator, gr_type_name(known));
        separator = ", ";
    }
    gri_error_append(error, " and %s", gr_type_name(GR_POINTER));
    return GR_INVALID;
}

static gr_status refuse_rank(gr_error *error)
{
    return GRI_FAIL(error, GR_OVER_LIMIT, "its rank is above the limit of %d", GR_MAX_RANK);
}

static gr_status read_shape(const cJSON *object, gri_json_tensor *tensor, gr_error *error)
{
    const cJSON *list;
    GRI_TRY(gri_json_optional_list(object, "shape", &list, error));
    tensor->declared.rank = list || tensor->declared.type == GR_POINTER ? 0 : GR_ANY;
    for (const cJSON *item = list ? list->child : NULL; item; item = item->next) {
        int axis = tensor->declared.rank++;
        if (axis == GR_MAX_RANK)
            return refuse_rank(error);
        tensor->declared.shape[axis] = GR_ANY;
        /* A number in quotes is far likelier a slip than a name. */
        const char *symbol = cJSON_GetStringValue(item);
        if (gri_json_is_integer(item) && item->valuedouble >= 0)
            tensor->declared.shape[axis] = (int64_t)item->valuedouble;
        else if (symbol && symbol[strspn(symbol, "-0123456789")])
            tensor->symbols[axis] = symbol;
        else if (!cJSON_IsNull(item))
            return GRI_FAIL(error, GR_INVALID,
                            "axis %d of 'shape' is %s, but must be a whole number from 0, a name "
                            "such as \"batch\", or null for any extent",
                            axis, gri_json_describe(item).text);
    }
    return GR_OK;
}

static bool is_concrete(const gr_tensor *declared)
{
    for (int axis = 0; axis < declared->rank; axis++)
        if (declared->shape[axis] == GR_ANY)
            return false;
    return declared->rank != GR_ANY;
}

/* ---- One element. These give false if the item is no value of the type. */

static bool store_float(const cJSON *item, gr_type type, void *element)
{
    static const struct {
        const char *name;
        double value;
    } specials[] = {{"inf", INFINITY}, {"-inf", -INFINITY}, {"nan", NAN}};

    double value = item->valuedouble;
    bool special = false;
    for (size_t i = 0; cJSON_IsString(item) && !special && i < GRI_COUNT(specials); i++) {
        special = strcmp(item->valuestring, specials[i].name) == 0;
        value = specials[i].value;
    }
    if (!special && !cJSON_IsNumber(item))
        return false;
    if (type == GR_FLOAT16) {
        *(uint16_t *)element = gri_half_from_double(value);
        value = gri_half_to_float(*(uint16_t *)element);
    } else if (type == GR_FLOAT32) {
        value = *(float *)element = (float)value;
    } else {
        *(double *)element = value;
    }
    return special || isfinite(value);
}

/* An integer may be a string of digits, since a JSON number is exact only below 2^53. */
static bool read_integer(const cJSON *item, bool *negative, uint64_t *magnitude)
{
    if (gri_json_is_integer(item)) {
        *negative = item->valuedouble < 0;
        *magnitude = (uint64_t)fabs(item->valuedouble);
        return true;
    }
    if (!cJSON_IsString(item))
        return false;
    *negative = item->valuestring[0] == '-';
    const char *digits = item->valuestring + *negative;
    errno = 0;
    *magnitude = strtoull(digits, NULL, 10);
    return errno == 0 && *digits && !digits[strspn(digits, "0123456789")];
}

static bool store_integer(const cJSON *item, gr_type type, void *element)
{
    bool negative;
    uint64_t magnitude;
    if (!read_integer(item, &negative, &magnitude))
        return false;
    bool is_signed = type == GR_INT8 || type == GR_INT16 || type == GR_INT32 || type == GR_INT64;
    size_t size = gr_type_size(type);
    uint64_t highest = type == GR_BOOL ? 1 : UINT64_MAX >> (64 - 8 * size + is_signed);
    uint64_t lowest = is_signed ? highest + 1 : 0;
    uint64_t bits = negative ? -magnitude : magnitude;
    memcpy(element, &bits, size);
    return magnitude <= (negative ? lowest : highest);
}

static gr_status store(const cJSON *item, gr_type type, void *element, gr_error *error)
{
    if (type == GR_BOOL && cJSON_IsBool(item)) {
        *(uint8_t *)element = cJSON_IsTrue(item) != 0;
        return GR_OK;
    }
    bool is_float = type == GR_FLOAT16 || type == GR_FLOAT32 || type == GR_FLOAT64;
    if (is_float ? store_float(item, type, element) : store_integer(item, type, element))
        return GR_OK;
    gri_error_set(error, GR_INVALID, "'value' holds %s, which does not fit %s",
                  gri_json_describe(item).text, gr_type_name(type));
    if (!is_float && gr_type_size(type) == 8 && fabs(item->valuedouble) >= 0x1p53)
        gri_error_append(error, " exactly; write an integer this large as a string of digits");
    return GR_INVALID;
}

/* ---- A whole value */

/* The shape that the first item of each list implies. */
static gr_status measure(const cJSON *value, gr_tensor *nesting, gr_error *error)
{
    for (const cJSON *list = value; cJSON_IsArray(list); list = list->child) {
        if (nesting->rank == GR_MAX_RANK)
            return refuse_rank(error);
        nesting->shape[nesting->rank++] = cJSON_GetArraySize(list);
    }
    return GR_OK;
}

/* Done before any memory is taken, since ragged lists can imply far more than they hold. */
static gr_status check_nesting(const cJSON *item, const gr_tensor *nesting, int axis,
                               gr_error *error)
{
    if (axis == nesting->rank)
        return GR_OK;
    if (!cJSON_IsArray(item) || cJSON_GetArraySize(item) != nesting->shape[axis])
        return GRI_FAIL(error, GR_INVALID,
                        "'value' is ragged: not every list on axis %d has %" PRId64 " items", axis,
                        nesting->shape[axis]);
    for (const cJSON *child = item->child; child; child = child->next)
        GRI_TRY(check_nesting(child, nesting, axis + 1, error));
    return GR_OK;
}

/* Stores what is `depth` lists down, and moves `next` past it. */
static gr_status store_all(const cJSON *item, int depth, gr_type type, char **next, gr_error *error)
{
    if (depth == 0) {
        char *element = *next;
        *next += gr_type_size(type);
        return store(item, type, element, error);
    }
    for (const cJSON *child = item->child; child; child = child->next)
        GRI_TRY(store_all(child, depth - 1, type, next, error));
    return GR_OK;
}

/* A scalar fills a declared shape and a flat list is folded into it. Nested lists have their own.
 */
static gr_status choose_shape(const gr_tensor *nesting, const gr_tensor *declared,
                              gr_tensor *tensor, gr_error *error)
{
    const gr_tensor *chosen = nesting->rank <= 1 && is_concrete(declared) ? declared : nesting;
    gr_type type = declared->type == GR_NO_TYPE ? GR_FLOAT32 : declared->type;
    *tensor = gr_tensor_wrap(NULL, type, chosen->shape, chosen->rank);
    GRI_TRY(gri_tensor_check(tensor, error));
    if (nesting->rank == 1 && gr_tensor_count(tensor) != gr_tensor_count(nesting))
        return GRI_FAIL(error, GR_INVALID, "the shape %s takes %zu elements, but 'value' has %zu",
                        gri_shape_text(tensor).text, gr_tensor_count(tensor),
                        gr_tensor_count(nesting));
    return GR_OK;
}

static gr_status read_value(const cJSON *value, const gri_origin *origin, gri_json_tensor *tensor,
                            gr_error *error)
{
    gr_tensor nesting = {0};
    gr_tensor *filled = &tensor->contents.tensor;
    GRI_TRY(measure(value, &nesting, error));
    GRI_TRY(check_nesting(value, &nesting, 0, error));
    GRI_TRY(choose_shape(&nesting, &tensor->declared, filled, error));
    GRI_TRY(gri_origin_afford(origin, filled, error));

    gri_arena *arena = origin->arena;
    size_t bytes = gr_tensor_bytes(filled);
    size_t size = gr_type_size(filled->type);
    gri_blob *blob = gri_arena_hold(arena, gri_blob_create(&arena->allocator, bytes));
    if (!blob)
        return GRI_FAIL(error, GR_NO_MEMORY, "out of memory for %s", gri_tensor_text(filled).text);
    tensor->contents.blob = blob;
    char *next = filled->data = blob->data;
    if (bytes == 0 && nesting.rank == 0)
        return GR_OK;
    GRI_TRY(store_all(value, nesting.rank, filled->type, &next, error));
    for (; next < (char *)blob->data + bytes; next += size)
        memcpy(next, blob->data, size);
    return GR_OK;
}

gr_status gri_json_read_tensor(const cJSON *object, const gri_origin *origin,
                               gri_json_tensor *tensor, gr_error *error)
{
    *tensor = (gri_json_tensor){0};
    GRI_TRY(read_type(object, &tensor->declared.type, error));
    GRI_TRY(read_shape(object, tensor, error));
    const cJSON *value = gri_json_get(object, "value");
    const char *file;
    GRI_TRY(gri_json_optional_string(object, "file", &file, error));
    if (value && file)
        return GRI_FAIL(error, GR_INVALID, "it has both a 'value' and a 'file'");
    if (!value && !file)
        return GR_OK;
    if (tensor->declared.type == GR_POINTER)
        return GRI_FAIL(error, GR_INVALID,
                        "a pointer can have no '%s': only the host or a C function can give one",
                        value ? "value" : "file");
    GRI_TRY(value ? read_value(value, origin, tensor, error)
                  : gri_read_tensor_file(file, origin, &tensor->contents, error));
    if (!gri_tensor_fits(&tensor->contents.tensor, &tensor->declared))
        return GRI_FAIL(error, GR_INVALID, "it is declared as %s, but '%.300s' is %s",
                        gri_tensor_text(&tensor->declared).text, file ? file : "value",
                        gri_tensor_text(&tensor->contents.tensor).text);
    return GR_OK;
}

gr_status gri_json_read_constant(const cJSON *object, const gri_origin *origin,
                                 gri_constant *constant, gr_error *error)
{
    gri_json_tensor tensor;
    GRI_TRY(gri_json_read_tensor(object, origin, &tensor, error));
    if (!tensor.contents.blob)
        return GRI_FAIL(error, GR_INVALID, "it needs a 'value' or a 'file'");
    *constant = tensor.contents;
    return GR_OK;
}
