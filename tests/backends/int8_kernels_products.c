/* Trials of the 8-bit matrix product, and of the kernels that move its operands. */
#include "backends/int8_kernels.h"

#include <string.h>

enum {
    MOST_ROWS = 112,
    MOST_SEGMENTS = 9,
};

static void put_element(uint8_t *array, size_t element_bytes, size_t index, int16_t value)
{
    if (element_bytes == 1)
        array[index] = (uint8_t)value;
    else
        memcpy(array + index * sizeof value, &value, sizeof value);
}

void try_stage(rig *on, size_t variant)
{
    const gri_int8_kernels *kernels =
        variant < 2 ? on->int8_kernels : on->int8_kernels->for_large_inputs;
    if (!kernels)
        return;
    size_t width = kernels->format.input_bytes;
    gri_int8_stage_call call = {.flip = variant % 2 ? 0x80 : 0, .rows = draw(on, 1, 4, 56)};
    call.length = next_count(on, variant % 2 ? 24 : 144);
    call.input_pitch = call.length + draw(on, 0, 2, 0);
    call.output_pitch = (call.length + draw(on, 0, 2, 0)) * width;
    size_t bytes = block_size(call.rows, call.length * width, call.output_pitch);
    call.input = guarded_bytes(on, block_size(call.rows, call.length, call.input_pitch));
    call.output = guarded_bytes(on, bytes);
    uint8_t *expected = copy_of_bytes(on, call.output, bytes);
    for (size_t row = 0; row < call.rows; row++) {
        for (size_t i = 0; i < call.length; i++)
            put_element(expected + row * call.output_pitch, width, i,
                        (int16_t)(call.input[row * call.input_pitch + i] ^ call.flip));
    }
    RUN(on, kernels->stage(&call), call.rows * call.length, "bytes/s  stage rows of %zu",
        call.length);
    expect_bytes(on, call.output, expected, bytes);
}

/* The products of a set. One that has only the first has no other. */
typedef enum route {
    PLAIN,
    WITH_RISKS,
    FOR_LARGE_INPUTS,
    FOR_LIGHT_WEIGHTS,
} route;

/* A product of several panels. `call` is for all the columns, and has no weights. */
typedef struct product {
    gri_int8_gemm_call call;
    route route;
    const gri_int8_format *format;
    const uint8_t *rows[MOST_ROWS];
    size_t offsets[MOST_SEGMENTS];
    const int16_t *inputs; /* the values of the elements at `staged` */
    const uint8_t *staged;
    const int16_t *weights; /* [columns][segments * length] */
    const uint8_t *panels;
    gri_int8_risk *risks;
} product;

static size_t group_count(const gri_int8_gemm_call *call)
{
    return call->row_count * call->segments * call->length / 4;
}

static gri_int8_risk *room_for_risks(rig *on, size_t most)
{
    return guarded_memory(on, (most + on->int8_kernels->format.lanes) * sizeof(gri_int8_risk));
}

/* Rows and segments overlap as they like, and one of them ends with the buffer. */
static void draw_rows(rig *on, product *whole)
{
    const gri_int8_gemm_call *call = &whole->call;
    size_t width = whole->format->input_bytes;
    size_t last_row = (call->row_count - 1) * (on->timing ? call->length : 7);
    size_t last_segment = (call->segments - 1) * call->length;
    size_t count = last_row + last_segment + call->length;
    int low = whole->format->signed_inputs ? INT8_MIN : 0;
    uint8_t *staged = guarded_memory(on, count * width);
    whole->staged = staged;
    int16_t *inputs = draw_values(on, count, low, low + UINT8_MAX);
    bool is_mostly_small = whole->route == WITH_RISKS && draw(on, 0, 2, 1);
    for (size_t i = 0; i < count; i++) {
        if (is_mostly_small && draw(on, 0, 20, 1))
            inputs[i] = (int16_t)((inputs[i] + 1) / 2);
        put_element(staged, width, i, inputs[i]);
    }
    whole->inputs = inputs;
    for (size_t row = 0; row < call->row_count; row++)
        whole->rows[row] = staged + draw(on, 0, (int)last_row, row * call->length) * width;
    for (size_t i = 0; i < call->segments; i++)
        whole->offsets[i] = draw(on, 0, (int)last_segment, i * call->length) * width;
    whole->rows[call->row_count - 1] = staged + last_row * width;
    whole->offsets[call->segments - 1] = last_segment * width;
}

static void draw_panels(rig *on, product *whole)
{
    const gri_int8_format *format = whole->format;
    size_t columns = whole->call.columns;
    size_t depth = whole->call.segments * whole->call.length;
    size_t panel = format->lanes * format->vectors;
    uint8_t *packed =
        guarded_memory(on, gri_round_up(columns, format->lanes) * depth * format->weight_bytes);
    bool is_light = whole->route == FOR_LIGHT_WEIGHTS; /* a strand has 8 */
    whole->weights =
        draw_values(on, columns * depth, is_light ? -16 : INT8_MIN, is_light ? 16 : INT8_MAX);
    whole->panels = packed;
    for (size_t column = 0; column < columns; column++) {
        size_t first = column / panel * panel;
        size_t width = gri_round_up(gri_min(columns - first, panel), format->lanes);
        for (size_t k = 0; k < depth; k++) {
            size_t group = k / format->group * width + column - first;
            put_element(packed, format->weight_bytes,
                        first * depth + group * format->group + k % format->group,
                        whole->weights[column * depth + k]);
        }
    }
}

