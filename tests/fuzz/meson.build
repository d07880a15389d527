# Without libFuzzer the targets are still compiled, so that they cannot rot.
foreach name : ['configurations', 'costs', 'json', 'machines', 'npy', 'onnx', 'tasks']
  is_for_schedbench = name in ['machines', 'tasks']
  fuzz_sources = files(name + '.c', is_for_schedbench ? 'simulation.c' : 'exercise.c')
  if get_option('fuzzers').enabled()
    executable(
      'fuzz_' + name,
      fuzz_sources,
      unpooled_arena,
      c_args: unpooled_arguments,
      dependencies: [simulator_dep, test_device_dep],
      link_with: is_for_schedbench ? [simulations_library, schedbench_library] : [],
      link_args: '-fsanitize=fuzzer',
    )
  else
    static_library(
      'fuzz_' + name,
      fuzz_sources,
      dependencies: [internal_dep, test_device_dep],
    )
  endif
endforeach
