/* The back end that makes layers: which ops it knows, and for which targets. */
#include "export/convolution.h"
#include "export/export.h"
#include "export/layouts.h"

#include <string.h>

static const struct exported_op {
    const char *name;
    gr_status (*lower)(gri_lowering *lowering, gri_leaf *leaf);
} exported_ops[] = {
    {"Conv", gri_export_convolution},    {"Gemm", gri_export_product},
    {"MatMul", gri_export_product},      {"QLinearConv", gri_export_convolution},
    {"QLinearGemm", gri_export_product}, {"QLinearMatMul", gri_export_product},
    {"Transpose", gri_export_transpose},
};

static gr_status lower(gri_lowering *lowering, gri_leaf *leaf)
{
    if (leaf->op->is_view)
        return gri_export_view(lowering, leaf);
    for (size_t i = 0; i < GRI_COUNT(exported_ops); i++)
        if (strcmp(exported_ops[i].name, leaf->op->name) == 0)
            return exported_ops[i].lower(lowering, leaf);
    return gri_refuse_layer(lowering, leaf, "");
}

static gr_status make_row_major(gri_lowering *lowering, gri_value **value)
{
    return gri_store_as(lowering, value, GRI_ROW_MAJOR);
}

gri_exporter gri_exporter_for(const gri_export_target *target)
{
    return (gri_exporter){{.name = target->name,
                           .epilogue_axis = gri_export_epilogue_axis,
                           .lower = lower,
                           .make_row_major = make_row_major},
                          target};
}

const gri_export_target *gri_export_target_at(size_t index)
{
    static const gri_export_target generic = {"generic"};
    static const gri_export_target *const targets[] = {
        &generic,
    };
    return index < GRI_COUNT(targets) ? targets[index] : NULL;
}

gr_status gri_find_export_target(const char *name, const gri_export_target **target,
                                 gr_error *error)
{
    for (size_t i = 0; (*target = gri_export_target_at(i)); i++)
        if (strcmp((*target)->name, name) == 0)
            return GR_OK;
    gri_error_set(error, GR_INVALID, "there is no target named '%.200s'; there are", name);
    for (size_t i = 0; gri_export_target_at(i); i++)
        gri_error_append(error, "%s %s", i > 0 ? "," : "", gri_export_target_at(i)->name);
    return GR_INVALID;
}
