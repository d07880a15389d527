/* Telling an image file by its first bytes, which needs no decoder. */
#include "images/image.h"

#include <string.h>

bool is_png(const gri_file *file)
{
    static const char signature[] = "\x89PNG\r\n\x1a\n";
    return file->bytes >= strlen(signature) &&
           memcmp(file->data, signature, strlen(signature)) == 0;
}

/* The fourth byte, which is the kind of the first segment, tells it from raw pixels that happen to
 * start in the same way. */
bool is_jpeg(const gri_file *file)
{
    const uint8_t *bytes = (const uint8_t *)file->data;
    return file->bytes > 3 && memcmp(bytes, "\xff\xd8\xff", 3) == 0 && bytes[3] >= 0xc0 &&
           bytes[3] != 0xff;
}
