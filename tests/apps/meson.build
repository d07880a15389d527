# These run the built programs, so they are declared here, where they can depend on them.
test_environment.set('GRAPHRUN_BUILD_DIR', meson.project_build_root())
test_environment.set('PLUGIN_COMPILER', ' '.join(cc.cmd_array()))

spawn_support = static_library('spawn', 'spawn.c', dependencies: test_dep)

# The two ways in which a user may build a plug-in.
app_plugins = [
  shared_module('plugin', 'plugin.c', name_prefix: '', include_directories: public_includes),
  shared_module('linked_plugin', 'plugin.c', name_prefix: '', dependencies: graphrun_dep),
]

foreach name : [
  'bench',
  'check',
  'configurations',
  'devices',
  'costs',
  'examples',
  'folders',
  'images',
  'inputs',
  'inspect',
  'options',
  'plugins',
  'profile',
  'quantized',
  'run',
  'tune',
  'variants',
]
  program = executable(
    'test_apps_' + name,
    'test_' + name + '.c',
    link_with: spawn_support,
    dependencies: [test_dep, name == 'images' ? image_libraries : []],
  )
  test(
    'apps_' + name,
    program,
    depends: [graphrun_program, example_programs, app_plugins, test_device_plugin, npu_plugin],
    env: test_environment,
    timeout: 300,
  )
endforeach

foreach name : ['help', 'overwriting']
  program = executable(
    'test_apps_' + name,
    'test_' + name + '.c',
    link_with: spawn_support,
    dependencies: test_dep,
  )
  test(
    'apps_' + name,
    program,
    depends: [graphrun_program, schedbench_program],
    env: test_environment,
    timeout: 300,
  )
endforeach

test(
  'apps_program',
  executable(
    'test_apps_program',
    'test_program.c',
    link_with: spawn_support,
    dependencies: [common_dep, test_dep],
  ),
  env: test_environment,
)

if not meson.is_cross_build()
  test(
    'man_pages',
    find_program('python3'),
    args: [files('../../scripts/write_man_pages.py'), '--check', meson.project_build_root()],
    depends: [graphrun_program, schedbench_program],
  )
endif

if add_languages('cpp', required: get_option('cplusplus'), native: false)
  program = executable(
    'test_cplusplus',
    'test_cplusplus.cpp',
    dependencies: [graphrun_dep, cmocka],
    override_options: ['cpp_std=c++11', 'warning_level=3'],
  )
  test('cplusplus', program, env: test_environment)
endif

policy_plugin = shared_module(
  'schedbench_plugin',
  'schedbench_plugin.c',
  name_prefix: '',
  dependencies: graphrun_dep,
)

foreach name : [
  'schedbench',
  'schedbench_checks',
  'schedbench_compare',
  'schedbench_files',
  'schedbench_models',
  'schedbench_parts',
  'schedbench_simulate',
]
  program = executable(
    'test_' + name,
    name + '.c',
    include_directories: include_directories('../../apps'),
    link_with: [spawn_support, simulations_library, schedbench_library],
    dependencies: test_dep,
  )
  test(
    name,
    program,
    depends: [schedbench_program, policy_plugin, test_device_plugin],
    env: test_environment,
    timeout: 300,
  )
endforeach
