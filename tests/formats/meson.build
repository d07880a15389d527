with_files = files('sandbox.c')
with_models = with_files + files('model_writer.c') + [onnx_schema[1]]

test_programs += {
  'file': files('file.c') + with_files,
  'tensor_file': files('tensor_file.c') + with_models,
  'configurations_file': files('configurations_file.c') + with_files,
  'costs_file': files('costs_file.c') + with_files,
  'trace_file': files('trace_file.c') + with_files,
  'json_graph': files('json_graph.c') + with_models,
  'json_branches': files('json_branches.c') + with_models,
  'buffers': files('buffers.c') + with_models,
  'loading_limits': files('limits.c') + with_models,
  'missing_ops': files('missing_ops.c') + with_models,
  'onnx_graph': files('onnx_graph.c') + with_models,
  'onnx_nesting': files('onnx_nesting.c') + with_models,
  'onnx_newer_opsets': files('onnx_newer_opsets.c') + with_models,
  'onnx_qoperators': files('onnx_qoperators.c') + with_models,
  'onnx_sampling': files('onnx_sampling.c') + with_models,
  'onnx_opsets': files('onnx_opsets.c') + with_models,
  'onnx_skim': files('onnx_skim.c') + with_models,
}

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
    files(name + '.c') + with_models,
    dependencies: test_dep,
    link_whole: libraries.get_static_lib(),
    export_dynamic: true,
  )
  test(name, program, depends: test_plugins, env: test_environment, timeout: 300)
endforeach
