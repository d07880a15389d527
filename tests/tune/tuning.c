/* The tuner on a small network, with a made-up clock and made-up speeds. */
#include "support/graphs.h"

#include "tune/trials.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    SAMPLES = 200,
    SIDE = 8,
    SAMPLE_FLOATS = 2 * SIDE * SIDE,
    CLASSES = 4,
    SECOND_CONV = 1, /* its line */
};

typedef struct rig {
    gr_runtime *runtime;
    gr_graph *graph;
    float data[SAMPLES][SAMPLE_FLOATS];
    gr_tensor input;
    gri_tuning_options options;
    gri_tuning tuning;

    uint64_t clock;
    uint64_t tick;                   /* what each reading of the clock takes */
    double savings[GRI_IN_INT8 + 1]; /* of a convolution's knob, out of 1 ms in all */
    bool only_second_saves;
    double interrupts_above; /* a speed-up */
    gri_haste haste;
} rig;

static uint64_t read_clock(void *user)
{
    rig *state = user;
    return state->clock += state->tick;
}

static double made_up_ms(void *user, const gri_configuration *configuration)
{
    const rig *state = user;
    double ms = 1;
    for (size_t i = 0; i < configuration->lines.count; i++) {
        gri_setting first = configuration->lines.items[i].settings[0];
        if (first.op == GRI_HPVM_CONV)
            ms -= state->savings[first.knob.kind] *
                  (state->only_second_saves && i != SECOND_CONV ? -1 : 1);
    }
    return ms;
}

static gri_haste interrupt(void *user, const gri_tuning_progress *progress)
{
    const rig *state = user;
    return progress->best_speedup > state->interrupts_above ? state->haste : GRI_GO_ON;
}

static gr_node *add_layer(gr_node *root, uint64_t *seed, const char *name, gr_node *from,
                          int64_t channels)
{
    gr_node *weights = add_random(root, seed, -0.5f, 0.5f, (int64_t[]){CLASSES, channels, 3, 3}, 4);
    gr_node *bias = add_random(root, seed, -0.1f, 0.1f, (int64_t[]){CLASSES}, 1);
    return add_op(root, name, "Conv", from, weights, bias);
}

static int set_up(void **slot)
{
    rig *state = *slot = calloc(1, sizeof(rig));
    require(state);
    gr_error error;
    assert_ok(gr_runtime_create(2, NULL, &state->runtime, &error), error);
    state->graph = gr_graph_create();
    uint64_t seed = 1;
    gr_node *root = gr_root(state->graph);
    gr_node *image = add_source(root, "image", (int64_t[]){GR_ANY, 2, SIDE, SIDE}, 4);
    gr_node *first = add_op(root, "relu", "Relu", add_layer(root, &seed, "first", image, 2));
    add_result(root, add_layer(root, &seed, "second", first, CLASSES), "features");

    random_floats(&seed, state->data[0], sizeof state->data / sizeof(float));
    state->input = (gr_tensor){state->data, GR_FLOAT32, 4, {1, 2, SIDE, SIDE}};
    state->options = (gri_tuning_options){
        .samples = {&state->input, 1, SAMPLES, 1},
        .max_loss = 100,
        .seconds = 1000,
        .hooks = {interrupt, read_clock, made_up_ms, state},
    };
    state->tick = 1000;
    return 0;
}

static int tear_down(void **slot)
{
    rig *state = *slot;
    gr_configurations_destroy(state->tuning.configurations);
    gr_graph_destroy(state->graph);
    gr_runtime_destroy(state->runtime);
    free(state);
    return 0;
}

/* Gives the fastest. */
static const gri_configuration *tune(rig *state)
{
    gr_error error;
    gr_configurations_destroy(state->tuning.configurations);
    assert_ok(gri_tune(state->runtime, state->graph, &state->options, &state->tuning, &error),
              error);
    const gr_configurations *all = state->tuning.configurations;
    assert_string_equal(all->list.items->stated.name, "exact");
    assert_true(all->baseline_ms == 1 && all->list.items->stated.speedup == 1);
    for (size_t i = 1; i < all->list.count; i++) {
        const gr_configuration *stated = &all->list.items[i].stated;
        assert_true(stated->speedup > all->list.items[i - 1].stated.speedup);
        assert_true(i == 1 || stated->loss >= all->list.items[i - 1].stated.loss);
        assert_true(stated->loss <= state->options.max_loss);
    }
    return &all->list.items[all->list.count - 1];
}

