/* HPVM's edge detector, as a stream of frames. For each NAME.png it writes FOLDER/edges-NAME.png.
 *
 *     edge_detector FOLDER NAME.png...
 *
 *     smooth -+-> laplacian ---> crossings -+-> reject
 *             '-> gradient -+--> maximum ---+
 *                           '---------------' */
#include "png_file.h"
#include "stages.h"

#include <graphrun/graphrun.h>

#include <stdio.h>
#include <string.h>

/* The graph's inputs. */
enum {
    IMAGE,
    GAUSSIAN,
    NEIGHBOURHOOD,
    SOBEL_X,
    SOBEL_Y,
    INPUTS,
};

enum {
    IN_FLIGHT = 3
};

/* Only ratios and signs decide what is an edge, so the weights need not add up to 1. */
static const float gaussian[5][5] = {
    {1, 4, 6, 4, 1}, {4, 16, 24, 16, 4}, {6, 24, 36, 24, 6}, {4, 16, 24, 16, 4}, {1, 4, 6, 4, 1},
};
static const float neighbourhood[3][3] = {{0, 1, 0}, {1, 1, 1}, {0, 1, 0}};
static const float sobel_x[3][3] = {{-1, 0, 1}, {-2, 0, 2}, {-1, 0, 1}};
static const float sobel_y[3][3] = {{-1, -2, -1}, {0, 0, 0}, {1, 2, 1}};

static gr_graph *build_graph(void)
{
    gr_graph *graph = gr_graph_create();
    gr_node *root = gr_root(graph);
    const char *names[INPUTS] = {"image", "gaussian", "neighbourhood", "sobel_x", "sobel_y"};
    for (int i = 0; i < INPUTS; i++)
        gr_add_input(root, names[i], GR_FLOAT32, GR_INTS(GR_ANY, GR_ANY));

    gr_node *smooth = gr_create_function_node(root, "smooth", &smooth_stage);
    gr_bind_input(smooth, IMAGE, 0);
    gr_bind_input(smooth, GAUSSIAN, 1);

    gr_node *laplacian = gr_create_function_node(root, "laplacian", &laplacian_stage);
    gr_create_edge(smooth, laplacian, GR_ALL_TO_ALL, 0, 0);
    gr_bind_input(laplacian, NEIGHBOURHOOD, 1);

    gr_node *crossings = gr_create_function_node(root, "crossings", &crossings_stage);
    gr_create_edge(laplacian, crossings, GR_ALL_TO_ALL, 0, 0);
    gr_bind_input(crossings, NEIGHBOURHOOD, 1);

    gr_node *gradient = gr_create_function_node(root, "gradient", &gradient_stage);
    gr_create_edge(smooth, gradient, GR_ALL_TO_ALL, 0, 0);
    gr_bind_input(gradient, SOBEL_X, 1);
    gr_bind_input(gradient, SOBEL_Y, 2);

    /* The stages above read their pixel's neighbours. These two read only their own pixel. */
    gr_node *maximum = gr_create_function_node(root, "maximum", &maximum_stage);
    gr_create_edge(gradient, maximum, GR_ONE_TO_ONE, 0, 0);

    gr_node *reject = gr_create_function_node(root, "reject", &reject_stage);
    gr_create_edge(crossings, reject, GR_ONE_TO_ONE, 0, 0);
    gr_create_edge(gradient, reject, GR_ONE_TO_ONE, 0, 1);
    gr_create_edge(maximum, reject, GR_ALL_TO_ALL, 0, 2);
    gr_bind_output(reject, 0, gr_add_output(root, "edges"));
    return graph;
}

typedef struct frame {
    const char *path;
    gr_tensor *image;
} frame;

typedef struct detector {
    const char *folder;
    gr_graph *graph;
    gr_runtime *runtime;
    gr_stream *stream;
    int64_t shape[2]; /* of the stream's images */
    frame frames[IN_FLIGHT];
    int pushed;
    int popped;
    gr_error error;
} detector;

