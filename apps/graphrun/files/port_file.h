/* The value of -i and -o: [NAME=]PATH. Names and paths may both hold '=' and '/'. */
#ifndef APP_PORT_FILE_H
#define APP_PORT_FILE_H

#include "program.h"

typedef struct port_file {
    char *name;       /* or NULL; the caller frees it */
    const char *path; /* within the argument */
    int port;         /* the declared port of that name, or -1 */
} port_file;

/* gr_node_input or gr_node_output. */
typedef bool port_reader(const gr_node *node, int index, gr_port *port);

/* The name is a declared port's if it can be. Failing that, the argument is all path if it starts
 * with '=', "./" or "../", or lies in a folder that exists; otherwise it is cut at its first '='.
 */
port_file split_port_file(const char *argument, const gr_node *root, port_reader *read_port);

#endif
