if with_images
  image_libraries = [libpng, libturbojpeg]
  decoders = files('images/jpeg_image.c', 'images/png_image.c')
else
  image_libraries = []
  decoders = files('images/no_decoders.c')
endif

graphrun_program = executable(
  'graphrun',
  files(
    'background.c',
    'bench.c',
    'check.c',
    'compare.c',
    'devices.c',
    'elements.c',
    'environment.c',
    'export.c',
    'help.c',
    'inspect.c',
    'limit_set.c',
    'main.c',
    'model.c',
    'options.c',
    'run.c',
    'streaming.c',
    'times.c',
    'tune.c',
    'files/destinations.c',
    'files/input_file.c',
    'files/inputs.c',
    'files/labels.c',
    'files/listing.c',
    'files/outputs.c',
    'files/port_file.c',
    'files/sample_files.c',
    'files/shapes.c',
    'files/test_files.c',
    'images/image.c',
    'images/image_input.c',
    'images/orientation.c',
    'images/recipe.c',
    'images/resample.c',
    'images/signatures.c',
    'reports/classes.c',
    'reports/configurations.c',
    'reports/front.c',
    'reports/json.c',
    'reports/placement.c',
    'reports/profile.c',
    'reports/profile_report.c',
    'reports/progress.c',
    'reports/quantization.c',
    'reports/results.c',
    'reports/steps.c',
    'reports/summary.c',
  ),
  decoders,
  onnx_schema[1],
  dependencies: [common_dep, export_dep, tune_dep, image_libraries],
  # A plug-in must call the copy of the library that is in the program. So all of that is linked and
  # exported, and none of the program's own names, which would replace a plug-in's. With the shared
  # library's soname, the program also satisfies a plug-in that was linked to that.
  link_whole: libraries.get_static_lib(),
  export_dynamic: true,
  gnu_symbol_visibility: 'hidden',
  link_args: '-Wl,-soname,libgraphrun.so.' + meson.project_version().split('.')[0],
  install: true,
)
