/* Files of measured costs. */
#include "exercise.h"

#include "formats/costs_file.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    gri_file file;
    gr_costs *costs;
    if (gri_file_borrow(data, size, NULL, &file, NULL) != GR_OK)
        return 0;
    if (gri_costs_decode(&file, &costs, NULL) == GR_OK)
        gr_costs_save(costs, "/dev/null", NULL);
    gr_costs_destroy(costs);
    gri_file_release(&file);
    return 0;
}
