export_harness = static_library(
  'export_harness',
  'harness.c',
  '../backends/quantized.c',
  dependencies: [test_dep, export_dep],
)

# Each file cases_NAME.c that is listed here is a program: see harness.h.
export_cases = [
  'ops',
  'blocks',
  'lanes',
  'products',
  'shapes',
]

foreach name : export_cases
  program = executable(
    'test_cases_' + name,
    'cases_' + name + '.c',
    link_with: export_harness,
    dependencies: [test_dep, export_dep],
  )
  if get_option('b_sanitize') == 'none'
    test('export_' + name, program, env: test_environment, timeout: 300)
    continue
  endif
  # A sanitizer sees only the exporter. So every target's bundles are written, and none compiled.
  foreach target : ['generic', 'neon', 'cortex-m4', 'helium']
    settings = test_environment
    settings.set('EXPORT_UNCOMPILED', '1')
    settings.set('EXPORT_TARGET', target)
    test('export_@0@_@1@'.format(name, target), program, env: settings, timeout: 300)
  endforeach
endforeach

test(
  'export_command',
  executable('test_command', 'test_command.c', link_with: spawn_support, dependencies: test_dep),
  depends: [
    graphrun_program,
    app_plugins,
    shared_module('export_plugin', 'plugin.c', name_prefix: '', include_directories: public_includes),
  ],
  env: test_environment,
  timeout: 300,
)
