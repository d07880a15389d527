# `run` but for its runner, so that bench/tasks.py can link it around other libraries. The main
# function in here serves a program that has none of its own.
schedbench_library = static_library(
  'schedbench',
  files(
    'bodies.c',
    'dag.c',
    'entry.c',
    'flags.c',
    'help.c',
    'options.c',
    'peer_main.c',
    'plugins.c',
    'run.c',
    'timing.c',
  ),
  dependencies: [common_dep, internal_dep],
  gnu_symbol_visibility: 'hidden',
)

# The page as a C string.
page_text = import('fs').read('page.html')
foreach escape : c_string_escapes
  page_text = page_text.replace(escape[0], escape[1])
endforeach
page_header = configure_file(
  output: 'page_text.h',
  configuration: {'PAGE_TEXT': '"' + page_text + '"'},
)

simulations_library = static_library(
  'simulations',
  files(
    'bound.c',
    'compare.c',
    'document.c',
    'draft.c',
    'feasibility.c',
    'generator.c',
    'machine.c',
    'model_file.c',
    'output.c',
    'page.c',
    'reports.c',
    'scenario.c',
    'simulate.c',
    'task_file.c',
    'trial.c',
    'workflow_file.c',
  ),
  page_header,
  dependencies: [common_dep, simulator_dep],
  gnu_symbol_visibility: 'hidden',
)

schedbench_program = executable(
  'schedbench',
  files('main.c', 'runner.c'),
  link_with: [simulations_library, schedbench_library],
  dependencies: simulator_dep,
  # For plug-ins, as in the graphrun program.
  link_whole: libraries.get_static_lib(),
  export_dynamic: true,
  gnu_symbol_visibility: 'hidden',
  link_args: '-Wl,-soname,libgraphrun.so.' + meson.project_version().split('.')[0],
  install: true,
)
