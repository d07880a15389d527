# A sanitizer or an emulator holds memory of its own, which grows.
is_native = get_option('b_sanitize') == 'none' and not meson.is_cross_build()
soak_program = executable(
  'soak',
  files('../support/ledger.c', 'lane.c', 'main.c', 'networks.c'),
  c_args: '-DJUDGES_PROCESS_MEMORY=' + is_native.to_string(),
  dependencies: [test_device_dep, internal_dep],
)
test('soak', soak_program, args: '3', env: test_environment, timeout: 300)
