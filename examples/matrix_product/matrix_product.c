/* A tiled matrix product, laid out as for a GPU. An internal node has an instance for each tile of
 * the product, and the leaf inside it an instance for each element of a tile. The leaf's instances
 * take turns to copy a tile of each factor to shared memory and to multiply them, with a barrier
 * in between. It shows nested instances; for speed, use the MatMul op.
 *
 *     matrix_product LEFT.npy RIGHT.npy PRODUCT.npy */
#include <graphrun/graphrun.h>

#include <stdio.h>

enum {
    TILE = 16
};

/* What the instances of one tile share. It starts zeroed. */
typedef struct workspace {
    float left[TILE][TILE];
    float right[TILE][TILE];
    float sums[TILE][TILE];
} workspace;

/* The last tiles overhang a matrix whose size is no multiple of TILE. */
static bool is_inside(const gr_tensor *matrix, int64_t row, int64_t column)
{
    return row < matrix->shape[0] && column < matrix->shape[1];
}

static float *element(const gr_tensor *matrix, int64_t row, int64_t column)
{
    return (float *)matrix->data + row * matrix->shape[1] + column;
}

static float element_or_zero(const gr_tensor *matrix, int64_t row, int64_t column)
{
    return is_inside(matrix, row, column) ? *element(matrix, row, column) : 0;
}

/* Even phases copy, odd phases multiply, and the last one stores. */
static gr_status multiply(gr_call *call)
{
    const gr_tensor *left = gr_call_input(call, 0);
    const gr_tensor *right = gr_call_input(call, 1);
    const gr_tensor *product = gr_call_output(call, 0);
    workspace *shared = gr_call_shared(call);
    int phase = gr_call_phase(call);
    int64_t depth = (int64_t)(phase / 2) * TILE;
    bool is_last = depth >= left->shape[1];

    gr_range range = gr_call_range(call);
    int64_t y = range.y;
    int64_t row = gr_call_index(call, 1, 1) * TILE + y;
    int64_t first_column = gr_call_index(call, 1, 0) * TILE;
    for (int64_t x = range.first; x < range.end; x++) {
        int64_t column = first_column + x;
        if (is_last) {
            if (is_inside(product, row, column))
                *element(product, row, column) = shared->sums[y][x];
        } else if (phase % 2 == 0) {
            shared->left[y][x] = element_or_zero(left, row, depth + x);
            shared->right[y][x] = element_or_zero(right, depth + y, column);
        } else {
            for (int i = 0; i < TILE; i++)
                shared->sums[y][x] += shared->left[y][i] * shared->right[i][x];
        }
    }
    return is_last ? GR_OK : gr_call_next_phase(call);
}

static gr_status shape_product(gr_call *call)
{
    int64_t rows = gr_call_input(call, 0)->shape[0];
    int64_t columns = gr_call_input(call, 1)->shape[1];
    return gr_call_set_shape(call, 0, GR_FLOAT32, GR_INTS(rows, columns));
}

static const gr_function_port multiply_ports[] = {
    {"left", GR_IN, GR_FLOAT32, 2, {GR_ANY, GR_ANY}},
    {"right", GR_IN, GR_FLOAT32, 2, {GR_ANY, GR_ANY}},
    {"product", GR_OUT, GR_FLOAT32, 2, {GR_ANY, GR_ANY}},
};

static const gr_function multiply_function = {
    .size = sizeof multiply_function,
    .name = "multiply",
    .run = multiply,
    .ports = multiply_ports,
    .port_count = 3,
    .shape_rule = shape_product,
    .shared_bytes = sizeof(workspace),
    .has_phases = true,
};

static void add_ports(gr_node *node)
{
    gr_name_extent(node, gr_add_input(node, "left", GR_FLOAT32, GR_INTS(GR_ANY, GR_ANY)), 1, "k");
    gr_name_extent(node, gr_add_input(node, "right", GR_FLOAT32, GR_INTS(GR_ANY, GR_ANY)), 0, "k");
    gr_add_output(node, "product");
}

static void bind_ports(gr_node *child)
{
    gr_bind_input(child, 0, 0);
    gr_bind_input(child, 1, 1);
    gr_bind_output(child, 0, 0);
}

static gr_graph *build_graph(int64_t rows, int64_t columns)
{
    gr_graph *graph = gr_graph_create();
    add_ports(gr_root(graph));

    gr_node *tiles = gr_create_internal_node(gr_root(graph), "tiles");
    gr_set_instances(tiles, GR_INTS((columns + TILE - 1) / TILE, (rows + TILE - 1) / TILE));
    add_ports(tiles);
    bind_ports(tiles);

    gr_node *elements = gr_create_function_node(tiles, "elements", &multiply_function);
    gr_set_instances(elements, GR_INTS(TILE, TILE));
    bind_ports(elements);
    return graph;
}

static bool save_product(const gr_tensor factors[2], const char *path, gr_error *error)
{
    gr_graph *graph = build_graph(factors[0].shape[0], factors[1].shape[1]);
    gr_compile_options shapes = {.size = sizeof shapes, .inputs = factors, .input_count = 2};
    gr_runtime *runtime = NULL;
    gr_plan *plan = NULL;
    gr_run *run = NULL;
    gr_tensor product;

    /* GR_OK is 0, so the chain stops at the first failure. */
    bool failed = gr_runtime_create(GR_ALL_CORES, NULL, &runtime, error) ||
                  gr_compile(runtime, graph, &shapes, &plan, error) ||
                  gr_run_create(plan, &run, error) || gr_launch(run, factors, 2, NULL, error) ||
                  gr_wait(run, error) || gr_request_tensor(run, 0, GR_HOST, &product, error) ||
                  gr_tensor_save(&product, path, error);

    gr_run_destroy(run);
    gr_plan_destroy(plan);
    gr_runtime_destroy(runtime);
    gr_graph_destroy(graph);
    return !failed;
}

int main(int argc, char **argv)
{
    if (argc != 4) {
        fputs("usage: matrix_product LEFT.npy RIGHT.npy PRODUCT.npy\n", stderr);
        return 2;
    }
    gr_tensor *left = NULL;
    gr_tensor *right = NULL;
    gr_error error;
    bool failed = gr_tensor_load(argv[1], &left, &error) ||
                  gr_tensor_load(argv[2], &right, &error) ||
                  !save_product((gr_tensor[]){*left, *right}, argv[3], &error);
    if (failed)
        fprintf(stderr, "matrix_product: %s\n", error.message);
    gr_tensor_destroy(left);
    gr_tensor_destroy(right);
    return failed;
}
