/* PNG and JPEG images as inputs. Resampled and grey values are those that Pillow 13 gives. */
#include "apps/spawn.h"

#include <png.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <turbojpeg.h>
#include <unistd.h>

#define BYTES(...) (const uint8_t[]){__VA_ARGS__}, sizeof((uint8_t[]){__VA_ARGS__})
#define RGB_ROWS "[1, null, null, 3]"
#define GREY_ROWS "[null, null]"

/* Two by two: red and green, above blue and a mixture. */
#define COLOURS 255, 0, 0, 0, 255, 0, 0, 0, 255, 10, 120, 230

typedef struct png_form {
    int width;
    int height;
    int colour_type;
    int depth; /* 8 if it is 0 */
    int interlace;
    const uint8_t *exif;
    size_t exif_bytes;
} png_form;

/* Every file claims a gamma that would show if it were corrected. A palette is COLOURS. */
static void save_png(const char *path, png_form form, const uint8_t *rows, size_t bytes)
{
    FILE *file = fopen(path, "wb");
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop info = png_create_info_struct(png);
    require(file && info);
    png_init_io(png, file);
    png_set_IHDR(png, info, form.width, form.height, form.depth ? form.depth : 8, form.colour_type,
                 form.interlace, 0, 0);
    png_set_gAMA(png, info, 1);
    if (form.colour_type == PNG_COLOR_TYPE_PALETTE) {
        png_set_PLTE(png, info, (png_const_colorp)(const uint8_t[]){COLOURS}, 4);
        png_set_tRNS(png, info, (const uint8_t[]){0, 7}, 2, NULL);
    }
    if (form.exif)
        png_set_eXIf_1(png, info, (png_uint_32)form.exif_bytes, (png_bytep)form.exif);
    png_write_info(png, info);
    for (int passes = png_set_interlace_handling(png); passes > 0; passes--)
        for (int y = 0; y < form.height; y++)
            png_write_row(png, rows + bytes / form.height * y);
    png_write_end(png, NULL);
    png_destroy_write_struct(&png, &info);
    require(fclose(file) == 0);
}

static void save_colours(const char *path)
{
    save_png(path, (png_form){2, 2, PNG_COLOR_TYPE_RGB}, BYTES(COLOURS));
}

static void save_pattern(const char *path)
{
    uint8_t samples[5][7];
    for (int y = 0; y < 5; y++)
        for (int x = 0; x < 7; x++)
            samples[y][x] = (uint8_t)(x * x * 7 + y * 61 + x * y * 13);
    save_png(path, (png_form){7, 5}, samples[0], sizeof samples);
}

/* Eight by sixteen, of one colour. `extra` goes after the first segment. */
static void save_jpeg(const char *path, int format, int flags, const uint8_t *pixel,
                      const uint8_t *extra, size_t extra_bytes)
{
    uint8_t samples[8 * 16 * 4];
    for (size_t i = 0; i < sizeof samples; i++)
        samples[i] = pixel[i % tjPixelSize[format]];
    tjhandle encoder = tjInitCompress();
    uint8_t *data = NULL;
    unsigned long bytes = 0;
    require(tjCompress2(encoder, samples, 8, 0, 16, format, &data, &bytes,
                        format == TJPF_GRAY ? TJSAMP_GRAY : TJSAMP_420, 100, flags) == 0);
    size_t head = 4 + (size_t)data[5];
    FILE *file = fopen(path, "wb");
    require(file && fwrite(data, head, 1, file) == 1);
    require(!extra || fwrite(extra, extra_bytes, 1, file) == 1);
    require(fwrite(data + head, bytes - head, 1, file) == 1 && fclose(file) == 0);
    tjFree(data);
    tjDestroy(encoder);
}