static gri_knob_kind kind_of(const gri_configuration *configuration, size_t line)
{
    return configuration->lines.items[line].settings[0].knob.kind;
}

static void the_margin_is_about_the_binomials(void **slot)
{
    (void)slot;
    /* Clopper and Pearson's 90% bounds for 0, 5 and 50 in 1000. */
    static const double known[][2] = {{0, 0.230}, {5, 0.926}, {50, 5.998}};
    for (size_t i = 0; i < GRI_COUNT(known); i++) {
        gri_tally tally = {1000, .loss = known[i][0], .squared_loss = known[i][0]};
        assert_float_equal(gri_loss_bound(&tally, 1.2816), known[i][1], 0.04);
    }
}

static void answers_are_scored_against_the_exact_ones(void **slot)
{
    (void)slot;
    gri_answer_part parts[] = {{2, true}, {2, false}};
    gri_scoring scoring = {GRI_BY_VALUE, {parts, 2}, 4};
    const float exact[] = {3, 4, 7, 8};
    static const struct {
        float answer[4];
        double points;
    } cases[] = {
        {{3, 4, 7, 8}, 0}, {{3, 4.5f, 7, 8}, 10}, {{3, 4.5f, 7, 9}, 50}, {{NAN, 4, 7, 8}, 100}};
    for (size_t i = 0; i < GRI_COUNT(cases); i++) {
        gri_tally tally = {0};
        gri_tally_answer(&scoring, cases[i].answer, exact, NULL, &tally);
        assert_float_equal(gri_loss_bound(&tally, 0), cases[i].points, 1e-4);
    }

    scoring.metric = GRI_BY_CLASS;
    const float flipped[] = {5, 4, 0, 0};
    gri_tally tally = {0};
    gri_tally_answer(&scoring, flipped, exact, NULL, &tally);
    assert_true(tally.loss == 1 && tally.score == 0);
    gri_tally_answer(&scoring, flipped, exact, &(int64_t){0}, &tally);
    assert_true(tally.loss == 0 && tally.score == 1 && tally.squared_loss == 2);
}

static void what_is_not_faster_is_left_out(void **slot)
{
    rig *state = *slot;
    state->savings[GRI_IN_INT8] = -0.1;
    assert_string_equal(tune(state)->stated.name, "exact");
    assert_true(state->tuning.tried > 0);
    assert_false(state->tuning.configurations->has_model_hash);
}

static void a_knob_goes_only_where_it_pays(void **slot)
{
    rig *state = *slot;
    state->only_second_saves = true;
    for (gri_knob_kind kind = GRI_PERFORATE_ROWS; kind <= GRI_IN_INT8; kind += 3) {
        memset(state->savings, 0, sizeof state->savings);
        state->savings[kind] = 0.2;
        const gri_configuration *fastest = tune(state);
        assert_int_equal(kind_of(fastest, 0), GRI_WHOLE);
        assert_int_equal(kind_of(fastest, SECOND_CONV), kind);
        assert_float_equal(fastest->stated.speedup, 1.25, 1e-6);
    }
}

/* On noise, skipping work changes the values by tens of percent, and int8 by one or two. */
static void the_limit_decides_between_a_fast_knob_and_an_accurate_one(void **slot)
{
    rig *state = *slot;
    state->savings[GRI_IN_INT8] = 0.1;
    state->savings[GRI_SAMPLE_FILTER] = 0.25;
    assert_float_equal(tune(state)->stated.speedup, 2, 1e-6);
    assert_true(state->tuning.configurations->list.count > 2);

    state->options.max_loss = 8;
    const gri_configuration *fastest = tune(state);
    assert_float_equal(fastest->stated.speedup, 1.25, 1e-6);
    assert_true(fastest->stated.loss > 0);
    assert_true(state->tuning.configurations->has_model_hash);

    state->options.max_loss = 0;
    assert_string_equal(tune(state)->stated.name, "exact");
}

