/* Spelling values and users' names in C. */
#ifndef GRI_EXPORT_C_TEXT_H
#define GRI_EXPORT_C_TEXT_H

#include "base/tensor.h"

#include <stdio.h>

/* Such as "int8_t". float16 is held in uint16_t, and bool in uint8_t. */
const char *gri_c_type(gr_type type);

/* A literal that reads back as the same float. One that is not finite needs <math.h>. */
gri_text gri_c_float(float value);

gri_text gri_c_element(const gr_tensor *tensor, size_t index);

/* The name, shortened, with whatever could end or splice a comment replaced. */
gri_text gri_c_comment(const char *name);

/* The name, shortened, in lower-case letters, digits and single '_' between them. It may be empty
 * or start with a digit. */
gri_text gri_c_word(const char *name);

/* A list between commas, which goes on to a new line where it has to. */
typedef struct gri_c_list {
    FILE *out;
    size_t column;
    const char *indent;
    size_t count;
} gri_c_list;

void gri_add_item(gri_c_list *items, const char *text);

/* An array's initialiser, which is never empty, and the end of a line that began with `indent`. */
void gri_write_elements(FILE *out, const gr_tensor *tensor, const char *indent);

#endif
