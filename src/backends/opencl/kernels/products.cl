/* Matrix products, and convolution as one whose right factor is never stored.
 *
 * A work-group makes a TILE x TILE part of the product, and brings the factors through local memory
 * SIDE steps of the depth at a time. A work-item sums 4 rows by 4 columns in registers. They lie
 * SIDE apart, so that neighbouring work-items touch neighbouring addresses. */

#define TILE (SIDE * GRI_CL_BLOCK)
#define BLOCK_LINES ((int4)(0, 1, 2, 3) * SIDE)

/* By depth, and then by the first of four lines. The spare column spreads writes over the banks. */
#define PITCH (SIDE + 1)
#define PANEL (SIDE * PITCH)

typedef struct tile {
    int matrix;
    int row;
    int column;
    int across; /* the work-item's place in it */
    int down;
} tile;

tile find_tile(int rows, int columns)
{
    tile own;
    own.matrix = get_group_id(0);
    own.column = peel(&own.matrix, divide_up(columns, TILE)) * TILE;
    own.row = peel(&own.matrix, divide_up(rows, TILE)) * TILE;
    own.across = get_local_id(0) % SIDE;
    own.down = get_local_id(0) / SIDE;
    return own;
}

/* Zero for each that is not wanted, whose index may be anything. */
float4 load_four(source from, uint4 at, int4 wanted)
{
    return (float4)(wanted.s0 ? from[at.s0] : 0, wanted.s1 ? from[at.s1] : 0,
                    wanted.s2 ? from[at.s2] : 0, wanted.s3 ? from[at.s3] : 0);
}

/* Neighbouring work-items read along whichever axis of the factor is dense. */
void load_panel(local float4 *panel, tile own, source from, gri_cl_factor factor, int first_line,
                int done, int depth)
{
    int level = factor.depth_stride == 1 ? own.across : own.down;
    int place = factor.depth_stride == 1 ? own.down : own.across;
    int4 lines = first_line + place + BLOCK_LINES;
    uint4 at =
        as_uint4(lines) * (uint)factor.line_stride + (uint)(done + level) * factor.depth_stride;
    panel[level * PITCH + place] =
        load_four(from, at, lines < (done + level < depth ? factor.lines : 0));
}

/* The panels may be written again once it returns. */
float16 accumulate(float16 sums, tile own, local const float4 *left, local const float4 *right)
{
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
    for (int level = 0; level < SIDE; level++) {
        float4 a = left[level * PITCH + own.down];
        float4 b = right[level * PITCH + own.across];
        sums += (float16)((float4)a.s0, (float4)a.s1, (float4)a.s2, (float4)a.s3) *
                (float16)(b, b, b, b);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    return sums;
}

/* Each `run` columns are those of one image, whose `matrices` follow one another in the output. */
void finish_block(constant gri_cl_epilogue *epilogue, tile own, float16 sums, int matrices,
                  int rows, int columns, int run, EPILOGUE_PARAMETERS)
{
    float each[16];
    vstore16(sums, 0, each);
#pragma unroll 1
    for (int i = 0; i < 16; i++) {
        int row = own.row + own.down + i / 4 * SIDE;
        int image = own.column + own.across + i % 4 * SIDE;
        if (row < rows && image < columns) {
            int column = peel(&image, run);
            finish(epilogue, ((image * matrices + own.matrix) * rows + row) * run + column, each[i],
                   EPILOGUE);
        }
    }
}

KERNEL multiply_tiles(constant gri_cl_product *given, source a, source b, EPILOGUE_PARAMETERS)
{
    local float4 left[PANEL];
    local float4 right[PANEL];
    int rows = given->left.lines;
    int columns = given->right.lines;
    tile own = find_tile(rows, columns);
    int2 at = locate(&given->batch, own.matrix);
    float16 sums = 0;
    for (int done = 0; done < given->depth; done += SIDE) {
        load_panel(left, own, a + at.s0, given->left, own.row, done, given->depth);
        load_panel(right, own, b + at.s1, given->right, own.column, done, given->depth);
        sums = accumulate(sums, own, left, right);
    }
    finish_block(&given->epilogue, own, sums, 1, rows, columns, columns, EPILOGUE);
}

/* For a product so thin that a tile would be nearly empty: a team sums each element. */
KERNEL dot_products(constant gri_cl_product *given, source a, source b, EPILOGUE_PARAMETERS)
{
    local float values[GROUP];
    member self = join(&given->teams);
    int matrix = self.end ? self.line : 0;
    b += peel(&matrix, given->right.lines) * given->right.line_stride;
    a += peel(&matrix, given->left.lines) * given->left.line_stride;
    int2 at = locate(&given->batch, matrix);
    float sum = 0;
    for (int i = self.lane; i < self.end; i += given->teams.lanes)
        sum += a[at.s0 + i * given->left.depth_stride] * b[at.s1 + i * given->right.depth_stride];
    sum = fold_team(&given->teams, self, GRI_CL_ADD, sum, values);
    if (self.end && self.lane == 0)
        finish(&given->epilogue, self.line, sum, EPILOGUE);
}

/* Takes an axis off four output positions, and gives where their windows start on it. */
int4 peel_windows(int4 *positions, constant gri_cl_axis *axis)
{
    int4 coordinates = *positions % axis->output;
    *positions /= axis->output;
    return coordinates * axis->stride - axis->pad_before;
}

/* A matrix for each group: rows are its filters, and columns the positions of all the images. */
KERNEL convolve_tiles(constant gri_cl_window *given, source input, source weights,
                      EPILOGUE_PARAMETERS)
{
    local float4 left[PANEL];
    local float4 right[PANEL];
    int positions = given->z.output * given->y.output * given->x.output;
    int columns = given->images * positions;
    int depth = given->channels * given->z.taps * given->y.taps * given->x.taps;
    gri_cl_factor filters = {given->filters, depth, 1};
    tile own = find_tile(given->filters, columns);
    weights += own.matrix * given->filters * depth;

    /* Columns past the last repeat it, and are not stored. */
    int4 images = min(own.column + own.across + BLOCK_LINES, columns - 1);
    int4 first_x = peel_windows(&images, &given->x);
    int4 first_y = peel_windows(&images, &given->y);
    int4 first_z = peel_windows(&images, &given->z);
    uint4 first_plane = as_uint4((images * given->groups + own.matrix) * given->channels);
    uint3 extents = (uint3)(given->x.input, given->y.input, given->z.input);

    float16 sums = 0;
    for (int done = 0; done < depth; done += SIDE) {
        load_panel(left, own, weights, filters, own.row, done, depth);
        /* Unsigned, a coordinate in the padding before the input is past its end too. */
        int channel = done + own.down;
        uint4 x = as_uint4(first_x + peel(&channel, given->x.taps) * given->x.dilation);
        uint4 y = as_uint4(first_y + peel(&channel, given->y.taps) * given->y.dilation);
        uint4 z = as_uint4(first_z + peel(&channel, given->z.taps) * given->z.dilation);
        uint4 at =
            (((first_plane + (uint)channel) * extents.z + z) * extents.y + y) * extents.x + x;
        int4 inside = (x < extents.x) & (y < extents.y) & (z < extents.z);
        right[own.down * PITCH + own.across] =
            load_four(input, at, channel < given->channels ? inside : (int4)0);
        sums = accumulate(sums, own, left, right);
    }
    finish_block(&given->epilogue, own, sums, given->groups, given->filters, columns, positions,
                 EPILOGUE);
}
