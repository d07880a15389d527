test_programs += {'structure': files('structure.c'), 'declarations': files('declarations.c')}
