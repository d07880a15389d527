test_programs += {'int8_knob': files('int8_knob.c'), 'tuning': files('tuning.c')}
test_libraries += {'int8_knob': [tune_library], 'tuning': [tune_library]}
