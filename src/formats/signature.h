/* Telling what a file is from its first bytes. */
#ifndef GRI_FORMATS_SIGNATURE_H
#define GRI_FORMATS_SIGNATURE_H

#include "formats/file.h"

typedef enum gri_format {
    GRI_UNKNOWN_FORMAT, /* perhaps ONNX, which has no signature */
    GRI_JSON_FORMAT,
    GRI_NPY_FORMAT,
    GRI_FOREIGN_FORMAT, /* one that we can name, but do not read */
} gri_format;

typedef struct gri_signature {
    gri_format format;
    const char *description; /* completes "it is "; NULL if the format is unknown */
} gri_signature;

gri_signature gri_signature_of(const gri_file *file);

/* The length of the UTF-8 byte order mark at the start of the file, or 0. */
size_t gri_byte_order_mark_bytes(const gri_file *file);

#endif
