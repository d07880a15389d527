/* Tensors in .npy and ONNX files. */
#include "formats/model_writer.h"

#include <string.h>

static void write_npy(int version, const char *header, const void *data, size_t bytes)
{
    size_t start = version == 1 ? 10 : 12;
    size_t length = strlen(header);
    char *file = SANDBOX_NEW(char, start + length + bytes + 1);
    memcpy(file, "\x93NUMPY", sizeof "\x93NUMPY");
    file[6] = (char)version;
    file[8] = (char)length;
    memcpy(file + start, header, length + 1);
    memcpy(file + start + length, data, bytes);
    write_bytes("tensor", file, start + length + bytes);
}

static void assert_loads_as(gr_tensor expected)
{
    gr_tensor *tensor;
    gr_error error;
    assert_ok(gr_tensor_load("tensor", &tensor, &error), error);
    assert_tensor(tensor, expected);
    gr_tensor_destroy(tensor);
}

static void assert_refused(gr_status expected, const char *text)
{
    gr_tensor *tensor;
    gr_error error;
    assert_fails(gr_tensor_load("tensor", &tensor, &error), error, expected, text);
    assert_null(tensor);
    assert_memory_equal(error.message, "tensor: ", strlen("tensor: "));
}

static void save(gr_tensor tensor)
{
    gr_error error;
    assert_ok(gr_tensor_save(&tensor, "tensor", &error), error);
}

TEST(saving_gives_the_bytes_that_numpy_does)
{
    static const char start[] = "\x93NUMPY\x01\x00\x76\x00"
                                "{'descr': '<i2', 'fortran_order': False, 'shape': (3,), }";
    char expected[134];
    memset(expected, ' ', sizeof expected);
    memcpy(expected, start, sizeof start - 1);
    memcpy(expected + 127, (const char[]){'\n', 1, 0, -2, -1, 0, 1}, 7);
    save(gr_tensor_wrap((int16_t[]){1, -2, 256}, GR_INT16, GR_INTS(3)));
    size_t bytes;
    assert_memory_equal(read_bytes("tensor", &bytes), expected, sizeof expected);
    assert_int_equal(bytes, sizeof expected);
}

TEST(every_type_and_rank_is_read_back_as_saved)
{
    uint64_t seed = 1;
    uint8_t *data = SANDBOX_NEW(uint8_t, 8 << GR_MAX_RANK);
    for (size_t i = 0; i < 8 << GR_MAX_RANK; i++)
        data[i] = (uint8_t)random_between(&seed, 0, 1);
    for (gr_type type = GR_FLOAT32; type <= GR_UINT64; type++) {
        if (gr_type_size(type) == 0)
            continue;
        gr_tensor tensor = {data, type, (int)type % (GR_MAX_RANK + 1)};
        for (int axis = 0; axis < tensor.rank; axis++)
            tensor.shape[axis] = random_between(&seed, 1, 2);
        save(tensor);
        assert_loads_as(tensor);
    }
    gr_tensor empty = gr_tensor_wrap(NULL, GR_FLOAT32, GR_INTS(2, 0, 100000000));
    save(empty);
    assert_loads_as(empty);
}

TEST(a_bad_tensor_is_not_saved)
{
    gr_error error;
    gr_tensor tensor = gr_tensor_wrap(NULL, GR_FLOAT32, GR_INTS(2));
    write_text("tensor", "old");
    assert_fails(gr_tensor_save(&tensor, "tensor", &error), error, GR_INVALID, "data is NULL");
    assert_fails(gr_tensor_save(NULL, "tensor", &error), error, GR_INVALID, "tensor is NULL");
    assert_string_equal(read_bytes("tensor", NULL), "old");
}

TEST(npy_headers_are_read_in_every_version_and_spelling)
{
    static const char *const headers[] = {
        "{'descr': '<f4', 'fortran_order': False, 'shape': (1, 2), }    \n",
        "{\"shape\":(1,2,),\"fortran_order\":False,\"descr\":\"=f4\"}",
        "{ 'fortran_order' : False , 'descr' : 'f4' , 'shape' : ( 1L , 2L ) }\n",
    };
    for (int version = 1; version <= 3; version++) {
        for (size_t i = 0; i < GRI_COUNT(headers); i++) {
            write_npy(version, headers[i], (float[]){1.5F, -2}, 8);
            assert_loads_as(gr_tensor_wrap(FLOATS(1.5F, -2), GR_INTS(1, 2)));
        }
    }
}

