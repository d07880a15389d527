/* Printing text that came from a file or an argument. Whatever its bytes, what is printed is valid
 * UTF-8 that cannot steer a terminal: anything else becomes '?'. */
#ifndef APP_TEXT_H
#define APP_TEXT_H

#include "program.h"

#include <string.h>

/* As printf, into a string that the caller frees. It is not cleaned. */
char *format_text(const char *format, ...) GRI_PRINTF(1);

/* Cleans in place, and returns `text`. ASCII's control characters may be spared for a format that
 * escapes them. */
char *clean_text(char *text, bool spare_ascii_controls);

/* The same for one character, which it moves `text` past. Gives the count of `bytes`. */
size_t take_clean_character(const char **text, bool spare_ascii_controls, const char **bytes);

/* A cleaned line of results, on stdout; and one that starts with the program's name, on stderr. */
void print_line(const char *format, ...) GRI_PRINTF(1);
void print_message(const char *format, ...) GRI_PRINTF(1);

static inline bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static inline bool ends_with(const char *text, const char *end)
{
    return strlen(text) >= strlen(end) && strcmp(text + strlen(text) - strlen(end), end) == 0;
}

/* The ending of a plural. */
static inline const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

/* Such as "12.3 MiB", used within one expression. */
typedef struct short_text {
    char text[32];
} short_text;

short_text bytes_text(size_t bytes);

#endif
