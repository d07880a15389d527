test_programs += {'structure': files('structure.c')}