/* y.npy must be `expected`, give or take `tolerance`. */
static void assert_samples(int tolerance, const uint8_t *expected, size_t count)
{
    gr_error error;
    gr_tensor *tensor;
    assert_ok(gr_tensor_load("y.npy", &tensor, &error), error);
    require(tensor->type == GR_UINT8);
    assert_int_equal(gr_tensor_count(tensor), count);
    for (size_t i = 0; i < count; i++) {
        int got = ((const uint8_t *)tensor->data)[i];
        if (abs(got - expected[i]) > tolerance)
            stop_test(__FILE__, __LINE__, "sample %zu is %d, not %d", i, got, expected[i]);
    }
    gr_tensor_destroy(tensor);
}

/* Gives the input that the image and flags make, in y.npy. */
#define feed(type, shape, ...)                                                                     \
    (write_identity_of((type), (shape)), succeeds("g.json", "-o", "y.npy", "-i", __VA_ARGS__))

static void assert_reads_as(const char *shape, const uint8_t *expected, size_t count)
{
    feed("uint8", shape, "x");
    assert_samples(0, expected, count);
}

TEST(every_kind_of_png_gives_its_stored_colours)
{
    save_png("x", (png_form){2, 2, PNG_COLOR_TYPE_RGB, 8, PNG_INTERLACE_ADAM7}, BYTES(COLOURS));
    assert_reads_as(RGB_ROWS, BYTES(COLOURS));
    save_png("x", (png_form){2, 2, PNG_COLOR_TYPE_PALETTE, 2}, BYTES(0x10, 0xb0));
    assert_reads_as(RGB_ROWS, BYTES(COLOURS));
    save_png("x", (png_form){2, 1, PNG_COLOR_TYPE_RGBA}, BYTES(1, 2, 3, 0, 4, 5, 6, 128));
    assert_reads_as(RGB_ROWS, BYTES(1, 2, 3, 4, 5, 6));
    save_png("x", (png_form){1, 1, PNG_COLOR_TYPE_RGB, 16}, BYTES(1, 255, 2, 0, 200, 128));
    assert_reads_as(RGB_ROWS, BYTES(1, 2, 200));
    save_png("x", (png_form){2, 1, PNG_COLOR_TYPE_GA}, BYTES(9, 0, 77, 200));
    assert_reads_as(RGB_ROWS, BYTES(9, 9, 9, 77, 77, 77));
    save_png("x", (png_form){2, 1, PNG_COLOR_TYPE_GRAY, 16}, BYTES(0, 255, 128, 1));
    assert_reads_as(GREY_ROWS, BYTES(0, 128));
    save_png("x", (png_form){4, 1, PNG_COLOR_TYPE_GRAY, 2}, BYTES(0x1b));
    assert_reads_as(GREY_ROWS, BYTES(0, 85, 170, 255));
}

TEST(four_channels_keep_alpha_and_transparent_colours_do_not_bleed)
{
    save_png("x", (png_form){3, 1, PNG_COLOR_TYPE_PALETTE}, BYTES(0, 1, 2));
    assert_reads_as("[1, null, null, 4]", BYTES(255, 0, 0, 0, 0, 255, 0, 7, 0, 0, 255, 255));
    save_png("x", (png_form){1, 1}, BYTES(9));
    assert_reads_as("[1, 4, null, null]", BYTES(9, 9, 9, 255));
    save_png("x", (png_form){2, 1, PNG_COLOR_TYPE_RGBA}, BYTES(200, 100, 50, 255, 0, 255, 0, 51));
    feed("uint8", "[1, 4, null, null]", "x", "--resize", "1", "--crop");
    assert_samples(0, BYTES(200, 100, 50, 255));
    save_png("x", (png_form){2, 2, PNG_COLOR_TYPE_RGBA},
             BYTES(200, 100, 50, 255, 0, 255, 0, 51, 200, 100, 50, 255, 0, 255, 0, 51));
    feed("uint8", "[1, 4, null, null]", "x", "--resize", "1");
    assert_samples(0, BYTES(166, 126, 41, 153));
}

