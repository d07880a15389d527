sources += files('cache.c', 'compile.c')
