sources += files(
  'device.c',
  'device_copies.c',
  'device_lowering.c',
  'lowering.c',
  'preparation.c',
  'reference.c',
  'registry.c',
)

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
