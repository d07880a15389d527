cold_sources += files(
  'activations.c',
  'attention.c',
  'norms.c',
  'pass.c',
  'shuffle.c',
  'views.c',
)
