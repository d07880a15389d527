/* The graphrun program: its commands and flags, and how it starts and ends. */
#include "environment.h"

const command commands[] = {
    {"", RUN, run_command, "FILE",
     .summary = "Run a graph.json or an ONNX model, once or on each file of a folder",
     .examples = "graphrun model.onnx -i photo.jpg --labels labels.txt\n"
                 "graphrun model.onnx -i photo.jpg --resize 256 --crop --mean 0.5 --std 0.5\n"
                 "graphrun model.onnx -i image=photo.npy -o scores.npy\n"
                 "graphrun graph.json -o pool=pooled.npy\n"
                 "graphrun model.onnx -i photos/ -o scores/ --json\n"
                 "graphrun graph.json --plugin filters.so --trace timeline.json\n"},
    {"bench", BENCH, bench_command, "FILE",
     .summary = "Time it; inputs that are not given are random",
     .examples = "graphrun bench model.onnx --threads 1\n"
                 "graphrun bench model.onnx -i photo.npy --runs 500 --json\n"
                 "graphrun bench model.onnx --shape 1x3x224x224\n"
                 "graphrun bench model.onnx --profile\n"
                 "graphrun bench urgent.onnx --rate 30 --beside heavy.onnx\n"
                 "graphrun bench model.onnx --rate 30 --config tuned.txt --max-loss 1\n"},
    {"inspect", INSPECT, inspect_command, "FILE",
     .summary = "Show its ports, and the steps that it compiles to",
     .examples = "graphrun inspect model.onnx\n"
                 "graphrun inspect model.onnx --shape batch=1 --shape sequence=128\n"
                 "graphrun inspect model.onnx --template > configurations.txt\n"
                 "graphrun inspect model.onnx --dot | dot -Tsvg > steps.svg\n"},
    {"check", CHECK, check_command, "DIR", .many_operands = true,
     .summary = "Run ONNX test folders: model.onnx and test_data_set_N/",
     .examples = "graphrun check tests/conv tests/resnet\n"
                 "graphrun check tests/* --hint reference\n"},
    {"devices", DEVICES, devices_command, .summary = "List the back ends that a hint can name",
     .examples = "graphrun devices\n"
                 "graphrun devices --plugin npu.so --json\n"},
    {"export", EXPORT, export_command, "FILE",
     .summary = "Write it as two C files for a microcontroller",
     .examples =
         "graphrun export model.onnx --target helium --name keywords -o firmware/\n"
         "graphrun export model.onnx --target cortex-m4 --name kws --rounding fixed -o .\n"},
    {"tune", TUNE, tune_command, "FILE",
     .summary = "Search for configurations that trade accuracy for speed",
     .examples =
         "graphrun tune model.onnx --samples x.npy --labels y.npy --max-loss 1 -o tuned.txt\n"
         "graphrun tune model.onnx --samples x.npy --max-loss 2 --time 600 -o tuned.txt\n"},
    {0},
};

#define FIELD(name) offsetof(options, name)

enum {
    READING = RUN | BENCH | INSPECT,
    COMPILING = READING | CHECK,
};

