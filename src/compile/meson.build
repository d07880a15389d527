sources += files('cache.c')
cold_sources += files('compile.c')
