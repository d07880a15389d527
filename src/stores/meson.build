cold_sources += files('configurations.c', 'costs.c', 'knob_numbers.c')
