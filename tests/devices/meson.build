foreach name : ['failures', 'interface', 'memory', 'waiting']
  test_programs += {
    'device_' + name: files(name + '.c', 'bench.c', '../conformance/networks.c'),
  }
endforeach
