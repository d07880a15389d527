/* Each command of both programs, with a full disk, a closed pipe, no thread, no memory, and Ctrl-C.
 * Commands write into the folder "out". */
#include "saboteur.h"

#include "apps/spawn.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define SCHEDBENCH "build/apps/schedbench/schedbench"
#define DEVICE " --plugin build/tests/test_device_plugin.so --opencl-device none"
#define TUNE GRAPHRUN " tune g.json --samples samples.npy --max-loss 1 -o out/a"
#define CHAIN " --shape chain --tasks 5"

typedef struct command {
    const char *line;
    const char *files[4]; /* that it replaces in "out" */
    bool has_threads;     /* it takes --threads */
} command;

static const command commands[] = {
    {GRAPHRUN " g.json -i x.npy --json -o out/a.npy --trace out/b", {"a.npy", "b"}, true},
    {GRAPHRUN " g.json -i frames --json -o out/", {"1.npy", "2.npy"}, true},
    {GRAPHRUN " bench g.json --runs 1 --trace out/a", {"a"}, true},
    {GRAPHRUN " inspect g.json", {0}, true},
    {GRAPHRUN " export g.json --target generic --name n --self-test -o out",
     {"n.c", "n.h", "n_test.c"}},
    {TUNE, {"a", "a.svg"}, true},
    {GRAPHRUN " check case >&2", {0}, true},
    {GRAPHRUN " devices --opencl-device none"},
    {GRAPHRUN " --help"},
    {SCHEDBENCH " run --task-ns 0 --runs 1" CHAIN, {0}, true},
    {SCHEDBENCH " simulate examples/scheduling/camera.json --frames 1 --policy heft"
                " --machine examples/scheduling/board.json"},
    {SCHEDBENCH " compare --seeds 1 --html out/a" CHAIN, {"a"}},
};
static const command *const commands_end = commands + sizeof commands / sizeof *commands;

enum {
    INTERRUPTED = 128 + SIGINT
};

static char last_line[1024];

static int prepare(void **state)
{
    enter_folder(state);
    write_identity_of("float32", "[1, 3]");
    static const float zeros[40][3];
    save_tensor("samples.npy", zeros, GR_FLOAT32, GR_INTS(40, 3));
    save_tensor("x.npy", zeros, GR_FLOAT32, GR_INTS(1, 3));
    expect_exit(0, "/bin/sh", "-c", "mkdir frames; cp x.npy frames/1.npy; cp x.npy frames/2.npy");
    expect_exit(0, "/bin/sh", "-c",
                "mkdir -p case/test_data_set_0; cp g.json case/model.onnx; cd case/test_data_set_0;"
                "cp ../../x.npy input_0.pb; cp ../../x.npy output_0.pb");
    return 0;
}
#define PREPARED(test) cmocka_unit_test_setup_teardown(test, prepare, leave_folder)

