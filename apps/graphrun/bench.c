/* graphrun bench: times a graph from its launch until its outputs are in the caller's hands. */
#include "json.h"
#include "model.h"
#include "text.h"

#include <math.h>
#include <string.h>

/* Warming up ends at whichever comes first. */
enum {
    WARM_UP_RUNS = 10,
    WARM_UP_MS = 1000,
};

typedef struct measurement {
    size_t runs;
    double median_ms;
    double p99_ms;
    double min_ms;
    size_t peak_rss_bytes;
} measurement;

/* Not from getrusage, whose figure survives exec: it would be that of a large parent process. Gives
 * 0 where there is no /proc. */
static size_t peak_rss_bytes(void)
{
    static const char key[] = "VmHWM:";
    FILE *file = fopen("/proc/self/status", "r");
    if (!file)
        return 0;
    size_t kibibytes = 0;
    char line[256];
    while (fgets(line, sizeof line, file))
        if (strncmp(line, key, strlen(key)) == 0)
            kibibytes = strtoul(line + strlen(key), NULL, 10);
    fclose(file);
    return kibibytes * 1024;
}

static int compare_times(const void *a, const void *b)
{
    double first = *(const double *)a;
    double second = *(const double *)b;
    return (first > second) - (first < second);
}

static gr_status measure(model *opened, double *times, size_t runs, measurement *result,
                         gr_error *error)
{
    double warm_by = now_ms() + WARM_UP_MS;
    for (int i = 0; i < WARM_UP_RUNS && now_ms() < warm_by; i++)
        GRI_TRY(run_model(opened, error));
    for (size_t i = 0; i < runs; i++) {
        double start = now_ms();
        GRI_TRY(run_model(opened, error));
        times[i] = now_ms() - start;
    }
    qsort(times, runs, sizeof *times, compare_times);
    *result = (measurement){
        .runs = runs,
        .median_ms = (times[(runs - 1) / 2] + times[runs / 2]) / 2,
        .p99_ms = times[runs - 1 - runs / 100], /* the nearest rank */
        .min_ms = times[0],
        .peak_rss_bytes = peak_rss_bytes(),
    };
    return GR_OK;
}

/* The clock counts nanoseconds, so later digits are noise from the arithmetic. */
static void add_time(cJSON *root, const char *key, double ms)
{
    json_add_number(root, key, round(ms * 1e6) / 1e6);
}

static void print_json(const model *opened, const measurement *result)
{
    cJSON *root = json_create();
    add_time(root, "median_ms", result->median_ms);
    add_time(root, "p99_ms", result->p99_ms);
    add_time(root, "min_ms", result->min_ms);
    json_add_number(root, "runs", (double)result->runs);
    add_time(root, "load_ms", opened->load_ms);
    json_add_number(root, "peak_rss_bytes", (double)result->peak_rss_bytes);
    json_add_number(root, "threads", opened->threads);
    json_add_text(root, "isa", opened->instruction_set);
    json_finish(root);
}

static void print_text(const model *opened, const measurement *result)
{
    printf("median %.4f ms, p99 %.4f ms, min %.4f ms\n", result->median_ms, result->p99_ms,
           result->min_ms);
    printf("%zu run%s on %d thread%s (%s); loaded in %.1f ms; peak memory %s\n", result->runs,
           plural(result->runs), opened->threads, plural((size_t)opened->threads),
           opened->instruction_set, opened->load_ms, bytes_text(result->peak_rss_bytes).text);
}

gr_status bench_command(const options *given, gr_error *error)
{
    size_t runs = (size_t)given->runs;
    double *times = new_array(runs, sizeof *times);
    model opened;
    measurement result;
    gr_status status = open_model(given->operands.items[0], given, FILL_RANDOMLY, &opened, error);
    if (status == GR_OK)
        status = measure(&opened, times, runs, &result, error);
    if (status == GR_OK)
        status = save_outputs(&opened.outputs, opened.plan, opened.results, error);
    if (status == GR_OK)
        (given->json ? print_json : print_text)(&opened, &result);
    close_model(&opened);
    free(times);
    return status;
}
