sources += files(
  'execute.c',
  'job.c',
  'launch.c',
  'program.c',
  'quota.c',
  'ranking.c',
  'scheduler.c',
  'slots.c',
  'topology.c',
  'waking.c',
)
