foreach name : ['camera', 'edge_detector', 'matrix_product', 'policy']
  program = executable(
    'test_examples_' + name,
    name + '.c',
    link_with: spawn_support,
    dependencies: [test_dep, libpng],
  )
  test(
    'examples_' + name,
    program,
    depends: [graphrun_program, example_programs, edge_stages],
    env: test_environment,
    timeout: 300,
  )
endforeach
