#include "reports/json.h"

#include "text.h"

#include <math.h>
#include <string.h>

static cJSON *add(cJSON *parent, const char *key, cJSON *item)
{
    if (!key) {
        cJSON_AddItemToArray(parent, allocated(item));
        return item;
    }
    /* Some keys are users' names. */
    char *cleaned = clean_text(allocated(strdup(key)), true);
    bool is_added = cJSON_AddItemToObject(parent, cleaned, allocated(item));
    free(cleaned);
    item = allocated(is_added ? item : NULL);
    return item;
}

cJSON *json_create(void)
{
    return allocated(cJSON_CreateObject());
}

cJSON *json_add_object(cJSON *parent, const char *key)
{
    return add(parent, key, cJSON_CreateObject());
}

cJSON *json_add_array(cJSON *parent, const char *key)
{
    return add(parent, key, cJSON_CreateArray());
}

void json_add_number(cJSON *parent, const char *key, double number)
{
    add(parent, key, cJSON_CreateNumber(number));
}

void json_add_bool(cJSON *parent, const char *key, bool truth)
{
    add(parent, key, cJSON_CreateBool(truth));
}

/* The clock counts nanoseconds, so later digits are noise from the arithmetic. */
void json_add_time(cJSON *parent, const char *key, double ms)
{
    json_add_number(parent, key, round(ms * 1e6) / 1e6);
}

void json_add_text(cJSON *parent, const char *key, const char *text)
{
    char *cleaned = text ? clean_text(allocated(strdup(text)), true) : NULL;
    add(parent, key, cleaned ? cJSON_CreateString(cleaned) : cJSON_CreateNull());
    free(cleaned);
}

void json_add_type_and_shape(cJSON *object, const gr_tensor *tensor)
{
    json_add_text(object, "type", tensor->type == GR_NO_TYPE ? NULL : gr_type_name(tensor->type));
    cJSON *shape =
        add(object, "shape", tensor->rank == GR_ANY ? cJSON_CreateNull() : cJSON_CreateArray());
    for (int axis = 0; axis < tensor->rank; axis++) {
        int64_t extent = tensor->shape[axis];
        add(shape, NULL,
            extent == GR_ANY ? cJSON_CreateNull() : cJSON_CreateNumber((double)extent));
    }
}

void json_finish(cJSON *root)
{
    char *text = allocated(cJSON_PrintUnformatted(root));
    puts(text);
    cJSON_free(text);
    cJSON_Delete(root);
}
