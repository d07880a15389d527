onnx_schema = custom_target(
  'onnx_schema',
  input: 'onnx.proto',
  output: ['onnx.pb-c.c', 'onnx.pb-c.h'],
  command: [
    find_program('protoc-c'),
    '--proto_path=' + meson.current_source_dir(),
    '--c_out=@OUTDIR@',
    meson.current_source_dir() / 'onnx.proto',
  ],
)

sources += onnx_schema
sources += files(
  'file.c',
  'graph_file.c',
  'json.c',
  'json_attributes.c',
  'json_edges.c',
  'json_graph.c',
  'json_instances.c',
  'json_tensor.c',
  'npy.c',
  'onnx_attributes.c',
  'onnx_branches.c',
  'onnx_editing.c',
  'onnx_functions.c',
  'onnx_graph.c',
  'onnx_message.c',
  'onnx_model.c',
  'onnx_node.c',
  'onnx_opsets.c',
  'onnx_rewrites.c',
  'origin.c',
  'signature.c',
  'tensor_file.c',
  'trace_file.c',
  'wiring.c',
)
