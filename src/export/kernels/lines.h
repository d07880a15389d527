/* A tensor as lines along one of its axes. */
#ifndef GRI_EXPORT_KERNELS_LINES_H
#define GRI_EXPORT_KERNELS_LINES_H

#include "export/kernels/kernel.h"

/* The tensor is [blocks][length][stride]. */
struct lines {
    int32_t blocks;
    int32_t length;
    int32_t stride;
};

/* Runs the statement that follows for each line, with the index of its `first` element. */
#define FOR_EACH_LINE(lines)                                                                       \
    for (int32_t block = 0; block < (lines)->blocks; block++)                                      \
        for (int32_t first = block * (lines)->length * (lines)->stride, left = (lines)->stride;    \
             left > 0; left--, first++)

/* Likewise for each element of that line, with its `place`. */
#define ALONG_LINE(lines)                                                                          \
    for (int32_t i = 0, place = first; i < (lines)->length; i++, place += (lines)->stride)

#endif
