#include "base/clock.h"

#include <uv.h>

uint64_t gr_now(void)
{
    return uv_hrtime();
}
