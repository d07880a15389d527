/* graphrun export FILE: writes a graph as C for a microcontroller. */
#include "file_paths.h"
#include "files/destinations.h"
#include "text.h"

#include "export/export.h"
#include "formats/signature.h"

#include <inttypes.h>
#include <sys/stat.h>

static gr_status read_flags(const environment *shared, gri_export_options *wanted, gr_error *error)
{
    const options *given = shared->given;
    if (!given->target || !given->name || !given->folder)
        return GRI_FAIL(error, WRONG_CALL, "export needs --target, --name and -o");
    *wanted = (gri_export_options){.name = given->name, .compiling.rounding = shared->rounding};
    bool are_right = gri_find_export_target(given->target, &wanted->target, error) == GR_OK &&
                     gri_check_bundle_name(given->name, error) == GR_OK;
    return are_right ? GR_OK : WRONG_CALL;
}

/* A file of a bundle, and how it starts: with `before`, the bundle's name, and `after`. */
typedef struct bundle_file {
    const char *ending;
    const char *before;
    const char *after;
} bundle_file;

static const bundle_file bundle_files[] = {
    {".c", "/* ", ": a network exported by graphrun"},
    {".h", "/* ", ": a network exported by graphrun"},
    {"_test.c", "/* Runs ", " once, and returns 0 if its outputs are those of graphrun"},
};

static gr_status spare_users_file(const char *path, const bundle_file *kind, const char *name,
                                  gr_error *error)
{
    struct stat facts;
    if (stat(path, &facts) != 0 || !S_ISREG(facts.st_mode) || facts.st_size == 0)
        return GR_OK;
    char start[256];
    read_start(path, start, sizeof start);
    size_t mark = gri_byte_order_mark_bytes(&(gri_file){.data = start, .bytes = strlen(start)});
    char *opening = format_text("%s%s%s", kind->before, name, kind->after);
    bool was_exported = starts_with(start + mark, opening);
    free(opening);
    if (was_exported)
        return GR_OK;
    return GRI_FAIL(error, WRONG_CALL,
                    "'%s' is not from an earlier export of '%s', and would be overwritten; move "
                    "it, or give another --name or -o",
                    path, name);
}

static gr_status check_bundle_files(const model *loaded, gr_error *error)
{
    const options *given = loaded->shared->given;
    if (!is_folder(given->folder))
        return GR_OK;
    size_t count = GRI_COUNT(bundle_files) - !given->self_test;
    char *stem = join_path(given->folder, given->name);
    char *paths[GRI_COUNT(bundle_files)] = {0};
    for (size_t i = 0; i < count; i++)
        paths[i] = format_text("%s%s", stem, bundle_files[i].ending);
    gr_status status = check_new_files(loaded, (const char *const *)paths, count, error);
    for (size_t i = 0; i < count; i++) {
        if (status == GR_OK)
            status = spare_users_file(paths[i], &bundle_files[i], given->name, error);
        free(paths[i]);
    }
    free(stem);
    return status;
}

static gr_status check_fixed_inputs(const model *loaded, gr_error *error)
{
    const word_list *names = &loaded->shared->given->fixed;
    const input_set *inputs = &loaded->inputs;
    gr_port port = {.size = sizeof port};
    for (size_t i = 0; i < names->count; i++) {
        const char *name = names->items[i];
        int index = 0;
        while (gr_node_input(gr_root(loaded->graph), index, &port) && strcmp(port.name, name) != 0)
            index++;
        if ((size_t)index == inputs->count)
            return GRI_FAIL(error, WRONG_CALL, "the graph has no input '%s' to fix", name);
        if (inputs->is_unfinished[index] || (!inputs->paths[index] && !inputs->wanted[index].data))
            return GRI_FAIL(error, WRONG_CALL,
                            "to be fixed, input '%s' needs a default, or a tensor from -i", name);
    }
    return GR_OK;
}

/* Runs the graph on the desktop. The inputs are copied to `arena` first, since a function with an
 * in-out port changes them. */
