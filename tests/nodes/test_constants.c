/* Constant, ConstantOfShape, Shape, Size and Range. */
#include "nodes/harness.h"

TEST(a_constants_type_follows_its_attributes_name)
{
    assert_gives("Constant value={uint8 [1,2] 3 4}", NULL, "uint8 [1,2] 3 4");
    assert_gives("Constant value_int=3", NULL, "int64 [] 3");
    assert_gives("Constant value_ints=[3,4]", NULL, "int64 [2] 3 4");
    assert_gives("Constant value_float=3", NULL, "[] 3");
    assert_gives("Constant value_floats=[0.5,4]", NULL, "[2] 0.5 4");
    assert_gives("Constant value_floats=[]", NULL, "[0]");
}

TEST(a_constant_has_one_numeric_value)
{
    assert_invalid("Constant", NULL, "exactly one attribute");
    assert_invalid("Constant value_int=1 value_float=1", NULL, "but has 2");
    assert_refuses("Constant value_string=cat", NULL, GR_UNSUPPORTED, "strings");
}

TEST(constant_of_shape_repeats_its_value)
{
    assert_gives("ConstantOfShape", INPUTS("int64 [2] 1 3"), "[1,3] 0 0 0");
    assert_gives("ConstantOfShape value={int16 [1] -2}", INPUTS("int64 [1] 7"),
                 "int16 [7] -2 -2 -2 -2 -2 -2 -2");
    assert_gives("ConstantOfShape value={float64 [] 0.1}", INPUTS("int64 [0]"), "float64 [] 0.1");
    assert_gives("ConstantOfShape", INPUTS("int64 [2] 0 3"), "[0,3]");
}

TEST(constant_of_shape_checks_both_shapes)
{
    assert_invalid("ConstantOfShape value={[2] 1 2}", INPUTS("int64 [1] 1"), "a single value");
    assert_invalid("ConstantOfShape", INPUTS("int64 [1] -4"), "negative extent -4");
    assert_refuses("ConstantOfShape", INPUTS("int64 [2] 4294967296 4294967296"), GR_OVER_LIMIT,
                   "too large");
}

TEST(shape_needs_no_data_and_clamps_its_range)
{
    assert_gives("Shape", INPUTS("[2,0,4]"), "int64 [3] 2 0 4");
    assert_gives("Shape start=1 end=-1", INPUTS("[2,3,4]"), "int64 [1] 3");
    assert_gives("Shape start=-9 end=9223372036854775807", INPUTS("[2,3]"), "int64 [2] 2 3");
    assert_gives("Shape start=2 end=1", INPUTS("[2,3,4]"), "int64 [0]");
    assert_gives("Shape", INPUTS("[]"), "int64 [0]");
}

TEST(size_needs_no_data)
{
    assert_gives("Size", INPUTS("bool [3,4]"), "int64 [] 12");
    assert_gives("Size", INPUTS("[]"), "int64 [] 1");
}

TEST(range_stops_before_its_limit)
{
    assert_gives("Range", INPUTS("[] 1", "[] 2", "[] 0.25"), "[4] 1 1.25 1.5 1.75");
    assert_gives("Range", INPUTS("int16 [] 10", "int16 [] 3", "int16 [] -3"), "int16 [3] 10 7 4");
    assert_gives("Range", INPUTS("int32 [] 3", "int32 [] 1", "int32 [] 1"), "int32 [0]");
    assert_gives("Range", INPUTS("[] 1", "[] 3", "[] -1"), "[0]");
}

TEST(range_survives_extreme_values)
{
    assert_gives("Range",
                 INPUTS("int64 [] -9223372036854775808", "int64 [] 9223372036854775807",
                        "int64 [] 9223372036854775807"),
                 "int64 [3] -9223372036854775808 -1 9223372036854775806");
    assert_invalid("Range", INPUTS("[] 0", "[] 1", "[] 0"), "must not be 0");
    assert_invalid("Range", INPUTS("[] 0", "[] nan", "[] 1"), "must be finite");
    assert_refuses("Range", INPUTS("[] 0", "[] 1e30", "[] 1"), GR_OVER_LIMIT, "too large");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_constants_type_follows_its_attributes_name),
        cmocka_unit_test(a_constant_has_one_numeric_value),
        cmocka_unit_test(constant_of_shape_repeats_its_value),
        cmocka_unit_test(constant_of_shape_checks_both_shapes),
        cmocka_unit_test(shape_needs_no_data_and_clamps_its_range),
        cmocka_unit_test(size_needs_no_data),
        cmocka_unit_test(range_stops_before_its_limit),
        cmocka_unit_test(range_survives_extreme_values),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
