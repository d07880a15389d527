test_programs += {
  'light_weights': files('light_weights.c'),
  'cpu': files('cpu.c', 'common_ops.c', 'epilogues.c'),
  'cpu_fusion': files('cpu_fusion.c', 'epilogues.c'),
  'cpu_int8': files('cpu_int8.c', 'quantized.c'),
  'cpu_int8_products': files('cpu_int8_products.c', 'quantized.c'),
  'cpu_movement': files('cpu_movement.c'),
  'cpu_sequences': files('cpu_sequences.c'),
  'cpu_statistics': files('cpu_statistics.c'),
  'int8_kernels': files(
    'int8_kernels.c',
    'int8_kernels_elementwise.c',
    'int8_kernels_products.c',
    'int8_kernels_windows.c',
    'int8_kernels_winograd.c',
    'rig.c',
  ),
  'kernels': files(
    'kernels.c',
    'kernels_elementwise.c',
    'kernels_products.c',
    'kernels_rows.c',
    'kernels_windows.c',
    'kernels_winograd.c',
    'rig.c',
  ),
}

# In AVX-512's encoding, the kernels of avx2-vnni can be tried on a processor that lacks AVX-VNNI.
# In plain C, those of avx512 can be tried on any.
if host_machine.cpu_family() == 'x86_64'
  test_libraries += {
    'int8_kernels': static_library(
      'int8_kernels_evex',
      meson.project_source_root() / 'src/backends/cpu/int8/kernels/avx2.c',
      c_args: x86_flags['avx2'] + [
        '-DVNNI_PREFIX=""',
        '-Dgri_avx2_int8_kernels=evex_unused_kernels',
        '-Dgri_avx2_vnni_int8_kernels=evex_vnni_kernels',
      ],
      include_directories: internal_includes,
    ),
    'kernels': static_library(
      'wide_kernels',
      'wide_kernels.c',
      c_args: '-Wno-psabi',
      override_options: ['optimization=0'],
      include_directories: internal_includes,
    ),
  }
endif

# It stands in for OpenBLAS, or hides it, by wrapping the loader.
if with_blas
  test(
    'blas',
    executable(
      'test_blas',
      'blas.c',
      meson.project_source_root() / 'src/backends/blas/library.c',
      c_args: ['-Ddlopen=watched_dlopen', '-Ddlsym=watched_dlsym'],
      dependencies: test_dep,
    ),
    env: test_environment,
    timeout: 300,
  )
endif

# The first two watch the driver, and make it misbehave, by wrapping the loader.
if with_opencl
  opencl_spy = static_library(
    'opencl_spy',
    'opencl_spy.c',
    meson.project_source_root() / 'src/backends/opencl/library.c',
    c_args: ['-Ddlopen=watched_dlopen', '-Ddlsym=watched_dlsym'],
    dependencies: test_dep,
  )
  foreach name : ['opencl', 'opencl_functions']
    program = executable('test_' + name, name + '.c', link_whole: opencl_spy, dependencies: test_dep)
    test(name, program, env: test_environment, timeout: 300)
  endforeach
  test_programs += {'opencl_ops': files('opencl_ops.c')}
endif
