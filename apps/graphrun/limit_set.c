#include "limit_set.h"

#include "text.h"

#include "base/limits.h"
#include "base/tensor.h"

#include <ctype.h>
#include <inttypes.h>

#define LIMIT_NAMES "memory, file, nodes, nesting, rank or pixels"

/* Above the 200 million of the largest phone cameras. */
#define DEFAULT_PIXELS (UINT64_C(1) << 28)

static const struct limit {
    const char *prefix;
    size_t field;
    uint64_t maximum;
} known_limits[] = {
    {"memory=", offsetof(limit_set, memory), INT64_MAX},
    {"file=", offsetof(limit_set, file), INT64_MAX},
    {"nodes=", offsetof(limit_set, nodes), INT32_MAX},
    {"nesting=", offsetof(limit_set, nesting), INT32_MAX},
    {"rank=", offsetof(limit_set, rank), INT32_MAX},
    {"pixels=", offsetof(limit_set, pixels), INT64_MAX},
};

/* Such as "300", "1.5G" or "2GiB". 0 if it is none of those. */
static long double parse_amount(const char *text)
{
    static const char units[] = "KMGT";
    if (!isdigit((unsigned char)*text))
        return 0;
    char *end;
    long double amount = strtold(text, &end);
    if (!*end)
        return amount;
    const char *unit = strchr(units, toupper((unsigned char)*end++));
    if (!unit || (*end && strcmp(end, "B") != 0 && strcmp(end, "iB") != 0))
        return 0;
    return amount * (long double)(UINT64_C(1024) << 10 * (unit - units));
}

static gr_status parse_limit(const char *argument, limit_set *limits, gr_error *error)
{
    for (size_t i = 0; i < GRI_COUNT(known_limits); i++) {
        const struct limit *row = &known_limits[i];
        if (!starts_with(argument, row->prefix))
            continue;
        long double amount = parse_amount(argument + strlen(row->prefix));
        if (amount < 1 || amount > (long double)row->maximum)
            return GRI_FAIL(error, WRONG_CALL,
                            "'--limit %s' needs an amount from 1 to %" PRIu64 ", such as 64 or 2G",
                            argument, row->maximum);
        *(uint64_t *)((char *)limits + row->field) = (uint64_t)amount;
        return GR_OK;
    }
    return GRI_FAIL(error, WRONG_CALL, "--limit takes NAME=N, for " LIMIT_NAMES ", not '%s'",
                    argument);
}

gr_graph_options graph_options_for(const limit_set *limits)
{
    return (gr_graph_options){
        .size = sizeof(gr_graph_options),
        .max_file_bytes = limits->file,
        .max_memory_bytes = limits->memory,
        .max_nodes = (size_t)limits->nodes,
        .max_nesting = (int)limits->nesting,
        .max_rank = (int)limits->rank,
    };
}

gr_status parse_limits(const word_list *arguments, limit_set *limits, gr_error *error)
{
    *limits = (limit_set){.pixels = DEFAULT_PIXELS};
    for (size_t i = 0; i < arguments->count; i++)
        GRI_TRY(parse_limit(arguments->items[i], limits, error));
    gr_graph_options wanted = graph_options_for(limits);
    gri_limits settled;
    if (gri_limits_from(&wanted, &settled, error) != GR_OK)
        return WRONG_CALL;
    limits->memory = settled.memory_bytes;
    return GR_OK;
}

gr_status create_within_limits(const limit_set *limits, const gr_tensor *like, gr_tensor **tensor,
                               gr_error *error)
{
    GRI_TRY(gri_tensor_check(like, error));
    if (gr_tensor_bytes(like) > limits->memory)
        return GRI_FAIL(error, GR_OVER_LIMIT, "%s takes %s, which is over the memory limit of %s",
                        gri_tensor_text(like).text, bytes_text(gr_tensor_bytes(like)).text,
                        bytes_text(limits->memory).text);
    return gr_tensor_create(like->type, like->shape, like->rank, tensor, error);
}

void mention_limit_flag(gr_status status, gr_error *error)
{
    if (status == GR_OVER_LIMIT)
        gri_error_append(error, "; --limit NAME=N sets the limit on " LIMIT_NAMES);
}
