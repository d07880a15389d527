sources += files(
  'lowering.c',
  'reference.c',
  'registry.c',
)

subdir('cpu')