TEST(fortran_order_and_big_endian_become_our_own)
{
    uint8_t stored[4][3][2][2];
    uint16_t expected[2][3][4];
    for (int i = 0; i < 2; i++) {
        for (int j = 0; j < 3; j++) {
            for (int k = 0; k < 4; k++) {
                expected[i][j][k] = (uint16_t)(0x100 * (i + 1) + 0x10 * j + k);
                stored[k][j][i][0] = (uint8_t)(i + 1);
                stored[k][j][i][1] = (uint8_t)(0x10 * j + k);
            }
        }
    }
    write_npy(1, "{'descr': '>u2', 'fortran_order': True, 'shape': (2, 3, 4)}", stored,
              sizeof stored);
    assert_loads_as(gr_tensor_wrap(expected, GR_UINT16, GR_INTS(2, 3, 4)));
    write_npy(1, "{'descr': '>f8', 'fortran_order': True, 'shape': ()}", "\x3f\xf8\0\0\0\0\0", 8);
    assert_loads_as(gr_tensor_wrap(&(double){1.5}, GR_FLOAT64, NULL, 0));
}

TEST(bools_become_zero_or_one)
{
    gr_tensor stored = gr_tensor_wrap((uint8_t[]){0, 1, 255}, GR_BOOL, GR_INTS(3));
    gr_tensor expected = gr_tensor_wrap((uint8_t[]){0, 1, 1}, GR_BOOL, GR_INTS(3));
    write_npy(1, "{'descr': '|b1', 'fortran_order': False, 'shape': (3,)}", stored.data, 3);
    assert_loads_as(expected);
    save_tensor(new_tensor(stored), "tensor");
    assert_loads_as(expected);
}

TEST(a_wrong_npy_file_is_explained)
{
#define HEADER(descr, shape) "{'descr': " descr ", 'fortran_order': False, 'shape': " shape "}"
    static const struct {
        const char *header;
        gr_status status;
        const char *text;
    } cases[] = {
        {HEADER("'<f4'", "(3,)"), GR_INVALID, "truncated: float32 [3] takes 12 bytes, but 8"},
        {HEADER("'<f4'", "(1,)"), GR_INVALID, "too long"},
        {HEADER("'<c8'", "(1,)"), GR_UNSUPPORTED, "'<c8'"},
        {HEADER("'|O'", "(1,)"), GR_UNSUPPORTED, "'|O'"},
        {HEADER("[('a', '<f4')]", "(2,)"), GR_UNSUPPORTED, "records"},
        {HEADER("'<f4'", "(-2,)"), GR_INVALID, "damaged"},
        {HEADER("'<f4'", "(99999999999999999999,)"), GR_INVALID, "damaged"},
        {HEADER("'<f4'", "(4294967296, 4294967296)"), GR_OVER_LIMIT, "too large"},
        {HEADER("'<f4'", "(1,1,1,1,1,1,1,1,2)"), GR_OVER_LIMIT, "rank 9"},
        {"{'descr': '<f4', 'shape': (2,)}", GR_INVALID, "damaged"},
        {"{'descr", GR_INVALID, "damaged"},
    };
    for (size_t i = 0; i < GRI_COUNT(cases); i++) {
        write_npy(1, cases[i].header, (float[]){1, 2}, 8);
        assert_refused(cases[i].status, cases[i].text);
    }
    write_npy(4, HEADER("'<f4'", "(2,)"), (float[]){1, 2}, 8);
    assert_refused(GR_UNSUPPORTED, "version is 4");
}

TEST(an_npy_file_cut_anywhere_is_called_truncated)
{
    save(gr_tensor_wrap(FLOATS(1, 2), GR_INTS(2)));
    size_t bytes;
    const char *whole = read_bytes("tensor", &bytes);
    while (--bytes > 0) {
        write_bytes("tensor", whole, bytes);
        assert_refused(GR_INVALID, "truncated");
    }
}

