with_files = files('sandbox.c')
with_models = with_files + files('model_writer.c') + [onnx_schema[1]]

test_programs += {
  'file': files('file.c') + with_files,
  'tensor_file': files('tensor_file.c') + with_models,
  'json_graph': files('json_graph.c') + with_models,
  'onnx_graph': files('onnx_graph.c') + with_models,
  'onnx_opsets': files('onnx_opsets.c') + with_models,
}
