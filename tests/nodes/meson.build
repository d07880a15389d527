node_harness = static_library('node_harness', 'harness.c', dependencies: test_dep)

foreach subject : [
  'binary',
  'constants',
  'convolution',
  'einsum',
  'gather',
  'integer',
  'lines',
  'movement',
  'normalization',
  'op',
  'patterns',
  'pooling',
  'products',
  'quantization',
  'quantized_products',
  'random_nodes',
  'recurrent',
  'reductions',
  'resampling',
  'selection',
  'unary',
  'views',
]
  test_programs += {'nodes_' + subject: files('test_' + subject + '.c')}
  test_libraries += {'nodes_' + subject: node_harness}
endforeach
