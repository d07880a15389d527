executable('two_devices', 'two_devices.c', dependencies: [test_device_dep, internal_dep])