TEST(every_kind_of_jpeg_gives_its_colour)
{
    static const struct {
        int format;
        int flags;
        uint8_t stored[4];
        uint8_t seen[3];
    } kinds[] = {
        {TJPF_RGB, 0, {200, 100, 50}, {200, 100, 50}},
        {TJPF_RGB, TJFLAG_PROGRESSIVE, {20, 140, 250}, {20, 140, 250}},
        {TJPF_GRAY, 0, {99}, {99, 99, 99}},
        {TJPF_CMYK, 0, {200, 100, 0, 204}, {160, 80, 0}},
    };
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        save_jpeg("x.png", kinds[i].format, kinds[i].flags, kinds[i].stored, NULL, 0);
        feed("uint8", "[1, 3, 1, 1]", "x.png");
        assert_samples(1, kinds[i].seen, 3);
    }
}

TEST(stray_bytes_between_a_jpegs_segments_do_no_harm)
{
    save_jpeg("x", TJPF_GRAY, 0, (uint8_t[]){99}, BYTES(1, 2, 3));
    assert_reads_as("[1, 1]", BYTES(99));
}

TEST(exif_turns_a_photo_upright)
{
    static const uint8_t upright[][6] = {
        {1, 2, 3, 4, 5, 6}, {3, 2, 1, 6, 5, 4}, {6, 5, 4, 3, 2, 1},
        {4, 5, 6, 1, 2, 3}, {1, 4, 2, 5, 3, 6}, {4, 1, 5, 2, 6, 3},
        {6, 3, 5, 2, 4, 1}, {3, 6, 2, 5, 1, 4}, {1, 2, 3, 4, 5, 6},
    };
    for (uint8_t i = 0; i < 9; i++) {
        uint8_t exif[26] = {'I', 'I', 42, 0, 8, 0, 0, 0, 1, 0, 0x12, 1, 3, 0, 1, 0, 0, 0, i + 1};
        save_png("x", (png_form){3, 2, .exif = exif, sizeof exif}, upright[0], 6);
        assert_reads_as(GREY_ROWS, upright[i], 6);
    }

    uint8_t segment[36] = "\xff\xe1\0\x22"
                          "Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06";
    save_jpeg("x", TJPF_GRAY, 0, (uint8_t[]){99}, segment, sizeof segment);
    succeeds("g.json", "-i", "x");
    assert_contains(printed, "uint8 [8, 16]");
    segment[14] = 0xff; /* the directory is now far outside the block */
    save_jpeg("x", TJPF_GRAY, 0, (uint8_t[]){99}, segment, sizeof segment);
    succeeds("g.json", "-i", "x");
    assert_contains(printed, "uint8 [16, 8]");
}

TEST(the_inputs_shape_tells_the_layout)
{
    save_colours("x");
    assert_reads_as("[null, 3, 2, 2]", BYTES(255, 0, 0, 10, 0, 255, 0, 120, 0, 0, 255, 230));
    assert_reads_as("[2, 2, 3]", BYTES(COLOURS));
    assert_reads_as("[1, 2, 2, 1]", BYTES(76, 150, 29, 100));
    static const char *const shapes[][2] = {
        {"[null, null, null, null]", "[1, 3, 2, 2]"},
        {"[null, 5, 6, null]", "[1, 5, 6, 3]"},
        {"[null, 5, 6]", "[1, 5, 6]"},
        {"[1, 3, 8, null]", "[1, 3, 8, 2]"},
    };
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) {
        write_identity_of("float16", shapes[i][0]);
        succeeds("g.json", "-i", "x");
        assert_contains(printed, shapes[i][1]);
    }
}

TEST(an_ambiguous_shape_prefers_three_channels_and_then_the_first_axis)
{
    save_png("x", (png_form){1, 1, PNG_COLOR_TYPE_RGB}, BYTES(7, 8, 9));
    assert_reads_as("[1, 1, 2, 3]", BYTES(7, 8, 9, 7, 8, 9));
    assert_reads_as("[1, 3, 1, 3]", BYTES(7, 7, 7, 8, 8, 8, 9, 9, 9));
}

