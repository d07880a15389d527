#include "reports/front.h"

#include "text.h"

#include "formats/file.h"

#include <math.h>

static const char *score_name(const gri_tuning *tuning, const gri_tuning_options *asked)
{
    if (asked->samples.labels)
        return "top-1 accuracy";
    return tuning->metric == GRI_BY_CLASS ? "agreement with the exact top class"
                                          : "agreement with the exact values";
}

/* ---- The table. */

static void print_knobs(const gri_configuration *configuration)
{
    static const char *const names[] = {
        [GRI_PERFORATE_COLUMNS] = "column-perforated",
        [GRI_PERFORATE_ROWS] = "row-perforated",
        [GRI_SAMPLE_FILTER] = "filter-sampled",
        [GRI_SAMPLE_WINDOW] = "window-sampled",
        [GRI_IN_INT8] = "in int8",
    };
    const char *separator = "  ";
    for (size_t kind = GRI_COUNT(names) - 1; kind > GRI_WHOLE; kind--) {
        size_t count = 0;
        for (size_t i = 0; i < configuration->lines.count; i++) {
            const gri_node_line *line = &configuration->lines.items[i];
            bool has_kind = false;
            for (int op = 0; op < line->setting_count; op++)
                has_kind |= line->settings[op].knob.kind == kind;
            count += has_kind;
        }
        if (count > 0) {
            printf("%s%zu %s", separator, count, names[kind]);
            separator = ", ";
        }
    }
    putchar('\n');
}

void print_front(const gri_tuning *tuning, const gri_tuning_options *asked)
{
    const gr_configurations *all = tuning->configurations;
    printf("%-6s %10s %9s %9s %7s %8s  nodes, of %zu\n", "name", "ms", "speed-up", "accuracy",
           "loss", "at most", all->list.items->lines.count);
    for (size_t i = 0; i < all->list.count; i++) {
        const gr_configuration *stated = &all->list.items[i].stated;
        printf("%-6s %10.4f %8.2fx %8.2f%% %7.2f %8.2f", stated->name,
               all->baseline_ms / stated->speedup, stated->speedup, stated->accuracy, stated->loss,
               tuning->loss_bounds[i]);
        print_knobs(&all->list.items[i]);
    }
    printf("\nAccuracy is %s, on %zu samples that the search did not use.\n"
           "Losses are in points; 'at most' holds with 90%% confidence. Times are for a batch of "
           "%zu.\n",
           score_name(tuning, asked), tuning->held_out_count, asked->samples.batch);
}

/* ---- The plot. No text in it comes from the user. */

enum {
    WIDTH = 720,
    HEIGHT = 450,
    LEFT = 70,
    RIGHT = WIDTH - 30,
    TOP = 60,
    BOTTOM = HEIGHT - 60,
    LINE_HEIGHT = 13,
};

typedef struct axis {
    double low;
    double step;
    int step_count;
    double from; /* in pixels */
    double to;
} axis;

/* With some room to spare, and ticks at multiples of 1, 2 or 5 times a power of ten. */
static axis make_axis(double low, double high, double from, double to)
{
    double span = fmax(high - low, 0.1);
    double step = pow(10, floor(log10(span / 7)));
    step *= span / step > 35 ? 10 : span / step > 14 ? 5 : 2;
    double first = floor((low - 0.02 * span) / step);
    double last = ceil((low + 1.05 * span) / step);
    return (axis){first * step, step, (int)(last - first), from, to};
}

static double place(axis along, double value)
{
    return along.from +
           (along.to - along.from) * (value - along.low) / along.step / along.step_count;
}

static void draw_line(FILE *svg, double x1, double y1, double x2, double y2, const char *style)
{
    fprintf(svg, "<path d=\"M%.1f %.1fL%.1f %.1f\" %s/>\n", x1, y1, x2, y2, style);
}

static double tick(axis along, int index)
{
    return (round(along.low / along.step) + index) * along.step;
}

static void draw_grid(FILE *svg, axis across, axis up)
{
    for (int i = 0; i <= across.step_count; i++) {
        double x = place(across, tick(across, i));
        draw_line(svg, x, TOP, x, BOTTOM, "stroke=\"#e4e4e4\"");
        fprintf(svg, "<text x=\"%.1f\" y=\"%d\" text-anchor=\"middle\">%g</text>\n", x, BOTTOM + 18,
                tick(across, i));
    }
    for (int i = 0; i <= up.step_count; i++) {
        double y = place(up, tick(up, i));
        draw_line(svg, LEFT, y, RIGHT, y, "stroke=\"#e4e4e4\"");
        fprintf(svg, "<text x=\"%d\" y=\"%.1f\" text-anchor=\"end\">%gx</text>\n", LEFT - 8, y + 4,
                tick(up, i));
    }
}

