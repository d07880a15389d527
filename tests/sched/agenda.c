/* The scheduler under a policy, with its threads held where a race would leave them. */
#include "rig.h"

#include "sched/agenda.h"

enum {
    TASKS = 3
};

typedef struct relay {
    gri_job *job;
    atomic_uint completions;
    atomic_uint second_tiles; /* that the second launch has begun */
    atomic_uint observed;
} relay;

/* In the second launch the first task keeps its thread, so the straggler has to run the rest. */
static void run_tile(const void *argument, const gri_turn *turn)
{
    (void)argument;
    relay *race = turn->context;
    if (race->completions == 0)
        return;
    race->second_tiles++;
    if (turn->task == 0)
        reaches(&race->second_tiles, TASKS);
}

/* Another thread finishes the first launch and begins the second, before this one goes on. */
static gri_verdict straggle(const void *argument, const gri_turn *turn)
{
    (void)argument;
    relay *race = turn->context;
    if (race->completions > 0 || turn->task > 0)
        return GRI_FINISHED;
    gri_job_resume(race->job, turn->task);
    reaches(&race->second_tiles, 1);
    return GRI_LATER;
}

static void launch_observed(void *context, gr_status stopped)
{
    (void)stopped;
    relay *race = context;
    if (race->completions++ == 0)
        gri_job_launch(race->job, &(gri_terms){0, GR_FOREVER, GR_FOREVER, .observed = true});
}

static void observe(const void *argument, const gri_turn *turn, uint64_t start, uint64_t end)
{
    (void)argument;
    ((relay *)turn->context)->observed += start <= end;
}

TEST(a_thread_that_is_left_over_from_one_launch_keeps_the_terms_of_the_next)
{
    static const gri_behaviour behaviour = {.run_tile = run_tile, .conclude = straggle};
    gr_error error;
    gri_arena arena = {0};
    gri_program program;
    assert_ok(gri_program_start(&program, &arena, TASKS, &error), error);
    for (int i = 0; i < TASKS; i++)
        program.tasks[i] = (gri_task){&behaviour, NULL, 1};
    assert_ok(gri_program_link(&program, &arena, NULL, 0, &error), error);
    gri_guidance guidance = {.queue = {&(gr_problem){.processor_count = 2, .task_count = TASKS}}};
    assert_ok(gr_registry_find_policy(NULL, "fifo", &guidance.policy, &error), error);
    program.guidance = &guidance;

    gri_scheduler *scheduler;
    assert_ok(gri_scheduler_create(NULL, 2, NULL, (gri_worker_hook){0}, &scheduler, &error), error);
    relay race = {0};
    gri_owner owner = {&race, .on_done = launch_observed, .on_tile = observe};
    assert_ok(gri_job_create(scheduler, &program, &owner, &race.job, &error), error);
    gri_job_launch(race.job, &(gri_terms){0, GR_FOREVER, GR_FOREVER});
    require(reaches(&race.completions, 2));
    gri_job_destroy(race.job);
    gri_scheduler_destroy(scheduler);
    gri_arena_free(&arena);
    assert_int_equal(race.observed, TASKS);
}

/* ---- What goes before the agenda. Each task's argument is a letter. */

typedef struct story {
    gri_job *job;
    atomic_uint begun; /* tiles */
    atomic_uint shared_tiles;
    atomic_uint ended;
    char letters[8];
} story;

/* 'w' waits for the first tile of 't', and that for the second. 'r' resumes task 0. */
static void tell(const void *argument, const gri_turn *turn)
{
    story *told = turn->context;
    char letter = *(const char *)argument;
    if (letter != 'w')
        told->letters[told->begun++] = letter;
    if (letter == 'w')
        reaches(&told->shared_tiles, 1);
    if (letter == 't' && told->shared_tiles++ == 0)
        reaches(&told->shared_tiles, 2);
    if (letter == 'r')
        gri_job_resume(told->job, 0);
}

static const gri_behaviour telling = {.run_tile = tell};

static void note_end(void *context, gr_status stopped)
{
    (void)stopped;
    ((story *)context)->ended++;
}

/* Of four tasks, the last follows the first. */
static void assert_story(uint32_t workers, const gri_task *tasks, const double *ranks,
                         const char *expected)
{
    static const gr_booking anywhere[] = {{GR_NONE}, {GR_NONE}, {GR_NONE}, {GR_NONE}};
    gr_error error;
    gri_arena arena = {0};
    gri_program program;
    assert_ok(gri_program_start(&program, &arena, 4, &error), error);
    for (int i = 0; i < 4; i++)
        program.tasks[i] = tasks[i];
    assert_ok(gri_program_link(&program, &arena, &(gri_dependency){0, 3}, 1, &error), error);
    gr_problem problem = {.processor_count = workers, .task_count = 4};
    program.guidance = &(gri_guidance){&(gr_policy){0}, {&problem, NULL, ranks, anywhere}};
    gri_scheduler *scheduler = start(workers);
    story told = {0};
    assert_ok(gri_job_create(scheduler, &program, &(gri_owner){&told, .on_done = note_end},
                             &told.job, &error),
              error);
    launch(told.job, 0, GR_FOREVER);
    require(reaches(&told.ended, 1));
    gri_job_destroy(told.job);
    gri_scheduler_destroy(scheduler);
    gri_arena_free(&arena);
    assert_string_equal(told.letters, expected);
}

TEST(a_thread_helps_with_tiles_before_it_takes_a_task_that_ranks_lower)
{
    const gri_task tasks[] = {
        {&telling, "w", 1}, {&telling, "t", 2}, {&telling, "x", 1}, {&telling, "x", 1}};
    assert_story(2, tasks, (double[]){4, 3, 2, 1}, "ttxx");
    assert_story(2, tasks, (double[]){5, 3, 2, 4}, "txtx");
}

static gri_verdict defer(const void *argument, const gri_turn *turn)
{
    (void)argument, (void)turn;
    return GRI_LATER;
}

TEST(the_successor_of_a_resumed_task_is_ranked_before_the_next_choice)
{
    static const gri_behaviour deferring = {.run_tile = tell, .conclude = defer};
    const gri_task tasks[] = {
        {&deferring, "d", 1}, {&telling, "r", 1}, {&telling, "x", 1}, {&telling, "s", 1}};
    assert_story(1, tasks, (double[]){4, 2, 1, 3}, "drsx");
    assert_story(1, tasks, (double[]){4, 3, 2, 1}, "drxs");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_thread_that_is_left_over_from_one_launch_keeps_the_terms_of_the_next),
        cmocka_unit_test(a_thread_helps_with_tiles_before_it_takes_a_task_that_ranks_lower),
        cmocka_unit_test(the_successor_of_a_resumed_task_is_ranked_before_the_next_choice),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
