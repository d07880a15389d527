/* Building JSON with cJSON: these calls do not fail, and strings come out as valid UTF-8. A `key`
 * is a literal, or NULL to add to an array. */
#ifndef APP_JSON_H
#define APP_JSON_H

#include "program.h"

#include <cJSON.h>

cJSON *json_create(void);
cJSON *json_add_object(cJSON *parent, const char *key);
cJSON *json_add_array(cJSON *parent, const char *key);
void json_add_number(cJSON *parent, const char *key, double number);
void json_add_bool(cJSON *parent, const char *key, bool truth);
void json_add_time(cJSON *parent, const char *key, double ms);

/* NULL becomes null. */
void json_add_text(cJSON *parent, const char *key, const char *text);

/* Adds "type" and "shape". What is open, be it a type, a rank or an extent, is null. */
void json_add_type_and_shape(cJSON *object, const gr_tensor *tensor);

/* Prints it on one line, and frees it. */
void json_finish(cJSON *root);

#endif