static int32_t plain_sum(const product *whole, size_t row, size_t column)
{
    const gri_int8_gemm_call *call = &whole->call;
    const int16_t *weight = whole->weights + column * call->segments * call->length;
    uint32_t sum = 0;
    for (size_t segment = 0; segment < call->segments; segment++) {
        size_t start = (size_t)(call->rows[row] - whole->staged) + call->offsets[segment];
        const int16_t *input = whole->inputs + start / whole->format->input_bytes;
        for (size_t k = 0; k < call->length; k++)
            sum += (uint32_t)(input[k] * *weight++);
    }
    if (call->row_sums)
        sum -= (uint32_t)call->row_sums[row] * (uint32_t)call->terms.weight_zero_points[column];
    return (int32_t)sum;
}

static void draw_weight_zero_points(rig *on, gri_int8_gemm_call *call)
{
    int32_t *zero_points = draw_channel_array(on, call->columns);
    int32_t *row_sums = guarded_memory(on, call->row_count * sizeof *row_sums);
    int most = draw(on, 0, 3, 1) ? 300 : 1 << 29;
    for (size_t column = 0; column < call->columns; column++)
        zero_points[column] = random_between(&on->seed, INT8_MIN, INT8_MAX);
    for (size_t row = 0; row < call->row_count; row++)
        row_sums[row] = random_between(&on->seed, -most, most);
    call->terms.weight_zero_points = zero_points;
    call->row_sums = row_sums;
}

/* Draws the terms too, since they depend on the sums. */
static uint8_t *expected_product(rig *on, product *whole, size_t output_bytes)
{
    gri_int8_gemm_call *call = &whole->call;
    size_t count = call->row_count * call->columns;
    product_sums sums = {guarded_memory(on, count * sizeof(int32_t)), call->row_count,
                         call->columns};
    for (size_t i = 0; i < count; i++)
        sums.values[i] = plain_sum(whole, i / call->columns, i % call->columns);
    gri_int8_terms terms = draw_channel_terms(on, &sums);
    if (call->row_sums)
        terms.weight_zero_points = call->terms.weight_zero_points;
    call->terms = terms;
    uint8_t *expected = copy_of_bytes(on, call->output, output_bytes);
    for (size_t i = 0; i < count; i++) {
        size_t column = i % call->columns;
        store_product(&call->result, &terms, column, sums.values[i], expected,
                      i / call->columns * call->output_pitch + column);
    }
    return expected;
}

static void multiply(const gri_int8_kernels *kernels, const product *whole)
{
    size_t panel = kernels->format.lanes * kernels->format.vectors;
    gri_int8_gemm_call call = whole->call;
    if (whole->route == WITH_RISKS) {
        require(kernels->list_risks(&call, whole->risks, group_count(&call)));
        call.risks = whole->risks;
    }
    size_t column_bytes = call.segments * call.length * kernels->format.weight_bytes;
    for (size_t first = 0; first < whole->call.columns; first += panel) {
        call.columns = gri_min(whole->call.columns - first, panel);
        call.weights = whole->panels + first * column_bytes;
        call.terms = gri_int8_terms_from(&whole->call.terms, first);
        call.output = (uint8_t *)whole->call.output + first * result_bytes(&call.result);
        call.upcoming = call.weights;
        call.upcoming_bytes = first > 0 ? call.columns * column_bytes : 0;
        kernels->gemm(&call);
    }
}

