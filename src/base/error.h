/* Making and passing on errors. Every `error` may be NULL. */
#ifndef GRI_BASE_ERROR_H
#define GRI_BASE_ERROR_H

#include <graphrun/common.h>

#include <stdarg.h>

#define GRI_PRINTF(format_index) __attribute__((format(printf, (format_index), (format_index) + 1)))

#define GRI_COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* Returns from the calling function if `call` fails. */
#define GRI_TRY(call)                                                                              \
    do {                                                                                           \
        gr_status tried = (call);                                                                  \
        if (tried != GR_OK)                                                                        \
            return tried;                                                                          \
    } while (0)

/* Fills in the error and gives `status`. A macro, so that static analysis sees which status. */
#define GRI_FAIL(error, status, ...) (gri_error_set((error), (status), __VA_ARGS__), (status))
#define GRI_NO_MEMORY(error) GRI_FAIL(error, GR_NO_MEMORY, "out of memory")

/* A message is a sentence with no capital and no full stop, so that it can follow a prefix. Control
 * characters in it become '?', since the names that it quotes come from files. */
void gri_error_set(gr_error *error, gr_status status, const char *format, ...) GRI_PRINTF(3);
void gri_error_set_list(gr_error *error, gr_status status, const char *format, va_list arguments)
    __attribute__((format(printf, 3, 0)));
void gri_error_append(gr_error *error, const char *format, ...) GRI_PRINTF(2);

/* If `status` is a failure, puts "context: " before the message. Gives `status`, a variable. */
#define GRI_IN_CONTEXT(status, error, ...)                                                         \
    ((status) == GR_OK ? GR_OK : (gri_error_prefix((error), __VA_ARGS__), (status)))
void gri_error_prefix(gr_error *error, const char *format, ...) GRI_PRINTF(2);

#endif
