common_library = static_library(
  'common',
  'text.c',
  dependencies: internal_dep,
  gnu_symbol_visibility: 'hidden',
)
common_dep = declare_dependency(link_with: common_library, include_directories: '.')
