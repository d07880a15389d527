test_programs += {
  'passes': files('passes.c'),
  'memory': files('memory.c'),
  'limits': files('limits.c'),
  'networks': files('networks.c'),
}
