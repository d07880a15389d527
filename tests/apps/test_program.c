/* How both programs end. */
#include "apps/spawn.h"

#include "program.h"

#include <sys/wait.h>
#include <unistd.h>

/* Unbuffered, the write fails at once and leaves nothing for the last flush to fail on. */
static int print_to_a_full_disk(void)
{
    if (!freopen("/dev/full", "w", stdout) || !freopen("said", "w", stderr))
        return 3;
    setvbuf(stdout, NULL, _IONBF, 0);
    puts("lost");
    int status = finish_program(GR_OK, NULL, "");
    fflush(stderr);
    return status;
}

TEST(a_failed_write_whose_cause_is_lost_is_given_no_cause)
{
    fflush(NULL);
    pid_t child = fork();
    if (child == 0)
        _exit(print_to_a_full_disk());
    int status = 0;
    require(child > 0 && waitpid(child, &status, 0) == child && WIFEXITED(status));
    assert_int_equal(WEXITSTATUS(status), 1);
    char *said = read_text("said");
    assert_string_equal(said, "graphrun: cannot write to standard output\n");
    free(said);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_FOLDER(a_failed_write_whose_cause_is_lost_is_given_no_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
