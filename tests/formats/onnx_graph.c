/* Importing ONNX models: ports, weights, connections, and what is refused. */
#include "formats/model_writer.h"
#include "graph/graph.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const gr_tensor pair = {(float[]){3, -4}, GR_FLOAT32, 1, {2}};

/* y = x + w, where w is [10, 20]. */
static GriOnnx__Model *adding_model(void)
{
    GriOnnx__Model *model = new_model(13);
    add_input(model, "x", GR_FLOAT32, "2");
    add_weight(model, "w", gr_tensor_wrap(FLOATS(10, 20), GR_INTS(2)));
    add_node(model, "Add", "x,w", "y");
    add_output(model, "y");
    return model;
}

static void assert_adds(const char *path)
{
    assert_tensor(run_graph(load_graph(path), &pair, 1, NULL),
                  gr_tensor_wrap(FLOATS(13, 16), GR_INTS(2)));
}

static gr_graph *load(const GriOnnx__Model *model)
{
    return load_graph(save_model(model, "model.onnx"));
}

static void assert_refused(const GriOnnx__Model *model, gr_status expected, const char *text)
{
    assert_graph_refused(save_model(model, "model.onnx"), expected, text);
}

/* The other tests write with the schema that we read with, so would not see a wrong number in it.
 * This is what the onnx package writes for y = 0.5 * x * transpose([[2, 4]]), with x of [n, 2]. */
static const uint8_t gemm_model[] = {
    0x08, 0x07, 0x3a, 0x6a, 0x0a, 0x2f, 0x0a, 0x01, 0x78, 0x0a, 0x01, 0x77, 0x12, 0x01, 0x79,
    0x22, 0x04, 0x47, 0x65, 0x6d, 0x6d, 0x2a, 0x0f, 0x0a, 0x05, 0x61, 0x6c, 0x70, 0x68, 0x61,
    0x15, 0x00, 0x00, 0x00, 0x3f, 0xa0, 0x01, 0x01, 0x2a, 0x0d, 0x0a, 0x06, 0x74, 0x72, 0x61,
    0x6e, 0x73, 0x42, 0x18, 0x01, 0xa0, 0x01, 0x02, 0x12, 0x01, 0x67, 0x2a, 0x13, 0x08, 0x01,
    0x08, 0x02, 0x10, 0x01, 0x22, 0x08, 0x00, 0x00, 0x00, 0x40, 0x00, 0x00, 0x80, 0x40, 0x42,
    0x01, 0x77, 0x5a, 0x14, 0x0a, 0x01, 0x78, 0x12, 0x0f, 0x0a, 0x0d, 0x08, 0x01, 0x12, 0x09,
    0x0a, 0x03, 0x12, 0x01, 0x6e, 0x0a, 0x02, 0x08, 0x02, 0x62, 0x09, 0x0a, 0x01, 0x79, 0x12,
    0x04, 0x0a, 0x02, 0x08, 0x01, 0x42, 0x04, 0x0a, 0x00, 0x10, 0x0d,
};

TEST(a_model_that_the_onnx_package_wrote_runs)
{
    write_bytes("model", gemm_model, sizeof gemm_model);
    gr_tensor x = gr_tensor_wrap(FLOATS(1, 2, 3, 4), GR_INTS(2, 2));
    assert_tensor(run_graph(load_graph("model"), &x, 1, NULL),
                  gr_tensor_wrap(FLOATS(5, 11), GR_INTS(2, 1)));
}

TEST(a_model_cut_anywhere_is_called_truncated)
{
    for (size_t bytes = 1; bytes < sizeof gemm_model; bytes++) {
        write_bytes("model", gemm_model, bytes);
        assert_graph_refused("model", GR_INVALID, "truncated");
    }
}

TEST(a_damaged_model_loads_or_gets_a_message)
{
    uint64_t seed = 7;
    for (int round = 0; round < 2000; round++) {
        uint8_t bytes[sizeof gemm_model];
        memcpy(bytes, gemm_model, sizeof bytes);
        for (int change = 0; change < 2; change++)
            bytes[random_bits(&seed) % sizeof bytes] = (uint8_t)random_bits(&seed);
        write_bytes("model", bytes, sizeof bytes);
        gr_graph *graph;
        gr_error error;
        gr_status status = gr_graph_load("model", NULL, &graph, &error);
        if (status == GR_OK)
            assert_ok(gri_graph_status(graph, &error), error);
        else
            assert_fails(status, error, status, "model: ");
        gr_graph_destroy(graph);
    }
}

