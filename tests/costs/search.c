/* The search for a placement, on given costs. */
#include "support/testing.h"

#include "costs/search.h"

#include <math.h>

typedef struct puzzle {
    gri_arena arena;
    gri_outline outline;
    gri_prices prices;
    uint8_t *sites;
} puzzle;

/* Parcel 0 is the input, and unit i makes parcel i + 1. */
static void start_puzzle(puzzle *made, size_t unit_count, size_t site_count)
{
    *made = (puzzle){.prices = {&made->outline, site_count}};
    gri_outline *outline = &made->outline;
    made->prices.times = gri_arena_allocate(&made->arena, unit_count, sizeof *made->prices.times);
    made->sites = GRI_NEW(&made->arena, uint8_t, unit_count);
    require(made->prices.times && made->sites);
    require(GRI_EXTEND(&made->arena, &outline->units, unit_count));
    require(GRI_EXTEND(&made->arena, &outline->parcels, unit_count + 1));
    for (uint32_t i = 0; i <= unit_count; i++) {
        outline->parcels.items[i] =
            (gri_parcel){1, i > 0 ? i - 1 : GR_NONE, GR_NONE, i == unit_count};
        require(i == 0 || GRI_PUSH(&made->arena, &outline->units.items[i - 1].outputs, i));
    }
}

static void add_input(puzzle *made, uint32_t unit, uint32_t parcel)
{
    require(GRI_PUSH(&made->arena, &made->outline.units.items[unit].inputs, parcel));
    made->outline.parcels.items[parcel].last_reader = unit;
}

static bool is_read_on(const puzzle *given, const uint8_t *sites, uint32_t parcel, size_t site)
{
    for (size_t i = 0; i < given->outline.units.count; i++) {
        const gri_unit *unit = &given->outline.units.items[i];
        for (size_t port = 0; sites[i] == site && port < unit->inputs.count; port++)
            if (unit->inputs.items[port] == parcel)
                return true;
    }
    return site == 0 && given->outline.parcels.items[parcel].is_output;
}

/* Tensor by tensor: one download if it is wanted elsewhere, and an upload for each other site. */
static double plain_price(const puzzle *given, const uint8_t *sites)
{
    const gri_prices *prices = &given->prices;
    double total = 0;
    for (size_t i = 0; i < given->outline.units.count; i++)
        total += prices->times[i][sites[i]];
    for (uint32_t parcel = 0; parcel < given->outline.parcels.count; parcel++) {
        double bytes = given->outline.parcels.items[parcel].bytes;
        size_t home = parcel > 0 ? sites[parcel - 1] : 0;
        bool leaves = false;
        for (size_t site = 0; site < prices->site_count; site++) {
            if (site == home || !is_read_on(given, sites, parcel, site))
                continue;
            leaves = true;
            total += prices->up[site].latency + prices->up[site].time_per_byte * bytes;
        }
        if (leaves)
            total += prices->down[home].latency + prices->down[home].time_per_byte * bytes;
    }
    return total;
}

static double cheapest_of_all(const puzzle *given)
{
    uint8_t sites[16] = {0};
    double cheapest = INFINITY;
    for (size_t digit = 0; digit < given->outline.units.count;) {
        cheapest = fmin(cheapest, plain_price(given, sites));
        for (digit = 0; digit < given->outline.units.count; sites[digit++] = 0)
            if (++sites[digit] < given->prices.site_count)
                break;
    }
    return cheapest;
}

static void solve(puzzle *given)
{
    gr_error error;
    assert_ok(gri_search_placement(&given->prices, NULL, given->sites, &error), error);
}

/* Each unit reads up to three of the `reach` parcels before its own. All figures are whole, so that
 * sums are exact. */
