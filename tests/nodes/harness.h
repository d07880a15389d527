/* Runs one op's shape rule and reference, on operands that are written as text.
 *
 * A node is an op and its attributes: "Pad mode=edge", "Conv pads=[1,1] group=2", "Gemm alpha=0.5",
 * "Constant value={int8 [2] 1 2}", "GRU activations=[Relu,Tanh]", "Einsum equation='...i'". A
 * tensor is a type, a shape and its elements: "int8 [2,1] 5 -3". The type float32 may be left out.
 * With no elements the tensor has no data, and ".." stands for 0, 1, 2 and so on. An input of "" is
 * not connected. */
#ifndef TESTS_NODES_HARNESS_H
#define TESTS_NODES_HARNESS_H

#include "nodes/op.h"
#include "support/testing.h"

#define INPUTS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* The node must give these outputs. Integers must be equal, and floats within their rounding. */
#define assert_gives(node, inputs, ...)                                                            \
    check_gives((node), (inputs), INPUTS(__VA_ARGS__), __FILE__, __LINE__)
void check_gives(const char *node, const char *const *inputs, const char *const *outputs,
                 const char *file, int line);

/* Its shape rule or its reference must fail with `status`, and a message that contains `text`. */
#define assert_refuses(node, inputs, status, text)                                                 \
    check_refuses((node), (inputs), (status), (text), __FILE__, __LINE__)
#define assert_invalid(node, inputs, text) assert_refuses(node, inputs, GR_INVALID, text)
void check_refuses(const char *node, const char *const *inputs, gr_status status, const char *text,
                   const char *file, int line);

/* ---- The steps apart. All data is misaligned, and ends where its allocation does. */

enum {
    MAX_PORTS = 9
};

typedef struct trial {
    gri_call call;
    gr_error error;
    gr_graph *graph;
    gr_node *node;
    gr_tensor inputs[MAX_PORTS];
    gr_tensor outputs[MAX_PORTS];
    const gr_tensor *input_list[MAX_PORTS];
    gr_tensor *output_list[MAX_PORTS];
} trial;

trial *trial_create(const char *node, const char *const *inputs, size_t output_count);
void trial_destroy(trial *test);

/* The shape rule sees only the data of inputs that decide shapes. */
gr_status trial_infer(trial *test);

/* The outputs and the scratch memory start out filled with `poison`. */
gr_status trial_compute(trial *test, int poison);

/* Reads an element without the library's help, apart from decoding float16. */
double element_of(const gr_tensor *tensor, size_t index);

#endif
