#include "export/c_text.h"

#include "nodes/number.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_COMMENT = 60,
    LONGEST_WORD = 24,
    LINE_LENGTH = 96,
};

const char *gri_c_type(gr_type type)
{
    static const char *const names[] = {
        [GR_FLOAT32] = "float",   [GR_UINT8] = "uint8_t",   [GR_INT8] = "int8_t",
        [GR_UINT16] = "uint16_t", [GR_INT16] = "int16_t",   [GR_INT32] = "int32_t",
        [GR_INT64] = "int64_t",   [GR_BOOL] = "uint8_t",    [GR_FLOAT16] = "uint16_t",
        [GR_FLOAT64] = "double",  [GR_UINT32] = "uint32_t", [GR_UINT64] = "uint64_t",
    };
    return type < GRI_COUNT(names) && names[type] ? names[type] : "void";
}

static gri_text c_real(double value, bool is_float)
{
    gri_text literal;
    if (!isfinite(value)) {
        snprintf(literal.text, sizeof literal.text, "%s%s", value < 0 ? "-" : "",
                 isnan(value) ? "NAN" : "INFINITY");
        return literal;
    }
    char digits[32];
    for (int count = 6; count <= 17; count++) {
        snprintf(digits, sizeof digits, "%.*g", count, value);
        if ((is_float ? strtof(digits, NULL) : strtod(digits, NULL)) == value)
            break;
    }
    snprintf(literal.text, sizeof literal.text, "%s%s%s", digits, strpbrk(digits, ".e") ? "" : ".0",
             is_float ? "f" : "");
    return literal;
}

gri_text gri_c_float(float value)
{
    return c_real(value, true);
}

gri_text gri_c_element(const gr_tensor *tensor, size_t index)
{
    if (tensor->type == GR_FLOAT32 || tensor->type == GR_FLOAT64)
        return c_real(gri_load_double(tensor, index), tensor->type == GR_FLOAT32);
    gr_tensor bits = *tensor;
    bits.type = bits.type == GR_FLOAT16 ? GR_UINT16 : bits.type;
    int64_t value = gri_load(&bits, index).integer;
    gri_text literal;
    if (bits.type == GR_UINT64)
        snprintf(literal.text, sizeof literal.text, "%" PRIu64 "u", (uint64_t)value);
    else if (value == INT64_MIN)
        snprintf(literal.text, sizeof literal.text, "INT64_MIN");
    else
        snprintf(literal.text, sizeof literal.text, "%" PRId64, value);
    return literal;
}

/* Without '*' there is no comment's start or end, and without '\' and '?' no splice. Compilers warn
 * of some characters beyond ASCII, which can reorder the text. */
gri_text gri_c_comment(const char *name)
{
    gri_text safe = {0};
    size_t length = 0;
    for (; name[length] && length < LONGEST_COMMENT; length++) {
        char letter = name[length];
        bool is_plain = letter >= ' ' && letter <= '~' && !strchr("*\\?", letter);
        safe.text[length] = (char)(is_plain ? letter : '_');
    }
    if (name[length])
        memcpy(safe.text + length, "...", 3);
    return safe;
}

gri_text gri_c_word(const char *name)
{
    gri_text word = {0};
    size_t length = 0;
    for (bool has_gap = false; *name && length < LONGEST_WORD; name++) {
        char letter = (char)(*name >= 'A' && *name <= 'Z' ? *name - 'A' + 'a' : *name);
        bool is_kept = (letter >= 'a' && letter <= 'z') || (letter >= '0' && letter <= '9');
        if (is_kept && has_gap && length > 0)
            word.text[length++] = '_';
        if (is_kept)
            word.text[length++] = letter;
        has_gap = !is_kept;
    }
    return word;
}

void gri_add_item(gri_c_list *items, const char *text)
{
    bool fits = items->column + strlen(text) + 2 < LINE_LENGTH;
    if (items->count++ > 0)
        items->column += (size_t)fprintf(items->out, fits ? ", " : ",\n");
    if (items->count > 1 && !fits)
        items->column = (size_t)fprintf(items->out, "%s", items->indent);
    items->column += (size_t)fprintf(items->out, "%s", text);
}

void gri_write_elements(FILE *out, const gr_tensor *tensor, const char *indent)
{
    char inner[32];
    snprintf(inner, sizeof inner, "%s    ", indent);
    size_t count = gr_tensor_count(tensor);
    bool is_short = count <= 4;
    fprintf(out, "{%s%s", is_short ? "" : "\n", is_short ? "" : inner);
    gri_c_list elements = {out, strlen(inner), inner};
    for (size_t i = 0; i < count; i++)
        gri_add_item(&elements, gri_c_element(tensor, i).text);
    fprintf(out, "%s%s%s};\n", count == 0 ? "0" : "", is_short ? "" : "\n", is_short ? "" : indent);
}
