/* Kernels with a work-item for each element. */

/* Storing a half needs no extension. */
float round_to_half(float x)
{
    ushort stored;
    vstore_half_rte(x, 0, (private half *)&stored);
    return vload_half(0, (private const half *)&stored);
}

float apply(constant gri_cl_function *function, float x)
{
    switch (function->kind) {
    case GRI_CL_ABS:
        return fabs(x);
    case GRI_CL_NEG:
        return -x;
    case GRI_CL_SIGN:
        return x < 0 ? -1 : x > 0 ? 1 : x;
    case GRI_CL_CEIL:
        return ceil(x);
    case GRI_CL_FLOOR:
        return floor(x);
    case GRI_CL_ROUND:
        return rint(x);
    case GRI_CL_RECIPROCAL:
        return 1 / x;
    case GRI_CL_SIN:
        return sin(x);
    case GRI_CL_COS:
        return cos(x);
    case GRI_CL_ERF:
        return erf(x);
    case GRI_CL_LOG:
        return log(x);
    case GRI_CL_EXP:
        return exp(x);
    case GRI_CL_SQRT:
        return sqrt(x);
    case GRI_CL_SOFTSIGN:
        return x / (1 + fabs(x));
    case GRI_CL_CELU:
        return x < 0 ? function->alpha * expm1(x / function->alpha) : x;
    case GRI_CL_ROUND_TO_HALF:
        return round_to_half(x);
    default:
        return activate(function, x);
    }
}

KERNEL unary(constant gri_cl_unary *given, source input, destination output)
{
    int i = get_global_id(0);
    if (i < given->count)
        output[i] = apply(&given->function, input[i]);
}

float combine(int operation, float a, float b)
{
    switch (operation) {
    case GRI_CL_SUB:
        return a - b;
    case GRI_CL_DIV:
        return a / b;
    case GRI_CL_POW:
        return pow(a, b);
    case GRI_CL_PRELU:
        return a < 0 ? a * b : a;
    default:
        return fold(operation, a, b);
    }
}

/* `a` may be the output. */
KERNEL binary(constant gri_cl_binary *given, source a, source b, destination output)
{
    int i = get_global_id(0);
    if (i >= given->sweep.count)
        return;
    int2 at = locate(&given->sweep, i);
    float y = combine(given->operation, a[at.s0], b[at.s1]);
    output[i] = activate(&given->activation, given->divisor == 1 ? y : y / given->divisor);
}

KERNEL batch_norm(constant gri_cl_batch_norm *given, source input, source scale, source bias,
                  source mean, source variance, destination output)
{
    int i = get_global_id(0);
    if (i >= given->count)
        return;
    int channel = spread(&given->channels, i);
    float factor = scale[channel] / sqrt(variance[channel] + given->epsilon);
    output[i] = activate(&given->activation, (input[i] - mean[channel]) * factor + bias[channel]);
}

KERNEL strided_copy(constant gri_cl_sweep *sweep, global const uint *input, global uint *output)
{
    int i = get_global_id(0);
    if (i >= sweep->count)
        return;
    int2 at = locate(sweep, i);
    output[at.s1] = input[at.s0];
}

/* For sums that something else has left in the output. */
KERNEL finish_in_place(constant gri_cl_epilogue *epilogue, EPILOGUE_PARAMETERS)
{
    int i = get_global_id(0);
    if (i < epilogue->count)
        finish(epilogue, i, output[i], EPILOGUE);
}
