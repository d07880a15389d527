project(
  'graphrun',
  'c',
  version: '0.1.0',
  meson_version: '>= 1.0.0',
  default_options: ['c_std=c11', 'buildtype=release', 'warning_level=2'],
)

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE',
  # A multiply and an add fuse only where a kernel says so: bits must not depend on the compiler.
  '-ffp-contract=off',
  '-Wshadow',
  '-Wstrict-prototypes',
  '-Wmissing-prototypes',
  '-Wvla',
  '-Wno-missing-field-initializers',
  # Under a sanitizer, clang cannot unroll every loop that a kernel asks it to.
  cc.get_supported_arguments('-Wno-pass-failed'),
  language: 'c',
)

if get_option('blas')
  add_project_arguments('-DGRI_WITH_BLAS', language: 'c')
endif

with_opencl = cc.has_header('CL/cl.h', required: get_option('opencl'))
if with_opencl
  add_project_arguments('-DGRI_WITH_OPENCL', language: 'c')
endif

libm = cc.find_library('m')
libuv = dependency('libuv')
library_dependencies = [
  libm,
  libuv,
  dependency('threads'),
  dependency('hwloc'),
  dependency('libcjson'),
  dependency('libprotobuf-c'),
]

public_includes = include_directories('include')
internal_includes = include_directories('include', 'src')

install_subdir('include/graphrun', install_dir: get_option('includedir'))

subdir('src')
subdir('apps')
subdir('examples')
subdir('tests')
subdir('bench')