TEST(a_file_of_another_kind_is_named)
{
    write_text("model", "");
    assert_graph_refused("model", GR_INVALID, "it is empty");
    write_text("model", "version https://git-lfs.github.com/spec/v1\n");
    assert_graph_refused("model", GR_INVALID, "Git LFS pointer");
    write_bytes("model", "\x1c\0\0\0TFL3\x14\0", 10);
    assert_graph_refused("model", GR_INVALID, "it is a TensorFlow Lite model");
    write_text("model", "some words");
    assert_graph_refused("model", GR_INVALID, "it is not a graph.json or an ONNX model");
    assert_graph_refused(save_tensor(new_tensor(pair), "model"), GR_INVALID, "not a model");
    assert_graph_refused(".", GR_INVALID, "it is a folder");
    assert_graph_refused("absent", GR_SYSTEM, "no such file");
}

TEST(weights_listed_among_the_inputs_are_not_ports)
{
    GriOnnx__Model *model = adding_model();
    add_input(model, "w", GR_FLOAT32, "2");
    assert_int_equal(gr_node_input_count(gr_root(load(model))), 1);
    assert_adds("model.onnx");
}

TEST(open_extents_keep_their_names_unless_those_mean_nothing)
{
    GriOnnx__Model *model = new_model(13);
    add_input(model, "x", GR_UINT8, "batch,3,-1,?,None,");
    add_input(model, "any", GR_FLOAT32, NULL);
    add_input(model, "scalar", GR_INT64, "");
    const gri_declared_input *inputs = gr_root(load(model))->inputs.items;
    assert_string_equal(gri_tensor_text(&inputs[0].tensor).text, "uint8 [?, 3, ?, ?, ?, ?]");
    assert_string_equal(inputs[0].symbols[0], "batch");
    for (int axis = 1; axis < GR_MAX_RANK; axis++)
        assert_null(inputs[0].symbols[axis]);
    assert_int_equal(inputs[1].tensor.rank, GR_ANY);
    assert_int_equal(inputs[2].tensor.rank, 0);
}

TEST(nodes_may_be_out_of_order_and_inner_values_keep_their_names)
{
    GriOnnx__Model *model = new_model(13);
    add_input(model, "x", GR_FLOAT32, "2");
    add_node(model, "Clip", "/inner/negated,,limit", "y")->name = "same";
    add_node(model, "Neg", "x", "/inner/negated")->name = "same";
    add_attribute(add_node(model, "Constant", "", "limit"), "value",
                  GRI_ONNX__ATTRIBUTE__KIND__TENSOR)
        ->tensor = new_tensor(gr_tensor_wrap(FLOATS(1), NULL, 0));
    add_output(model, "y");
    const gr_tensor *outputs = run_graph(load(model), &pair, 1, "/inner/negated");
    assert_tensor(&outputs[0], gr_tensor_wrap(FLOATS(-3, 1), GR_INTS(2)));
    assert_tensor(&outputs[1], gr_tensor_wrap(FLOATS(-3, 4), GR_INTS(2)));
}

TEST(an_input_or_a_weight_may_be_an_output)
{
    GriOnnx__Model *model = adding_model();
    add_output(model, "x");
    add_output(model, "w");
    const gr_tensor *outputs = run_graph(load(model), &pair, 1, NULL);
    assert_tensor(&outputs[1], pair);
    assert_tensor(&outputs[2], gr_tensor_wrap(FLOATS(10, 20), GR_INTS(2)));
}

TEST(attributes_of_every_kind_arrive_whether_or_not_the_kind_is_stated)
{
    GriOnnx__Model *model = new_model(13);
    GriOnnx__Node *node = add_node(model, "Anything", "", "y");
    set_int(node, "int", -5);
    set_ints(node, "ints", GR_INTS(1, 2));
    set_float(node, "float", 0.5F);
    GriOnnx__Attribute *floats = add_attribute(node, "floats", GRI_ONNX__ATTRIBUTE__KIND__FLOATS);
    floats->reals = (float[]){1, 2.5F};
    floats->n_reals = 2;
    add_attribute(node, "string", GRI_ONNX__ATTRIBUTE__KIND__STRING)->text = "edge";
    GriOnnx__Attribute *texts = add_attribute(node, "strings", GRI_ONNX__ATTRIBUTE__KIND__STRINGS);
    texts->texts = (char *[]){"a", "b"};
    texts->n_texts = 2;
    add_attribute(node, "tensor", GRI_ONNX__ATTRIBUTE__KIND__TENSOR)->tensor = new_tensor(pair);
    for (int round = 0; round < 2; round++) {
        const gri_attribute *found = gr_root(load(model))->children.items[0]->attributes.items;
        for (gri_attribute_kind kind = GRI_INT; kind <= GRI_TENSOR; kind++) {
            assert_int_equal(found[kind].kind, kind);
            node->attributes[kind]->has_kind = false;
        }
        assert_true(found[GRI_INT].ints[0] == -5 && found[GRI_INTS].ints[1] == 2);
        assert_true(found[GRI_FLOAT].floats[0] == 0.5F && found[GRI_FLOATS].floats[1] == 2.5F);
        assert_string_equal(found[GRI_STRING].strings[0], "edge");
        assert_string_equal(found[GRI_STRINGS].strings[1], "b");
        assert_tensor(found[GRI_TENSOR].tensor, pair);
    }
}

