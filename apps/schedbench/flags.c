#include "flags.h"

#include "document.h"
#include "options.h"

#include <graphrun/runtime.h>

#include "sched/problem.h"

#include <string.h>

enum {
    MAX_TASKS = 10000000,
    MAX_TASK_NS = 1000000000,
    MAX_RUNS = 10000000,
    MAX_FRAMES = 1000000,
    MAX_SEEDS = 100000,
};

#define ABOUT_FILE                                                                                 \
    "FILE is a task graph in JSON, a WfFormat 1.5 workflow, or with --costs a model, whose "       \
    "costs\n"                                                                                      \
    "are those on --threads.\n"

const usage usages[] = {
    {"run", RUN, "--shape S --tasks N --task-ns T",
     .summary = "Time the scheduler on a graph of C functions",
     .details = "It first checks that they are called in order.\n",
     .examples = "schedbench run --shape wavefront --tasks 65536 --task-ns 0\n"
                 "schedbench run --shape tree --tasks 4096 --task-ns 10000 --threads 2 --json\n"},
    {"simulate", SIMULATE, "(FILE | --shape S) --policy P",
     .summary = "Print one policy's schedule", .details = ABOUT_FILE,
     .examples =
         "schedbench simulate tasks.json --policy heft --json\n"
         "schedbench simulate workflow.json --machine cluster.json --policy eft --noise 0.3\n"
         "schedbench simulate model.onnx --costs costs.json --policy peft\n"},
    {"compare", COMPARE, "(FILE | --shape S)",
     .summary = "Set the schedules of several policies side by side",
     .details = "It takes all policies, or those of --policy P,Q.\n" ABOUT_FILE,
     .examples =
         "schedbench compare --shape cholesky --tasks 500 --processors 8 --html report.html\n"
         "schedbench compare --shape random --policy search --baseline heft,peft --seeds 20\n"},
    {0},
};

#define FIELD(name) offsetof(options, name)

const flag flags[] = {
    {"shape", "S", ANYWHERE | GENERATED_ONLY, SHAPE, FIELD(form),
     "generate a graph of one of the shapes below"},
    {"tasks", "N", ANYWHERE | GENERATED_ONLY, WHOLE, FIELD(tasks), "how many tasks it has", 1,
     MAX_TASKS},
    {"task-ns", "T", RUN, WHOLE, FIELD(task_ns),
     "the nanoseconds for which each task spins; with 0 it is empty", 0, MAX_TASK_NS},
    {"task-cost", "T", SIMULATIONS | GENERATED_ONLY, REAL, FIELD(task_cost),
     "every generated task's cost (default: drawn)", 0, MAX_AMOUNT},
    {"edge-cost", "T", SIMULATIONS | GENERATED_ONLY, REAL, FIELD(edge_cost),
     "a generated edge's mean cost (default: 0, but drawn for random)", 0, MAX_AMOUNT},
    {"edge-bytes", "N", SIMULATIONS | GENERATED_ONLY, REAL, FIELD(edge_bytes),
     "what each generated edge carries (default: 0)", 0, MAX_AMOUNT},
    {"runs", "R", RUN, WHOLE, FIELD(runs), "how many runs to time (default: half a second's worth)",
     1, MAX_RUNS},
    {"machine", "FILE", SIMULATIONS, TEXT, FIELD(machine),
     "a description of the processors and their links"},
    {"processors", "N", SIMULATIONS, WHOLE, FIELD(processors), "or just their count, up to 1024", 1,
     GRI_MAX_PROCESSORS},
    {"costs", "FILE", SIMULATIONS, TEXT, FIELD(costs),
     "a model's measured costs; what is missing is measured and added"},
    {"noise", "F", SIMULATIONS, REAL, FIELD(noise),
     "tasks take from 1 - F to 1 + F times their estimates (default: 0)", 0, 1},
    {"period", "T", SIMULATIONS, REAL, FIELD(period), "release the graph again every T", MIN_RATE,
     MAX_AMOUNT},
    {"frames", "N", SIMULATIONS, WHOLE, FIELD(frames), "so many times (default: 10)", 1,
     MAX_FRAMES},
    {"deadline", "T", SIMULATIONS, REAL, FIELD(deadline),
     "how long after its release a task is due (default: its period)", 0, MAX_AMOUNT},
    {"policy", "P", ANYWHERE, WORDS, FIELD(policies),
     "steal, fifo, critical-path, eft, edf, heft, cpop, peft or search"},
    {"baseline", "P,Q", COMPARE, WORDS, FIELD(baseline),
     "measure gains from the best of these (default: the best of all)"},
    {"plugin", "LIB", ANYWHERE, WORDS, FIELD(plugins), "load a library's policies too"},
    {"threads", "N", ANYWHERE, WHOLE, FIELD(threads),
     "worker threads, or 0 for none (default: one per core)", 0, GR_MAX_THREADS},
    {"seed", "N", ANYWHERE, SEED, FIELD(seed),
     "for random graphs, and all chance in a simulation (default: 1)"},
    {"seeds", "N", COMPARE, WHOLE, FIELD(seeds), "how many seeds, from --seed up (default: 5)", 1,
     MAX_SEEDS},
    {"json", NULL, ANYWHERE, SWITCH, FIELD(json), "print JSON"},
    {"csv", NULL, COMPARE, SWITCH, FIELD(csv), "print a row for each policy and seed"},
    {"html", "PATH", COMPARE, TEXT, FIELD(html), "also write a page with Gantt charts"},
    {"help", NULL, ANYWHERE, SWITCH, FIELD(help), "print this help"},
    {"version", NULL, ANYWHERE, SWITCH, FIELD(version), "print the version"},
};
_Static_assert(GRI_COUNT(flags) == FLAG_COUNT, "FLAG_COUNT is out of date");

const usage *find_usage(const char *command)
{
    for (const usage *row = usages; command && row->command; row++)
        if (strcmp(row->command, command) == 0)
            return row;
    return NULL;
}
