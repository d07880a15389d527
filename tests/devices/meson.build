foreach name : ['failures', 'interface', 'memory', 'together', 'waiting']
  test_programs += {
    'device_' + name: files(name + '.c', 'bench.c', '../conformance/networks.c'),
  }
endforeach
