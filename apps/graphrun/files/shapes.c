#include "files/shapes.h"

#include "base/tensor.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <string.h>

typedef struct shaping {
    const gr_node *root;
    gr_tensor *wanted;
    int count;
    bool *is_shaped; /* by an argument of its own */
} shaping;

static gr_status parse_shape(const char *text, gr_tensor *shape, gr_error *error)
{
    *shape = (gr_tensor){0};
    errno = 0;
    while (shape->rank < GR_MAX_RANK && isdigit((unsigned char)*text)) {
        char *end;
        shape->shape[shape->rank++] = strtoll(text, &end, 10);
        if (!*end && errno == 0)
            return GR_OK;
        if (*end != 'x' && *end != ',')
            break;
        text = end + 1;
    }
    return GRI_FAIL(error, WRONG_CALL, "a shape is 1 to %d whole numbers, as in 1x3x224x224",
                    GR_MAX_RANK);
}

static const char *name_of(const shaping *state, int input)
{
    gr_port port = {.size = sizeof port};
    gr_node_input(state->root, input, &port);
    return port.name;
}

static bool has_symbol(const shaping *state, int input, int axis, const char *symbol)
{
    const char *name = gr_node_extent_name(state->root, input, axis);
    return name && strcmp(name, symbol) == 0;
}

static bool is_symbol(const shaping *state, const char *name)
{
    for (int i = 0; i < state->count; i++)
        for (int axis = 0; axis < GR_MAX_RANK; axis++)
            if (has_symbol(state, i, axis, name))
                return true;
    return false;
}

static gr_status set_symbol(const shaping *state, const char *symbol, int64_t extent,
                            gr_error *error)
{
    for (int i = 0; i < state->count; i++)
        for (int axis = 0; axis < state->wanted[i].rank; axis++) {
            int64_t *known = &state->wanted[i].shape[axis];
            if (!has_symbol(state, i, axis, symbol) || *known == extent)
                continue;
            if (*known != GR_ANY && !state->wanted[i].data)
                return GRI_FAIL(error, WRONG_CALL, "'%s' cannot be both %" PRId64 " and %" PRId64,
                                symbol, *known, extent);
            *known = extent;
            state->wanted[i].data = NULL;
        }
    return GR_OK;
}

static bool can_have_shape(const gr_tensor *wanted, gr_tensor shape)
{
    shape.type = wanted->type;
    return gri_tensor_fits(&shape, wanted);
}

/* What an input with a default was declared as is left for compiling to check. */
static gr_status set_shape(const shaping *state, int input, const gr_tensor *shape, gr_error *error)
{
    gr_tensor *wanted = &state->wanted[input];
    if (!wanted->data && !can_have_shape(wanted, *shape))
        return GRI_FAIL(error, WRONG_CALL, "input '%s' is %s", name_of(state, input),
                        gri_shape_text(wanted).text);
    state->is_shaped[input] = true;
    if (!gri_same_shape(wanted, shape))
        *wanted = gr_tensor_wrap(NULL, wanted->type, shape->shape, shape->rank);
    for (int axis = 0; axis < shape->rank; axis++) {
        const char *symbol = gr_node_extent_name(state->root, input, axis);
        if (symbol)
            GRI_TRY(set_symbol(state, symbol, shape->shape[axis], error));
    }
    return GR_OK;
}

/* Such as "; it has 'ids' [batch, ?, 4], 'mask' [...]". */
static void append_inputs(const shaping *state, gr_error *error)
{
    const char *separator = "; it has";
    for (int i = 0; i < state->count; i++) {
        const gr_tensor *wanted = &state->wanted[i];
        if (wanted->data)
            continue;
        gri_error_append(error, "%s '%s' [%s", separator, name_of(state, i),
                         wanted->rank == GR_ANY ? "..." : "");
        for (int axis = 0; axis < wanted->rank; axis++) {
            const char *symbol = gr_node_extent_name(state->root, i, axis);
            gri_error_append(error, "%s", axis > 0 ? ", " : "");
            if (wanted->shape[axis] == GR_ANY)
                gri_error_append(error, "%s", symbol ? symbol : "?");
            else
                gri_error_append(error, "%" PRId64, wanted->shape[axis]);
        }
        gri_error_append(error, "]");
        separator = ",";
    }
}

static gr_status apply_named(const shaping *state, const char *name, const gr_tensor *shape,
                             gr_error *error)
{
    if (shape->rank == 1 && is_symbol(state, name))
        return set_symbol(state, name, shape->shape[0], error);
    for (int i = 0; i < state->count; i++)
        if (strcmp(name_of(state, i), name) == 0)
            return set_shape(state, i, shape, error);
    gri_error_set(error, WRONG_CALL, "the graph has no input%s '%s'",
                  shape->rank == 1 ? " or symbol" : "", name);
    append_inputs(state, error);
    return WRONG_CALL;
}

static gr_status apply_unnamed(const shaping *state, const gr_tensor *shape, gr_error *error)
{
    for (int i = 0; i < state->count; i++)
        if (!state->is_shaped[i] && !state->wanted[i].data &&
            can_have_shape(&state->wanted[i], *shape))
            return set_shape(state, i, shape, error);
    gri_error_set(error, WRONG_CALL, "the graph has no input left that can have this shape");
    append_inputs(state, error);
    return WRONG_CALL;
}

/* A name may hold '=', and a shape cannot. */
static gr_status apply_argument(const shaping *state, const char *argument, gr_error *error)
{
    const char *equals = strrchr(argument, '=');
    char *name = equals ? allocated(strndup(argument, (size_t)(equals - argument))) : NULL;
    gr_tensor shape;
    gr_status status = parse_shape(equals ? equals + 1 : argument, &shape, error);
    if (status == GR_OK)
        status =
            name ? apply_named(state, name, &shape, error) : apply_unnamed(state, &shape, error);
    free(name);
    return GRI_IN_CONTEXT(status, error, "--shape %s", argument);
}

static gr_status apply_in_turn(const shaping *state, const word_list *arguments, gr_error *error)
{
    for (size_t i = 0; i < arguments->count; i++)
        if (strchr(arguments->items[i], '='))
            GRI_TRY(apply_argument(state, arguments->items[i], error));
    for (size_t i = 0; i < arguments->count; i++)
        if (!strchr(arguments->items[i], '='))
            GRI_TRY(apply_argument(state, arguments->items[i], error));
    for (int i = 0; i < state->count; i++) {
        gr_status status = gri_declaration_check(state->wanted[i], error);
        GRI_TRY(GRI_IN_CONTEXT(status, error, "input '%s'", name_of(state, i)));
    }
    return GR_OK;
}

gr_status apply_shapes(const gr_node *root, const word_list *arguments, gr_tensor *wanted,
                       gr_error *error)
{
    int count = gr_node_input_count(root);
    shaping state = {root, wanted, count, new_array((size_t)count, sizeof(bool))};
    gr_status status = apply_in_turn(&state, arguments, error);
    free(state.is_shaped);
    return status;
}
