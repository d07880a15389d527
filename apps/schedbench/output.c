#include "output.h"

#include "text.h"

#include <math.h>

/* None of these allocates: ending the program for lack of memory would leave a page half written.
 */

void write_plain_text(FILE *out, const char *text)
{
    for (const char *bytes; *text;) {
        size_t length = take_clean_character(&text, false, &bytes);
        fwrite(bytes, 1, length, out);
    }
}

/* A spreadsheet takes a field that starts with an apostrophe as text. */
void write_csv_text(FILE *out, const char *text)
{
    char first = text[strspn(text, " ")];
    fputs(first && strchr("=+-@", first) ? "\"'" : "\"", out);
    for (const char *bytes; *text;) {
        size_t length = take_clean_character(&text, false, &bytes);
        if (*bytes == '"')
            fputc('"', out);
        fwrite(bytes, 1, length, out);
    }
    fputc('"', out);
}

void write_json_text(FILE *out, const char *text)
{
    fputc('"', out);
    for (const char *bytes; *text;) {
        size_t length = take_clean_character(&text, true, &bytes);
        if (*bytes == '"' || *bytes == '\\')
            fprintf(out, "\\%c", *bytes);
        else if ((unsigned char)*bytes < ' ' || strchr("<>&", *bytes))
            fprintf(out, "\\u%04x", (unsigned)*bytes);
        else
            fwrite(bytes, 1, length, out);
    }
    fputc('"', out);
}

void write_csv_number(FILE *out, double number)
{
    if (!isfinite(number))
        return;
    char text[32];
    snprintf(text, sizeof text, "%.15g", number);
    if (strtod(text, NULL) != number)
        snprintf(text, sizeof text, "%.17g", number);
    fputs(text, out);
}

percentage percentage_of(double ratio)
{
    percentage made = {"-"};
    if (isfinite(ratio))
        snprintf(made.text, sizeof made.text, fabs(ratio) < 1e9 ? "%.1f%%" : "%.3g%%", 100 * ratio);
    return made;
}

void write_json_number(FILE *out, double number)
{
    if (isfinite(number))
        write_csv_number(out, number);
    else
        fputs("null", out);
}

void write_json_member(FILE *out, const char *key, double number)
{
    fprintf(out, ",\"%s\":", key);
    write_json_number(out, number);
}
