/* A comparison as a web page: page.html, with the data in place of its marker. */
#include "comparison.h"
#include "output.h"

#include "formats/file.h"
#include "page_text.h"

#include <string.h>

static const char page_text[] = PAGE_TEXT;
static const char marker[] = "DATA_GOES_HERE";

static void write_names(FILE *out, const scenario *setting)
{
    fputs("\"processors\":[", out);
    for (uint32_t i = 0; i < setting->problem.processor_count; i++) {
        fputs(i ? "," : "", out);
        write_json_text(out, setting->processor_names[i]);
    }
    fputs("],\"tasks\":[", out);
    for (uint32_t i = 0; i < setting->problem.task_count; i++) {
        fputs(i ? "," : "", out);
        write_json_text(out, setting->tasks[i].name);
    }
    fputs("],\"kinds\":[", out);
    for (uint32_t i = 0; i < setting->problem.task_count; i++) {
        fputs(i ? "," : "", out);
        write_json_text(out, setting->tasks[i].kind ? setting->tasks[i].kind : "");
    }
    fputs("]", out);
}

/* Five numbers a task, in one flat list, which keeps a large page small and quick to parse. */
static void write_chart(FILE *out, const gr_problem *problem, const slot *slots)
{
    fputc('[', out);
    for (const slot *item = slots; item < slots + problem->task_count; item++)
        fprintf(out, "%s%u,%u,%.9g,%.6g,%d", item > slots ? "," : "", item->task, item->processor,
                item->start, item->end - item->start, is_late(problem, item));
    fputc(']', out);
}

static void write_page(FILE *out, const comparison *self)
{
    const char *gap = strstr(page_text, marker);
    fwrite(page_text, 1, (size_t)(gap - page_text), out);
    fputs("{\"summary\":", out);
    write_json(out, self);
    fputc(',', out);
    write_names(out, &self->first);
    fputs(",\"charts\":[", out);
    for (size_t i = 0; i < self->entrants.count; i++) {
        fputs(i ? "," : "", out);
        write_chart(out, &self->first.problem, self->entrants.items[i].slots);
    }
    fputs("]}", out);
    fputs(gap + strlen(marker), out);
}

static void put_page(gri_sink *sink, const void *self)
{
    FILE *out = gri_sink_open(sink);
    if (out)
        write_page(out, self);
    gri_sink_close(sink, out, true);
}

gr_status save_page(const char *path, const comparison *self, gr_error *error)
{
    return gri_file_produce(path, put_page, self, error);
}
