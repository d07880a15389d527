#include "support/ledger.h"
#include "support/testing.h"

#include "base/half.h"
#include "base/names.h"
#include "base/sized.h"
#include "base/tensor.h"

#include <math.h>
#include <string.h>

TEST(errors_take_a_context_and_lose_control_characters)
{
    gr_error error;
    gr_status status = GRI_FAIL(&error, GR_INVALID, "no op '%s'", "a\x1b[2J\nb");
    assert_int_equal(GRI_IN_CONTEXT(status, &error, "node %d", 3), GR_INVALID);
    assert_string_equal(error.message, "node 3: no op 'a?[2J?b'");
}

TEST(a_long_message_ends_in_an_ellipsis)
{
    gr_error error;
    gri_error_set(&error, GR_INVALID, "%2000s", "");
    gri_error_append(&error, "more");
    assert_int_equal(strlen(error.message), sizeof error.message - 1);
    assert_string_equal(error.message + sizeof error.message - 5, " ...");
}

TEST(an_arena_returns_all_that_it_took_and_held)
{
    ledger books = {0};
    gr_allocator allocator = ledger_allocator(&books);
    gri_arena arena = gri_arena_make(&allocator);
    GRI_LIST(size_t) list = {0};
    for (size_t i = 0; i < 100000; i++)
        require(GRI_PUSH(&arena, &list, i * i));
    assert_int_equal(list.items[999], 998001);
    assert_non_null(gri_arena_hold(&arena, gri_blob_create(&allocator, 10)));
    assert_null(gri_arena_allocate(&arena, SIZE_MAX / 2, 4));
    gri_arena_free(&arena);
    assert_int_equal(books.outstanding, 0);
}

TEST(a_blob_finds_what_was_derived_from_it_by_the_whole_key)
{
    gri_blob *source = gri_blob_create(NULL, 8);
    gri_blob *derived = gri_blob_create(NULL, 8);
    require(gri_blob_remember(source, "abc", 3, derived));
    gri_blob_release(derived);
    assert_null(gri_blob_find_derived(source, "ab", 2));
    assert_null(gri_blob_find_derived(source, "abd", 3));
    gri_blob *found = gri_blob_find_derived(source, "abc", 3);
    gri_blob_release(source);
    assert_ptr_equal(found, derived);
    assert_int_equal(found->references, 1);
    gri_blob_release(found);
}

TEST(names_are_found_after_the_table_has_grown)
{
    gri_arena arena = {0};
    gri_names names = {0};
    static char items[1000];
    for (int i = 0; i < 1000; i++)
        require(gri_names_put(&names, &arena, gri_arena_format(&arena, "n%d", i), &items[i]));
    assert_ptr_equal(gri_names_find(&names, "n617"), &items[617]);
    assert_null(gri_names_find(&names, "n1000"));
    gri_arena_free(&arena);
}

static const char *nearest(const char *typed)
{
    static const char *const candidates[] = {"strides", "pads", "group", "Conv"};
    gri_suggestion suggestion = {.typed = typed};
    for (size_t i = 0; i < GRI_COUNT(candidates); i++)
        gri_suggestion_offer(&suggestion, candidates[i]);
    return suggestion.nearest;
}

TEST(only_a_near_name_is_suggested)
{
    assert_string_equal(nearest("stride"), "strides");
    assert_string_equal(nearest("gruop"), "group");
    assert_string_equal(nearest("CONV"), "Conv");
    assert_null(nearest("banana"));
    assert_null(nearest(""));
}

TEST(structs_of_other_releases_are_read_or_refused)
{
    struct {
        size_t size;
        size_t fields[2];
    } newer = {sizeof newer, {7, 0}}, ours;
    gri_first_layout first = {"struct", 2 * sizeof(size_t)};
    gr_error error;
    assert_ok(gri_sized_read_as(first, &ours, 2 * sizeof(size_t), &newer, &error), error);
    assert_int_equal(ours.fields[0], 7);
    newer.fields[1] = 1;
    assert_fails(gri_sized_read_as(first, &ours, 2 * sizeof(size_t), &newer, &error), error,
                 GR_UNSUPPORTED, "does not have");
    newer.size = 2 * sizeof(size_t);
    assert_ok(gri_sized_read_as(first, &ours, sizeof ours, &newer, &error), error);
    assert_int_equal(ours.fields[1], 0);
    newer.size = sizeof(size_t);
    assert_fails(gri_sized_read_as(first, &ours, sizeof ours, &newer, &error), error, GR_INVALID,
                 "sizeof");
}

TEST(impossible_tensors_are_refused)
{
    gr_tensor *tensor;
    gr_error error;
    assert_fails(gr_tensor_create(GR_FLOAT32, GR_INTS(2, -3), &tensor, &error), error, GR_INVALID,
                 "axis 1 has the negative extent -3");
    assert_fails(gr_tensor_create(GR_INT8, GR_INTS(1, 1, 1, 1, 1, 1, 1, 1, 1), &tensor, &error),
                 error, GR_OVER_LIMIT, "rank 9");
    assert_fails(gr_tensor_create(GR_INT8, GR_INTS(0, INT64_MAX, INT64_MAX), &tensor, &error),
                 error, GR_OVER_LIMIT, "too large");
    assert_fails(gr_tensor_create((gr_type)8, NULL, 0, &tensor, &error), error, GR_INVALID,
                 "not an element type");
}

TEST(halves_survive_a_round_trip_and_ties_go_to_even)
{
    for (uint32_t bits = 0; bits <= UINT16_MAX; bits++) {
        float value = gri_half_to_float((uint16_t)bits);
        if (!isnan(value))
            assert_int_equal(gri_half_from_double(value), bits);
    }
    assert_true(gri_half_to_float(0xc500) == -5 && gri_half_to_float(1) == 0x1p-24F);
    assert_int_equal(gri_half_from_double(2049), 0x6800);
    assert_int_equal(gri_half_from_double(2051), 0x6802);
    assert_int_equal(gri_half_from_double(65519.9), 0x7bff);
    assert_int_equal(gri_half_from_double(65520), 0x7c00);
    assert_int_equal(gri_half_from_double(0x1p-25), 0);
}

TEST(every_status_has_a_name)
{
    assert_string_equal(gr_status_name(GR_OK), "ok");
    assert_string_equal(gr_status_name(GR_OVER_LIMIT), "over_limit");
    assert_string_equal(gr_status_name(GR_NO_DEVICE), "no_device");
    for (int status = GR_OK; status <= GR_NO_DEVICE; status++)
        assert_string_not_equal(gr_status_name((gr_status)status), "unknown");
    assert_string_equal(gr_status_name((gr_status)-1), "unknown");
    assert_string_equal(gr_status_name((gr_status)1000), "unknown");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(errors_take_a_context_and_lose_control_characters),
        cmocka_unit_test(a_long_message_ends_in_an_ellipsis),
        cmocka_unit_test(an_arena_returns_all_that_it_took_and_held),
        cmocka_unit_test(a_blob_finds_what_was_derived_from_it_by_the_whole_key),
        cmocka_unit_test(names_are_found_after_the_table_has_grown),
        cmocka_unit_test(only_a_near_name_is_suggested),
        cmocka_unit_test(structs_of_other_releases_are_read_or_refused),
        cmocka_unit_test(impossible_tensors_are_refused),
        cmocka_unit_test(halves_survive_a_round_trip_and_ties_go_to_even),
        cmocka_unit_test(every_status_has_a_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
