file_support = static_library(
  'file_support',
  'model_writer.c',
  'sandbox.c',
  onnx_schema[1],
  dependencies: test_dep,
)

foreach name : [
  'buffers',
  'configurations_file',
  'costs_file',
  'file',
  'json_branches',
  'json_graph',
  'loading_limits',
  'missing_ops',
  'onnx_graph',
  'onnx_nesting',
  'onnx_newer_opsets',
  'onnx_opsets',
  'onnx_qoperators',
  'onnx_sampling',
  'onnx_skim',
  'tensor_file',
  'trace_file',
]
  test_programs += {name: [files(name + '.c'), onnx_schema[1]]}
  test_libraries += {name: file_support}
endforeach

test_plugins = []
foreach name : ['failing', 'incomplete', 'misspelt', 'sample']
  test_plugins += shared_module(
    name,
    'plugins' / name + '.c',
    name_prefix: '',
    include_directories: public_includes,
  )
endforeach
test_environment.set('GRAPHRUN_PLUGIN_DIR', meson.current_build_dir())

# These hold the library statically, so they export all its functions to the plug-ins.
foreach name : ['json_functions', 'registry']
  program = executable(
    'test_' + name,
    name + '.c',
    onnx_schema[1],
    link_with: file_support,
    dependencies: test_dep,
    link_whole: libraries.get_static_lib(),
    export_dynamic: true,
  )
  test(name, program, depends: test_plugins, env: test_environment, timeout: 300)
endforeach
