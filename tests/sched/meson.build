test_programs += {
  'scheduler': files('scheduler.c'),
  'topology': files('topology.c'),
}