TEST(an_input_that_is_no_image_is_refused)
{
    save_colours("x");
    static const char *const shapes[] = {"[12]", "[2, 3, 2, 2]", "[1, 2, 5, 5]", "[1, 3, 0, 2]"};
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) {
        write_identity_of("float32", shapes[i]);
        refuses(1, "not one image of 1, 3 or 4 channels", "g.json", "-i", "x");
    }
    write_identity_of("int8", RGB_ROWS);
    refuses(1, "int8, which cannot hold 0 to 255", "g.json", "-i", "x");
}

/* y is the input x, whose scale is 1/100 and whose zero point is 10. */
static void write_quantized_graph(const char *type, const char *shape)
{
    char text[800];
    snprintf(
        text, sizeof text,
        "{'graphrun': 1, 'inputs': [{'name': 'x', 'type': '%s', 'shape': %s}],"
        " 'constants': [{'name': 's', 'value': 0.01}, {'name': 'z', 'type': '%s', 'value': 10}],"
        " 'nodes': [{'name': 'real', 'op': 'DequantizeLinear', 'inputs': ['x', 's', 'z']},"
        "   {'name': 'same', 'op': 'Cast', 'inputs': ['x'], 'attributes': {'to': 1}}],"
        " 'outputs': [{'name': 'y', 'from': 'same'}, {'name': 'r', 'from': 'real'}]}",
        type, shape, type);
    write_graph("g.json", text);
}

TEST(a_quantised_input_gets_what_a_float_would_on_its_grid)
{
    save_colours("x");
    const float *plain = FLOATS(110, 10, 10, 10, 110, 10, 10, 10, 110, 14, 57, 100);
    static const char *const types[] = {"int8", "uint8", "int16"};
    for (size_t i = 0; i < sizeof types / sizeof *types; i++) {
        write_quantized_graph(types[i], RGB_ROWS);
        succeeds("g.json", "-i", "x", "-o", "y.npy");
        assert_file_holds("y.npy", plain, 12);
    }
    write_quantized_graph("int8", "[1, 3, 2, 2]");
    succeeds("g.json", "-i", "x", "-o", "y.npy", "--mean", "0,1,0.5", "--std", "0.5");
    assert_file_holds("y.npy", FLOATS(127, 10, 10, 18, -128, 10, -128, -96, -90, -90, 110, 90), 12);

    require(mkdir("in", 0700) == 0);
    save_colours("in/a.png");
    save_colours("in/b.png");
    write_quantized_graph("int8", RGB_ROWS);
    succeeds("g.json", "-i", "in", "-o", "out");
    assert_file_holds("out/a.png.npy", plain, 12);
    assert_file_holds("out/b.png.npy", plain, 12);
}

TEST(stretching_is_pillows)
{
    save_pattern("x");
    assert_reads_as("[2, 3]", BYTES(79, 111, 135, 151, 118, 105));
    assert_reads_as("[2, 9]", BYTES(61, 74, 91, 101, 93, 141, 133, 126, 147, 183, 160, 128, 107,
                                    119, 124, 117, 103, 87));
}

TEST(resizing_and_cropping_are_torchvisions)
{
    /* The image becomes 5 by 4. Margins of 1.5 and 0.5 round to 2 and 0. */
    save_pattern("x");
    feed("uint8", "[3, 2]", "x", "--resize", "4", "--crop");
    assert_samples(0, BYTES(91, 141, 120, 135, 87, 125));
    feed("uint8", GREY_ROWS, "x", "--resize", "2");
    assert_samples(0, BYTES(90, 128, 137, 110));
    feed("uint8", "[2, 5]", "x", "--resize", "2", "--crop");
    assert_samples(0, BYTES(0, 90, 128, 0, 0, 0, 137, 110, 0, 0));
    refuses(2, "--resize needs --crop", "g.json", "-i", "x", "--resize", "2");
    feed("uint8", "[4, 2]", "x", "--crop");
    assert_samples(0, BYTES(91, 141, 120, 135, 87, 125, 150, 109));
}

