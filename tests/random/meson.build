test_programs += {
  'random_graphs': files(
    'body.c',
    'build.c',
    'client.c',
    'generate.c',
    'interpret.c',
    'random_graphs.c',
  ),
}
