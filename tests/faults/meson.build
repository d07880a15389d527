is_sanitized = get_option('b_sanitize') != 'none'

# A sanitizer has a malloc of its own. There the linker redirects our code's calls, and those of
# other libraries cannot fail.
wrapping = []
foreach name : ['aligned_alloc', 'calloc', 'free', 'malloc', 'posix_memalign', 'realloc']
  wrapping += is_sanitized ? ['-Wl,--wrap=' + name] : []
endforeach

test(
  'faults_library',
  executable(
    'test_faults_library',
    files('../soak/networks.c', 'jobs.c', 'library.c', 'saboteur.c', 'tuning_job.c'),
    unpooled_arena,
    c_args: [unpooled_arguments, is_sanitized ? '-DWRAPS_MALLOC' : []],
    link_args: wrapping,
    link_with: spawn_support,
    dependencies: [export_dep, tune_dep, test_dep],
    export_dynamic: true,
  ),
  depends: app_plugins,
  env: test_environment,
  timeout: 300,
)

# Neither a sanitizer nor an emulator goes with LD_PRELOAD. gcov's runtime, which writes its counts
# at exit, survives neither a failed allocation nor a limit on the size of files.
if not is_sanitized and not meson.is_cross_build() and not get_option('b_coverage')
  saboteur = shared_module('saboteur', 'saboteur.c', name_prefix: '', dependencies: libuv)
  test(
    'faults_programs',
    executable('test_faults_programs', 'programs.c', link_with: spawn_support, dependencies: test_dep),
    depends: [graphrun_program, schedbench_program, saboteur, test_device_plugin, npu_plugin],
    env: test_environment,
    timeout: 300,
  )
endif
