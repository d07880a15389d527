foreach subject : [
  'binary',
  'constants',
  'convolution',
  'lines',
  'movement',
  'normalization',
  'op',
  'pooling',
  'products',
  'quantization',
  'quantized_products',
  'random_nodes',
  'reductions',
  'unary',
  'views',
]
  test_programs += {'nodes_' + subject: files('test_' + subject + '.c', 'harness.c')}
endforeach