#define check(condition)                                                                           \
    ((condition)                                                                                   \
         ? (void)0                                                                                 \
         : stop_test(__FILE__, __LINE__, "%s, after %s\n%s", #condition, last_line, complaints))

/* Returns the exit status. Complaints come through a pipe, which no limit on files applies to. */
__attribute__((format(printf, 1, 2))) static int shell(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(last_line, sizeof last_line, format, arguments);
    va_end(arguments);
    char line[sizeof last_line + 64];
    snprintf(line, sizeof line, "exec 2>&1 >/dev/null; %s", last_line);
    free(complaints);
    complaints = calloc(4096, 1);
    FILE *pipe = popen(line, "r"); // NOLINT(cert-env33-c)
    require(pipe && complaints && fread(complaints, 1, 4095, pipe) < 4095);
    int status = pclose(pipe);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

/* Returns -1 if the program ended before the nth call. */
static int sabotaged(const char *line, const char *name, long nth)
{
    int status = shell("SABOTAGE='%s %ld' LD_PRELOAD=build/tests/faults/saboteur.so"
                       " LD_LIBRARY_PATH=.:$LD_LIBRARY_PATH exec %s",
                       name, nth, line);
    if (remove(SABOTAGE_MARK) == 0)
        return status;
    check(status == 0);
    return -1;
}

static const char *in_out(const char *name)
{
    static char path[64];
    snprintf(path, sizeof path, "out/%s", name);
    return path;
}

/* An export replaces only what starts as its own files do. */
static const char *old_text(const char *name)
{
    if (strcmp(name, "n_test.c") == 0)
        return "/* Runs n once, and returns 0 if its outputs are those of graphrun */";
    return strncmp(name, "n.", 2) == 0 ? "/* n: a network exported by graphrun */" : "old";
}

static void lay_old_files(const command *item)
{
    mkdir("out", 0700);
    for (const char *const *name = item->files; *name; name++)
        write_text(in_out(*name), old_text(*name));
}

/* Removes the command's files, and returns how many were still the old ones. There must be no
 * others. */
static int clear_files(const command *item)
{
    int old = 0;
    for (const char *const *name = item->files; *name; name++) {
        struct stat facts;
        old += stat(in_out(*name), &facts) == 0 && facts.st_size == (off_t)strlen(old_text(*name));
        remove(in_out(*name));
    }
    check(rmdir("out") == 0);
    return old;
}

static int count_files(const command *item)
{
    int count = 0;
    while (item->files[count])
        count++;
    return count;
}

TEST(output_that_nobody_can_take_is_reported)
{
    int ends[2];
    require(pipe(ends) == 0 && close(ends[0]) == 0 && ends[1] < 10);
    for (const command *item = commands; item < commands_end; item++) {
        lay_old_files(item);
        check(shell("%s >/dev/full", item->line) == 1);
        check(strstr(complaints, "cannot write to standard output: No space left"));
        check(shell("%s >&%d", item->line, ends[1]) == 1);
        check(strstr(complaints, "cannot write to standard output: Broken pipe"));
        clear_files(item);
    }
    close(ends[1]);
}

TEST(a_file_size_limit_leaves_the_old_files)
{
    for (const command *item = commands; item < commands_end; item++) {
        lay_old_files(item);
        check(shell("ulimit -f 0; %s", item->line) == (count_files(item) > 0));
        check(!count_files(item) || strstr(complaints, "cannot write it: file too large"));
        check(clear_files(item) == count_files(item));
    }
}

TEST(a_disk_that_fills_at_the_last_moment_leaves_the_old_file)
{
    static const char *const faults[] = {"fsync", "close", "rename"};
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
        for (const command *item = commands; item < commands_end; item++) {
            for (int nth = 1; nth <= count_files(item); nth++) {
                lay_old_files(item);
                check(sabotaged(item->line, faults[i], nth) == 1);
                check(strstr(complaints, "cannot write it: no space left"));
                check(clear_files(item) > 0);
            }
        }
    }
}

TEST(a_bundle_is_replaced_whole_or_not_at_all)
{
    const command *export = &commands[4];
    lay_old_files(export);
    check(sabotaged(export->line, "fsync", 3) == 1);
    check(clear_files(export) == 3);
    lay_old_files(export);
    check(sabotaged(export->line, "rename", 2) == 1 && access("out/n.c", F_OK) != 0);
}

TEST(costs_that_cannot_be_saved_are_reported)
{
    check(shell("mkdir out") == 0);
    const char *line = GRAPHRUN " inspect " REFERENCE_GRAPH " --hint auto --costs out/a" DEVICE;
    check(sabotaged(line, "fsync", 1) == 1 && strstr(complaints, "out/a: cannot write it"));
    line = SCHEDBENCH " simulate " REFERENCE_GRAPH " --policy heft --costs out/a";
    check(sabotaged(line, "fsync", 1) == 1 && strstr(complaints, "out/a: cannot write it"));
    check(rmdir("out") == 0);
}

TEST(a_thread_that_cannot_start_is_reported)
{
    for (const command *item = commands; item < commands_end; item++) {
        char line[256];
        snprintf(line, sizeof line, "%s --threads 3", item->line);
        for (int nth = 1; item->has_threads && nth <= 3; nth++) {
            lay_old_files(item);
            check(sabotaged(line, "thread", nth) == 1 && strstr(complaints, "of 3 cannot start"));
            check(clear_files(item) == count_files(item));
        }
    }
    check(sabotaged(GRAPHRUN " bench g.json --beside g.json --threads 1", "thread", 2) == 1);
    check(strstr(complaints, "cannot start a thread"));
}

TEST(ctrl_c_during_a_write_leaves_no_temporary_file)
{
    for (const command *item = commands; item < commands_end; item++) {
        for (int nth = 1; nth <= count_files(item); nth++) {
            lay_old_files(item);
            int status = sabotaged(item->line, "interrupt-writing", nth);
            int old = clear_files(item);
            check(status == INTERRUPTED || (status == 0 && old == 0));
        }
    }
}

/* These start threads: as they are loaded, or as they are opened. */
TEST(no_thread_of_a_driver_takes_ctrl_c_during_a_write)
{
    static const char *const drivers[] = {
        "test,cpu --plugin build/tests/test_device_plugin.so",
        "npu,cpu --plugin build/examples/npu.so",
        "opencl,cpu",
    };
    write_sum_graph();
    for (size_t i = 0; i < sizeof drivers / sizeof *drivers; i++) {
        char line[256];
        snprintf(line, sizeof line, GRAPHRUN " sum.json -i a.npy -o sum=out/a.npy --hint %s",
                 drivers[i]);
        const command item = {line, {"a.npy"}};
        lay_old_files(&item);
        check(sabotaged(line, "interrupt-writing", 1) == INTERRUPTED);
        check(clear_files(&item) == 0);
    }
}

/* Left alone, each would outlast the test's time limit. */
TEST(ctrl_c_ends_a_long_command)
{
    static const char *const lines[] = {
        GRAPHRUN " bench g.json --runs 100000 --rate 1 --trace out/a",
        SCHEDBENCH " run --task-ns 10000000 --runs 100000" CHAIN,
        SCHEDBENCH " compare --shape random --tasks 300 --seeds 10000 --html out/a",
    };
    check(shell("mkdir out") == 0);
    for (size_t i = 0; i < sizeof lines / sizeof *lines; i++)
        check(sabotaged(lines[i], "interrupt-working", 30) == INTERRUPTED);
    check(rmdir("out") == 0);
}

TEST(after_ctrl_c_tune_writes_what_it_has)
{
    static float samples[40][28 * 28];
    uint64_t seed = 1;
    random_floats(&seed, *samples, sizeof samples / sizeof(float));
    save_tensor("samples.npy", samples, GR_FLOAT32, GR_INTS(40, 1, 28, 28));
    const char *line =
        GRAPHRUN " tune " CLASSIFIER " --samples samples.npy --max-loss 50 --time 10000 -o a";
    check(sabotaged(line, "interrupt-working", 3000) == 0 && strstr(complaints, "best so far"));
    succeeds("inspect", CLASSIFIER, "--config", "a");
}

/* To be quick, it takes every allocation only if EVERY_ALLOCATION is set. */
TEST(a_lack_of_memory_is_reported)
{
    long stride = getenv("EVERY_ALLOCATION") ? 1 : 13;
    /* These crash when an allocation of their own fails, so files that cannot load hide them. */
    write_text("libOpenCL.so.1", "");
    write_text("libopenblas.so.0", "");
    for (const command *item = commands; item < commands_end; item++) {
        int status = 0;
        for (long nth = 1; status >= 0; nth += stride) {
            lay_old_files(item);
            status = sabotaged(item->line, "allocation", nth);
            check(status <= 0 || (status == 1 && (strstr(complaints, "memory") ||
                                                  strstr(complaints, "cannot start"))));
            check(clear_files(item) == 0 || status == 1);
        }
    }
}

int main(void)
{
    signal(SIGINT, SIG_DFL); /* either may be ignored by what started the test */
    signal(SIGPIPE, SIG_DFL);
    const struct CMUnitTest tests[] = {
        PREPARED(output_that_nobody_can_take_is_reported),
        PREPARED(a_file_size_limit_leaves_the_old_files),
        PREPARED(a_disk_that_fills_at_the_last_moment_leaves_the_old_file),
        PREPARED(a_bundle_is_replaced_whole_or_not_at_all),
        PREPARED(costs_that_cannot_be_saved_are_reported),
        PREPARED(a_thread_that_cannot_start_is_reported),
        PREPARED(ctrl_c_during_a_write_leaves_no_temporary_file),
        PREPARED(no_thread_of_a_driver_takes_ctrl_c_during_a_write),
        PREPARED(ctrl_c_ends_a_long_command),
        PREPARED(after_ctrl_c_tune_writes_what_it_has),
        PREPARED(a_lack_of_memory_is_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
