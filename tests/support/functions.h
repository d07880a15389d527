/* Describing C functions in few words. */
#ifndef TESTS_SUPPORT_FUNCTIONS_H
#define TESTS_SUPPORT_FUNCTIONS_H

#include "support/graphs.h"

#include <sched.h>
#include <stdatomic.h>

/* A gr_function that is named after its body. */
#define FUNCTION(body, ...)                                                                        \
    (&(gr_function){.size = sizeof(gr_function), .name = #body, .run = (body), __VA_ARGS__})

#define PORTS(...)                                                                                 \
    .ports = (gr_function_port[]){__VA_ARGS__},                                                    \
    .port_count = (int)(sizeof((gr_function_port[]){__VA_ARGS__}) / sizeof(gr_function_port))

static inline void *input_data(const gr_call *call, int input)
{
    return gr_call_input(call, input)->data;
}

static inline void *output_data(const gr_call *call, int output)
{
    return gr_call_output(call, output)->data;
}

/* Waits for another thread, with enough patience that running out of it means never. */
static inline bool reaches(atomic_uint *counter, unsigned wanted)
{
    uint64_t give_up = gr_now() + UINT64_C(30000000000);
    while (*counter < wanted && gr_now() < give_up)
        sched_yield();
    return *counter >= wanted;
}

#endif
