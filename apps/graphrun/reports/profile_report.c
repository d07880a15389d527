/* Printing a profile: as tables by step and by kernel, or as JSON. */
#include "reports/profile.h"
#include "reports/steps.h"
#include "text.h"

#include "base/memory.h"

/* The steps that use one kernel. */
typedef struct kernel_total {
    const char *kernel;
    size_t steps;
    double ms;
    double flops;
} kernel_total;

static double ratio(double amount, double whole)
{
    return whole > 0 ? amount / whole : 0;
}

static double gigaflops(double flops, double ms)
{
    return ratio(flops / 1e6, ms);
}

static double total_of(const profile *taken, step_figure figure)
{
    double total = 0;
    for (size_t i = 0; i < taken->step_count; i++)
        total += taken->steps[i].figures[figure];
    return total;
}

/* As in the plan, but with the tiles and the work that were seen. */
static gri_step_report describe(const profile *taken, const step_profile *step)
{
    gri_step_report report = {&step->node, 1, .kernel = step->kernel};
    if (step->index != SIZE_MAX)
        report = taken->report->steps[step->index];
    report.tiles = (size_t)step->figures[STEP_TILES];
    report.flops = step->figures[STEP_FLOPS];
    return report;
}

static void print_speed(double ms, double flops, double total_ms)
{
    printf("%9.4f  %5.1f%%", ms, 100 * ratio(ms, total_ms));
    if (flops > 0)
        printf("  %7.1f", gigaflops(flops, ms));
    else
        printf("  %7s", "-");
}

static void print_steps(const profile *taken, double total_ms)
{
    size_t kernel = strlen("kernel");
    size_t output = strlen("output");
    for (size_t i = 0; i < taken->step_count; i++) {
        gri_step_report report = describe(taken, &taken->steps[i]);
        kernel = gri_max(kernel, strlen(report.kernel));
        output = gri_max(output, strlen(output_text(&report).text));
    }
    printf("step         ms   share  GFLOP/s  threads  tiles  longest ms  %-*s  %-*s  nodes\n",
           (int)kernel, "kernel", (int)output, "output");
    for (size_t i = 0; i < taken->step_count; i++) {
        const step_profile *step = &taken->steps[i];
        const double *figures = step->figures;
        gri_step_report report = describe(taken, step);
        char *nodes = nodes_text(&report);
        if (step->index == SIZE_MAX)
            printf("   -  ");
        else
            printf("%4zu  ", step->index);
        print_speed(figures[STEP_MS], report.flops, total_ms);
        printf("  %7.2f  %5zu  %10.4f  %-*s  %-*s  %s\n", ratio(figures[BUSY_MS], figures[STEP_MS]),
               report.tiles, figures[LONGEST_TILE_MS], (int)kernel, report.kernel, (int)output,
               output_text(&report).text, nodes);
        free(nodes);
    }
}

static int compare_totals(const void *a, const void *b)
{
    const kernel_total *first = a;
    const kernel_total *second = b;
    return (first->ms < second->ms) - (first->ms > second->ms);
}

static void print_kernels(const profile *taken, double total_ms)
{
    kernel_total *totals = new_array(taken->step_count, sizeof *totals);
    size_t count = 0;
    for (size_t i = 0; i < taken->step_count; i++) {
        const step_profile *step = &taken->steps[i];
        size_t row = 0;
        while (row < count && strcmp(totals[row].kernel, step->kernel) != 0)
            row++;
        count = gri_max(count, row + 1);
        totals[row].kernel = step->kernel;
        totals[row].steps++;
        totals[row].ms += step->figures[STEP_MS];
        totals[row].flops += step->figures[STEP_FLOPS];
    }
    qsort(totals, count, sizeof *totals, compare_totals);
    puts("steps        ms   share  GFLOP/s  kernel");
    for (size_t row = 0; row < count; row++) {
        printf("%4zu  ", totals[row].steps);
        print_speed(totals[row].ms, totals[row].flops, total_ms);
        printf("  %s\n", totals[row].kernel);
    }
    free(totals);
}

void print_profile(const profile *taken)
{
    double total_ms = total_of(taken, STEP_MS);
    print_steps(taken, total_ms);
    putchar('\n');
    print_kernels(taken, total_ms);
    printf("\nmedians of %zu traced run%s: the steps add up to %.4f ms; a run takes %.4f ms, at "
           "%.1f GFLOP/s\n",
           taken->runs, plural(taken->runs), total_ms, taken->run_ms,
           gigaflops(total_of(taken, STEP_FLOPS), taken->run_ms));
}

void add_profile(cJSON *root, const profile *taken)
{
    double total_ms = total_of(taken, STEP_MS);
    json_add_number(root, "profile_runs", (double)taken->runs);
    json_add_time(root, "profile_run_ms", taken->run_ms);
    cJSON *steps = json_add_array(root, "profile");
    for (size_t i = 0; i < taken->step_count; i++) {
        const step_profile *step = &taken->steps[i];
        const double *figures = step->figures;
        gri_step_report report = describe(taken, step);
        cJSON *object = json_add_object(steps, NULL);
        if (step->index != SIZE_MAX)
            json_add_number(object, "step", (double)step->index);
        add_step_facts(object, &report);
        json_add_time(object, "ms", figures[STEP_MS]);
        json_add_number(object, "share", ratio(figures[STEP_MS], total_ms));
        json_add_number(object, "gflop_per_s", gigaflops(report.flops, figures[STEP_MS]));
        json_add_time(object, "busy_ms", figures[BUSY_MS]);
        json_add_time(object, "longest_tile_ms", figures[LONGEST_TILE_MS]);
    }
}
