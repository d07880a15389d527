sources += files(
  'ancestry.c',
  'assemble.c',
  'compile.c',
  'fold.c',
  'fuse.c',
  'infer.c',
  'inputs.c',
  'link.c',
  'lower.c',
  'memory.c',
  'place.c',
  'plan.c',
)
