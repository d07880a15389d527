# What a host program may count on.
probe_support = static_library('probe', 'probe.c', dependencies: test_dep)

foreach name : [
  'allocator',
  'callbacks',
  'destruction',
  'float_mode',
  'mailbox',
  'process',
  'waiting',
  'workers',
]
  program = executable(
    'test_guest_' + name,
    name + '.c',
    link_with: probe_support,
    link_args: name == 'allocator' ? '-Wl,--wrap=aligned_alloc' : [],
    dependencies: test_dep,
  )
  test('guest_' + name, program, env: test_environment, timeout: 300)
endforeach
