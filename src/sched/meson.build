sources += files(
  'execute.c',
  'job.c',
  'program.c',
  'quota.c',
  'scheduler.c',
  'slots.c',
  'topology.c',
)