static void make_random(puzzle *made, uint64_t *seed, int unit_count, int site_count, int reach)
{
    start_puzzle(made, (size_t)unit_count, (size_t)site_count);
    for (int site = 1; site < site_count; site++) {
        made->prices.up[site] = (gr_link){random_between(seed, 0, 20), random_between(seed, 0, 2)};
        made->prices.down[site] =
            (gr_link){random_between(seed, 0, 20), random_between(seed, 0, 2)};
    }
    for (int i = 0; i < unit_count; i++) {
        for (int site = 0; site < site_count; site++)
            made->prices.times[i][site] = site > 0 && random_between(seed, 0, 4) == 0
                                              ? INFINITY
                                              : (double)random_between(seed, 1, 100);
        for (int port = random_between(seed, 1, 3); port > 0; port--)
            add_input(made, (uint32_t)i,
                      (uint32_t)random_between(seed, i < reach ? 0 : i + 1 - reach, i));
        made->outline.parcels.items[i].bytes = random_between(seed, 1, 15);
        made->outline.parcels.items[i].is_output = random_between(seed, 0, 5) == 0;
    }
}

TEST(a_slow_unit_stays_between_fast_ones_if_copies_cost_more)
{
    puzzle chain;
    start_puzzle(&chain, 3, 2);
    for (uint32_t i = 0; i < 3; i++) {
        add_input(&chain, i, i);
        chain.prices.times[i][0] = i == 1 ? 10 : 100;
        chain.prices.times[i][1] = i == 1 ? 40 : 10;
    }
    chain.prices.up[1].latency = chain.prices.down[1].latency = 16;
    solve(&chain);
    assert_memory_equal(chain.sites, ((uint8_t[]){1, 1, 1}), 3);
    chain.prices.up[1].latency = chain.prices.down[1].latency = 14;
    solve(&chain);
    assert_memory_equal(chain.sites, ((uint8_t[]){1, 0, 1}), 3);
    gri_arena_free(&chain.arena);
}

TEST(a_tie_goes_to_the_host)
{
    puzzle chain;
    start_puzzle(&chain, 4, 3);
    for (uint32_t i = 0; i < 4; i++)
        add_input(&chain, i, i);
    solve(&chain);
    assert_memory_equal(chain.sites, ((uint8_t[]){0, 0, 0, 0}), 4);
    gri_arena_free(&chain.arena);
}

TEST(small_graphs_get_the_cheapest_placement_of_all)
{
    uint64_t seed = 1;
    for (int round = 0; round < affordable(300); round++) {
        puzzle small;
        int site_count = random_between(&seed, 2, 3);
        make_random(&small, &seed, random_between(&seed, 1, site_count == 2 ? 10 : 6), site_count,
                    4);
        solve(&small);
        double price = plain_price(&small, small.sites);
        assert_true(price == cheapest_of_all(&small));
        assert_true(price == gri_price_of(&small.prices, small.sites, (uint8_t[16]){0}));
        gri_arena_free(&small.arena);
    }
}

TEST(a_graph_too_wide_to_follow_still_gains_from_a_device)
{
    uint64_t seed = 2;
    puzzle wide;
    make_random(&wide, &seed, 300, 3, 100);
    double on_host = plain_price(&wide, wide.sites);
    solve(&wide);
    assert_true(plain_price(&wide, wide.sites) < on_host);
    gri_arena_free(&wide.arena);
}

TEST(a_long_chain_is_cut_where_the_faster_site_changes)
{
    enum {
        LENGTH = 100000
    };
    puzzle chain;
    start_puzzle(&chain, LENGTH, 2);
    chain.prices.up[1].latency = chain.prices.down[1].latency = 100;
    for (uint32_t i = 0; i < LENGTH; i++) {
        add_input(&chain, i, i);
        chain.prices.times[i][1 - i / 1000 % 2] = 1;
    }
    solve(&chain);
    for (size_t i = 0; i < LENGTH; i++)
        require(chain.sites[i] == i / 1000 % 2);
    gri_arena_free(&chain.arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_slow_unit_stays_between_fast_ones_if_copies_cost_more),
        cmocka_unit_test(a_tie_goes_to_the_host),
        cmocka_unit_test(small_graphs_get_the_cheapest_placement_of_all),
        cmocka_unit_test(a_graph_too_wide_to_follow_still_gains_from_a_device),
        cmocka_unit_test(a_long_chain_is_cut_where_the_faster_site_changes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
