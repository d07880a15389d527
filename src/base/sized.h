/* Crossing the API with structs whose first field is their size, as built by any release. */
#ifndef GRI_BASE_SIZED_H
#define GRI_BASE_SIZED_H

#include <graphrun/graphrun.h>

/* A struct as it was first released. No caller's can be smaller. */
typedef struct gri_first_layout {
    const char *name;
    size_t end; /* of its last field */
} gri_first_layout;

#define GRI_FIRST_LAYOUT(type, last)                                                               \
    ((gri_first_layout){#type, offsetof(type, last) + sizeof(__typeof__(((type *)0)->last))})

/* Each struct's last field in its first release. A row stays as it is when its struct grows. */
/* clang-format off */
#define GRI_LAYOUT_OF(pointer) _Generic(*(pointer),                                                \
    gr_compile_options: GRI_FIRST_LAYOUT(gr_compile_options, only_configuration),                  \
    gr_configuration:   GRI_FIRST_LAYOUT(gr_configuration, loss),                                  \
    gr_counters:        GRI_FIRST_LAYOUT(gr_counters, worst_latency),                              \
    gr_device:          GRI_FIRST_LAYOUT(gr_device, is_withdrawn),                                 \
    gr_event:           GRI_FIRST_LAYOUT(gr_event, end),                                           \
    gr_frame:           GRI_FIRST_LAYOUT(gr_frame, variant),                                       \
    gr_function:        GRI_FIRST_LAYOUT(gr_function, opencl_source),                              \
    gr_graph_options:   GRI_FIRST_LAYOUT(gr_graph_options, max_rank),                              \
    gr_launch_options:  GRI_FIRST_LAYOUT(gr_launch_options, variant),                              \
    gr_port:            GRI_FIRST_LAYOUT(gr_port, zero_point),                                     \
    gr_result:          GRI_FIRST_LAYOUT(gr_result, missed_deadline),                              \
    gr_runtime_options: GRI_FIRST_LAYOUT(gr_runtime_options, no_binding),                          \
    gr_stream_options:  GRI_FIRST_LAYOUT(gr_stream_options, max_loss))
/* clang-format on */

/* Whether a caller's struct can have that size. */
gr_status gri_sized_check(gri_first_layout first, size_t size, gr_error *error);

/* Copies the caller's struct, which may be NULL, into ours; fields that it lacks become zero. */
gr_status gri_sized_read_as(gri_first_layout first, void *ours, size_t our_size, const void *theirs,
                            gr_error *error);
#define gri_sized_read(ours, our_size, theirs, error)                                              \
    gri_sized_read_as(GRI_LAYOUT_OF(ours), (ours), (our_size), (theirs), (error))

/* Copies as much of our struct as fits into the caller's. False if its size is wrong. */
bool gri_sized_write_as(gri_first_layout first, void *theirs, const void *ours, size_t our_size);
#define gri_sized_write(theirs, ours, our_size)                                                    \
    gri_sized_write_as(GRI_LAYOUT_OF(ours), (theirs), (ours), (our_size))

#endif
