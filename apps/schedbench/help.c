/* What --help prints. */
#include "options.h"

#include <stdio.h>

static const char usage[] =
    "Usage: schedbench run --shape S --tasks N --task-ns T [FLAG]...\n"
    "       schedbench simulate (FILE | --shape S) --policy P [FLAG]...\n"
    "       schedbench compare (FILE | --shape S) [FLAG]...\n"
    "run times the scheduler on a graph of N C functions, once it is seen to call them in order.\n"
    "simulate prints one policy's schedule, and compare sets several policies side by side.\n"
    "FILE is a task graph in JSON, a WfFormat 1.5 workflow, or with --costs a model.\n"
    "\n"
    "Flags:\n"
    "      --shape S         generate a graph of one of the shapes below\n"
    "      --tasks N         how many tasks it has\n"
    "      --seed N          for random graphs, and all chance in a simulation (default: 1)\n"
    "      --policy P        steal, fifo, critical-path, eft, edf, heft, cpop, peft or search\n"
    "      --plugin LIB      load a library's policies too\n"
    "      --json            print JSON\n"
    "  -h, --help            print this help\n"
    "      --version         print the version\n"
    "\n"
    "Flags of run:\n"
    "      --task-ns T       the nanoseconds for which each task spins; with 0 it is empty\n"
    "      --threads N       worker threads, or 0 for none (default: one per core)\n"
    "      --runs R          how many runs to time (default: half a second's worth)\n"
    "\n"
    "Flags of simulate and compare:\n"
    "      --machine FILE    a description of the processors and their links\n"
    "      --processors N    or just their count, up to 1024\n"
    "      --costs FILE      a model's measured costs; what is missing is measured and added\n"
    "      --threads N       the host's threads for those (default: one per core)\n"
    "      --noise F         tasks take from 1 - F to 1 + F times their estimates (default: 0)\n"
    "      --period T        release the graph again every T\n"
    "      --frames N        so many times (default: 10)\n"
    "      --deadline T      how long after its release a task is due (default: its period)\n"
    "      --task-cost T     every generated task's cost (default: drawn)\n"
    "      --edge-cost T     a generated edge's mean cost (default: 0, but drawn for random)\n"
    "      --edge-bytes N    what each generated edge carries (default: 0)\n"
    "\n"
    "Flags of compare:\n"
    "      --policy P,Q      the policies to compare (default: all)\n"
    "      --baseline P,Q    measure gains from the best of these (default: the best of all)\n"
    "      --seeds N         how many seeds, from --seed up (default: 5)\n"
    "      --csv             print a row for each policy and seed\n"
    "      --html PATH       also write a page with Gantt charts\n"
    "\n"
    "Shapes:";

static const char examples[] =
    "\nExamples:\n"
    "  schedbench run --shape wavefront --tasks 65536 --task-ns 0\n"
    "  schedbench run --shape tree --tasks 4096 --task-ns 10000 --threads 2 --json\n"
    "  schedbench simulate tasks.json --policy heft --json\n"
    "  schedbench simulate workflow.json --machine cluster.json --policy eft --noise 0.3\n"
    "  schedbench simulate model.onnx --costs costs.json --policy peft\n"
    "  schedbench compare --shape cholesky --tasks 500 --processors 8 --html report.html\n"
    "  schedbench compare --shape random --policy search --baseline heft,peft --seeds 100\n"
    "\n"
    "The exit status is 0, 1 for a failure, or 2 for a wrong call.";

void print_help(void)
{
    puts(usage);
    for (const shape *row = shapes; row->name; row++)
        printf("  %-11s%s\n", row->name, row->summary);
    puts(examples);
}
