# These see only the public headers and the shared library, as a user's program does.
libpng = dependency('libpng')

example_programs = [
  executable('reference_graph', 'reference_graph/reference_graph.c', dependencies: graphrun_dep),
  executable('run_model', 'run_model.c', dependencies: graphrun_dep),
  executable('matrix_product', 'matrix_product/matrix_product.c', dependencies: graphrun_dep),
  executable(
    'camera',
    files('camera/camera.c', 'camera/pipeline.c'),
    dependencies: [graphrun_dep, libm, libuv],
  ),
  executable(
    'edge_detector',
    files('edge_detector/edge_detector.c', 'edge_detector/png_file.c', 'edge_detector/stages.c'),
    dependencies: [graphrun_dep, libm, libpng],
  ),
]