static void kept_to_hpvm_it_writes_nothing_of_ours(void **slot)
{
    rig *state = *slot;
    state->savings[GRI_IN_INT8] = 0.4;
    state->savings[GRI_PERFORATE_COLUMNS] = 0.1;
    state->options.keeps_to_hpvm = true;
    assert_float_equal(tune(state)->stated.speedup, 1.25, 1e-6);
    assert_false(state->tuning.configurations->has_model_hash);
    assert_int_equal(state->tuning.configurations->ranges.count, 0);
}

/* Held-out samples that are far beyond the others' range must be clipped by int8, and noticed. */
static void held_out_samples_reach_only_the_last_check(void **slot)
{
    rig *state = *slot;
    state->savings[GRI_IN_INT8] = 0.25;
    gr_error error;
    gri_tuner tuner = {state->runtime, state->graph, &state->options, .error = &error};
    assert_ok(gri_open_tuner(&tuner), error);
    for (size_t i = SAMPLES / 2; i < SAMPLES; i++)
        for (size_t j = 0; j < SAMPLE_FLOATS; j++)
            state->data[tuner.order[i]][j] *= 10;
    gri_close_tuner(&tuner);

    assert_true(tune(state)->stated.loss > 50);
    assert_true(gri_find_calibration(state->tuning.configurations, 1)->inputs[0].high < 1.1f);
    state->options.max_loss = 8;
    assert_string_equal(tune(state)->stated.name, "exact");
}

static void a_fixed_batch_gives_the_same_figures(void **slot)
{
    rig *state = *slot;
    state->savings[GRI_PERFORATE_ROWS] = 0.1;
    double loss = tune(state)->stated.loss;
    assert_true(loss > 1);
    state->input.shape[0] = 7;
    state->options.samples.batch = 7;
    assert_float_equal(tune(state)->stated.loss, loss, 0.01);
    assert_int_equal(state->tuning.held_out_count, SAMPLES / 2);
}

static void the_time_is_kept_and_a_result_given(void **slot)
{
    rig *state = *slot;
    for (size_t kind = GRI_PERFORATE_COLUMNS; kind <= GRI_IN_INT8; kind++)
        state->savings[kind] = 0.04 * (double)kind;
    state->tick = 1000000;
    state->options.seconds = 1;
    assert_true(tune(state)->stated.speedup > 1.5);
    assert_true(state->tuning.was_cut_short);
    assert_in_range(state->clock, 500000000, 1010000000);
}

static void an_interruption_keeps_the_best_so_far(void **slot)
{
    rig *state = *slot;
    state->savings[GRI_IN_INT8] = 0.1;
    state->savings[GRI_SAMPLE_FILTER] = 0.25;
    state->haste = GRI_WIND_UP;
    state->interrupts_above = 1.2;
    assert_float_equal(tune(state)->stated.speedup, 1.25, 1e-6);
    assert_int_equal(state->tuning.held_out_count, SAMPLES / 2);

    state->haste = GRI_STOP_NOW;
    state->interrupts_above = 0;
    gri_tuning none;
    gr_error error;
    assert_fails(gri_tune(state->runtime, state->graph, &state->options, &none, &error), error,
                 GR_CANCELLED, "stopped before");
}

#define ON_RIG(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_margin_is_about_the_binomials),
        cmocka_unit_test(answers_are_scored_against_the_exact_ones),
        ON_RIG(what_is_not_faster_is_left_out),
        ON_RIG(a_knob_goes_only_where_it_pays),
        ON_RIG(the_limit_decides_between_a_fast_knob_and_an_accurate_one),
        ON_RIG(kept_to_hpvm_it_writes_nothing_of_ours),
        ON_RIG(held_out_samples_reach_only_the_last_check),
        ON_RIG(a_fixed_batch_gives_the_same_figures),
        ON_RIG(the_time_is_kept_and_a_result_given),
        ON_RIG(an_interruption_keeps_the_best_so_far),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
