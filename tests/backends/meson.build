test_programs += {
  'kernels': files(
    'kernels.c',
    'kernels_elementwise.c',
    'kernels_products.c',
    'kernels_windows.c',
  ),
}