const flag flags[] = {
    {"--input", "[NAME=]PATH", WORDS, FIELD(inputs), READING | EXPORT,
     "read .npy, .pb, PNG, JPEG or raw; unnamed ones go in order", .short_name = "-i"},
    {"--output", "[NAME=]PATH", WORDS, FIELD(outputs), RUN | BENCH,
     "write an output, or an inner value, as .npy", .short_name = "-o"},
    {"--output", "DIR", WORD, FIELD(folder), EXPORT, "the folder for NAME.h and NAME.c",
     .short_name = "-o"},
    {"--target", "T", WORD, FIELD(target), EXPORT, "generic, neon, cortex-m4 or helium"},
    {"--name", "NAME", WORD, FIELD(name), EXPORT, "of the files, and of the function NAME_run"},
    {"--fix", "INPUT", WORDS, FIELD(fixed), EXPORT, "compile in an input's default, or its file"},
    {"--self-test", NULL, SWITCH, FIELD(self_test), EXPORT,
     "write NAME_test.c too: a main that checks the outputs"},
    {"--samples", "[NAME=]PATH", WORDS, FIELD(inputs), TUNE,
     "an input's samples, along the first axis of a .npy"},
    {"--labels", "PATH", WORD, FIELD(labels), TUNE, "their classes, as numbers or one-hot rows"},
    {"--agreement", "BY", WORD, FIELD(agreement), TUNE,
     "without labels, match the exact answer's class or values", .excludes = "--labels"},
    {"--max-loss", "POINTS", REAL, FIELD(max_loss), TUNE, "the most accuracy to give up",
     .maximum = 100},
    {"--output", "PATH", WORD, FIELD(tuned), TUNE,
     "write the configurations, and an .svg plot beside them", .short_name = "-o"},
    {"--time", "SECONDS", REAL, FIELD(seconds), TUNE, "the most to spend (default: 120)",
     .minimum = 0.1, .maximum = 1e6},
    {"--hpvm-only", NULL, SWITCH, FIELD(hpvm_only), TUNE, "no int8, so that HPVM reads the file"},
    {"--seed", "N", NUMBER, FIELD(seed), TUNE, "of the samples' split and the search (default: 0)",
     .maximum = INT32_MAX},
    {"--shape", "[NAME=]SHAPE", WORDS, FIELD(shapes), READING | EXPORT | TUNE,
     "an input's shape, as 1x3x224x224; or SYMBOL=N"},
    {"--resize", "N", NUMBER, FIELD(resize), READING | EXPORT, "scale an image's shorter side to N",
     .minimum = 1, .maximum = LONGEST_SIDE},
    {"--crop", NULL, SWITCH, FIELD(crop), READING | EXPORT,
     "take an image's centre; do not stretch it"},
    {"--mean", "M[,M,M]", WORD, FIELD(mean), READING | EXPORT,
     "subtract from an image's values of 0 to 1"},
    {"--std", "S[,S,S]", WORD, FIELD(deviation), READING | EXPORT, "then divide them by this"},
    {"--bgr", NULL, SWITCH, FIELD(bgr), READING | EXPORT, "put an image's blue first"},
    {"--labels", "FILE", WORD, FIELD(labels), RUN, "print the top classes; FILE has a name a line"},
    {"--runs", "N", NUMBER, FIELD(runs), BENCH, "how many runs to time (default: 100)",
     .minimum = 1, .maximum = 100000000},
    {"--rate", "HZ", REAL, FIELD(rate), BENCH,
     "launch at this rate; time from when each run is due", .minimum = 0.1, .maximum = 1e9},
    {"--max-loss", "P", REAL, FIELD(max_loss), BENCH,
     "give up at most P points of accuracy to hold --rate", .minimum = 0.001, .maximum = 100,
     .excludes = "--use"},
    {"--beside", "FILE", WORD, FIELD(beside), BENCH, "loop that model at low priority meanwhile"},
    {"--profile", NULL, SWITCH, FIELD(profile), BENCH, "print each step's time and GFLOP/s too"},
    {"--trace", "PATH", WORD, FIELD(trace), RUN | BENCH, "write a timeline that Perfetto opens"},
    {"--json", NULL, SWITCH, FIELD(json), READING | DEVICES, "print JSON"},
    {"--dot", NULL, SWITCH, FIELD(dot), INSPECT, "print the steps for Graphviz",
     .excludes = "--json"},
    {"--template", NULL, SWITCH, FIELD(template), INSPECT,
     "print its exact configuration, to edit for --config"},
    {"--plugin", "LIB", WORDS, FIELD(plugins), COMPILING | DEVICES | EXPORT | TUNE,
     "load C functions, policies and back ends from a library"},
    {"--policy", "P", WORD, FIELD(policy), COMPILING | TUNE,
     "what orders the steps, such as heft (default: steal)"},
    {"--threads", "N", NUMBER, FIELD(threads), COMPILING | TUNE,
     "worker threads, or 0 for none (default: one per core)", .maximum = GR_MAX_THREADS},
    {"--hint", "H", WORD, FIELD(hint), COMPILING, "back ends to prefer, such as opencl,cpu"},
    {"--costs", "FILE", WORD, FIELD(costs), COMPILING,
     "keep what --hint auto measures in this file"},
    {"--config", "PATH", WORD, FIELD(configurations), READING,
     "approximation configurations, from HPVM or graphrun tune"},
    {"--use", "NAME", WORD, FIELD(use), READING, "the one of them to use (default: the first)"},
    {"--strict", NULL, SWITCH, FIELD(strict), COMPILING, "fail if a hint cannot be met"},
    {"--rounding", "MODE", WORD, FIELD(rounding), COMPILING | EXPORT | TUNE,
     "of int8 sums: onnx (default), or fixed as in CMSIS-NN"},
    {"--no-winograd", NULL, SWITCH, FIELD(no_winograd), COMPILING | TUNE,
     "keep 3x3 convolutions to their direct sums"},
    {"--isa", "NAME", WORD, FIELD(instruction_set), COMPILING | TUNE,
     "portable, avx2[-vnni], avx512[-vnni] or neon[-dotprod|-i8mm]"},
    {"--opencl-device", "TEXT", WORD, FIELD(opencl_device), COMPILING | DEVICES,
     "part of its name (default: the strongest GPU)"},
    {"--limit", "NAME=N", WORDS, FIELD(limits), COMPILING | EXPORT | TUNE,
     "as memory=2G; or file, nodes, nesting, rank, pixels"},
    {"--help", NULL, SWITCH, FIELD(help), EVERY_COMMAND, "print this help", .short_name = "-h"},
    {"--version", NULL, SWITCH, FIELD(version), EVERY_COMMAND, "print the version"},
    {0},
};

static gr_status perform_command(const options *given, gr_error *error)
{
    environment shared;
    gr_status status = open_environment(given, &shared, error);
    if (status == GR_OK)
        status = save_trace(&shared, given->command->perform(&shared, error), error);
    status = save_costs(&shared, status, error);
    close_environment(&shared);
    return status;
}

static gr_status perform(const options *given, gr_error *error)
{
    if (given->help)
        print_help(given->command);
    else if (given->version)
        printf("graphrun %s\n", gr_version());
    else
        return perform_command(given, error);
    return GR_OK;
}

int main(int argc, char **argv)
{
    start_program("graphrun");
    options given = {.threads = GR_ALL_CORES, .runs = 100, .max_loss = -1, .seconds = 120};
    gr_error error = {0};
    gr_status status = parse_options(argc - 1, argv + 1, &given, &error);
    if (status == GR_OK)
        status = perform(&given, &error);
    release_options(&given);

    mention_limit_flag(status, &error);
    return finish_program(status, &error, given.command->name);
}
