program = executable(
  'test_onnx_suite',
  files('scope.c', 'suite.c'),
  link_with: spawn_support,
  dependencies: test_dep,
)
test('onnx_suite', program, depends: graphrun_program, env: test_environment, timeout: 300)
