#include "base/sized.h"

#include "base/error.h"
#include "base/memory.h"

#include <stdalign.h>
#include <string.h>

gr_status gri_sized_check(gri_first_layout first, size_t size, gr_error *error)
{
    /* Not to the struct's own alignment, which a later field may raise. */
    if (size >= gri_round_up(first.end, alignof(size_t)))
        return GR_OK;
    return GRI_FAIL(error, GR_INVALID,
                    "the size field of a %s is %zu, which is too small: set it to sizeof(%s)",
                    first.name, size, first.name);
}

gr_status gri_sized_read_as(gri_first_layout first, void *ours, size_t our_size, const void *theirs,
                            gr_error *error)
{
    memset(ours, 0, our_size);
    if (!theirs)
        return GR_OK;
    size_t their_size = *(const size_t *)theirs;
    GRI_TRY(gri_sized_check(first, their_size, error));
    for (size_t i = our_size; i < their_size; i++)
        if (((const char *)theirs)[i] != 0)
            return GRI_FAIL(error, GR_UNSUPPORTED,
                            "a %s sets a field that graphrun %s does not have", first.name,
                            gr_version());
    memcpy(ours, theirs, gri_min(our_size, their_size));
    return GR_OK;
}

bool gri_sized_write_as(gri_first_layout first, void *theirs, const void *ours, size_t our_size)
{
    size_t their_size = theirs ? *(size_t *)theirs : 0;
    if (!theirs || gri_sized_check(first, their_size, NULL) != GR_OK)
        return false;
    memset(theirs, 0, their_size);
    memcpy(theirs, ours, gri_min(our_size, their_size));
    *(size_t *)theirs = their_size;
    return true;
}
