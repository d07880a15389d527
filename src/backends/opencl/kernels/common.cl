/* What the kernels share. All run in one dimension, in work-groups of SIDE x SIDE work-items; the
 * host defines SIDE to suit the device. The first argument of each is a struct of arguments.h, and
 * the others are buffers, of which the optional ones may be null. */

#define GROUP (SIDE * SIDE)
#define KERNEL kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void

typedef global const float *source;
typedef global float *destination;

/* Takes the innermost coordinate off an index. */
int peel(int *index, int extent)
{
    int rest = (uint)*index / (uint)extent;
    int coordinate = *index - rest * extent;
    *index = rest;
    return coordinate;
}

int divide_up(int count, int unit)
{
    return (count + unit - 1) / unit;
}

int2 locate(constant gri_cl_sweep *sweep, int position)
{
    int2 at = vload2(0, sweep->starts);
    for (int i = 0; i < sweep->rank; i++) {
        int coordinate = i + 1 < sweep->rank ? peel(&position, sweep->axes[i].extent) : position;
        at += coordinate * vload2(0, sweep->axes[i].strides);
    }
    return at;
}

int spread(constant gri_cl_spread *vector, int index)
{
    return (uint)index / (uint)vector->run % (uint)vector->count;
}

/* ---- Activations. NaN stays NaN, which the built-in clamp does not promise. */

float confine(float x, float low, float high)
{
    float raised = x < low ? low : x;
    return high < raised ? high : raised;
}

float sigmoid(float x)
{
    return 1 / (1 + exp(-x));
}

float softplus(float x)
{
    return fmax(x, 0.0f) + log1p(exp(-fabs(x)));
}

float activate(constant gri_cl_function *function, float x)
{
    float alpha = function->alpha;
    float beta = function->beta;
    switch (function->kind) {
    case GRI_CLAMP:
        return confine(x, alpha, beta);
    case GRI_LEAKY_RELU:
        return x < 0 ? alpha * x : x;
    case GRI_SIGMOID:
        return sigmoid(x);
    case GRI_TANH:
        return tanh(x);
    case GRI_HARD_SIGMOID:
        return confine(alpha * x + beta, 0, 1);
    case GRI_HARD_SWISH:
        return x * confine(x / 6 + 0.5f, 0, 1);
    case GRI_SWISH:
        return x * sigmoid(alpha * x);
    case GRI_GELU:
        return x * (erfc(-x * M_SQRT1_2_F) / 2);
    case GRI_GELU_BY_TANH:
        return x * sigmoid(M_2_SQRTPI_F * M_SQRT2_F * (x + 0.044715f * x * x * x));
    case GRI_SOFTPLUS:
        return softplus(x);
    case GRI_MISH:
        return x * tanh(softplus(x));
    case GRI_ELU:
        return beta * (x < 0 ? alpha * expm1(x) : x);
    default:
        return x;
    }
}

/* The functions of two values that reductions use too. */
float fold(int operation, float a, float b)
{
    switch (operation) {
    case GRI_CL_MUL:
        return a * b;
    case GRI_CL_MAX:
        return a < b || isnan(b) ? b : a;
    case GRI_CL_MIN:
        return b < a || isnan(b) ? b : a;
    case GRI_CL_RAISE:
        return a < b ? b : a;
    case GRI_CL_LOWER:
        return b < a ? b : a;
    default:
        return a + b;
    }
}

/* ---- Epilogues. */

/* The last buffers of a kernel that has one, as parameters and as arguments. */
#define EPILOGUE_PARAMETERS                                                                        \
    source addend, source scale, source bias, source residual, source slopes, destination output
#define EPILOGUE addend, scale, bias, residual, slopes, output

void finish(constant gri_cl_epilogue *epilogue, int index, float sum, EPILOGUE_PARAMETERS)
{
    int channel = spread(&epilogue->channels, index);
    float y = epilogue->alpha * sum;
    if (addend)
        y += epilogue->beta * addend[spread(&epilogue->addend, index)];
    if (scale)
        y *= scale[channel];
    if (bias)
        y += bias[channel];
    if (residual)
        y += residual[index];
    if (slopes && y < 0)
        y *= slopes[channel];
    output[index] = activate(&epilogue->activation, y);
}

/* ---- Teams of work-items, each of which reduces a line. */

typedef struct member {
    int line;
    int lane;
    int end; /* the line's length, or 0 in the spare teams of the last work-group */
} member;

member join(constant gri_cl_teams *teams)
{
    int rest = get_global_id(0);
    int neighbour = peel(&rest, teams->spacing);
    int lane = peel(&rest, teams->lanes);
    int line = rest * teams->spacing + neighbour;
    member self = {line, lane, line < teams->lines ? teams->length : 0};
    return self;
}

/* Gives each member the fold of its team's values. The whole work-group must call it. */
float fold_team(constant gri_cl_teams *teams, member self, int operation, float value,
                local float *values)
{
    int id = get_local_id(0);
    values[id] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int reach = GROUP / 2; reach > 0; reach /= 2) {
        if (self.lane < reach && reach < teams->lanes)
            values[id] = fold(operation, values[id], values[id + reach * teams->spacing]);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    float result = values[id - self.lane * teams->spacing];
    barrier(CLK_LOCAL_MEM_FENCE);
    return result;
}
