/* C functions as nodes.
 *
 * A node has one instance, or a grid of them in up to three dimensions. The
 * function is called with a range of instances, from any thread, and with several ranges at once.
 * Every instance sees the same tensors on the node's ports. A call is never interrupted, and runs
 * in the floating-point mode of the thread that makes it. */
#ifndef GRAPHRUN_FUNCTION_H
#define GRAPHRUN_FUNCTION_H

#include <graphrun/graph.h>

/* Valid only during the call that it was passed to, and on that thread. */
typedef struct gr_call gr_call;

/* A port's flags: one direction, and any of the others. */
enum {
    GR_IN = 1,
    GR_OUT = 2,
    /* An input that the function changes in place, and that is then an output. Nothing else may
     * read the value that feeds it. Where that is an input of the graph, the caller's memory is
     * written. */
    GR_IN_OUT = GR_IN | GR_OUT,

    GR_OPTIONAL = 4,      /* an input that may be left unconnected */
    GR_DECIDES_SHAPE = 8, /* an input whose elements the shape rule reads */

    /* An output whose open extents are set anew in each run; they start at 0. A node with several
     * instances can set them only in a shape rule, and is refused without one. */
    GR_DYNAMIC = 16,
};

/* Inputs are numbered in their order among the ports, and so are outputs; an in-out port is one of
 * each. No two inputs share a name, nor two outputs. GR_NO_TYPE and GR_ANY leave a part open. The
 * open parts of an output that is not dynamic are those of input 0, unless the shape rule sets
 * them. */
typedef struct gr_function_port {
    const char *name;
    unsigned flags;
    gr_type type;
    int rank;
    int64_t shape[GR_MAX_RANK];
} gr_function_port;

typedef enum gr_attribute_kind {
    GR_INT_ATTRIBUTE = 0,
    GR_INTS_ATTRIBUTE = 1,
    GR_FLOAT_ATTRIBUTE = 2,
    GR_FLOATS_ATTRIBUTE = 3,
    GR_STRING_ATTRIBUTE = 4,
    GR_STRINGS_ATTRIBUTE = 5,
    GR_TENSOR_ATTRIBUTE = 6,
} gr_attribute_kind;

typedef struct gr_function_attribute {
    const char *name;
    gr_attribute_kind kind;
    bool required;
} gr_function_attribute;

/* The number of instances along one axis: `count`; or what the input of that name brings in each
 * run, which is that axis of its shape, or with GR_VALUE its one element. */
typedef struct gr_extent {
    int64_t count;
    const char *input;
    int input_axis;
} gr_extent;

/* Only `name` and `run` are required. A callback that returns anything but GR_OK fails the run or
 * the compilation; gr_call_fail gives the reason. */
typedef struct gr_function {
    size_t size;
    const char *name;
    gr_status (*run)(gr_call *call);
    void *user; /* must outlive the plans that call the function */

    const gr_function_port *ports;
    int port_count;
    const gr_function_attribute *attributes;
    int attribute_count;

    /* Sets the shapes of outputs with gr_call_set_shape. It is called once while compiling; or
     * before each run of the node, if an input's shape or a GR_DECIDES_SHAPE input is known only
     * then. */
    gr_status (*shape_rule)(gr_call *call);

    /* State is made with each run or stream, and a node that has it sees frames one at a time, in
     * order. create_state can read the attributes and the ports' shapes. */
    gr_status (*create_state)(gr_call *call, void **state);
    void (*destroy_state)(void *user, void *state);

    size_t scratch_bytes; /* for gr_call_scratch */
    size_t shared_bytes;  /* for gr_call_shared */
    bool has_phases;      /* it calls gr_call_next_phase */

    /* The extents along x, y and z with which its nodes start. By default, one instance. */
    const gr_extent *instances;
    int instance_rank;

    /* Instances to a tile, the unit in which threads share work and between which urgent work gets
     * its turn. By default a node has about 16 tiles for each thread. */
    int64_t grain;

    /* The same function for the `opencl` back end: a program with a kernel called `name`, whose
     * NDRange is the node's instances. It takes a global pointer for each port; then a long or a
     * float for each attribute of those kinds, 0 if it is not set; then, for as many ports as it
     * likes, a long8 with the shape. With phases or shared memory, the instances are one
     * work-group, and the kernel has its own barriers and local memory. */
    const char *opencl_source;
} gr_function;

