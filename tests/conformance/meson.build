# It loads plug-ins, so it exports the library as the graphrun program does.
conformance = executable(
  'test_conformance',
  files(
    '../backends/common_ops.c',
    '../backends/epilogues.c',
    '../plan/random_network.c',
    'graphs.c',
    'main.c',
    'networks.c',
    'ops.c',
    'placements.c',
    'runs.c',
    'subject.c',
  ),
  dependencies: test_dep,
  link_whole: libraries.get_static_lib(),
  export_dynamic: true,
  gnu_symbol_visibility: 'hidden',
  link_args: '-Wl,-soname,libgraphrun.so.' + meson.project_version().split('.')[0],
)
test('conformance', conformance, env: test_environment, timeout: 600)
test('conformance_example', conformance, args: npu_plugin, env: test_environment, timeout: 300)
