/* The ports and parameters of LSTM and GRU. */
#ifndef GRI_NODES_RECURRENT_H
#define GRI_NODES_RECURRENT_H

#include <graphrun/tensor.h>

/* Gates lie in the order input, output, forget, cell for LSTM, and update, reset, hidden for GRU.
 */
enum {
    GRI_RNN_X,        /* [steps, batch, input_size] */
    GRI_RNN_W,        /* [directions, gates * hidden_size, input_size] */
    GRI_RNN_R,        /* [directions, gates * hidden_size, hidden_size] */
    GRI_RNN_B,        /* [directions, 2 * gates * hidden_size]: W's biases, then R's */
    GRI_RNN_LENGTHS,  /* int32 [batch], each to be checked to be from 0 to `steps` */
    GRI_RNN_HIDDEN,   /* [directions, batch, hidden_size] */
    GRI_RNN_CELL,     /* LSTM; likewise */
    GRI_RNN_PEEPHOLE, /* LSTM; [directions, 3 * hidden_size] */
};

typedef enum gri_gate_kind {
    GRI_GATE_SIGMOID,
    GRI_GATE_TANH,
    GRI_GATE_RELU,
    GRI_GATE_AFFINE,
    GRI_GATE_LEAKY_RELU,
    GRI_GATE_THRESHOLDED_RELU,
    GRI_GATE_SCALED_TANH,
    GRI_GATE_HARD_SIGMOID,
    GRI_GATE_ELU,
    GRI_GATE_SOFTSIGN,
    GRI_GATE_SOFTPLUS,
} gri_gate_kind;

typedef struct gri_gate_function {
    gri_gate_kind kind;
    float alpha;
    float beta;
} gri_gate_function;

/* The outputs are Y, [steps, directions, batch, hidden_size], and the last hidden and cell states.
 * Y is zero past a sequence's length, and so are the last states of a sequence of length 0. */
typedef struct gri_recurrence {
    size_t steps;
    size_t batch;
    size_t input_size;
    size_t hidden_size;
    size_t gates;             /* 4 for LSTM, 3 for GRU */
    size_t directions;        /* with 2, the second runs backwards */
    bool reverse;             /* the only direction runs backwards */
    bool batch_first;         /* in X, Y and the states, the batch axis moves to the front */
    bool input_forget;        /* LSTM: the forget gate is 1 minus the input gate */
    bool linear_before_reset; /* GRU */
    float clip;               /* bounds what each gate's function is given; infinite if not set */
    gri_gate_function functions[2][3]; /* ONNX's f, g and h, by direction */
} gri_recurrence;

#endif
