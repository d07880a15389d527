/* Crossing the API with structs whose first field is their size, as built by any release. */
#ifndef GRI_BASE_SIZED_H
#define GRI_BASE_SIZED_H

#include <graphrun/common.h>

/* Copies the caller's struct, which may be NULL, into ours; fields that it lacks become zero. */
gr_status gri_sized_read(void *ours, size_t our_size, const void *theirs, gr_error *error);

/* Copies as much of our struct as fits into the caller's. False if its size was not set. */
bool gri_sized_write(void *theirs, const void *ours, size_t our_size);

#endif
