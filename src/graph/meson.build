sources += files(
  'attributes.c',
  'flatten.c',
  'graph.c',
  'keep.c',
  'order.c',
  'ports.c',
)
