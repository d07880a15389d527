test_programs += {
  'passes': files('passes.c'),
  'memory': files('memory.c'),
  'bounded_outputs': files('bounded_outputs.c'),
  'limits': files('limits.c'),
  'networks': files('networks.c'),
}