TEST(floats_are_normalised_in_the_inputs_order_of_channels)
{
    save_png("x", (png_form){1, 1, PNG_COLOR_TYPE_RGB}, BYTES(255, 51, 0));
    feed("float32", RGB_ROWS, "x");
    assert_file_holds("y.npy", FLOATS(1, 0.2F, 0), 3);
    feed("float32", RGB_ROWS, "x", "--mean", "127/255", "--std", "128/255");
    assert_file_holds("y.npy", FLOATS(1, -76 / 128.0F, -127 / 128.0F), 3);
    assert_string_equal(complaints, "");
    feed("float32", RGB_ROWS, "x", "--bgr", "--mean", "-1,0,0.5", "--std", "1,2,4");
    assert_file_holds("y.npy", FLOATS(1, 0.1F, 0.125F), 3);
}

TEST(a_recipe_that_cannot_apply_is_not_ignored)
{
    save_colours("x");
    write_identity_of("float16", RGB_ROWS);
    static const char *const wrong[] = {"a", "1,", "1;2", "1/0", "nan", "1,2,3,4,5"};
    for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++)
        refuses(2, "--mean takes a number", "g.json", "-i", "x", "--mean", wrong[i]);
    refuses(2, "cannot be 0", "g.json", "-i", "x", "--std", "1,0,1");
    refuses(2, "2 values, but the input has 3 channels", "g.json", "-i", "x", "--std", "1,2");
    refuses(2, "which float16 cannot hold", "g.json", "-i", "x", "--std", "1e-9");
    write_identity_of("uint8", RGB_ROWS);
    refuses(2, "--mean is for floats", "g.json", "-i", "x", "--mean", "0.5");
    succeeds(REFERENCE_GRAPH, "--bgr");
    assert_contains(complaints, "no input is one");
}

TEST(an_image_that_is_cut_anywhere_is_refused)
{
    write_identity_of("uint8", RGB_ROWS);
    save_pattern("x.png");
    /* The comment holds an end marker, as a thumbnail does. */
    save_jpeg("x.jpg", TJPF_GRAY, TJFLAG_PROGRESSIVE, (uint8_t[]){99},
              BYTES(0xff, 0xfe, 0, 4, 0xff, 0xd9));
    static const char *const paths[] = {"x.png", "x.jpg"};
    for (size_t i = 0; i < 2; i++) {
        struct stat facts;
        require(stat(paths[i], &facts) == 0);
        for (off_t size = facts.st_size - 1; size >= 8; size -= 23) {
            require(truncate(paths[i], size) == 0);
            refuses(1, "image: it is truncated", "g.json", "-i", paths[i]);
        }
    }
}

/* Writes the height and width into the frame header of the baseline JPEG "x". */
static void claim_size(const char *size)
{
    char *data = read_text("x");
    FILE *file = fopen("x", "r+b");
    const char *frame = memmem(data, 200, "\xff\xc0", 2);
    require(file && frame && fseek(file, frame - data + 5, SEEK_SET) == 0);
    require(fwrite(size, 4, 1, file) == 1 && fclose(file) == 0);
    free(data);
}

TEST(a_size_is_checked_before_it_is_believed)
{
    write_identity_of("uint8", RGB_ROWS);
    save_jpeg("x", TJPF_GRAY, 0, (uint8_t[]){99}, NULL, 0);
    claim_size("\xea\x60\xea\x60");
    refuses(1, "60000x60000 is over the limit of 268435456 pixels; --limit", "g.json", "-i", "x");
    claim_size("\x03\xe8\x03\xe8");
    refuses(1, "premature end", "g.json", "-i", "x");
    save_pattern("x");
    refuses(1, "7x5 is over the limit of 34 pixels", "g.json", "-i", "x", "--limit", "pixels=34");
    refuses(1, "140000x100000 is over the limit", "g.json", "-i", "x", "--resize", "100000");
}

