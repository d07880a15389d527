# The simulated accelerator. It needs no cmocka, since benchmarks use it too.
test_device_library = static_library(
  'test_device',
  'support/test_device.c',
  'support/test_kernel.c',
  'support/test_memory.c',
  include_directories: internal_includes,
  dependencies: libuv.partial_dependency(compile_args: true),
  gnu_symbol_visibility: 'hidden',
)
test_device_dep = declare_dependency(
  include_directories: include_directories('.'),
  link_with: test_device_library,
  dependencies: dependency('threads'),
)
test_device_plugin = shared_module(
  'test_device_plugin',
  'support/test_device_plugin.c',
  name_prefix: '',
  include_directories: public_includes,
  dependencies: test_device_dep,
)

if not cmocka.found()
  subdir_done()
endif

support = static_library(
  'support',
  'support/backends.c',
  'support/graphs.c',
  'support/ledger.c',
  'support/sketch.c',
  'support/testing.c',
  include_directories: include_directories('.'),
  dependencies: [internal_dep, cmocka],
)
test_dep = declare_dependency(
  include_directories: include_directories('.'),
  link_with: support,
  dependencies: [test_device_dep, internal_dep, cmocka],
)

test_environment = environment()
test_environment.set('HWLOC_PLUGINS_PATH', '')
# Some tests have tiles wait for each other, which a slow core that leaves tiles to others would foil.
test_environment.set('HWLOC_CPUKINDS_RANKING', 'none')
test_environment.set('OPENBLAS_NUM_THREADS', '1')
test_environment.set('XDG_CACHE_HOME', meson.project_build_root() / 'cache') # OpenCL's programs
test_environment.set('GRAPHRUN_SOURCE_DIR', meson.project_source_root())

# PoCL is not built for the sanitizers. The tests count the OpenCL objects that are left over
# themselves. ThreadSanitizer cannot see how it orders memory, so there the loader finds no driver.
if get_option('b_sanitize').contains('address')
  # LeakSanitizer may misjudge the bounds of a loaded library's thread-local storage, and crash.
  test_environment.set(
    'LSAN_OPTIONS',
    'intercept_tls_get_addr=0',
    'print_suppressions=0',
    'suppressions=' + meson.current_source_dir() / 'support/opencl_leaks.txt',
    separator: ':',
  )
elif get_option('b_sanitize').contains('thread')
  test_environment.set('OCL_ICD_VENDORS', meson.current_source_dir() / 'support')
endif

# In a program that is built with these, each object of an arena is a block of its own.
unpooled_arena = files('../src/base/arena.c')
unpooled_arguments = '-DGRI_LARGEST_CHUNK=0'

# Each folder adds its programs: a name, and a list of sources.
test_programs = {}
test_libraries = {} # by name, for a program with a part that needs its own compiler flags

subdir('base')
subdir('graph')
subdir('nodes')
subdir('sched')
subdir('backends')
subdir('plan')
subdir('run')
subdir('costs')
subdir('tune')
subdir('streams')
subdir('devices')
subdir('conformance')
subdir('random')
subdir('formats')
subdir('apps')
subdir('released')
subdir('export')
subdir('onnx')
subdir('examples')
subdir('guest')
subdir('soak')
subdir('faults')
subdir('fuzz')

foreach name, program_sources : test_programs
  program = executable(
    'test_' + name,
    program_sources,
    dependencies: test_dep,
    link_with: test_libraries.get(name, []),
  )
  test(name, program, env: test_environment, timeout: 300)
endforeach
