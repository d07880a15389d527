#include "base/error.h"

#include <stdio.h>
#include <string.h>

__attribute__((format(printf, 2, 0))) static void append(gr_error *error, const char *format,
                                                         va_list arguments)
{
    size_t used = strlen(error->message);
    size_t room = sizeof error->message - used;
    int wanted = vsnprintf(error->message + used, room, format, arguments);
    if (wanted < 0 || (size_t)wanted >= room)
        memcpy(error->message + sizeof error->message - sizeof "...", "...", sizeof "...");
    for (char *c = error->message + used; *c; c++)
        if ((unsigned char)*c < ' ' || *c == '\x7f')
            *c = '?';
}

void gri_error_set_list(gr_error *error, gr_status status, const char *format, va_list arguments)
{
    if (!error)
        return;
    error->status = status;
    error->message[0] = '\0';
    append(error, format, arguments);
}

void gri_error_set(gr_error *error, gr_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    gri_error_set_list(error, status, format, arguments);
    va_end(arguments);
}

void gri_error_append(gr_error *error, const char *format, ...)
{
    if (!error)
        return;
    va_list arguments;
    va_start(arguments, format);
    append(error, format, arguments);
    va_end(arguments);
}

void gri_error_prefix(gr_error *error, const char *format, ...)
{
    if (!error)
        return;
    gr_error cause = *error;
    va_list arguments;
    va_start(arguments, format);
    gri_error_set_list(error, cause.status, format, arguments);
    va_end(arguments);
    gri_error_append(error, ": %s", cause.message);
}
