test_programs += {
  'cpu': files('cpu.c', 'sketch.c'),
  'kernels': files(
    'kernels.c',
    'kernels_elementwise.c',
    'kernels_products.c',
    'kernels_windows.c',
  ),
}
