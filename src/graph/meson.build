sources += files(
  'attributes.c',
  'flatten.c',
  'function.c',
  'graph.c',
  'instances.c',
  'keep.c',
  'order.c',
  'ports.c',
  'registry.c',
  'setters.c',
)
