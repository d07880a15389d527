# The tuner is no part of the installed library.
tune_sources = files(
  'calibration.c',
  'histogram.c',
  'scores.c',
  'search.c',
  'trials.c',
  'tune.c',
)

tune_library = static_library(
  'tune',
  tune_sources,
  dependencies: internal_dep,
  gnu_symbol_visibility: 'hidden',
)
tune_dep = declare_dependency(link_with: tune_library, dependencies: internal_dep)