static gr_status take_samples(model *loaded, gri_arena *arena, gri_samples *samples,
                              gr_error *error)
{
    input_set *inputs = &loaded->inputs;
    gr_plan *plan;
    gr_status status = compile_model(loaded, inputs->tensors, &plan, error);
    adopt_plan(loaded, plan);
    GRI_TRY(status);
    GRI_TRY(
        finish_images(loaded->shared, inputs, plan, inputs->tensors, inputs->is_unfinished, error));
    gr_tensor *copies = allocated(GRI_NEW(arena, gr_tensor, inputs->count));
    for (size_t i = 0; i < inputs->count; i++) {
        if (inputs->owned[i] && !inputs->paths[i])
            inputs->tensors[i] = *inputs->owned[i];
        copies[i] = inputs->owned[i] ? inputs->tensors[i] : inputs->wanted[i];
        size_t bytes = gr_tensor_bytes(&copies[i]);
        if (bytes > 0)
            copies[i].data = allocated(gri_arena_copy(arena, copies[i].data, bytes, 1));
    }
    GRI_TRY(gr_run_create(plan, &loaded->run, error));
    *samples = (gri_samples){copies, loaded->results};
    return run_model(loaded, NULL, error);
}

static void print_costs(const gri_bundle *bundle)
{
    const gri_plan_report *report = &bundle->plan->report;
    int name_width = (int)strlen("function");
    int kernel_width = (int)strlen("kernel");
    for (size_t i = 0; i < report->step_count; i++) {
        if (bundle->functions[i])
            name_width = (int)gri_max((size_t)name_width, strlen(bundle->functions[i]));
        kernel_width = (int)gri_max((size_t)kernel_width, strlen(report->steps[i].kernel));
    }
    print_line("layer  %-*s  %-*s %9s %9s %11s  output", name_width, "function", kernel_width,
               "kernel", "flash", "RAM", "multiplies");
    for (size_t i = 0; i < report->step_count; i++) {
        const gri_step_report *step = &report->steps[i];
        gri_export_cost cost = gri_cost_of_step(bundle, i);
        print_line("%5zu  %-*s  %-*s %9zu %9zu %11" PRIu64 "  %s", i, name_width,
                   bundle->functions[i] ? bundle->functions[i] : "-", kernel_width, step->kernel,
                   cost.flash_bytes, cost.ram_bytes, cost.multiplies,
                   step->output ? gri_tensor_text(step->output).text : "-");
    }
    gri_export_cost total = gri_cost_of_bundle(bundle);
    print_line("total  %*s %9zu %9zu %11" PRIu64, name_width + 2 + kernel_width, "",
               total.flash_bytes, total.ram_bytes, total.multiplies);
    print_line("Flash is bytes of constants, without code. RAM is bytes of the arena, without the "
               "ports or the stack.");
}

static gr_status export_model(model *loaded, gri_export_options *wanted, gri_bundle *bundle,
                              gr_error *error)
{
    const options *given = loaded->shared->given;
    GRI_TRY(check_bundle_files(loaded, error));
    GRI_TRY(read_inputs(loaded->shared, gr_root(loaded->graph),
                        given->self_test ? FILL_RANDOMLY : ASSUME_SHAPE, &loaded->inputs, error));
    warn_of_recipe(&loaded->shared->recipe, loaded->inputs.has_image);
    GRI_TRY(check_fixed_inputs(loaded, error));
    wanted->compiling.inputs = loaded->inputs.tensors;
    wanted->compiling.input_count = loaded->inputs.count;
    wanted->compiling.constants = given->fixed.items;
    wanted->compiling.constant_count = given->fixed.count;
    GRI_TRY(gri_bundle_make(loaded->graph, wanted, bundle, error));
    if (given->self_test) {
        gri_arena *arena = &bundle->plan->arena;
        gri_samples *samples = allocated(GRI_NEW(arena, gri_samples, 1));
        GRI_TRY(take_samples(loaded, arena, samples, error));
        bundle->samples = samples;
    }
    if (!make_folders(given->folder))
        return GRI_SYSTEM_FAILURE(error, given->folder, "make the folder");
    GRI_TRY(gri_bundle_save(bundle, given->folder, error));
    print_costs(bundle);
    return GR_OK;
}

gr_status export_command(const environment *shared, gr_error *error)
{
    gri_export_options wanted;
    GRI_TRY(read_flags(shared, &wanted, error));
    model loaded = {0};
    gri_bundle bundle = {0};
    gr_status status = load_main_model(shared, &loaded, error);
    if (status == GR_OK)
        status = export_model(&loaded, &wanted, &bundle, error);
    gri_bundle_free(&bundle);
    close_model(&loaded);
    return status;
}
