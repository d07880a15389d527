sources += files(
  'run.c',
  'runtime.c',
)
