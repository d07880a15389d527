sources += files(
  'attributes.c',
  'graph.c',
  'ports.c',
)
