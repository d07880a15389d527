/* A comparison as a table, as CSV and as JSON. */
#include "comparison.h"
#include "output.h"

#include "text.h"

#include <inttypes.h>

/* ---- The table */

static void write_range(FILE *out, uint32_t least, uint32_t most, const char *noun)
{
    if (least < most)
        fprintf(out, "%u to ", least);
    fprintf(out, "%u %s%s", most, noun, plural(most));
}

static void write_heading(FILE *out, const comparison *self)
{
    const options *given = self->given;
    graph_size least = self->sizes[0];
    graph_size most = least;
    for (int round = 1; round < given->seeds; round++) {
        graph_size size = self->sizes[round];
        least.tasks = (uint32_t)gri_min(least.tasks, size.tasks);
        least.processors = (uint32_t)gri_min(least.processors, size.processors);
        most.tasks = (uint32_t)gri_max(most.tasks, size.tasks);
        most.processors = (uint32_t)gri_max(most.processors, size.processors);
    }
    write_plain_text(out, self->first.title);
    fputs(": ", out);
    write_range(out, least.tasks, most.tasks, "task");
    fputs(" on ", out);
    write_range(out, least.processors, most.processors, "processor");
    fprintf(out, "; noise %g; means over %d seed%s; lower bound %.6g\n\n", given->noise,
            given->seeds, plural((size_t)given->seeds),
            self->entrants.items[0].mean.measures[LOWER_BOUND]);
}

static void write_baseline(FILE *out, const comparison *self)
{
    fputs("\nGain is how much shorter than the best of", out);
    const char *separator = " ";
    for (size_t i = 0; i < self->entrants.count; i++) {
        if (self->entrants.items[i].is_baseline) {
            fputs(separator, out);
            write_plain_text(out, self->entrants.items[i].policy->name);
            separator = ", ";
        }
    }
    fputs(self->given->baseline.count ? ", seed by seed.\n" : " all, seed by seed.\n", out);
}

void write_table(FILE *out, const comparison *self)
{
    size_t width = strlen("policy");
    for (size_t i = 0; i < self->entrants.count; i++)
        width = gri_max(width, strlen(self->entrants.items[i].policy->name));
    write_heading(out, self);
    fprintf(out, "%-*s %11s %9s %10s %8s %10s %11s %11s %7s %9s\n", (int)width, "policy",
            "makespan", "deviation", "over bound", "gain", "least gain", "utilisation",
            "bytes moved", "missed", "cost, ms");
    for (size_t i = 0; i < self->entrants.count; i++) {
        const entrant *who = &self->entrants.items[i];
        const double *mean = who->mean.measures;
        write_plain_text(out, who->policy->name);
        fprintf(out, "%*s %11.6g %9.4g %10s %8s %10s %10.1f%% %11.4g %7.5g %9.3f\n",
                (int)(width - strlen(who->policy->name)), "", mean[MAKESPAN], who->deviation,
                percentage_of(mean[OVER_BOUND]).text, percentage_of(who->mean.gain).text,
                percentage_of(who->least_gain).text, 100 * mean[UTILISATION], mean[BYTES_MOVED],
                mean[MISSED_DEADLINES], mean[SCHEDULING_MS]);
    }
    write_baseline(out, self);
}

/* ---- CSV */

static void write_csv_row(FILE *out, const comparison *self, const entrant *who, int round)
{
    write_csv_text(out, self->first.title);
    fputc(',', out);
    write_csv_text(out, who->policy->name);
    fprintf(out, ",%" PRIu64 ",%u,%u,", self->given->seed + (uint64_t)round,
            self->sizes[round].tasks, self->sizes[round].processors);
    for (int i = 0; i < MEASURE_COUNT; i++) {
        write_csv_number(out, who->scores[round].measures[i]);
        fputc(',', out);
    }
    write_csv_number(out, who->scores[round].gain);
    fputc('\n', out);
}

void write_csv(FILE *out, const comparison *self)
{
    fputs("workload,policy,seed,tasks,processors,", out);
    for (int i = 0; i < MEASURE_COUNT; i++)
        fprintf(out, "%s,", measure_names[i]);
    fputs("gain\n", out);
    for (size_t i = 0; i < self->entrants.count; i++)
        for (int round = 0; round < self->given->seeds; round++)
            write_csv_row(out, self, &self->entrants.items[i], round);
}

/* ---- JSON */

static void write_score(FILE *out, const score *own)
{
    for (int i = 0; i < MEASURE_COUNT; i++)
        write_json_member(out, measure_names[i], own->measures[i]);
    write_json_member(out, "gain", own->gain);
}

static void write_entrant(FILE *out, const comparison *self, const entrant *who)
{
    fputs("{\"policy\":", out);
    write_json_text(out, who->policy->name);
    fprintf(out, ",\"baseline\":%s", who->is_baseline ? "true" : "false");
    write_score(out, &who->mean);
    write_json_member(out, "deviation", who->deviation);
    write_json_member(out, "least_gain", who->least_gain);
    fputs(",\"runs\":[", out);
    for (int round = 0; round < self->given->seeds; round++) {
        fprintf(out, "%s{\"seed\":%" PRIu64 ",\"tasks\":%u,\"processors\":%u", round ? "," : "",
                self->given->seed + (uint64_t)round, self->sizes[round].tasks,
                self->sizes[round].processors);
        write_score(out, &who->scores[round]);
        fputc('}', out);
    }
    fputs("]}", out);
}

void write_json(FILE *out, const comparison *self)
{
    fputs("{\"workload\":", out);
    write_json_text(out, self->first.title);
    write_json_member(out, "noise", self->given->noise);
    fputs(",\"policies\":[", out);
    for (size_t i = 0; i < self->entrants.count; i++) {
        fputs(i ? "," : "", out);
        write_entrant(out, self, &self->entrants.items[i]);
    }
    fputs("]}", out);
}