TEST(a_value_is_defined_exactly_once)
{
    GriOnnx__Model *model = adding_model();
    add_node(model, "Neg", "x", "w")->name = "second";
    assert_refused(model, GR_INVALID, "node 'second' (Neg): the value 'w' is defined twice");
    model = adding_model();
    add_input(model, "x", GR_FLOAT32, "2");
    assert_refused(model, GR_INVALID, "'x' is defined twice");
    model = adding_model();
    add_node(model, "Neg", "ghost", "z");
    assert_refused(model, GR_INVALID, "node 'z' (Neg): the value 'ghost' is never defined");
    model = adding_model();
    add_output(model, "ghost");
    assert_refused(model, GR_INVALID, "output 'ghost': the value 'ghost' is never defined");
}

TEST(an_op_of_another_domain_is_never_taken_for_onnx_s)
{
    GriOnnx__Model *model = adding_model();
    model->opsets[0]->domain = "ai.onnx";
    model->graph->nodes[0]->domain = "ai.onnx";
    GriOnnx__Opset *other = APPEND(model, opsets, gri_onnx__opset__descriptor);
    other->domain = "com.example";
    other->has_version = true;
    other->version = 1000;
    assert_adds(save_model(model, "model.onnx"));
    model->graph->nodes[0]->domain = "com.example";
    assert_compiling_fails(load(model), "com.example.Add");
}

TEST(what_is_not_supported_is_named)
{
    GriOnnx__Model *model = adding_model();
    model->graph->sparse_initializers = &(ProtobufCBinaryData){0};
    model->graph->n_sparse_initializers = 1;
    assert_refused(model, GR_UNSUPPORTED, "sparse weights");
    model = adding_model();
    add_attribute(add_node(model, "Neg", "x", "z"), "body", GRI_ONNX__ATTRIBUTE__KIND__GRAPH);
    assert_refused(model, GR_UNSUPPORTED, "node 'z' (Neg): attribute 'body': only If can");
    model = adding_model();
    model->graph->initializers[0]->type = 16;
    assert_refused(model, GR_UNSUPPORTED, "weight 'w': the element type bfloat16");
    model = adding_model();
    GriOnnx__Port *port = add_input(model, "words", 8, NULL);
    assert_refused(model, GR_UNSUPPORTED, "input 'words': the element type string");
    port->type->tensor = NULL;
    assert_refused(model, GR_UNSUPPORTED, "input 'words': sequences");
    add_node(model, "Tan", "x", "a");
    add_node(model, "Tan", "a", "b");
    add_node(model, "Sinh", "b", "c");
    assert_refused(model, GR_UNSUPPORTED, "; these ops are missing too: Tan, Sinh");
    model = adding_model();
    add_input(model, "deep", GR_FLOAT32, "1,1,1,1,1,1,1,1,n");
    assert_refused(model, GR_OVER_LIMIT, "input 'deep': rank 9");
}

/* ---- Weights in another file */

static const char *save_external(const char *path, char *location, char *offset, char *length)
{
    GriOnnx__Model *model = adding_model();
    GriOnnx__Tensor *weight = model->graph->initializers[0];
    store_externally(weight, location);
    if (offset)
        add_entry(weight, "offset", offset);
    if (length)
        add_entry(weight, "length", length);
    return save_model(model, path);
}

static void write_weights(const char *path)
{
    write_bytes(path, (float[]){10, 20, 0, 10, 20}, 5 * sizeof(float));
}

TEST(external_weights_are_found_beside_the_model)
{
    require(mkdir("net", 0700) == 0 && mkdir("net/parts", 0700) == 0);
    write_weights("net/parts/a..b");
    assert_adds(save_external("net/model.onnx", "parts/a..b", "12", "8"));
    assert_adds(save_external("model.onnx", "./net/parts/a..b", NULL, NULL));
}

TEST(a_model_and_its_weights_may_both_be_links_into_a_cache)
{
    require(mkdir("blobs", 0700) == 0 && mkdir("snapshot", 0700) == 0);
    save_external("blobs/1", "weights", NULL, NULL);
    write_weights("blobs/2");
    require(symlink("../blobs/1", "snapshot/model.onnx") == 0);
    require(symlink("../blobs/2", "snapshot/weights") == 0);
    assert_adds("snapshot/model.onnx");
}