/* Compiles the graph for images like this one, and starts a stream that has the filters fixed. */
static bool open_stream(detector *self, const gr_tensor *image)
{
    gr_tensor inputs[INPUTS] = {
        [IMAGE] = *image,
        [GAUSSIAN] = gr_tensor_wrap(gaussian, GR_FLOAT32, GR_INTS(5, 5)),
        [NEIGHBOURHOOD] = gr_tensor_wrap(neighbourhood, GR_FLOAT32, GR_INTS(3, 3)),
        [SOBEL_X] = gr_tensor_wrap(sobel_x, GR_FLOAT32, GR_INTS(3, 3)),
        [SOBEL_Y] = gr_tensor_wrap(sobel_y, GR_FLOAT32, GR_INTS(3, 3)),
    };
    gr_compile_options shapes = {.size = sizeof shapes, .inputs = inputs, .input_count = INPUTS};
    gr_plan *plan;
    if (gr_compile(self->runtime, self->graph, &shapes, &plan, &self->error))
        return false;

    inputs[IMAGE] = (gr_tensor){0};
    gr_stream_options options = {
        .size = sizeof options, .in_flight = IN_FLIGHT, .inputs = inputs, .input_count = INPUTS};
    memcpy(self->shape, image->shape, sizeof self->shape);
    gr_stream_destroy(self->stream);
    gr_status status = gr_stream_create(plan, &options, &self->stream, &self->error);
    gr_plan_destroy(plan);
    return status == GR_OK;
}

static bool save_oldest(detector *self)
{
    gr_result result = {.size = sizeof result};
    if (gr_pop(self->stream, &result, GR_FOREVER, &self->error))
        return false;
    self->popped++;
    frame *done = result.tag;
    const char *slash = strrchr(done->path, '/');
    char path[FILENAME_MAX];
    snprintf(path, sizeof path, "%s/edges-%s", self->folder, slash ? slash + 1 : done->path);

    /* If the frame has failed, asking for its output gives the reason. */
    gr_tensor edges;
    bool failed = gr_request_tensor(result.run, 0, GR_HOST, &edges, &self->error) ||
                  write_png(path, &edges, &self->error);
    gr_release_result(self->stream, &result);
    gr_tensor_destroy(done->image);
    done->image = NULL;
    return !failed;
}

static bool save_all_but(detector *self, int count)
{
    while (self->pushed - self->popped > count)
        if (!save_oldest(self))
            return false;
    return true;
}

/* While this thread reads and writes files, the workers are busy with the frames in between. */
static bool push_file(detector *self, const char *path)
{
    frame *next = &self->frames[self->pushed % IN_FLIGHT];
    if (!save_all_but(self, IN_FLIGHT - 1) || read_png(path, &next->image, &self->error))
        return false;
    next->path = path;
    bool is_new_size = memcmp(self->shape, next->image->shape, sizeof self->shape) != 0;
    if (is_new_size && !(save_all_but(self, 0) && open_stream(self, next->image)))
        return false;
    gr_frame push = {.size = sizeof push, .inputs = next->image, .input_count = 1, .tag = next};
    self->pushed++;
    return gr_push(self->stream, &push, GR_FOREVER, &self->error) == GR_OK;
}

int main(int argc, char **argv)
{
    if (argc < 3) {
        fputs("usage: edge_detector FOLDER NAME.png...\n", stderr);
        return 2;
    }
    detector self = {.folder = argv[1], .graph = build_graph()};
    bool ok = gr_runtime_create(GR_ALL_CORES, NULL, &self.runtime, &self.error) == GR_OK;
    for (int i = 2; ok && i < argc; i++)
        ok = push_file(&self, argv[i]);
    ok = ok && save_all_but(&self, 0);
    if (!ok)
        fprintf(stderr, "edge_detector: %s\n", self.error.message);

    /* The stream goes first, as it has borrowed the images. */
    gr_stream_destroy(self.stream);
    for (int i = 0; i < IN_FLIGHT; i++)
        gr_tensor_destroy(self.frames[i].image);
    gr_runtime_destroy(self.runtime);
    gr_graph_destroy(self.graph);
    return !ok;
}
