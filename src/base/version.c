#include <graphrun/common.h>

const char *gr_version(void)
{
    return GRAPHRUN_VERSION;
}
