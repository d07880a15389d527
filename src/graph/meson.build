cold_sources += files(
  'attributes.c',
  'flatten.c',
  'function.c',
  'graph.c',
  'instances.c',
  'keep.c',
  'numbering.c',
  'order.c',
  'ports.c',
  'registry.c',
  'setters.c',
)
