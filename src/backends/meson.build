sources += files(
  'lowering.c',
  'preparation.c',
  'reference.c',
  'registry.c',
)

subdir('cpu')
