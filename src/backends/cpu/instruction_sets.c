/* The instruction sets that this build has kernels for, and which of them the processor runs. */
#include "backends/backend.h"
#include "backends/cpu/kernels.h"

#include <string.h>

typedef struct instruction_set {
    const char *name;
    const gri_cpu_kernels *kernels;
    bool runs_here;
} instruction_set;

gr_status gri_cpu_choose_kernels(const char *name, const gri_cpu_kernels **kernels,
                                 const char **chosen, gr_error *error)
{
    /* The best comes first. */
    const instruction_set sets[] = {
#if defined(__x86_64__)
        {"avx512", &gri_avx512_kernels, __builtin_cpu_supports("avx512f")},
        {"avx2", &gri_avx2_kernels,
         __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")},
#endif
        {"portable", &gri_portable_kernels, true},
    };
    for (size_t i = 0; i < GRI_COUNT(sets); i++) {
        if (name ? strcmp(name, sets[i].name) != 0 : !sets[i].runs_here)
            continue;
        if (!sets[i].runs_here)
            return GRI_FAIL(error, GR_UNSUPPORTED, "this processor lacks the instruction set '%s'",
                            name);
        *kernels = sets[i].kernels;
        *chosen = sets[i].name;
        return GR_OK;
    }
    gri_error_set(error, GR_INVALID, "there is no instruction set '%s'; this build has", name);
    for (size_t i = 0; i < GRI_COUNT(sets); i++)
        gri_error_append(error, "%s %s", i > 0 ? "," : "", sets[i].name);
    return GR_INVALID;
}
