test_programs += {'tuning': files('tuning.c')}
test_libraries += {'tuning': [tune_library]}
