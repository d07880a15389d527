test_programs += {
  'placement_search': files('search.c'),
  'auto': files('auto.c'),
}
