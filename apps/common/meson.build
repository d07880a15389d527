common_library = static_library(
  'common',
  files(
    'extents.c',
    'file_guard.c',
    'file_paths.c',
    'graph_files.c',
    'help_layout.c',
    'median.c',
    'program.c',
    'text.c',
  ),
  dependencies: internal_dep,
  gnu_symbol_visibility: 'hidden',
)
common_dep = declare_dependency(link_with: common_library, include_directories: '.')