TEST(external_weights_stay_within_the_model_s_folder)
{
    require(mkdir("net", 0700) == 0 && mkdir("net2", 0700) == 0);
    write_weights("net2/weights");
    require(symlink("../net2/weights", "net/link") == 0 && symlink("../net2", "net/folder") == 0);
    char absolute[4096];
    require(realpath("net2/weights", absolute));
    char *locations[] = {"../net2/weights", "../absent", absolute, "link", "folder/weights"};
    for (size_t i = 0; i < GRI_COUNT(locations); i++)
        assert_graph_refused(save_external("net/model.onnx", locations[i], NULL, NULL), GR_INVALID,
                             "outside the model's folder");
}

TEST(wrong_external_weights_are_explained)
{
    write_weights("weights");
    require(mkfifo("pipe", 0600) == 0);
    assert_graph_refused(save_external("model", "absent", NULL, NULL), GR_SYSTEM,
                         "weight 'w': absent: cannot open");
    assert_graph_refused(save_external("model", "weights", "16", NULL), GR_INVALID,
                         "it has 20 bytes, but 8 are needed at offset 16");
    assert_graph_refused(save_external("model", "weights", "-4", NULL), GR_INVALID, "'-4'");
    assert_graph_refused(save_external("model", "weights", "0", "12"), GR_INVALID,
                         "takes 8 bytes, but its external data has 12");
    assert_graph_refused(save_external("model", "pipe", NULL, NULL), GR_INVALID, "not a regular");
    assert_graph_refused(save_external("model", "", NULL, NULL), GR_INVALID, "no location");
}

/* ---- Within a larger graph */

TEST(a_model_becomes_a_node_with_the_file_s_ports)
{
    gr_graph *graph = gr_graph_create();
    gr_node *root = gr_root(graph);
    gr_node *first = gr_create_model_node(root, "first", save_model(adding_model(), "model.onnx"));
    gr_node *second = gr_create_model_node(root, "second", "model.onnx");
    gr_bind_input(first, gr_add_input(root, "x", GR_FLOAT32, GR_INTS(2)), 0);
    gr_create_edge(first, second, GR_ALL_TO_ALL, 0, 0);
    gr_bind_output(second, 0, gr_add_output(root, "y"));
    assert_tensor(run_graph(graph, &pair, 1, NULL), gr_tensor_wrap(FLOATS(23, 36), GR_INTS(2)));

    assert_null(gr_create_model_node(root, "third", "absent.onnx"));
    assert_null(gr_create_model_node(root, "fourth", "model.onnx"));
    assert_compiling_fails(graph, "absent.onnx: cannot open it");
    gr_graph_destroy(graph);
}

TEST(any_allocation_may_fail)
{
    write_weights("weights");
    assert_loading_survives_no_memory(save_external("model", "weights", NULL, NULL));
    /* Long enough that the arenas run out at many different places. */
    GriOnnx__Model *model = new_model(6);
    add_input(model, "x", GR_FLOAT32, "n,2");
    add_weight(model, "w", pair);
    for (char name[] = "a"; name[0] < 'm'; name[0]++) {
        GriOnnx__Node *node = add_node(model, name[0] % 2 ? "Softmax" : "Add", "x,w", name);
        set_int(node, "axis", 1);
        set_int(node, "broadcast", 1);
        add_output(model, name);
    }
    add_output(model, "x");
    assert_loading_survives_no_memory(save_model(model, "model"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(a_model_that_the_onnx_package_wrote_runs),
        SANDBOXED(a_model_cut_anywhere_is_called_truncated),
        SANDBOXED(a_damaged_model_loads_or_gets_a_message),
        SANDBOXED(a_file_of_another_kind_is_named),
        SANDBOXED(weights_listed_among_the_inputs_are_not_ports),
        SANDBOXED(open_extents_keep_their_names_unless_those_mean_nothing),
        SANDBOXED(nodes_may_be_out_of_order_and_inner_values_keep_their_names),
        SANDBOXED(an_input_or_a_weight_may_be_an_output),
        SANDBOXED(attributes_of_every_kind_arrive_whether_or_not_the_kind_is_stated),
        SANDBOXED(a_value_is_defined_exactly_once),
        SANDBOXED(an_op_of_another_domain_is_never_taken_for_onnx_s),
        SANDBOXED(what_is_not_supported_is_named),
        SANDBOXED(external_weights_are_found_beside_the_model),
        SANDBOXED(a_model_and_its_weights_may_both_be_links_into_a_cache),
        SANDBOXED(external_weights_stay_within_the_model_s_folder),
        SANDBOXED(wrong_external_weights_are_explained),
        SANDBOXED(a_model_becomes_a_node_with_the_file_s_ports),
        SANDBOXED(any_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