/* A leaf that calls `function`, which is copied with its names and arrays. It runs even if nothing
 * reads its outputs. Set its attributes as an op's. */
GR_API gr_node *gr_create_function_node(gr_node *parent, const char *name,
                                        const gr_function *function);

/* ---- Inside a call. What these give is the library's, and lasts until the call returns. */

GR_API void *gr_call_user(const gr_call *call);
GR_API void *gr_call_state(const gr_call *call);

/* NULL for an unconnected input, and for a port that does not exist. Data is aligned to its
 * element. An output holds nothing in particular until it is written. */
GR_API const gr_tensor *gr_call_input(const gr_call *call, int input);
GR_API const gr_tensor *gr_call_output(const gr_call *call, int output);

/* Sets an output's type and shape, which must fit its port: in the shape rule, or for a dynamic
 * output in `run`, if the node has one instance in all. There the data may move, and keeps its
 * first bytes. Return the status if it is not GR_OK. */
GR_API gr_status gr_call_set_shape(gr_call *call, int output, gr_type type, const int64_t *shape,
                                   int rank);

/* Sets an output of type GR_POINTER, which otherwise is NULL. */
GR_API gr_status gr_call_set_pointer(gr_call *call, int output, void *pointer);

/* In the shape rule, while compiling: raises the function's scratch_bytes and shared_bytes. */
GR_API gr_status gr_call_reserve(gr_call *call, size_t scratch_bytes, size_t shared_bytes);

/* The instances (x, y, z) with first <= x < end. */
typedef struct gr_range {
    int64_t first;
    int64_t end;
    int64_t y;
    int64_t z;
} gr_range;

GR_API gr_range gr_call_range(const gr_call *call);

/* The index and extent along axis 0, 1 or 2 of the node itself (generation 0, where the index is
 * the range's first), its parent (1), and so on. For a map node, axis 0 counts its items. Where
 * there is no such axis the index is 0 and the extent 1. */
GR_API int64_t gr_call_index(const gr_call *call, int generation, int axis);
GR_API int64_t gr_call_extent(const gr_call *call, int generation, int axis);

/* A group is the node's instances within one instance of its parent. Its shared memory starts
 * zeroed and lasts through its phases. Scratch is this thread's, and lasts for the call. Both are
 * aligned to 64 bytes. */
GR_API void *gr_call_shared(const gr_call *call);
GR_API void *gr_call_scratch(const gr_call *call);

/* The barrier. Phases count from 0. If any instance asks for another phase, the whole group is
 * called again once all of it has finished this one. Returns the status for `run` to return. */
GR_API int gr_call_phase(const gr_call *call);
GR_API gr_status gr_call_next_phase(gr_call *call);

/* Attributes. One that is not set gives `fallback`, or NULL and a count of 0. So does one that the
 * function does not declare, or declares as another kind, and the call then fails with GR_INVALID.
 * Integers can be read as floats, and a single value as a list. */
GR_API int64_t gr_call_int(const gr_call *call, const char *name, int64_t fallback);
GR_API float gr_call_float(const gr_call *call, const char *name, float fallback);
GR_API const char *gr_call_string(const gr_call *call, const char *name, const char *fallback);
GR_API const int64_t *gr_call_ints(const gr_call *call, const char *name, int *count);
GR_API const float *gr_call_floats(const gr_call *call, const char *name, int *count);
GR_API const char *const *gr_call_strings(const gr_call *call, const char *name, int *count);
GR_API const gr_tensor *gr_call_tensor(const gr_call *call, const char *name);

/* Records why the call fails, in printf's way, and returns GR_FAILED. */
GR_API gr_status gr_call_fail(gr_call *call, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Whether the run has failed, expired or been cancelled, so that a long call can return early. */
GR_API bool gr_call_stopped(const gr_call *call);

#endif
