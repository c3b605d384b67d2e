library_sources += files('arrays.c', 'doubly_linked.c', 'elements.c', 'linked.c', 'pointers.c',
  'pool.c', 'registry.c', 'texts.c', 'unions.c')