TEST(folders_bench_and_inspect_take_images)
{
    require(mkdir("in", 0700) == 0);
    save_colours("in/a.png");
    save_pattern("in/b.png");
    save_colours("in/c.png");
    write_identity_of("uint8", GREY_ROWS);
    succeeds("g.json", "-i", "in");
    assert_contains(printed, "in/b.png: y: uint8 [5, 7]\n");
    assert_contains(printed, "in/c.png: y: uint8 [2, 2]\n  76 150 29 100\n");
    succeeds("g.json", "-i", "in", "--shape", "2x3", "-o", "out");
    require(rename("out/b.png.npy", "y.npy") == 0);
    assert_samples(0, BYTES(79, 111, 135, 151, 118, 105));
    succeeds("bench", "g.json", "-i", "in/a.png", "--runs", "1", "-o", "y.npy");
    assert_samples(0, BYTES(76, 150, 29, 100));
    succeeds("inspect", "g.json", "-i", "in/b.png", "--resize", "10");
    assert_contains(printed, "x: uint8 [10, 14]");
}

TEST(the_classifier_knows_a_sample_that_is_saved_as_a_larger_png)
{
    gr_error error;
    gr_tensor *sample;
    assert_ok(gr_tensor_load("examples/classifier/samples/sneaker.npy", &sample, &error), error);
    uint8_t samples[56][56];
    for (int y = 0; y < 56; y++)
        for (int x = 0; x < 56; x++)
            samples[y][x] = (uint8_t)(255 * ((const float *)sample->data)[y / 2 * 28 + x / 2]);
    gr_tensor_destroy(sample);
    save_png("x.png", (png_form){56, 56}, samples[0], sizeof samples);
    succeeds(CLASSIFIER, "-i", "x.png", "--json");
    assert_contains(printed, "\"top\":[{\"class\":7,");
}

TEST(a_mean_or_deviation_over_1_draws_a_warning)
{
    save_png("x", (png_form){1, 1, PNG_COLOR_TYPE_RGB}, BYTES(255, 51, 0));
    feed("float32", RGB_ROWS, "x", "--mean", "0,127,0", "--std", "127.5");
    assert_contains(complaints, "--mean has 127, but an image's values are 0 to 1");
    assert_contains(complaints, "write 127.5/255");
    feed("float32", RGB_ROWS, "x", "--mean", "1", "--std", "1");
    assert_string_equal(complaints, "");
}

TEST(a_photo_is_not_replaced_by_its_result)
{
    save_colours("x");
    write_identity_of("float32", RGB_ROWS);
    refuses(2, "'x' would overwrite an input", "g.json", "-i", "x", "-o", "x");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_FOLDER(every_kind_of_png_gives_its_stored_colours),
        IN_FOLDER(four_channels_keep_alpha_and_transparent_colours_do_not_bleed),
        IN_FOLDER(every_kind_of_jpeg_gives_its_colour),
        IN_FOLDER(stray_bytes_between_a_jpegs_segments_do_no_harm),
        IN_FOLDER(exif_turns_a_photo_upright),
        IN_FOLDER(the_inputs_shape_tells_the_layout),
        IN_FOLDER(an_ambiguous_shape_prefers_three_channels_and_then_the_first_axis),
        IN_FOLDER(an_input_that_is_no_image_is_refused),
        IN_FOLDER(a_quantised_input_gets_what_a_float_would_on_its_grid),
        IN_FOLDER(stretching_is_pillows),
        IN_FOLDER(resizing_and_cropping_are_torchvisions),
        IN_FOLDER(floats_are_normalised_in_the_inputs_order_of_channels),
        IN_FOLDER(a_recipe_that_cannot_apply_is_not_ignored),
        IN_FOLDER(an_image_that_is_cut_anywhere_is_refused),
        IN_FOLDER(a_size_is_checked_before_it_is_believed),
        IN_FOLDER(folders_bench_and_inspect_take_images),
        IN_FOLDER(the_classifier_knows_a_sample_that_is_saved_as_a_larger_png),
        IN_FOLDER(a_mean_or_deviation_over_1_draws_a_warning),
        IN_FOLDER(a_photo_is_not_replaced_by_its_result),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
