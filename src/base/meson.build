library_sources += files('budget.c', 'dictionary.c', 'index.c', 'memory.c', 'number_powers.c', 'number_read.c',
  'number_write.c', 'real.c', 'result.c', 'stream.c')
