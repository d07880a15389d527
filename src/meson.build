# Each folder adds to `sources`, or to `cold_sources` if it loads and compiles graphs but does not
# run them. Code that needs its own compiler flags is built as a static library and added to
# `kernel_libraries`.
sources = []
cold_sources = []
kernel_libraries = []

# The highest level pays only in the float kernels, and makes the rest a third larger.
is_optimising_fully = get_option('optimization') == '3'

subdir('base')
subdir('stores')
subdir('graph')
subdir('nodes')
subdir('sched')
subdir('backends')
subdir('plan')
subdir('run')
subdir('costs')
subdir('compile')
subdir('formats')

cold_library = static_library(
  'cold',
  cold_sources,
  c_args: '-DNDEBUG', # protoc-c writes assertions, and the library never aborts
  override_options: is_optimising_fully ? ['optimization=s'] : [],
  include_directories: internal_includes,
  dependencies: library_dependencies,
  gnu_symbol_visibility: 'hidden',
  pic: true,
)

libraries = both_libraries(
  'graphrun',
  sources,
  c_args: [
    '-DGRAPHRUN_VERSION="@0@"'.format(meson.project_version()),
    # Outside the kernels, only loops are worth padding.
    cc.get_supported_arguments('-fno-align-functions', '-fno-align-jumps'),
  ],
  override_options: is_optimising_fully ? ['optimization=2'] : [],
  include_directories: internal_includes,
  dependencies: library_dependencies,
  link_whole: kernel_libraries + cold_library,
  link_args: cc.get_supported_link_arguments('-Wl,-z,pack-relative-relocs'),
  gnu_symbol_visibility: 'hidden',
  version: meson.project_version(),
  install: true,
)

# The public API, as a user's program has it.
graphrun_dep = declare_dependency(
  include_directories: public_includes,
  link_with: libraries.get_shared_lib(),
)

# For a parent project. Its `static: true` arrives here as the default library.
static_dep = declare_dependency(
  include_directories: public_includes,
  link_with: libraries.get_static_lib(),
)
meson.override_dependency(
  'graphrun',
  get_option('default_library') == 'static' ? static_dep : graphrun_dep,
)

# With the internals too, for our own programs and tests.
internal_dep = declare_dependency(
  include_directories: internal_includes,
  link_with: libraries.get_static_lib(),
  dependencies: library_dependencies,
)

# No part of the library, which does not need it.
simulator_library = static_library('simulator', 'sched/simulator.c', dependencies: internal_dep)
simulator_dep = declare_dependency(link_with: simulator_library, dependencies: internal_dep)

subdir('export')
subdir('tune')

import('pkgconfig').generate(
  libraries,
  description: 'Neural networks and C functions in one dataflow graph',
)
