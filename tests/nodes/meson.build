foreach subject : [
  'binary',
  'constants',
  'convolution',
  'movement',
  'normalization',
  'op',
  'pooling',
  'products',
  'random_nodes',
  'reductions',
  'unary',
  'views',
]
  test_programs += {'nodes_' + subject: files('test_' + subject + '.c', 'harness.c')}
endforeach
