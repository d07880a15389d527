/* The edge detector agrees, pixel for pixel, with a plain computation in integers. */
#include "apps/spawn.h"

#include <png.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define PROGRAM "build/examples/edge_detector"
#define STAGES "build/examples/edge_stages.so"

enum {
    MOST_PIXELS = 5000
};

typedef struct picture {
    int width;
    int height;
    int64_t pixels[MOST_PIXELS];
} picture;

static int inside(int index, int extent)
{
    return index >= extent ? extent - 1 : index > 0 ? index : 0;
}

/* The pixel at an offset from pixel number `index`. */
static int64_t near(const picture *image, int index, int right, int down)
{
    require(image->width > 0);
    return image->pixels[inside(index / image->width + down, image->height) * image->width +
                         inside(index % image->width + right, image->width)];
}

static picture map(const picture *image, int64_t (*rule)(const picture *, int))
{
    picture result = {image->width, image->height};
    for (int i = 0; i < image->width * image->height; i++)
        result.pixels[i] = rule(image, i);
    return result;
}

static int64_t blur_across(const picture *image, int i)
{
    return near(image, i, -2, 0) + near(image, i, 2, 0) + 6 * near(image, i, 0, 0) +
           4 * (near(image, i, -1, 0) + near(image, i, 1, 0));
}

static int64_t blur_down(const picture *image, int i)
{
    return near(image, i, 0, -2) + near(image, i, 0, 2) + 6 * near(image, i, 0, 0) +
           4 * (near(image, i, 0, -1) + near(image, i, 0, 1));
}

static const int cross[4][2] = {{-1, 0}, {1, 0}, {0, -1}, {0, 1}};

static int64_t curves_up(const picture *image, int i)
{
    int64_t rise = 0;
    int64_t fall = 0;
    for (int arm = 0; arm < 4; arm++) {
        int64_t step = near(image, i, cross[arm][0], cross[arm][1]) - image->pixels[i];
        rise = step > rise ? step : rise;
        fall = -step > fall ? -step : fall;
    }
    return rise > fall;
}

static int64_t differs_from_a_neighbour(const picture *image, int i)
{
    bool differs = false;
    for (int arm = 0; arm < 4; arm++)
        differs |= near(image, i, cross[arm][0], cross[arm][1]) != image->pixels[i];
    return differs;
}

static int64_t squared_slope(const picture *image, int i)
{
    int64_t across = 0;
    int64_t down = 0;
    for (int side = -1; side <= 1; side++) {
        across += (side ? 1 : 2) * (near(image, i, 1, side) - near(image, i, -1, side));
        down += (side ? 1 : 2) * (near(image, i, side, 1) - near(image, i, side, -1));
    }
    return across * across + down * down;
}

static picture edges_of(const picture *image)
{
    picture streaked = map(image, blur_across);
    picture smooth = map(&streaked, blur_down);
    picture signs = map(&smooth, curves_up);
    picture edges = map(&signs, differs_from_a_neighbour);
    picture slopes = map(&smooth, squared_slope);
    int64_t steepest = 0;
    for (int i = 0; i < image->width * image->height; i++)
        steepest = slopes.pixels[i] > steepest ? slopes.pixels[i] : steepest;
    for (int i = 0; i < image->width * image->height; i++)
        edges.pixels[i] *= 100 * slopes.pixels[i] > steepest ? 255 : 0;
    return edges;
}

/* A disc at a seeded place, on a noisy ground. */
static picture draw_disc(uint64_t *seed, int width, int height)
{
    require(width * height <= MOST_PIXELS);
    picture image = {width, height};
    int centre_x = random_between(seed, 0, width - 1);
    int centre_y = random_between(seed, 0, height - 1);
    int brightness = random_between(seed, 40, 200);
    for (int i = 0; i < width * height; i++) {
        int x = i % width - centre_x;
        int y = i / width - centre_y;
        bool is_disc = x * x + y * y < width * height / 8;
        image.pixels[i] = (is_disc ? brightness : 0) + random_between(seed, 0, 40);
    }
    return image;
}

/* As RGB, with the three channels alike. */
static void save_png(const char *path, const picture *image)
{
    uint8_t bytes[3 * MOST_PIXELS];
    for (int i = 0; i < 3 * image->width * image->height; i++)
        bytes[i] = (uint8_t)image->pixels[i / 3];
    png_image png = {NULL, PNG_IMAGE_VERSION, (png_uint_32)image->width, (png_uint_32)image->height,
                     PNG_FORMAT_RGB};
    require(png_image_write_to_file(&png, path, false, bytes, 0, NULL));
}

static void assert_png_holds(const char *path, const picture *expected)
{
    png_image png = {NULL, PNG_IMAGE_VERSION};
    uint8_t bytes[MOST_PIXELS];
    require(png_image_begin_read_from_file(&png, path) && png.format == PNG_FORMAT_GRAY);
    require((int)png.width == expected->width && (int)png.height == expected->height);
    require(png_image_finish_read(&png, NULL, bytes, 0, NULL));
    for (int i = 0; i < expected->width * expected->height; i++)
        if (bytes[i] != expected->pixels[i])
            stop_test(__FILE__, __LINE__, "pixel %d of %s is %d", i, path, bytes[i]);
}