TEST(a_file_of_another_kind_is_named)
{
    write_text("tensor", "");
    assert_refused(GR_INVALID, "it is empty");
    write_text("tensor", "PK\x03\x04 and so on");
    assert_refused(GR_INVALID, ".npz");
    write_text("tensor", "[1, 2]");
    assert_refused(GR_INVALID, "it is JSON");
    write_text("tensor", "1,2,3\n");
    assert_refused(GR_INVALID, "not a .npy file or an ONNX tensor");
    save_model(new_model(13), "tensor");
    assert_refused(GR_INVALID, "not a .npy file or an ONNX tensor");
}

TEST(onnx_elements_are_read_from_the_list_that_suits_their_type)
{
    const gr_tensor cases[] = {
        gr_tensor_wrap(FLOATS(0.5F, -1), GR_INTS(2)),
        gr_tensor_wrap((double[]){0.1, -1}, GR_FLOAT64, GR_INTS(2)),
        gr_tensor_wrap(INT64S(INT64_MIN, 7), GR_INTS(2)),
        gr_tensor_wrap((uint64_t[]){4000000000, 9}, GR_UINT64, GR_INTS(2)),
        gr_tensor_wrap((uint32_t[]){4000000000, 9}, GR_UINT32, GR_INTS(2)),
        gr_tensor_wrap((int32_t[]){-3, 60}, GR_INT32, GR_INTS(2)),
        gr_tensor_wrap((int16_t[]){-3, 60}, GR_INT16, GR_INTS(2)),
        gr_tensor_wrap((int8_t[]){-3, 60}, GR_INT8, GR_INTS(2)),
        gr_tensor_wrap((uint16_t[]){0xfffd, 60}, GR_FLOAT16, GR_INTS(2)),
    };
    for (size_t i = 0; i < GRI_COUNT(cases); i++) {
        GriOnnx__Tensor *tensor = new_tensor(cases[i]);
        save_tensor(tensor, "tensor");
        assert_loads_as(cases[i]);
        tensor->has_raw = false;
        tensor->floats = (float[]){0.5F, -1};
        tensor->doubles = (double[]){0.1, -1};
        tensor->int64s = (int64_t[]){INT64_MIN, 7};
        tensor->uint64s = (uint64_t[]){4000000000, 9};
        tensor->int32s = (int32_t[]){-3, 60};
        tensor->n_floats = tensor->n_doubles = tensor->n_int64s = 2;
        tensor->n_uint64s = tensor->n_int32s = 2;
        save_tensor(tensor, "tensor");
        assert_loads_as(cases[i]);
    }
}

TEST(an_onnx_tensor_may_be_empty)
{
    gr_tensor empty = gr_tensor_wrap(NULL, GR_FLOAT32, GR_INTS(0, 3));
    save_tensor(new_tensor(empty), "tensor");
    assert_loads_as(empty);
}

TEST(a_wrong_onnx_tensor_is_explained)
{
    GriOnnx__Tensor *tensor = new_tensor(gr_tensor_wrap(FLOATS(1, 2), GR_INTS(2)));
    tensor->raw.len = 7;
    save_tensor(tensor, "tensor");
    assert_refused(GR_INVALID, "float32 [2] takes 8 bytes, but it has 7");
    tensor->has_raw = false;
    save_tensor(tensor, "tensor");
    assert_refused(GR_INVALID, "takes 2 elements, but it has 0");
    tensor->shape[0] = -2;
    save_tensor(tensor, "tensor");
    assert_refused(GR_INVALID, "negative extent -2");
    tensor->type = 16;
    save_tensor(tensor, "tensor");
    assert_refused(GR_UNSUPPORTED, "bfloat16");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(saving_gives_the_bytes_that_numpy_does),
        SANDBOXED(every_type_and_rank_is_read_back_as_saved),
        SANDBOXED(a_bad_tensor_is_not_saved),
        SANDBOXED(npy_headers_are_read_in_every_version_and_spelling),
        SANDBOXED(fortran_order_and_big_endian_become_our_own),
        SANDBOXED(bools_become_zero_or_one),
        SANDBOXED(a_wrong_npy_file_is_explained),
        SANDBOXED(an_npy_file_cut_anywhere_is_called_truncated),
        SANDBOXED(a_file_of_another_kind_is_named),
        SANDBOXED(onnx_elements_are_read_from_the_list_that_suits_their_type),
        SANDBOXED(an_onnx_tensor_may_be_empty),
        SANDBOXED(a_wrong_onnx_tensor_is_explained),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
