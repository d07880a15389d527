/* The plans of one graph by the inputs that they suit, with the least recently used dropped. */
#include <graphrun/cache.h>

#include "base/sized.h"
#include "run/runtime.h"

#include <string.h>
#include <uv.h>

struct gr_plan_cache {
    gri_arena arena;
    gr_runtime *runtime;
    gr_graph *graph;
    gr_compile_options options; /* our copy, with an entry in `inputs` for each input */
    bool *is_fixed;             /* by input */

    uv_mutex_t lock;
    gr_plan **plans; /* the latest used first */
    size_t count;
    size_t capacity;
};

static bool copy_names(gri_arena *arena, const char *const **names, size_t count)
{
    const char **copies = GRI_NEW(arena, const char *, count);
    for (size_t i = 0; copies && *names && i < count; i++)
        if ((*names)[i] && !(copies[i] = gri_arena_string(arena, (*names)[i])))
            return false;
    *names = copies;
    return copies != NULL;
}

static bool is_named_constant(const gr_compile_options *options, const char *name)
{
    for (size_t i = 0; i < options->constant_count; i++)
        if (options->constants[i] && strcmp(options->constants[i], name) == 0)
            return true;
    return false;
}

static gr_status copy_options(gr_plan_cache *cache, gr_error *error)
{
    gri_arena *arena = &cache->arena;
    gr_compile_options *options = &cache->options;
    size_t count = cache->graph->root.inputs.count;
    gr_tensor *fixed = GRI_NEW(arena, gr_tensor, count);
    cache->is_fixed = GRI_NEW(arena, bool, count);
    cache->plans = GRI_NEW(arena, gr_plan *, cache->capacity + 1);
    if (!fixed || !cache->is_fixed || !cache->plans ||
        !copy_names(arena, &options->constants, options->constant_count) ||
        !copy_names(arena, &options->keep, options->keep_count) ||
        (options->only_configuration &&
         !(options->only_configuration = gri_arena_string(arena, options->only_configuration))) ||
        (options->hint && !(options->hint = gri_arena_string(arena, options->hint))))
        return GRI_NO_MEMORY(error);
    for (size_t i = 0; i < count; i++) {
        cache->is_fixed[i] = is_named_constant(options, cache->graph->root.inputs.items[i].name);
        gri_constant copy = {0};
        if (cache->is_fixed[i] && options->inputs && i < options->input_count &&
            options->inputs[i].type != GR_NO_TYPE)
            GRI_TRY(gri_constant_copy(arena, &options->inputs[i], &copy, error));
        fixed[i] = copy.tensor;
    }
    options->size = sizeof *options;
    options->inputs = fixed;
    options->input_count = count;
    return GR_OK;
}

gr_status gr_plan_cache_create(gr_runtime *runtime, gr_graph *graph,
                               const gr_compile_options *options, int capacity,
                               gr_plan_cache **cache, gr_error *error)
{
    *cache = NULL;
    gr_compile_options known;
    GRI_TRY(gri_sized_read(&known, sizeof known, options, error));
    GRI_TRY(gri_graph_status(graph, error));
    GRI_TRY(gri_check_rounding(known.rounding, error));
    GRI_TRY(gri_check_memory(known.outputs_in, error));
    if (!runtime || capacity < 1)
        return GRI_FAIL(error, GR_INVALID,
                        "a cache needs a runtime, and room for at least one plan");
    gri_arena arena = gri_arena_make(&runtime->venue.allocator);
    gr_plan_cache *made = GRI_NEW(&arena, gr_plan_cache, 1);
    if (made)
        *made = (gr_plan_cache){arena, runtime, graph, known, .capacity = (size_t)capacity};
    if (!made || uv_mutex_init(&made->lock) != 0) {
        gri_arena_free(&arena);
        return GRI_NO_MEMORY(error);
    }
    atomic_fetch_add(&runtime->references, 1);
    atomic_fetch_add(&graph->references, 1);
    gr_status status = copy_options(made, error);
    if (status == GR_OK)
        *cache = made;
    else
        gr_plan_cache_destroy(made);
    return status;
}

