/* A node's instances in a graph.json. */
#include "formats/json_reader.h"

#include <string.h>

static bool is_count_below(const cJSON *item, double limit)
{
    return gri_json_is_integer(item) && item->valuedouble >= 0 && item->valuedouble < limit;
}

static const char *input_name(const gr_node *node, size_t port)
{
    return node->function ? node->function->inputs[port].name : node->inputs.items[port].name;
}

/* The names are listed, since the likeliest slip is to name what feeds the port. */
static gr_status find_input(const gr_node *node, const cJSON *item, int *input, gr_error *error)
{
    size_t count = gri_node_input_count(node);
    if (is_count_below(item, (double)count)) {
        *input = (int)item->valuedouble;
        return GR_OK;
    }
    for (size_t port = 0; cJSON_IsString(item) && port < count; port++) {
        if (strcmp(input_name(node, port), item->valuestring) == 0) {
            *input = (int)port;
            return GR_OK;
        }
    }
    gri_error_set(error, GR_INVALID,
                  "'input' is %s, but must be the number or name of one of the node's inputs%s",
                  gri_json_describe(item).text, count == 0 ? ", and it has none" : "");
    for (size_t port = 0; port < count; port++)
        gri_error_append(error, "%s'%.100s'", port == 0 ? ": " : ", ", input_name(node, port));
    return GR_INVALID;
}

static gr_status read_extent_from(const cJSON *object, gr_node *node, int axis, gr_error *error)
{
    static const char *const keys[] = {"input", "axis", NULL};
    if (!cJSON_IsObject(object))
        return GRI_FAIL(error, GR_INVALID,
                        "it must be a whole number from 0, or an object with 'input', not %s",
                        gri_json_describe(object).text);
    GRI_TRY(gri_json_check_keys(object, keys, error));
    const cJSON *port = gri_json_get(object, "input");
    const cJSON *input_axis = gri_json_get(object, "axis");
    if (!port)
        return GRI_FAIL(error, GR_INVALID, "the key 'input' is missing");
    if (input_axis && !is_count_below(input_axis, GR_MAX_RANK))
        return GRI_FAIL(error, GR_INVALID, "'axis' must be a whole number from 0 to %d, not %s",
                        GR_MAX_RANK - 1, gri_json_describe(input_axis).text);
    int input;
    GRI_TRY(find_input(node, port, &input, error));
    gr_set_extent_from(node, axis, input, input_axis ? (int)input_axis->valuedouble : GR_VALUE);
    return GR_OK;
}

static bool is_fixed(const cJSON *extent)
{
    return gri_json_is_integer(extent) && extent->valuedouble >= 0;
}

gr_status gri_json_read_instances(const cJSON *object, gr_node *node, gr_error *error)
{
    const cJSON *list;
    GRI_TRY(gri_json_optional_list(object, "instances", &list, error));
    if (!list)
        return GR_OK;
    int count = cJSON_GetArraySize(list);
    if (count > GRI_AXES)
        return GRI_FAIL(error, GR_INVALID, "'instances' has %d extents, but can have at most %d",
                        count, GRI_AXES);
    int64_t extents[GRI_AXES] = {0};
    for (int axis = 0; axis < count; axis++) {
        const cJSON *extent = cJSON_GetArrayItem(list, axis);
        extents[axis] = is_fixed(extent) ? (int64_t)extent->valuedouble : 1;
    }
    gr_set_instances(node, extents, count);
    for (int axis = 0; axis < count; axis++) {
        const cJSON *extent = cJSON_GetArrayItem(list, axis);
        gr_status status = is_fixed(extent) ? GR_OK : read_extent_from(extent, node, axis, error);
        GRI_TRY(GRI_IN_CONTEXT(status, error, "instances[%d]", axis));
    }
    return GR_OK;
}
