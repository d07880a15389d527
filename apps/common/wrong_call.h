/* Apart from program.h, so that the C++ peers of schedbench can include it. */
#ifndef APP_WRONG_CALL_H
#define APP_WRONG_CALL_H

#include <graphrun/common.h>

/* A status of the program's own: the fault is in the command line. */
#define WRONG_CALL ((gr_status)-1)

#endif
