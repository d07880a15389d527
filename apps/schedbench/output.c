#include "output.h"

#include "text.h"

#include <math.h>

/* The caller frees it. */
static char *cleaned(const char *text, bool spare_ascii_controls)
{
    return clean_text(allocated(strdup(text)), spare_ascii_controls);
}

void write_plain_text(FILE *out, const char *text)
{
    char *clean = cleaned(text, false);
    fputs(clean, out);
    free(clean);
}

/* A spreadsheet takes a field that starts with an apostrophe as text. */
void write_csv_text(FILE *out, const char *text)
{
    char *clean = cleaned(text, false);
    char first = clean[strspn(clean, " ")];
    fputs(first && strchr("=+-@", first) ? "\"'" : "\"", out);
    for (const char *c = clean; *c; c++) {
        if (*c == '"')
            fputc('"', out);
        fputc(*c, out);
    }
    fputc('"', out);
    free(clean);
}

void write_json_text(FILE *out, const char *text)
{
    char *clean = cleaned(text, true);
    fputc('"', out);
    for (const char *c = clean; *c; c++) {
        if (*c == '"' || *c == '\\')
            fprintf(out, "\\%c", *c);
        else if ((unsigned char)*c < ' ' || strchr("<>&", *c))
            fprintf(out, "\\u%04x", (unsigned)*c);
        else
            fputc(*c, out);
    }
    fputc('"', out);
    free(clean);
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
