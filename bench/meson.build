executable('two_devices', 'two_devices.c', dependencies: [test_device_dep, internal_dep])
executable('frame_rate', 'frame_rate.c', dependencies: [internal_dep, zlib])
