/* Reading and replacing whole files. */
#include "formats/file.h"
#include "formats/sandbox.h"

#include <dirent.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static const gri_bytes pieces[] = {{"new ", 4}, {NULL, 0}, {"text", 4}};

static void write_new_text(const char *path)
{
    gr_error error;
    assert_ok(gri_file_write(path, pieces, GRI_COUNT(pieces), &error), error);
}

static mode_t mode_of(const char *path)
{
    struct stat about;
    require(lstat(path, &about) == 0);
    return about.st_mode;
}

static int files_here(void)
{
    DIR *folder = opendir(".");
    require(folder);
    int count = 0;
    for (struct dirent *entry; (entry = readdir(folder));)
        count += strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
    closedir(folder);
    return count;
}

TEST(a_new_file_follows_the_umask)
{
    mode_t old = umask(027);
    write_new_text("out");
    umask(old);
    assert_string_equal(read_bytes("out", NULL), "new text");
    assert_int_equal(mode_of("out") & 0777, 0640);
    assert_int_equal(files_here(), 1);
}

TEST(a_replaced_file_keeps_its_permissions)
{
    write_text("out", "the old and longer text");
    assert_int_equal(chmod("out", 0664), 0);
    write_new_text("out");
    assert_string_equal(read_bytes("out", NULL), "new text");
    assert_int_equal(mode_of("out") & 0777, 0664);
}

TEST(a_failed_write_leaves_the_old_file_and_nothing_else)
{
    write_text("out", "old");
    struct rlimit old;
    require(getrlimit(RLIMIT_FSIZE, &old) == 0);
    signal(SIGXFSZ, SIG_IGN);
    require(setrlimit(RLIMIT_FSIZE, &(struct rlimit){6, old.rlim_max}) == 0);
    gr_error error;
    gr_status status = gri_file_write("out", pieces, GRI_COUNT(pieces), &error);
    require(setrlimit(RLIMIT_FSIZE, &old) == 0);
    assert_fails(status, error, GR_SYSTEM, "out: cannot write it: file too large");
    assert_string_equal(read_bytes("out", NULL), "old");
    assert_int_equal(files_here(), 1);
}

TEST(writing_goes_through_links_even_to_a_file_that_is_not_there_yet)
{
    require(mkdir("a", 0700) == 0 && mkdir("b", 0700) == 0);
    require(symlink("../b/second", "a/first") == 0 && symlink("target", "b/second") == 0);
    write_new_text("a/first");
    assert_string_equal(read_bytes("b/target", NULL), "new text");
    write_text("b/target", "old");
    write_new_text("a/first");
    assert_string_equal(read_bytes("b/target", NULL), "new text");
    assert_true(S_ISLNK(mode_of("a/first")) && S_ISLNK(mode_of("b/second")));
}

TEST(a_pipe_is_written_to_and_not_replaced)
{
    require(mkfifo("pipe", 0600) == 0);
    int reader = open("pipe", O_RDONLY | O_NONBLOCK);
    write_new_text("pipe");
    char text[16] = "";
    assert_int_equal(read(reader, text, sizeof text - 1), 8);
    close(reader);
    assert_string_equal(text, "new text");
    assert_true(S_ISFIFO(mode_of("pipe")));
}

/* As when a shell has redirected /dev/stdout with >>. */
TEST(a_descriptor_is_written_to_where_it_stands)
{
    write_text("log", "old, ");
    int descriptor = open("log", O_WRONLY | O_APPEND);
    char path[32];
    snprintf(path, sizeof path, "/dev/fd/%d", descriptor);
    require(symlink(path, "stdout") == 0);
    write_new_text("stdout");
    close(descriptor);
    assert_string_equal(read_bytes("log", NULL), "old, new text");
}

TEST(a_path_that_cannot_be_written_is_explained)
{
    gr_error error;
    require(mkdir("folder", 0700) == 0 && symlink("loop", "loop") == 0);
    assert_fails(gri_file_write("folder", pieces, 1, &error), error, GR_INVALID,
                 "folder: it is a folder");
    assert_fails(gri_file_write("absent/out", pieces, 1, &error), error, GR_SYSTEM,
                 "absent/out: cannot write it: no such file or directory");
    assert_fails(gri_file_write("loop", pieces, 1, &error), error, GR_SYSTEM, "symbolic links");
    assert_fails(gri_file_write("", pieces, 1, &error), error, GR_INVALID, "path is empty");
    assert_fails(gri_file_write(NULL, pieces, 1, &error), error, GR_INVALID, "path is NULL");
    assert_int_equal(files_here(), 2);
}

static void *feed_pipe(void *bytes)
{
    gri_file_write("pipe", bytes, 1, NULL);
    return NULL;
}

TEST(a_pipe_is_read_to_its_end)
{
    enum {
        COUNT = 100003
    };
    float *values = SANDBOX_NEW(float, COUNT);
    random_floats(&(uint64_t){1}, values, COUNT);
    gri_bytes sent = {values, COUNT * sizeof *values};
    pthread_t writer;
    require(mkfifo("pipe", 0600) == 0 && pthread_create(&writer, NULL, feed_pipe, &sent) == 0);
    gri_file file;
    gr_error error;
    assert_ok(gri_file_read("pipe", NULL, &file, &error), error);
    pthread_join(writer, NULL);
    assert_int_equal(file.bytes, sent.count);
    assert_memory_equal(file.data, values, sent.count);
    assert_int_equal(file.data[file.bytes], '\0');
    gri_file_release(&file);
}

TEST(a_path_that_cannot_be_read_is_explained)
{
    gri_file file;
    gr_error error;
    assert_fails(gri_file_read("absent", NULL, &file, &error), error, GR_SYSTEM,
                 "absent: cannot open it: no such file or directory");
    assert_fails(gri_file_read(".", NULL, &file, &error), error, GR_INVALID, ".: it is a folder");
    assert_fails(gri_file_read(NULL, NULL, &file, &error), error, GR_INVALID, "path is NULL");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(a_new_file_follows_the_umask),
        SANDBOXED(a_replaced_file_keeps_its_permissions),
        SANDBOXED(a_failed_write_leaves_the_old_file_and_nothing_else),
        SANDBOXED(writing_goes_through_links_even_to_a_file_that_is_not_there_yet),
        SANDBOXED(a_pipe_is_written_to_and_not_replaced),
        SANDBOXED(a_descriptor_is_written_to_where_it_stands),
        SANDBOXED(a_path_that_cannot_be_written_is_explained),
        SANDBOXED(a_pipe_is_read_to_its_end),
        SANDBOXED(a_path_that_cannot_be_read_is_explained),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
