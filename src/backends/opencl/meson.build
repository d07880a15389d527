# The kernels' source as a C string.
kernel_text = ''
foreach name : [
  '../../nodes/activation.h',
  'kernels/arguments.h',
  'kernels/common.cl',
  'kernels/elementwise.cl',
  'kernels/products.cl',
  'kernels/reductions.cl',
  'kernels/windows.cl',
]
  kernel_text += '#line 1 "@0@"\n'.format(name.split('/')[-1]) + import('fs').read(name)
endforeach
foreach escape : c_string_escapes
  kernel_text = kernel_text.replace(escape[0], escape[1])
endforeach
configure_file(output: 'kernel_text.h', configuration: {'KERNEL_TEXT': '"' + kernel_text + '"'})

cold_sources += files(
  'backend.c',
  'binaries.c',
  'clblast.c',
  'device.c',
  'elementwise.c',
  'functions.c',
  'job.c',
  'library.c',
  'movement.c',
  'ops.c',
  'products.c',
  'programs.c',
  'queue.c',
  'reductions.c',
  'windows.c',
)
