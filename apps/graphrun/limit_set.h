/* The limits, as --limit sets them. */
#ifndef APP_LIMIT_SET_H
#define APP_LIMIT_SET_H

#include "options.h"

/* 0 leaves one of the library's limits at its default. */
typedef struct limit_set {
    uint64_t memory;
    uint64_t file;
    uint64_t nodes;
    uint64_t nesting;
    uint64_t rank;
    uint64_t pixels; /* of an image */
} limit_set;

/* From `arguments` that are NAME=N. */
gr_status parse_limits(const word_list *arguments, limit_set *limits, gr_error *error);

gr_graph_options graph_options_for(const limit_set *limits);

/* A zeroed input of that type and shape, unless it is over the limit on memory. */
gr_status create_within_limits(const limit_set *limits, const gr_tensor *like, gr_tensor **tensor,
                               gr_error *error);

/* If `status` is GR_OVER_LIMIT, ends the message by naming the flag. */
void mention_limit_flag(gr_status status, gr_error *error);

#endif
