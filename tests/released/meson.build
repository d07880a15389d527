# The data here is as a release wrote or read it. Add to it, but never change it.
test(
  'released',
  executable('test_released', 'formats.c', link_with: spawn_support, dependencies: test_dep),
  depends: schedbench_program,
  env: test_environment,
  timeout: 300,
)
