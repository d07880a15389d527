foreach name : ['callbacks', 'endings', 'flow', 'memory', 'threads']
  test_programs += {'stream_' + name: files(name + '.c', 'rig.c')}
endforeach
