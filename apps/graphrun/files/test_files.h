/* The files of a folder that is laid out as in ONNX's test suite. */
#ifndef APP_TEST_FILES_H
#define APP_TEST_FILES_H

#include "files/port_file.h"
#include "options.h"

/* The paths of the entries that match `pattern`, with 2 before 10. Release the list even after a
 * failure. */
gr_status list_folder(const char *folder, const char *pattern, word_list *paths, gr_error *error);
void release_paths(word_list *paths);

/* If each file is an ONNX tensor with the name of a different port, gives the ports' paths, NULL
 * for a port that has none; the caller frees the array. Otherwise gives NULL. */
const char **match_by_name(const word_list *paths, const gr_node *root, port_reader *read_port,
                           size_t port_count);

#endif