static void draw_points(FILE *svg, const gri_tuning *tuning, axis across, axis up)
{
    const gr_configurations *all = tuning->configurations;
    double label_y = HEIGHT;
    for (size_t i = 0; i < all->list.count; i++) {
        const gr_configuration *stated = &all->list.items[i].stated;
        double x = place(across, stated->loss);
        double y = place(up, stated->speedup);
        if (i > 0) {
            const gr_configuration *last = &all->list.items[i - 1].stated;
            draw_line(svg, place(across, last->loss), place(up, last->speedup), x, y,
                      "stroke=\"#1f6fb4\"");
            draw_line(svg, x, y, place(across, tuning->loss_bounds[i]), y,
                      "stroke=\"#1f6fb4\" stroke-width=\"4\" opacity=\"0.3\"");
        }
        label_y = fmin(y - 7, label_y - LINE_HEIGHT);
        fprintf(svg,
                "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"4.5\" fill=\"#1f6fb4\"/>\n"
                "<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"end\">%s</text>\n",
                x, y, x - 5, label_y, stated->name);
    }
}

static void draw_plot(FILE *svg, const gri_tuning *tuning, const gri_tuning_options *asked)
{
    const gr_configurations *all = tuning->configurations;
    double least_loss = 0;
    double most_loss = asked->max_loss;
    for (size_t i = 0; i < all->list.count; i++) {
        least_loss = fmin(least_loss, all->list.items[i].stated.loss);
        most_loss = fmax(most_loss, tuning->loss_bounds[i]);
    }
    axis across = make_axis(least_loss, most_loss, LEFT, RIGHT);
    axis up = make_axis(1, all->list.items[all->list.count - 1].stated.speedup, BOTTOM, TOP);
    fprintf(svg,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" viewBox=\"0 0 %d "
            "%d\" font-family=\"sans-serif\" font-size=\"12\" fill=\"#222\">\n"
            "<rect width=\"100%%\" height=\"100%%\" fill=\"white\"/>\n"
            "<text x=\"%d\" y=\"24\" font-size=\"16\">Speed against accuracy</text>\n"
            "<text x=\"%d\" y=\"44\" fill=\"#666\">On %zu held-out samples. Bars reach the bounds "
            "on the losses, at 90%% confidence.</text>\n"
            "<text x=\"%d\" y=\"%d\" text-anchor=\"middle\">Points of %s lost, from %.2f%%</text>\n"
            "<text transform=\"translate(18 %d) rotate(-90)\" text-anchor=\"middle\">Speed-up over "
            "the exact plan's %.4g ms</text>\n",
            WIDTH, HEIGHT, WIDTH, HEIGHT, LEFT, LEFT, tuning->held_out_count, (LEFT + RIGHT) / 2,
            HEIGHT - 16, score_name(tuning, asked), all->list.items->stated.accuracy,
            (TOP + BOTTOM) / 2, all->baseline_ms);
    draw_grid(svg, across, up);
    double limit = place(across, asked->max_loss);
    draw_line(svg, limit, TOP, limit, BOTTOM, "stroke=\"#c0392b\" stroke-dasharray=\"5 4\"");
    fprintf(svg, "<text x=\"%.1f\" y=\"%d\" fill=\"#c0392b\">limit</text>\n", limit + 5,
            BOTTOM - 6);
    draw_points(svg, tuning, across, up);
    fputs("</svg>\n", svg);
}

typedef struct plot_subject {
    const gri_tuning *tuning;
    const gri_tuning_options *asked;
} plot_subject;

static void put_plot(gri_sink *sink, const void *source)
{
    const plot_subject *subject = source;
    FILE *svg = gri_sink_open(sink);
    if (svg)
        draw_plot(svg, subject->tuning, subject->asked);
    gri_sink_close(sink, svg, true);
}

gr_status save_front_plot(const gri_tuning *tuning, const gri_tuning_options *asked,
                          const char *path, gr_error *error)
{
    return gri_file_produce(path, put_plot, &(plot_subject){tuning, asked}, error);
}
