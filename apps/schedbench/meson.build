# All but the runner, so that bench/tasks.py can link the same program around other libraries.
schedbench_library = static_library(
  'schedbench',
  files('bodies.c', 'dag.c', 'main.c', 'options.c', 'run.c', 'timing.c'),
  dependencies: internal_dep,
)

schedbench_program = executable(
  'schedbench',
  'runner.c',
  link_with: schedbench_library,
  dependencies: internal_dep,
  install: true,
)