void gr_plan_cache_destroy(gr_plan_cache *cache)
{
    if (!cache)
        return;
    for (size_t i = 0; i < cache->count; i++)
        gr_plan_destroy(cache->plans[i]);
    gr_runtime *runtime = cache->runtime;
    gr_graph_destroy(cache->graph);
    uv_mutex_destroy(&cache->lock);
    gri_arena_free(&cache->arena);
    gr_runtime_destroy(runtime);
}

static bool suits(const gri_plan_input *input, const gr_tensor *given)
{
    if (input->role == GRI_FIXED)
        return true;
    /* Decisive elements were the caller's, and need not be the default. */
    if (!given || given->type == GR_NO_TYPE)
        return input->role == GRI_FED && input->tensor.data;
    return gri_tensor_fits(given, &input->tensor) &&
           (input->role == GRI_FED ||
            (given->data && memcmp(given->data, input->tensor.data, gr_tensor_bytes(given)) == 0));
}

static void move_to_front(gr_plan_cache *cache, size_t place, gr_plan *plan)
{
    memmove(cache->plans + 1, cache->plans, place * sizeof *cache->plans);
    cache->plans[0] = plan;
    gri_plan_retain(plan);
}

/* With the lock held. The caller gets a hold on what is found. */
static gr_plan *look_up(gr_plan_cache *cache, const gr_tensor *inputs, size_t count)
{
    for (size_t place = 0; place < cache->count; place++) {
        gr_plan *plan = cache->plans[place];
        size_t i = 0;
        while (i < plan->inputs.count &&
               suits(&plan->inputs.items[i], i < count ? &inputs[i] : NULL))
            i++;
        if (i == plan->inputs.count) {
            move_to_front(cache, place, plan);
            return plan;
        }
    }
    return NULL;
}

static gr_status compile_for(const gr_plan_cache *cache, const gr_tensor *inputs, size_t count,
                             gr_plan **plan, gr_error *error)
{
    gr_compile_options options = cache->options;
    gr_tensor *merged = gri_allocate(&cache->arena.allocator, options.input_count * sizeof *merged);
    if (!merged)
        return GRI_NO_MEMORY(error);
    for (size_t i = 0; i < options.input_count; i++)
        merged[i] = i < count && !cache->is_fixed[i] ? inputs[i] : options.inputs[i];
    options.inputs = merged;
    gr_status status = gr_compile(cache->runtime, cache->graph, &options, plan, error);
    gri_release(&cache->arena.allocator, merged);
    return status;
}

gr_status gr_plan_cache_get(gr_plan_cache *cache, const gr_tensor *inputs, size_t input_count,
                            gr_plan **plan, gr_error *error)
{
    *plan = NULL;
    if (!cache || (!inputs && input_count > 0))
        return GRI_FAIL(error, GR_INVALID, "the cache or the array of inputs is NULL");
    if (input_count > cache->options.input_count)
        return GRI_FAIL(error, GR_INVALID, "%zu inputs were given; the graph has %zu", input_count,
                        cache->options.input_count);
    uv_mutex_lock(&cache->lock);
    *plan = look_up(cache, inputs, input_count);
    uv_mutex_unlock(&cache->lock);
    if (*plan)
        return GR_OK;

    /* Without the lock, so that other shapes are served meanwhile. */
    gr_plan *made;
    GRI_TRY(compile_for(cache, inputs, input_count, &made, error));
    uv_mutex_lock(&cache->lock);
    gr_plan *unwanted = made;
    if (!(*plan = look_up(cache, inputs, input_count))) {
        move_to_front(cache, cache->count, *plan = made);
        unwanted = cache->count == cache->capacity ? cache->plans[cache->count] : NULL;
        cache->count += !unwanted;
    }
    uv_mutex_unlock(&cache->lock);
    gr_plan_destroy(unwanted);
    return GR_OK;
}
