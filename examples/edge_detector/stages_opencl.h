/* Five of the stages again, in OpenCL C. Each kernel takes its function's ports, and then their
 * shapes: s0 is a height and s1 a width. `maximum` has no kernel, so it stays on the host. */
#ifndef EDGE_DETECTOR_STAGES_OPENCL_H
#define EDGE_DETECTOR_STAGES_OPENCL_H

#define AS_TEXT(...) #__VA_ARGS__

/* clang-format off */
static const char opencl_stages[] = AS_TEXT(
    typedef global const float *plane;

    /* The pixel that is (right, down) from the instance's own. */
    float pixel(plane image, long8 shape, long right, long down)
    {
        long x = clamp((long)get_global_id(0) + right, 0L, shape.s1 - 1);
        long y = clamp((long)get_global_id(1) + down, 0L, shape.s0 - 1);
        return image[y * shape.s1 + x];
    }

    /* A kernel cannot refuse its instances, but it can ignore those that are no pixel. */
    void paint(global float *image, long8 shape, float value)
    {
        long x = get_global_id(0);
        long y = get_global_id(1);
        if (x < shape.s1 && y < shape.s0)
            image[y * shape.s1 + x] = value;
    }

    float convolve(plane image, long8 shape, plane filter, long8 size)
    {
        float sum = 0;
        for (long row = 0; row < size.s0; row++)
            for (long column = 0; column < size.s1; column++)
                sum += *filter++ * pixel(image, shape, column - size.s1 / 2, row - size.s0 / 2);
        return sum;
    }

    /* The least, and the most. */
    float2 extremes_near(plane image, long8 shape, plane mask, long8 size)
    {
        float2 found = pixel(image, shape, 0, 0);
        for (long row = 0; row < size.s0; row++) {
            for (long column = 0; column < size.s1; column++) {
                float value = pixel(image, shape, column - size.s1 / 2, row - size.s0 / 2);
                if (*mask++ != 0)
                    found = (float2)(fmin(found.s0, value), fmax(found.s1, value));
            }
        }
        return found;
    }

    kernel void smooth(plane image, plane filter, global float *result, long8 shape, long8 size)
    {
        paint(result, shape, convolve(image, shape, filter, size));
    }

    kernel void laplacian(plane image, plane mask, global float *result, long8 shape, long8 size)
    {
        float2 near = extremes_near(image, shape, mask, size);
        paint(result, shape, near.s1 + near.s0 - 2 * pixel(image, shape, 0, 0));
    }

    kernel void crossings(plane image, plane mask, global float *result, long8 shape, long8 size)
    {
        float2 near = extremes_near(image, shape, mask, size);
        paint(result, shape, near.s0 <= 0 && near.s1 > 0 ? 1 : 0);
    }

    kernel void gradient(plane image, plane along_x, plane along_y, global float *result,
                         long8 shape, long8 x_size, long8 y_size)
    {
        paint(result, shape, hypot(convolve(image, shape, along_x, x_size),
                                   convolve(image, shape, along_y, y_size)));
    }

    kernel void reject(plane crosses, plane slopes, plane maximum, global float *edges,
                       long8 shape, long8 slopes_shape)
    {
        bool is_steep = pixel(slopes, slopes_shape, 0, 0) > *maximum / 10;
        paint(edges, shape, pixel(crosses, shape, 0, 0) != 0 && is_steep ? 255 : 0);
    }
);
/* clang-format on */

#endif
