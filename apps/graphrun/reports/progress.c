#include "reports/progress.h"

#include "times.h"

#include <sys/ioctl.h>
#include <unistd.h>

enum {
    REDRAW_MS = 100,
    USUAL_COLUMNS = 80,
    WIDEST_BAR = 30,
    FIGURES_COLUMNS = 50, /* kept for the figures, so that the bar's width does not change */
};

/* The last column is left free, since writing there makes some terminals start a new line. */
static int usable_columns(void)
{
    struct winsize size;
    bool is_known = ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 1;
    return (is_known ? size.ws_col : USUAL_COLUMNS) - 1;
}

static void put_bar(FILE *line, const progress *bar, int columns)
{
    int width = columns - FIGURES_COLUMNS < WIDEST_BAR ? columns - FIGURES_COLUMNS : WIDEST_BAR;
    if (width <= 2)
        return;
    size_t cells = (size_t)width - 2;
    fputc('[', line);
    for (size_t cell = 0; cell < cells; cell++)
        fputc(cell < cells * bar->done / bar->total ? '#' : '-', line);
    fputs("] ", line);
}

static void put_figures(FILE *line, const progress *bar)
{
    fprintf(line, "%zu/%zu", bar->done, bar->total);
    if (bar->failed > 0)
        fprintf(line, ", %zu failed", bar->failed);
    if (bar->done == 0)
        return;
    double rate = (double)bar->done * 1e3 / ms_since(bar->start);
    fprintf(line, ", %.*f/s", rate < 100, rate);
    if (bar->done < bar->total) {
        size_t seconds = (size_t)((double)(bar->total - bar->done) / rate) + 1;
        fprintf(line, ", %zu:%02zu left", seconds / 60, seconds % 60);
    }
}

/* Only a carriage return and spaces are used, which every terminal knows. */
static void draw(progress *bar)
{
    if (!bar->is_enabled)
        return;
    int columns = usable_columns();
    char *text = NULL;
    size_t length;
    FILE *line = allocated(open_memstream(&text, &length));
    put_bar(line, bar, columns);
    put_figures(line, bar);
    allocated(fclose(line) == 0 ? text : NULL);
    int covered = bar->shown_width < columns ? bar->shown_width : columns;
    bar->shown_width = fprintf(stderr, "\r%-*.*s", covered, columns, text) - 1;
    bar->drawn_at = gr_now();
    free(text);
}

void start_progress(progress *bar, size_t total)
{
    *bar = (progress){total, .is_enabled = isatty(STDERR_FILENO), .start = gr_now()};
    draw(bar);
}

void hide_progress(progress *bar, FILE *stream)
{
    if (bar->shown_width <= 0 || !isatty(fileno(stream)))
        return;
    fprintf(stderr, "\r%*s\r", bar->shown_width, "");
    bar->shown_width = 0;
}

void advance_progress(progress *bar, bool failed)
{
    bar->done++;
    bar->failed += failed;
    if (bar->shown_width == 0 || ms_since(bar->drawn_at) >= REDRAW_MS)
        draw(bar);
}

void finish_progress(progress *bar)
{
    draw(bar);
    if (bar->is_enabled)
        fputc('\n', stderr);
}
