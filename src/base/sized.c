#include "base/sized.h"

#include "base/error.h"
#include "base/memory.h"

#include <string.h>

gr_status gri_sized_read(void *ours, size_t our_size, const void *theirs, gr_error *error)
{
    memset(ours, 0, our_size);
    if (!theirs)
        return GR_OK;
    size_t their_size = *(const size_t *)theirs;
    if (their_size < sizeof(size_t))
        return GRI_FAIL(error, GR_INVALID, "a struct's size field is %zu: set it to the sizeof",
                        their_size);
    for (size_t i = our_size; i < their_size; i++)
        if (((const char *)theirs)[i] != 0)
            return GRI_FAIL(error, GR_UNSUPPORTED,
                            "a struct sets a field that graphrun %s does not have", gr_version());
    memcpy(ours, theirs, gri_min(our_size, their_size));
    return GR_OK;
}

bool gri_sized_write(void *theirs, const void *ours, size_t our_size)
{
    size_t their_size = theirs ? *(size_t *)theirs : 0;
    if (their_size < sizeof(size_t))
        return false;
    memset(theirs, 0, their_size);
    memcpy(theirs, ours, gri_min(our_size, their_size));
    *(size_t *)theirs = their_size;
    return true;
}
