/* Reading JSON strictly, on top of cJSON. */
#ifndef GRI_FORMATS_JSON_H
#define GRI_FORMATS_JSON_H

#include "formats/origin.h"

#include <cJSON.h>

/* A syntax error gives the line and column. The caller frees the document with cJSON_Delete. */
gr_status gri_json_parse(gri_file *file, gri_origin *origin, cJSON **document, gr_error *error);

/* Requires an object whose keys are each once in `keys`, a list of at most 32 that ends at NULL. */
gr_status gri_json_check_keys(const cJSON *object, const char *const *keys, gr_error *error);

/* NULL if there is no such key. */
const cJSON *gri_json_get(const cJSON *object, const char *key);

/* These give NULL for a key that is absent, if it may be. A string must not be empty. */
gr_status gri_json_string(const cJSON *object, const char *key, const char **text, gr_error *error);
gr_status gri_json_optional_string(const cJSON *object, const char *key, const char **text,
                                   gr_error *error);
gr_status gri_json_optional_list(const cJSON *object, const char *key, const cJSON **list,
                                 gr_error *error);

/* true or false; a key that is absent is false. */
gr_status gri_json_flag(const cJSON *object, const char *key, bool *flag, gr_error *error);

/* Whether the item is a whole number that is small enough to have been read exactly. */
bool gri_json_is_integer(const cJSON *item);

/* An item for a message, used within one expression: 1.5, "text", null, a list. */
typedef struct gri_json_text {
    char text[72];
} gri_json_text;

gri_json_text gri_json_describe(const cJSON *item);

#endif
