test_programs += {
  'reference_graph': files('reference_graph.c'),
  'runs': files('runs.c'),
  'arguments': files('arguments.c'),
  'functions': files('functions.c'),
  'instances': files('instances.c'),
  'maps': files('maps.c'),
  'branches': files('branches.c'),
  'cache': files('cache.c'),
  'run_policies': files('policies.c'),
  'urgency': files('urgency.c'),
  'configurations': files('configurations.c'),
  'controller': files('controller.c'),
  'choice': files('choice.c'),
  'variants': files('variants.c'),
}

test(
  'allocations',
  executable(
    'test_allocations',
    'allocations.c',
    dependencies: test_dep,
    link_args: '-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=aligned_alloc',
  ),
  env: test_environment,
  timeout: 300,
)
