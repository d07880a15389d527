/* The target for the Cortex-M55 and other cores with Helium. */
#ifndef GRI_EXPORT_HELIUM_H
#define GRI_EXPORT_HELIUM_H

#include "export/layer.h"

extern const gri_export_target gri_helium_target;

#endif
