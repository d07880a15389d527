/* Running a graph on every file of a folder, as the frames of a stream. */
#ifndef APP_STREAMING_H
#define APP_STREAMING_H

#include "model.h"
#include "reports/results.h"

/* For a model that has only been loaded. A bad file is reported and the rest go on; the call then
 * fails at the end. */
gr_status stream_folders(model *loaded, const result_format *format, gr_error *error);

#endif
