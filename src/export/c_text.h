/* Spelling values and users' names in C. */
#ifndef GRI_EXPORT_C_TEXT_H
#define GRI_EXPORT_C_TEXT_H

#include "base/tensor.h"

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

#endif
