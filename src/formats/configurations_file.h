/* HPVM's configuration files, with the two kinds of line that int8 adds to them. */
#ifndef GRI_FORMATS_CONFIGURATIONS_FILE_H
#define GRI_FORMATS_CONFIGURATIONS_FILE_H

#include "formats/file.h"
#include "stores/configurations.h"

enum {
    GRI_CONFIGURATIONS_FORMAT = 1, /* which every later release must read */
};

/* As gr_configurations_load. It overwrites the file's data, which must not be borrowed. */
gr_status gri_configurations_decode(gri_file *file, gr_configurations **configurations,
                                    gr_error *error);

#endif