TEST(a_step_gives_a_line_on_either_side_of_it)
{
    picture step = {20, 6};
    picture lines = {20, 6};
    for (int i = 0; i < 20 * 6; i++) {
        step.pixels[i] = i % 20 < 12 ? 30 : 220;
        lines.pixels[i] = i % 20 == 11 || i % 20 == 12 ? 255 : 0;
    }
    save_png("step.png", &step);
    expect_exit(0, PROGRAM, ".", "./step.png");
    assert_png_holds("edges-step.png", &lines);
}

TEST(each_frame_gets_its_own_edges_whatever_its_size)
{
    enum {
        FRAMES = 12
    };
    static const int sizes[FRAMES][2] = {{83, 59}, {83, 59}, {83, 59}, {83, 59},
                                         {83, 59}, {83, 59}, {83, 59}, {59, 83},
                                         {1, 1},   {1, 40},  {300, 2}, {300, 2}};
    static picture expected[FRAMES];
    char names[FRAMES][32];
    const char *words[FRAMES + 3] = {PROGRAM, "."};
    uint64_t seed = 5;
    for (int i = 0; i < FRAMES; i++) {
        picture image = draw_disc(&seed, sizes[i][0], sizes[i][1]);
        snprintf(names[i], sizeof names[i], "%d.png", i);
        save_png(words[i + 2] = names[i], &image);
        expected[i] = edges_of(&image);
    }
    spawn(0, words, __FILE__, __LINE__);
    assert_string_equal(complaints, "");
    for (int i = 0; i < FRAMES; i++) {
        snprintf(names[i], sizeof names[i], "edges-%d.png", i);
        assert_png_holds(names[i], &expected[i]);
    }
}

TEST(a_file_that_cannot_be_read_or_written_is_named)
{
    picture image = draw_disc(&(uint64_t){6}, 40, 40);
    save_png("good.png", &image);
    save_png("cut.png", &image);
    require(truncate("cut.png", 200) == 0);
    write_text("text.png", "These words are no picture.");
    expect_exit(1, PROGRAM, ".", "good.png", "good.png", "cut.png");
    assert_contains(complaints, "cut.png: ");
    expect_exit(1, PROGRAM, ".", "text.png");
    assert_contains(complaints, "text.png: Not a PNG file");
    expect_exit(1, PROGRAM, "absent", "good.png", "good.png");
    assert_contains(complaints, "absent/edges-good.png: ");
    expect_exit(2, PROGRAM, "good.png");
}

enum {
    WIDTH = 71,
    HEIGHT = 45,
    PIXELS = WIDTH * HEIGHT,
};

/* Writes "image.npy". */
static void save_disc(float expected[PIXELS])
{
    picture image = draw_disc(&(uint64_t){7}, WIDTH, HEIGHT);
    picture edges = edges_of(&image);
    float input[PIXELS];
    for (int i = 0; i < PIXELS; i++) {
        input[i] = (float)image.pixels[i];
        expected[i] = (float)edges.pixels[i];
    }
    save_tensor("image.npy", input, GR_FLOAT32, GR_INTS(HEIGHT, WIDTH));
}

TEST(the_graph_file_gives_the_same_edges_through_the_plugin)
{
    float expected[PIXELS];
    save_disc(expected);
    for (char threads[] = "0"; *threads <= '4'; *threads += 2) {
        succeeds("examples/edge_detector/graph.json", "--plugin", STAGES, "--threads", threads,
                 "-i", "image.npy", "-o", "edges.npy");
        assert_file_holds("edges.npy", expected, PIXELS);
    }
}

TEST(the_opencl_kernels_give_the_same_edges)
{
    succeeds("devices");
    if (!strstr(printed, "OpenCL devices"))
        skip();
    float expected[PIXELS];
    save_disc(expected);
    succeeds("examples/edge_detector/graph.json", "--plugin", STAGES, "--hint", "opencl", "-i",
             "image.npy", "-o", "edges.npy");
    assert_contains(complaints, "node 'maximum' fell back");
    assert_file_holds("edges.npy", expected, PIXELS);
}

TEST(a_stage_refuses_instances_that_are_not_its_pixels)
{
    write_graph("wrong.json",
                "{'graphrun': 1, 'constants': [{'name': 'ones', 'shape': [2, 3], 'value': 1}],"
                " 'nodes': [{'name': 'blur', 'function': 'smooth', 'instances': [2, 3],"
                "   'inputs': ['ones', 'ones']}],"
                " 'outputs': [{'name': 'blurred', 'from': 'blur'}]}");
    refuses(1, "an instance for each pixel", "wrong.json", "--plugin", STAGES);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_FOLDER(a_step_gives_a_line_on_either_side_of_it),
        IN_FOLDER(each_frame_gets_its_own_edges_whatever_its_size),
        IN_FOLDER(a_file_that_cannot_be_read_or_written_is_named),
        IN_FOLDER(the_graph_file_gives_the_same_edges_through_the_plugin),
        IN_FOLDER(the_opencl_kernels_give_the_same_edges),
        IN_FOLDER(a_stage_refuses_instances_that_are_not_its_pixels),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
