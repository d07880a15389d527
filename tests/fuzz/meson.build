# Without libFuzzer the targets are still compiled, so that they cannot rot.
foreach name : ['configurations', 'costs', 'json', 'npy', 'onnx']
  fuzz_sources = files(name + '.c', 'exercise.c')
  if get_option('fuzzers').enabled()
    executable('fuzz_' + name, fuzz_sources, dependencies: internal_dep, link_args: '-fsanitize=fuzzer')
  else
    static_library('fuzz_' + name, fuzz_sources, dependencies: internal_dep)
  endif
endforeach
