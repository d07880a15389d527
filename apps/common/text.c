#include "text.h"

/* Reads one character and gives its length, or 0 where the bytes are not well-formed UTF-8. */
static int decode(const unsigned char *bytes, uint32_t *character)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    *character = bytes[0];
    if (bytes[0] < 0x80)
        return 1;
    if (bytes[0] < 0xc0 || bytes[0] >= 0xf8)
        return 0;
    int length = 2 + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);
    *character &= 0x7fU >> length;
    for (int i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        *character = *character << 6 | (bytes[i] & 0x3fU);
    }
    bool surrogate = *character >= 0xd800 && *character <= 0xdfff;
    return *character < smallest[length] || *character > 0x10ffff || surrogate ? 0 : length;
}

/* Delete, the C1 controls, and the characters that break a line or reorder the rest of it. */
static bool is_later_control(uint32_t character)
{
    return (character >= 0x7f && character <= 0x9f) ||
           (character >= 0x2028 && character <= 0x202e) ||
           (character >= 0x2066 && character <= 0x2069);
}

size_t take_clean_character(const char **text, bool spare_ascii_controls, const char **bytes)
{
    uint32_t character;
    int length = decode((const unsigned char *)*text, &character);
    bool is_clean =
        length > 0 && !is_later_control(character) && (character >= ' ' || spare_ascii_controls);
    *bytes = is_clean ? *text : "?";
    *text += length ? length : 1;
    return is_clean ? (size_t)length : 1;
}

char *clean_text(char *text, bool spare_ascii_controls)
{
    char *to = text;
    for (const char *from = text, *bytes; *from;) {
        size_t length = take_clean_character(&from, spare_ascii_controls, &bytes);
        memmove(to, bytes, length);
        to += length;
    }
    *to = '\0';
    return text;
}

__attribute__((format(printf, 1, 0))) static char *format_list(const char *format,
                                                               va_list arguments)
{
    char *text;
    return allocated(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *format_text(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = format_list(format, arguments);
    va_end(arguments);
    return text;
}

void print_line(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = format_list(format, arguments);
    va_end(arguments);
    puts(clean_text(text, false));
    free(text);
}

void print_message(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = format_list(format, arguments);
    va_end(arguments);
    fprintf(stderr, "%s: %s\n", program_name(), clean_text(text, false));
    free(text);
}

short_text bytes_text(size_t bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB"};
    double amount = (double)bytes;
    size_t unit = 0;
    for (; amount >= 1024 && unit + 1 < GRI_COUNT(units); unit++)
        amount /= 1024;
    short_text result;
    snprintf(result.text, sizeof result.text, "%.*f %s", unit > 0, amount, units[unit]);
    return result;
}
