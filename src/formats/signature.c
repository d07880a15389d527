#include "formats/signature.h"

#include <string.h>

static const struct {
    size_t offset;
    const char *magic;
    gri_signature signature;
} signatures[] = {
    {0, "\x93NUMPY", {GRI_NPY_FORMAT, "a NumPy array"}},
    {0, "PK\x03\x04", {GRI_FOREIGN_FORMAT, "a zip archive (as .npz and PyTorch files are)"}},
    {0, "\x1f\x8b", {GRI_FOREIGN_FORMAT, "compressed with gzip"}},
    {0, "\x89PNG", {GRI_FOREIGN_FORMAT, "a PNG image"}},
    {0, "\xff\xd8\xff", {GRI_FOREIGN_FORMAT, "a JPEG image"}},
    {0, "\xff\xfe", {GRI_FOREIGN_FORMAT, "UTF-16 text (save it as UTF-8)"}},
    {0, "\xfe\xff", {GRI_FOREIGN_FORMAT, "UTF-16 text (save it as UTF-8)"}},
    {0, "version https://git-lfs", {GRI_FOREIGN_FORMAT, "a Git LFS pointer (run git lfs pull)"}},
    {4, "TFL3", {GRI_FOREIGN_FORMAT, "a TensorFlow Lite model"}},
};

static bool has_magic(const gri_file *file, size_t offset, const char *magic)
{
    size_t length = strlen(magic);
    return file->bytes >= offset + length && memcmp(file->data + offset, magic, length) == 0;
}

size_t gri_byte_order_mark_bytes(const gri_file *file)
{
    return has_magic(file, 0, "\xef\xbb\xbf") ? 3 : 0;
}

gri_signature gri_signature_of(const gri_file *file)
{
    for (size_t i = 0; i < GRI_COUNT(signatures); i++)
        if (has_magic(file, signatures[i].offset, signatures[i].magic))
            return signatures[i].signature;
    /* No ONNX message starts with white space or with one of these characters. A comment is not
     * JSON, but the JSON reader is the one that can say so. */
    const char *first = file->data + gri_byte_order_mark_bytes(file);
    const char *end = file->data + file->bytes;
    while (first < end && *first && strchr(" \t\r\n", *first))
        first++;
    if (first == end)
        return (gri_signature){GRI_FOREIGN_FORMAT, "empty"};
    if (*first && strchr("{[/#", *first))
        return (gri_signature){GRI_JSON_FORMAT, "JSON"};
    return (gri_signature){GRI_UNKNOWN_FORMAT, NULL};
}
