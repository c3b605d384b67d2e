library_sources += files('envelope.c', 'head.c', 'leaves.c', 'places.c', 'reader.c',
  'struct_reader.c', 'writer.c')
