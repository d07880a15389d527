cold_sources += files(
  'arithmetic.c',
  'clamps.c',
  'grids.c',
  'knob.c',
  'knob_weights.c',
  'leaves.c',
  'moves.c',
  'pass.c',
  'products.c',
  'tables.c',
)
