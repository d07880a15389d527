/* The tiled matrix product agrees with three plain loops. */
#include "apps/spawn.h"

#define PROGRAM "build/examples/matrix_product"

static gr_tensor *save_random(const char *path, uint64_t *seed, const int64_t *shape, int rank)
{
    gr_tensor *tensor = random_tensor(seed, shape, rank);
    save_tensor(path, tensor->data, GR_FLOAT32, shape, rank);
    return tensor;
}

static void check_product(int rows, int depth, int columns)
{
    uint64_t seed = 1;
    gr_tensor *left = save_random("left.npy", &seed, GR_INTS(rows, depth));
    gr_tensor *right = save_random("right.npy", &seed, GR_INTS(depth, columns));
    expect_exit(0, PROGRAM, "left.npy", "right.npy", "product.npy");
    assert_string_equal(complaints, "");

    gr_tensor *product;
    gr_error error;
    assert_ok(gr_tensor_load("product.npy", &product, &error), error);
    require(product->type == GR_FLOAT32 && product->rank == 2);
    require(product->shape[0] == rows && product->shape[1] == columns);
    const float *a = left->data;
    const float *b = right->data;
    for (int i = 0; i < rows * columns; i++) {
        double sum = 0;
        for (int k = 0; k < depth; k++)
            sum += (double)a[i / columns * depth + k] * b[k * columns + i % columns];
        assert_floats_near((float *)product->data + i, FLOATS((float)sum), 1, 2e-5);
    }
    gr_tensor_destroy(left);
    gr_tensor_destroy(right);
    gr_tensor_destroy(product);
}

TEST(sizes_need_not_be_multiples_of_the_tile)
{
    check_product(1, 1, 1);
    check_product(5, 70, 3);
    check_product(17, 15, 33);
    check_product(32, 48, 16);
    check_product(131, 37, 150);
}

TEST(empty_matrices_give_an_empty_product_or_zeros)
{
    check_product(0, 4, 20);
    check_product(20, 0, 3);
}

TEST(factors_that_do_not_fit_are_refused)
{
    uint64_t seed = 2;
    gr_tensor_destroy(save_random("matrix.npy", &seed, GR_INTS(3, 4)));
    gr_tensor_destroy(save_random("vector.npy", &seed, GR_INTS(4)));
    expect_exit(1, PROGRAM, "matrix.npy", "matrix.npy", "product.npy");
    assert_contains(complaints, "right");
    expect_exit(1, PROGRAM, "matrix.npy", "vector.npy", "product.npy");
    assert_contains(complaints, "[4]");
    expect_exit(2, PROGRAM, "matrix.npy");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_FOLDER(sizes_need_not_be_multiples_of_the_tile),
        IN_FOLDER(empty_matrices_give_an_empty_product_or_zeros),
        IN_FOLDER(factors_that_do_not_fit_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
