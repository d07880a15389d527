test_programs += {
  'cpu': files('cpu.c', 'sketch.c'),
  'cpu_movement': files('cpu_movement.c', 'sketch.c'),
  'cpu_sequences': files('cpu_sequences.c', 'sketch.c'),
  'cpu_statistics': files('cpu_statistics.c', 'sketch.c'),
  'kernels': files(
    'kernels.c',
    'kernels_elementwise.c',
    'kernels_products.c',
    'kernels_rows.c',
    'kernels_windows.c',
  ),
}
