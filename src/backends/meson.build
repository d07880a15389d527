sources += files(
  'device.c',
  'device_copies.c',
  'preparation.c',
  'reference.c',
)
cold_sources += files('device_lowering.c', 'lowering.c', 'registry.c')

subdir('cpu')
if host_machine.cpu_family() in ['aarch64', 'arm']
  subdir('arm')
endif
if with_blas
  subdir('blas')
endif
if with_opencl
  subdir('opencl')
endif