void try_gemm(rig *on, size_t variant)
{
    static const struct {
        size_t rows, segments, length, columns;
    } timed[] = {{112, 1, 16, 96}, {56, 1, 144, 24}, {49, 1, 576, 96}, {56, 3, 192, 64}};
    static const char *const routes[] = {"", ", risks listed", ", for large inputs",
                                         ", for light weights"};
    product whole = {.route = (route)(variant / (2 * GRI_COUNT(timed)))};
    variant %= 2 * GRI_COUNT(timed);
    const gri_int8_kernels *kernels = on->int8_kernels;
    if (whole.route != PLAIN && !kernels->list_risks)
        return;
    if (whole.route == FOR_LARGE_INPUTS)
        kernels = kernels->for_large_inputs;
    if (whole.route == FOR_LIGHT_WEIGHTS)
        kernels = kernels->for_light_weights;
    whole.format = &kernels->format;
    gri_int8_gemm_call *call = &whole.call;
    *call = (gri_int8_gemm_call){.rows = whole.rows, .offsets = whole.offsets};
    bool is_long = draw(on, 0, 15, 1) == 0;
    call->row_count = draw(on, 1, is_long ? 3 : 29 + 40 * (whole.route == FOR_LIGHT_WEIGHTS),
                           timed[variant / 2].rows);
    call->segments = draw(on, 1, is_long ? MOST_SEGMENTS : 3, timed[variant / 2].segments);
    call->length = gri_round_up(draw(on, 1, is_long ? 600 : 50, timed[variant / 2].length),
                                whole.format->depth_unit);
    call->columns = next_count(on, timed[variant / 2].columns);
    call->output_pitch = call->columns + draw(on, 0, 2, 0);
    call->result = draw_result(on, variant);
    call->result.keeps_sums = variant >= MODES_AND_SIGNS && draw(on, 0, 1, 0);
    size_t bytes = block_size(call->row_count, call->columns, call->output_pitch) *
                   result_bytes(&call->result);
    call->output = guarded_bytes(on, bytes);
    draw_rows(on, &whole);
    draw_panels(on, &whole);
    whole.risks = room_for_risks(on, group_count(call));
    if (draw(on, 0, 2, 1) == 0)
        draw_weight_zero_points(on, call);
    const uint8_t *expected = expected_product(on, &whole, bytes);
    size_t depth = call->segments * call->length;
    RUN(on, multiply(kernels, &whole), 2 * call->row_count * depth * call->columns,
        "op/s     gemm %zux%zux%zu, %s%s", call->row_count, depth, call->columns,
        rounding_name(call->result.rounding), routes[whole.route]);
    expect_bytes(on, call->output, expected, bytes);
}

/* Checks the list against the inputs, and returns its length. */
static size_t check_risks(const product *whole)
{
    const gri_int8_gemm_call *call = &whole->call;
    const gri_int8_risk *risk = whole->risks;
    size_t depth = call->segments * call->length;
    for (size_t i = 0; i < call->row_count * depth; i += 4) {
        const uint8_t *x =
            call->rows[i / depth] + call->offsets[i % depth / call->length] + i % call->length;
        if (x[0] + x[1] <= 256 && x[2] + x[3] <= 256)
            continue;
        assert_int_equal(risk->row, i / depth);
        assert_int_equal(risk->group, i % depth / 4);
        assert_memory_equal(&risk->inputs, x, 4);
        risk++;
    }
    assert_int_equal(risk->row, UINT32_MAX);
    return (size_t)(risk - whole->risks);
}

void try_risks(rig *on, size_t variant)
{
    (void)variant;
    const gri_int8_kernels *kernels = on->int8_kernels;
    if (!kernels->list_risks)
        return;
    product whole = {.route = WITH_RISKS, .format = &kernels->format};
    gri_int8_gemm_call *call = &whole.call;
    *call = (gri_int8_gemm_call){.rows = whole.rows, .offsets = whole.offsets};
    call->row_count = draw(on, 1, 9, 56);
    call->segments = draw(on, 1, 3, 1);
    call->length = 4 * next_count(on, 36);
    draw_rows(on, &whole);
    size_t most = group_count(call);
    whole.risks = room_for_risks(on, most);
    RUN(on, require(kernels->list_risks(call, whole.risks, most)), 4 * most, "bytes/s  list risks");
    size_t count = check_risks(&whole);
    assert_true(kernels->list_risks(call, room_for_risks(on, count), count));
    if (count > 0)
        assert_false(kernels->list_risks(call, room_for_risks(on, count - 1), count - 1));
}

/* Variants 1 and 2 make packed pixels of 3 or 4 planes, and variants 3 and 4 go the other way. */
void try_transpose(rig *on, size_t variant)
{
    gri_int8_transpose_call call = {.rows = draw(on, 1, 67, 64), .columns = next_count(on, 196)};
    bool to_pixels = variant == 1 || variant == 2;
    bool to_planes = variant > 2;
    if (variant > 0) {
        size_t planes = 4 - variant % 2;
        size_t pixels = next_count(on, 4096);
        call.rows = to_pixels ? pixels : planes;
        call.columns = to_pixels ? planes : pixels;
    }
    call.input_pitch = call.rows + (to_planes ? 0 : draw(on, 0, 2, 0));
    call.output_pitch = call.columns + (to_pixels ? 0 : draw(on, 0, 2, 0));
    size_t bytes = block_size(call.rows, call.columns, call.output_pitch);
    call.input = guarded_bytes(on, block_size(call.columns, call.rows, call.input_pitch));
    call.output = guarded_bytes(on, bytes);
    uint8_t *expected = copy_of_bytes(on, call.output, bytes);
    for (size_t row = 0; row < call.rows; row++) {
        for (size_t column = 0; column < call.columns; column++)
            expected[row * call.output_pitch + column] =
                call.input[column * call.input_pitch + row];
    }
    RUN(on, on->int8_kernels->transpose(&call), bytes, "bytes/s  transpose to %zux%zu", call.rows,
        call.columns);
    expect_bytes(on, call.output, expected, bytes);
}
