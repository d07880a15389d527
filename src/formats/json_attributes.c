/* A node's attributes in a graph.json. The kind of each follows from its JSON. */
#include "formats/json_reader.h"
#include "formats/json_tensor.h"

#include <math.h>

static gr_status set_tensor(gri_json_reader *reader, gr_node *node, const cJSON *object)
{
    gri_constant constant;
    GRI_TRY(gri_json_check_keys(object, gri_json_tensor_keys, reader->error));
    GRI_TRY(gri_json_read_constant(object, &reader->origin, &constant, reader->error));
    gr_set_tensor(node, object->string, &constant.tensor);
    return GR_OK;
}

static gr_status set_strings(gri_json_reader *reader, gr_node *node, const cJSON *list)
{
    const char **strings = GRI_NEW(&reader->arena, const char *, (size_t)cJSON_GetArraySize(list));
    if (!strings)
        return GRI_NO_MEMORY(reader->error);
    int count = 0;
    for (const cJSON *item = list->child; item; item = item->next) {
        if (!cJSON_IsString(item))
            return GRI_FAIL(reader->error, GR_INVALID, "a list of strings cannot hold %s",
                            gri_json_describe(item).text);
        strings[count++] = item->valuestring;
    }
    gr_set_strings(node, list->string, strings, count);
    return GR_OK;
}

/* JSON cannot tell 1.0 from 1, so whole numbers are set as integers, which serve as floats too. */
static gr_status set_numbers(gri_json_reader *reader, gr_node *node, const cJSON *member)
{
    bool is_list = cJSON_IsArray(member);
    int count = is_list ? cJSON_GetArraySize(member) : 1;
    int64_t *ints = GRI_NEW(&reader->arena, int64_t, (size_t)count);
    float *floats = GRI_NEW(&reader->arena, float, (size_t)count);
    if (!ints || !floats)
        return GRI_NO_MEMORY(reader->error);
    bool whole = true;
    const cJSON *item = is_list ? member->child : member;
    for (int i = 0; i < count; i++, item = item->next) {
        floats[i] = (float)item->valuedouble;
        if (!cJSON_IsNumber(item) || !isfinite(floats[i]))
            return GRI_FAIL(reader->error, GR_INVALID, "%s is not a number that a float can hold",
                            gri_json_describe(item).text);
        whole = whole && gri_json_is_integer(item);
        ints[i] = whole ? (int64_t)item->valuedouble : 0;
    }
    if (is_list && whole)
        gr_set_ints(node, member->string, ints, count);
    else if (is_list)
        gr_set_floats(node, member->string, floats, count);
    else if (whole)
        gr_set_int(node, member->string, ints[0]);
    else
        gr_set_float(node, member->string, floats[0]);
    return GR_OK;
}

static gr_status set_attribute(gri_json_reader *reader, gr_node *node, const cJSON *member)
{
    if (gri_attribute_find(&node->attributes, member->string))
        return GRI_FAIL(reader->error, GR_INVALID, "it is given twice");
    if (cJSON_IsObject(member))
        return set_tensor(reader, node, member);
    if (cJSON_IsArray(member) && cJSON_IsString(member->child))
        return set_strings(reader, node, member);
    if (cJSON_IsString(member))
        gr_set_string(node, member->string, member->valuestring);
    else if (cJSON_IsBool(member))
        gr_set_int(node, member->string, cJSON_IsTrue(member));
    else
        return set_numbers(reader, node, member);
    return GR_OK;
}

gr_status gri_json_read_attributes(gri_json_reader *reader, const cJSON *object, gr_node *node)
{
    const cJSON *all = gri_json_get(object, "attributes");
    if (all && !cJSON_IsObject(all))
        return GRI_FAIL(reader->error, GR_INVALID, "'attributes' must be an object, not %s",
                        gri_json_describe(all).text);
    for (const cJSON *member = all ? all->child : NULL; member; member = member->next) {
        gr_status status = set_attribute(reader, node, member);
        GRI_TRY(GRI_IN_CONTEXT(status, reader->error, "attribute '%.100s'", member->string));
    }
    return GR_OK;
}
