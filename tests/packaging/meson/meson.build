# A user's project, with graphrun in subprojects/ and another C standard than graphrun's.
project('user', 'c', default_options: ['c_std=gnu99'])

executable('run_model', 'run_model.c', dependencies: dependency('graphrun'))
