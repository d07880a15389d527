project(
  'graphrun',
  'c',
  version: '1.0.0',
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

with_blas = get_option('blas').allowed()
if with_blas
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

# The replacements, in order, that make text a C string. Two question marks could start a trigraph.
c_string_escapes = [['\\', '\\\\'], ['"', '\\"'], ['?', '\\?'], ['\n', '\\n']]

public_includes = include_directories('include')
internal_includes = include_directories('include', 'src')

install_subdir('include/graphrun', install_dir: get_option('includedir'))

subdir('src')

programs = get_option('programs').disable_auto_if(meson.is_subproject())
examples = get_option('examples').disable_auto_if(meson.is_subproject())
benchmarks = get_option('benchmarks').disable_auto_if(meson.is_subproject())
tests = get_option('tests').disable_auto_if(meson.is_subproject())

with_images = false
if programs.allowed() or examples.allowed()
  libpng = dependency('libpng', required: get_option('images'))
  libturbojpeg = dependency('libturbojpeg', required: get_option('images'))
  with_images = libpng.found() and libturbojpeg.found()
endif

tests = tests.require(
  with_images and programs.allowed() and examples.allowed(),
  error_message: 'the tests need the options images, programs and examples',
)
cmocka = dependency('cmocka', required: tests)
zlib = dependency('zlib', required: benchmarks)

if programs.allowed()
  subdir('apps')
  subdir('man')
endif
if examples.allowed()
  subdir('examples')
endif
if cmocka.found() or zlib.found()
  subdir('tests') # the benchmarks use its simulated accelerator
endif
if zlib.found()
  subdir('bench')
endif

summary(
  {
    'blas': with_blas,
    'opencl': with_opencl,
    'images': with_images,
    'programs': programs.allowed(),
    'examples': examples.allowed(),
    'benchmarks': zlib.found(),
    'tests': cmocka.found(),
  },
  bool_yn: true,
)
