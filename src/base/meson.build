sources += files(
  'arena.c',
  'blob.c',
  'clock.c',
  'elementary.c',
  'error.c',
  'half.c',
  'limits.c',
  'memory.c',
  'names.c',
  'sized.c',
  'tensor.c',
  'version.c',
)
