test_programs += {
  'agenda': files('agenda.c'),
  'kinds': files('kinds.c'),
  'core_hints': files('core_hints.c'),
  'policies': files('policies.c', 'problems.c'),
  'simulator': files('problems.c', 'simulator.c'),
  'scheduler': files('scheduler.c'),
  'topology': files('topology.c'),
}
test_libraries += {'policies': simulator_library, 'simulator': simulator_library}
