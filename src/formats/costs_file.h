/* The file of measured costs. */
#ifndef GRI_FORMATS_COSTS_FILE_H
#define GRI_FORMATS_COSTS_FILE_H

#include <graphrun/costs.h>

#include "formats/file.h"

/* As gr_costs_load, but for the path in the message. */
gr_status gri_costs_decode(gri_file *file, gr_costs **costs, gr_error *error);

#endif
