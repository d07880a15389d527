sources += files(
  'arena.c',
  'blob.c',
  'error.c',
  'half.c',
  'memory.c',
  'names.c',
  'sized.c',
  'tensor.c',
  'version.c',
)
