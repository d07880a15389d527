# These see only the public headers and the shared library, as a user's program does.
example_programs = [
  executable('reference_graph', 'reference_graph/reference_graph.c', dependencies: graphrun_dep),
  executable('run_model', 'run_model.c', dependencies: graphrun_dep),
  executable('matrix_product', 'matrix_product/matrix_product.c', dependencies: graphrun_dep),
  executable(
    'camera',
    files('camera/camera.c', 'camera/pipeline.c'),
    dependencies: [graphrun_dep, libm, libuv],
  ),
]
if with_images
  example_programs += executable(
    'edge_detector',
    files('edge_detector/edge_detector.c', 'edge_detector/png_file.c', 'edge_detector/stages.c'),
    dependencies: [graphrun_dep, libm, libpng],
  )
endif

# A plug-in is not linked with the library: it uses the one in the program that loads it.
edge_stages = shared_module(
  'edge_stages',
  files('edge_detector/plugin.c', 'edge_detector/stages.c'),
  name_prefix: '',
  include_directories: public_includes,
  dependencies: libm,
  gnu_symbol_visibility: 'hidden',
)

shared_module('policies', 'policy/policies.c', name_prefix: '', include_directories: public_includes)

npu_plugin = shared_module(
  'npu',
  'backend/npu.c',
  name_prefix: '',
  include_directories: public_includes,
  dependencies: dependency('threads'),
)
