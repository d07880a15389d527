/* What the harness tells driver.c about the bundles that it is linked with. */
#ifndef TESTS_EXPORT_DRIVER_H
#define TESTS_EXPORT_DRIVER_H

#include <stddef.h>

enum {
    MOST_BUFFERS = 40
};

struct bundle {
    const char *name;
    int (*run)(void **buffers);
    unsigned input_count;
    unsigned output_count;
    size_t bytes[MOST_BUFFERS]; /* of the inputs, the outputs and the arena */
};

/* They end at a NULL name. */
extern const struct bundle bundles[];

#endif
