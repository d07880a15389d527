/* Every later release must read format 1. What the keys under "nanoseconds" say is no part of it:
 * one that a release does not ask for is merely kept. */
#include "formats/costs_file.h"

#include "formats/json.h"
#include "formats/signature.h"
#include "stores/costs.h"

#include <string.h>

enum {
    FORMAT = 1,
    MAX_FILE_BYTES = 1 << 28,
    MAX_DEVICES = 4096, /* they are searched one by one */
};

/* Eleven days. No sum of such times overflows, and each is printed exactly. */
static const double max_nanoseconds = 1e15;

/* ---- Reading */

static gr_status read_cost(const cJSON *item, gri_device_identity device, gr_costs *costs,
                           gr_error *error)
{
    if (!cJSON_IsNumber(item) || item->valuedouble < 0 || item->valuedouble > max_nanoseconds)
        return GRI_FAIL(error, GR_INVALID,
                        "the time of '%.300s' must be a number from 0 to %g, not %s", item->string,
                        max_nanoseconds, gri_json_describe(item).text);
    if (gri_costs_find(costs, device, item->string))
        return GRI_FAIL(error, GR_INVALID, "the time of '%.300s' is given twice", item->string);
    return gri_costs_add(costs, device, (gri_cost){item->string, item->valuedouble})
               ? GR_OK
               : GRI_NO_MEMORY(error);
}

static gr_status read_device(const cJSON *object, gr_costs *costs, gr_error *error)
{
    static const char *const keys[] = {"name", "description", "nanoseconds", NULL};
    gri_device_identity device;
    GRI_TRY(gri_json_check_keys(object, keys, error));
    GRI_TRY(gri_json_string(object, "name", &device.name, error));
    GRI_TRY(gri_json_string(object, "description", &device.description, error));
    const cJSON *times = gri_json_get(object, "nanoseconds");
    if (!times)
        return GRI_FAIL(error, GR_INVALID, "the key 'nanoseconds' is missing");
    if (!cJSON_IsObject(times))
        return GRI_FAIL(error, GR_INVALID, "'nanoseconds' must be an object, not %s",
                        gri_json_describe(times).text);
    for (const cJSON *item = times->child; item; item = item->next)
        GRI_TRY(read_cost(item, device, costs, error));
    return GR_OK;
}

/* It comes before the other keys, which a later format may add to. */
static gr_status check_format(const cJSON *document, gr_error *error)
{
    const cJSON *format = gri_json_get(document, "graphrun_costs");
    if (!format)
        return GRI_FAIL(error, GR_INVALID,
                        "it is not a file of costs, which has the key 'graphrun_costs'");
    if (!gri_json_is_integer(format) || format->valuedouble < 1)
        return GRI_FAIL(error, GR_INVALID, "'graphrun_costs' must be the number %d, not %s", FORMAT,
                        gri_json_describe(format).text);
    if (format->valuedouble > FORMAT)
        return GRI_FAIL(error, GR_UNSUPPORTED,
                        "it is in format %s, from a later release; this one reads format %d",
                        gri_json_describe(format).text, FORMAT);
    return GR_OK;
}

static gr_status read_document(const cJSON *document, gr_costs *costs, gr_error *error)
{
    static const char *const keys[] = {"graphrun_costs", "devices", NULL};
    const cJSON *devices;
    GRI_TRY(check_format(document, error));
    GRI_TRY(gri_json_check_keys(document, keys, error));
    GRI_TRY(gri_json_optional_list(document, "devices", &devices, error));
    if (cJSON_GetArraySize(devices) > MAX_DEVICES)
        return GRI_FAIL(error, GR_OVER_LIMIT, "its %d devices are over the limit of %d",
                        cJSON_GetArraySize(devices), MAX_DEVICES);
    size_t index = 0;
    for (const cJSON *item = devices ? devices->child : NULL; item; item = item->next, index++) {
        gr_status status = read_device(item, costs, error);
        GRI_TRY(GRI_IN_CONTEXT(status, error, "devices[%zu]", index));
    }
    return GR_OK;
}

gr_status gri_costs_decode(gri_file *file, gr_costs **costs, gr_error *error)
{
    *costs = NULL;
    gri_signature signature = gri_signature_of(file);
    if (signature.format != GRI_JSON_FORMAT)
        return GRI_FAIL(error, GR_INVALID, "it is %s, not a file of costs",
                        signature.description ? signature.description
                                              : "something other than JSON");
    gri_origin origin = gri_origin_make(file, NULL, NULL);
    cJSON *document;
    GRI_TRY(gri_json_parse(file, &origin, &document, error));
    gr_status status = gr_costs_create(costs, error);
    if (status == GR_OK)
        status = read_document(document, *costs, error);
    cJSON_Delete(document);
    if (status != GR_OK) {
        gr_costs_destroy(*costs);
        *costs = NULL;
    }
    return status;
}

gr_status gr_costs_load(const char *path, gr_costs **costs, gr_error *error)
{
    *costs = NULL;
    gri_file file;
    GRI_TRY(gri_file_read_within(path, MAX_FILE_BYTES, NULL, &file, error));
    gr_status status = gri_costs_decode(&file, costs, error);
    gri_file_release(&file);
    return GRI_IN_CONTEXT(status, error, "%s", path);
}

/* ---- Writing. cJSON's calls accept a NULL object, and then fail. */

static bool add_device(cJSON *devices, const gri_cost_table *table)
{
    cJSON *object = cJSON_CreateObject();
    cJSON *times = NULL;
    bool added = cJSON_AddItemToArray(devices, object) &&
                 cJSON_AddStringToObject(object, "name", table->device.name) &&
                 cJSON_AddStringToObject(object, "description", table->device.description) &&
                 (times = cJSON_AddObjectToObject(object, "nanoseconds"));
    for (size_t i = 0; added && i < table->costs.count; i++) {
        const gri_cost *cost = table->costs.items[i];
        added = cost->failure || cJSON_AddNumberToObject(times, cost->work, cost->nanoseconds);
    }
    return added;
}

/* NULL when out of memory. */
static char *print_costs(const gr_costs *costs)
{
    uv_mutex_t *lock = (uv_mutex_t *)&costs->lock;
    cJSON *document = cJSON_CreateObject();
    cJSON *devices = NULL;
    bool added = cJSON_AddNumberToObject(document, "graphrun_costs", FORMAT) &&
                 (devices = cJSON_AddArrayToObject(document, "devices"));
    uv_mutex_lock(lock);
    for (size_t i = 0; added && i < costs->tables.count; i++)
        added = add_device(devices, &costs->tables.items[i]);
    uv_mutex_unlock(lock);
    char *text = added ? cJSON_Print(document) : NULL;
    cJSON_Delete(document);
    return text;
}

gr_status gr_costs_save(const gr_costs *costs, const char *path, gr_error *error)
{
    if (!costs)
        return GRI_FAIL(error, GR_INVALID, "the costs are NULL");
    char *text = print_costs(costs);
    if (!text)
        return GRI_NO_MEMORY(error);
    gr_status status =
        gri_file_write(path, (gri_bytes[]){{text, strlen(text)}, {"\n", 1}}, 2, error);
    cJSON_free(text);
    return status;
}
