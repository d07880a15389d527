/* Sliding windows, with a work-item for each output. Neighbours read neighbouring addresses, and
 * the cache serves what their windows share. */

/* Takes an axis off an output's index, and gives where its window starts on that axis. */
int peel_window(int *index, constant gri_cl_axis *axis)
{
    return peel(index, axis->output) * axis->stride - axis->pad_before;
}

int plane_size(constant gri_cl_window *window)
{
    return window->z.input * window->y.input * window->x.input;
}

/* For groups with too few filters to fill a tile, as in a depthwise convolution. */
KERNEL convolve_directly(constant gri_cl_window *given, source input, source weights,
                         EPILOGUE_PARAMETERS)
{
    int index = get_global_id(0);
    if (index >= given->epilogue.count)
        return;
    int plane = index;
    int first_x = peel_window(&plane, &given->x);
    int first_y = peel_window(&plane, &given->y);
    int first_z = peel_window(&plane, &given->z);
    input += plane / given->filters * given->channels * plane_size(given);
    weights += plane % (given->groups * given->filters) * given->channels * given->z.taps *
               given->y.taps * given->x.taps;

    float sum = 0;
    for (int channel = 0; channel < given->channels; channel++) {
        for (int k = 0; k < given->z.taps; k++) {
            uint z = first_z + k * given->z.dilation;
            for (int j = 0; j < given->y.taps; j++) {
                uint y = first_y + j * given->y.dilation;
                uint row = ((channel * given->z.input + z) * given->y.input + y) * given->x.input;
                uint width =
                    z < (uint)given->z.input && y < (uint)given->y.input ? given->x.input : 0;
                for (int i = 0; i < given->x.taps; i++) {
                    uint x = first_x + i * given->x.dilation;
                    sum += *weights++ * (x < width ? input[row + x] : 0);
                }
            }
        }
    }
    finish(&given->epilogue, index, sum, EPILOGUE);
}

/* The input position that a tap of a transposed window takes to an output position, or -1. */
int origin_of(constant gri_cl_axis *axis, int position, int tap)
{
    int rest = position + axis->pad_before - tap * axis->dilation;
    return rest >= 0 && peel(&rest, axis->stride) == 0 && rest < axis->input ? rest : -1;
}

/* Ends a transposed convolution. `terms` is [output plane][tap][input position]. */
KERNEL add_overlaps(constant gri_cl_window *given, source terms, EPILOGUE_PARAMETERS)
{
    int index = get_global_id(0);
    if (index >= given->epilogue.count)
        return;
    int plane = index;
    int own_x = peel(&plane, given->x.output);
    int own_y = peel(&plane, given->y.output);
    int own_z = peel(&plane, given->z.output);

    float sum = 0;
    for (int k = 0; k < given->z.taps; k++) {
        int z = origin_of(&given->z, own_z, k);
        for (int j = 0; z >= 0 && j < given->y.taps; j++) {
            int y = origin_of(&given->y, own_y, j);
            for (int i = 0; y >= 0 && i < given->x.taps; i++) {
                int x = origin_of(&given->x, own_x, i);
                int tap = ((plane * given->z.taps + k) * given->y.taps + j) * given->x.taps + i;
                if (x >= 0)
                    sum += terms[tap * plane_size(given) +
                                 (z * given->y.input + y) * given->x.input + x];
            }
        }
    }
    finish(&given->epilogue, index, sum, EPILOGUE);
}

/* The input positions under a window, along one axis. */
typedef struct overlap {
    int first;
    int end;
    float divisor;
} overlap;

int taps_before(constant gri_cl_axis *axis, int start, int limit)
{
    return min(divide_up(max(limit - start, 0), axis->dilation), axis->taps);
}

overlap peel_overlap(int *index, constant gri_cl_axis *axis, int counts_padding)
{
    int start = peel_window(index, axis);
    int first = taps_before(axis, start, 0);
    int end = taps_before(axis, start, axis->input);
    overlap found = {start + first * axis->dilation, start + end * axis->dilation,
                     counts_padding ? taps_before(axis, start, axis->input + axis->pad_after)
                                    : end - first};
    return found;
}

KERNEL pool(constant gri_cl_window *given, source input, destination output)
{
    int index = get_global_id(0);
    if (index >= given->epilogue.count)
        return;
    int plane = index;
    overlap across = peel_overlap(&plane, &given->x, given->counts_padding);
    overlap down = peel_overlap(&plane, &given->y, given->counts_padding);
    overlap deep = peel_overlap(&plane, &given->z, given->counts_padding);
    input += plane * plane_size(given);

    float sum = 0;
    float maximum = -INFINITY;
    for (int z = deep.first; z < deep.end; z += given->z.dilation) {
        for (int y = down.first; y < down.end; y += given->y.dilation) {
            for (int x = across.first; x < across.end; x += given->x.dilation) {
                float value = input[(z * given->y.input + y) * given->x.input + x];
                sum += value;
                maximum = fold(GRI_CL_RAISE, maximum, value);
            }
        }
    }
    float divisor = fmax(across.divisor * down.divisor * deep.divisor, 1.0f);
    output[index] = given->averages ? sum / divisor : maximum;
}
