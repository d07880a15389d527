#include "base/error.h"

#include <stdio.h>
#include <string.h>

const char *gr_status_name(gr_status status)
{
    static const char *const names[] = {
        [GR_OK] = "ok",
        [GR_INVALID] = "invalid",
        [GR_UNSUPPORTED] = "unsupported",
        [GR_OVER_LIMIT] = "over_limit",
        [GR_NO_MEMORY] = "no_memory",
        [GR_SYSTEM] = "system",
        [GR_BUSY] = "busy",
        [GR_FAILED] = "failed",
        [GR_CANCELLED] = "cancelled",
        [GR_EXPIRED] = "expired",
        [GR_DROPPED] = "dropped",
        [GR_TIMED_OUT] = "timed_out",
        [GR_CLOSED] = "closed",
        [GR_NO_DEVICE] = "no_device",
    };
    return (size_t)status < GRI_COUNT(names) ? names[status] : "unknown";
}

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
