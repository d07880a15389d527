/* Writing a trace as JSON in the Trace Event format: one process, with a thread for each slot. The
 * text goes straight to the file, since a cJSON tree would take a kilobyte for each event. */
#include <graphrun/trace.h>

#include "formats/file.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static void put(gri_sink *sink, const char *text)
{
    gri_sink_put(sink, text, strlen(text));
}

/* For a few integers, which no locale changes, and the words between them. */
GRI_PRINTF(2) static void put_format(gri_sink *sink, const char *format, ...)
{
    char text[200];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    put(sink, text);
}

/* ---- Values */

/* The bytes in the first character, or 0 if it is not well-formed UTF-8. The limits on the second
 * byte keep out overlong forms, surrogates, and what lies past U+10FFFF. */
static size_t character_bytes(const unsigned char *text)
{
    unsigned first = text[0];
    if (first < 0x80)
        return 1;
    if (first < 0xc2 || first > 0xf4)
        return 0;
    unsigned lowest = first == 0xe0 ? 0xa0 : first == 0xf0 ? 0x90 : 0x80;
    unsigned highest = first == 0xed ? 0x9f : first == 0xf4 ? 0x8f : 0xbf;
    if (text[1] < lowest || text[1] > highest)
        return 0;
    size_t bytes = first < 0xe0 ? 2 : first < 0xf0 ? 3 : 4;
    for (size_t i = 2; i < bytes; i++)
        if ((text[i] & 0xc0) != 0x80)
            return 0;
    return bytes;
}

/* The length of the start of `text` that a JSON string can hold as it is. */
static size_t plain_bytes(const unsigned char *text)
{
    const unsigned char *end = text;
    while (*end >= ' ' && *end != '"' && *end != '\\' && character_bytes(end) > 0)
        end += character_bytes(end);
    return (size_t)(end - text);
}

/* Perfetto shows a numeric escape undecoded, so only control characters get one. A byte that is
 * part of no character becomes U+FFFD, the replacement character. */
static void put_escaped(gri_sink *sink, unsigned char byte)
{
    if (byte < ' ')
        put_format(sink, "\\u%04x", byte);
    else if (byte < 0x80)
        put_format(sink, "\\%c", byte);
    else
        put(sink, "\xef\xbf\xbd");
}

static void put_string(gri_sink *sink, const char *text)
{
    put(sink, "\"");
    for (const unsigned char *next = (const unsigned char *)text; *next;) {
        size_t plain = plain_bytes(next);
        gri_sink_put(sink, next, plain);
        next += plain;
        if (*next)
            put_escaped(sink, *next++);
    }
    put(sink, "\"");
}

static void put_microseconds(gri_sink *sink, const char *key, uint64_t nanoseconds)
{
    put_format(sink, ",\"%s\":%" PRIu64 ".%03" PRIu64, key, nanoseconds / 1000, nanoseconds % 1000);
}

/* ---- Events. Each follows another, so it starts with the comma. */

/* Perfetto keeps thread 0 for the kernel's idle task. */
static uint32_t thread_of(uint32_t slot)
{
    return slot + 1;
}

static void start_track(gri_sink *sink, uint32_t slot)
{
    put_format(sink,
               ",\n{\"name\":\"thread_name\",\"ph\":\"M\",\"pid\":1,\"tid\":%" PRIu32
               ",\"args\":{\"name\":",
               thread_of(slot));
}

static void put_track(gri_sink *sink, uint32_t slot)
{
    start_track(sink, slot);
    put_format(sink, "\"slot %" PRIu32 "\"}}", slot);
}

/* Puts nothing for a device that was not used. */
static void put_device_track(gri_sink *sink, const gr_trace *trace, uint32_t slot)
{
    gr_event event = {.size = sizeof event};
    for (size_t i = 0; gr_trace_event(trace, i, &event); i++) {
        if (event.is_on_device && event.slot == slot) {
            start_track(sink, slot);
            put_string(sink, event.backend);
            put(sink, "}}");
            return;
        }
    }
}

static void put_tile(gri_sink *sink, const gr_event *event, uint64_t origin)
{
    put(sink, ",\n{\"name\":");
    put_string(sink, event->node);
    put_format(sink, ",\"ph\":\"X\",\"pid\":1,\"tid\":%" PRIu32, thread_of(event->slot));
    put_microseconds(sink, "ts", event->start - origin);
    put_microseconds(sink, "dur", event->end - event->start);
    put(sink, ",\"args\":{\"op\":");
    put_string(sink, event->op);
    put(sink, ",\"kernel\":");
    put_string(sink, event->kernel);
    put_format(sink, ",\"tile\":%" PRIu32 ",\"launch\":%" PRIu64 ",\"priority\":%d}}", event->tile,
               event->launch, event->priority);
}

/* An instant event of the whole process. */
static void put_loss(gri_sink *sink, uint64_t lost, uint64_t time)
{
    put(sink, ",\n{\"name\":\"the trace is full\",\"ph\":\"i\",\"s\":\"p\",\"pid\":1");
    put_microseconds(sink, "ts", time);
    put_format(sink, ",\"args\":{\"lost_events\":%" PRIu64 "}}", lost);
}

/* ---- The file */

typedef struct trace_span {
    uint64_t start;
    uint64_t end;
    uint32_t slot_count;
    uint32_t first_device; /* a slot */
    uint32_t devices_end;
} trace_span;

static trace_span measure(const gr_trace *trace)
{
    trace_span span = {.first_device = UINT32_MAX};
    gr_event event = {.size = sizeof event};
    for (size_t i = 0; gr_trace_event(trace, i, &event); i++) {
        if (i == 0 || event.start < span.start)
            span.start = event.start;
        if (event.end > span.end)
            span.end = event.end;
        uint32_t *end = event.is_on_device ? &span.devices_end : &span.slot_count;
        if (event.slot >= *end)
            *end = event.slot + 1;
        if (event.is_on_device && event.slot < span.first_device)
            span.first_device = event.slot;
    }
    return span;
}

static void put_trace(gri_sink *sink, const void *trace)
{
    trace_span span = measure(trace);
    put(sink,
        "{\"traceEvents\":[\n"
        "{\"name\":\"process_name\",\"ph\":\"M\",\"pid\":1,\"args\":{\"name\":\"graphrun\"}}");
    for (uint32_t slot = 0; slot < span.slot_count; slot++)
        put_track(sink, slot);
    for (uint32_t slot = span.first_device; slot < span.devices_end; slot++)
        put_device_track(sink, trace, slot);
    gr_event event = {.size = sizeof event};
    for (size_t i = 0; gr_trace_event(trace, i, &event); i++)
        put_tile(sink, &event, span.start);
    if (gr_trace_lost(trace) > 0)
        put_loss(sink, gr_trace_lost(trace), span.end - span.start);
    put(sink, "\n]}\n");
}

gr_status gr_trace_save(const gr_trace *trace, const char *path, gr_error *error)
{
    if (!trace)
        return GRI_FAIL(error, GR_INVALID, "the trace is NULL");
    return gri_file_produce(path, put_trace, trace, error);
}
