library_sources += files('index.c', 'memory.c', 'result.c', 'stream.c')
